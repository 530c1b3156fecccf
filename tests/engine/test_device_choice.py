"""--device and the default model, on stand-ins for cards and for a Mac."""

from types import SimpleNamespace

import pytest
import torch

from semie import SemieError
from semie.engine import runtime
from semie.engine.catalogue import CPU_MODEL, GPU_MODEL, default_model
from semie.engine.device_choice import DEVICE_VARIABLE, name_device
from tests.fake_devices import nvidia_smi


@pytest.fixture(autouse=True)
def _nothing_remembered(monkeypatch):
    monkeypatch.setenv(DEVICE_VARIABLE, "")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    remembering = (runtime.has_cuda, runtime._working_device, runtime.room_for_models)
    for function in remembering:
        function.cache_clear()
    yield
    for function in remembering:
        function.cache_clear()


@pytest.fixture
def cards(monkeypatch):
    """Gives the machine cards with so many gigabytes free. Returns that list, for a test to change."""

    def install(*gigabytes, held=0):
        free, ones = list(gigabytes), torch.ones
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(free))
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (free[device.index or 0] * 1e9, 24e9))
        monkeypatch.setattr(torch.cuda, "memory_reserved", lambda device: held * 1e9)
        monkeypatch.setattr(torch, "ones", lambda *size, device: ones(*size))
        return free

    return install


@pytest.mark.parametrize(
    ("named", "device", "model"),
    [
        (None, "cuda", CPU_MODEL),
        ("cuda:1", "cuda:1", GPU_MODEL),
        ("cuda", "cuda", CPU_MODEL),
        ("cpu", "cpu", CPU_MODEL),
    ],
)
def test_the_default_model_fits_the_free_memory_of_the_card_in_use(cards, named, device, model):
    cards(3.8, 20)
    if named:
        name_device(named)
    assert (str(runtime.best_device()), default_model()) == (device, model)


def test_models_that_this_process_loads_do_not_change_the_default(cards):
    free = cards(6, held=1.5)
    assert default_model() == GPU_MODEL
    free[0] = 1
    assert default_model() == GPU_MODEL


@pytest.mark.parametrize(
    ("available", "allowed", "model"), [(12, 11, GPU_MODEL), (3, 11, CPU_MODEL), (7.5, 5.7, CPU_MODEL)]
)
def test_a_mac_gets_the_model_that_fits_and_can_choose_the_cpu(monkeypatch, available, allowed, model):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.mps, "driver_allocated_memory", lambda: 0)
    monkeypatch.setattr(torch.mps, "recommended_max_memory", lambda: allowed * 1e9)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=available * 1e9))
    assert (runtime.best_device().type, default_model()) == ("mps", model)
    name_device("cpu")
    assert (runtime.best_device().type, default_model()) == ("cpu", CPU_MODEL)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("run", "Hi", "--device", "gpu"), "--device must be cpu, cuda, a card such as cuda:1, or mps, not 'gpu'"),
        (("run", "Hi", "--device", "cuda"), "torch sees no card. To use the CPU, give --device cpu. No NVIDIA driver"),
        (("doctor", "--device", "mps"), "needs a Mac with Apple silicon"),
        (("--device", "cuda:1"), "There is no device cuda:1"),
        (("bench", "--dataset", "word-problems", "--out", "unused", "--ray", "--device", "cpu"), "leave out --device"),
    ],
)
def test_a_device_that_cannot_be_had_is_refused_in_one_line(semie_cli, monkeypatch, words, said):
    nvidia_smi(monkeypatch, None)
    code, _, err = semie_cli(*words)
    assert code == 2 and said in err and err.count("\n") == 1


def test_a_card_beyond_the_last_is_told_which_there_are(cards):
    cards(8, 8)
    name_device("cuda:2")
    with pytest.raises(SemieError, match="The cards are cuda:0, cuda:1"):
        runtime.best_device()


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (torch.OutOfMemoryError("CUDA out of memory"), "GPU's free memory.*--device cpu"),
        (RuntimeError("MPS backend out of memory"), "GPU's free memory.*--device cpu"),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory"), "this machine's memory"),
    ],
)
def test_a_model_that_does_not_fit_says_where_and_what_to_do(error, advice):
    with pytest.raises(SemieError, match=advice), runtime.loading("big", "a causal language model"):
        raise error
