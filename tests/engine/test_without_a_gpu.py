"""What can be known of the GPU path on a machine that has none."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import DebertaV2Config, DebertaV2ForSequenceClassification

import semie.app.page  # noqa: F401  (importing registers the actions)
import start
from semie.app.server.actions import Server
from semie.app.server.host import Host
from semie.bench.running.runner import Runner
from semie.engine import runtime
from semie.engine.fused_llama import fuse_layers
from semie.engine.transformer import TransformerEngine
from semie.judges.batches import by_similar_lengths, in_fixed_shapes
from semie.judges.deberta import trim_deberta
from semie.judges.nli_model import NliModel
from tests.fake_devices import UsingCard, move_to_card, nvidia_smi
from tests.support import finish, shape
from tests.tiny_models import VOCABULARY, tiny_engine, tiny_model, tiny_tokenizer

SEARCH = {"prompt": "w10 w11 w12 w13", "max_tokens": 4, "lookahead": 2, "budget": 3}


@pytest.mark.parametrize("architecture", ["llama-3.2", "smollm3", "lfm2"])
def test_a_run_mixes_no_devices(architecture):
    engine = TransformerEngine(fuse_layers(tiny_model(architecture)), tiny_tokenizer())
    expected = shape(finish(engine, **SEARCH))
    move_to_card(engine.model)
    with UsingCard():
        assert shape(finish(engine, **SEARCH)) == expected


def test_on_a_card_the_judge_has_fixed_shapes_and_the_cpus_scores():
    def judge(place):
        torch.manual_seed(0)
        model, shapes = place(DebertaV2ForSequenceClassification(config).eval()), []
        trim_deberta(model)
        model.register_forward_pre_hook(lambda _, __, given: shapes.append(given["input_ids"].shape), with_kwargs=True)
        pairs = [("w5 w6 w7", "w8"), ("w9", "w5"), ("w7 " * 50, "w6")]
        tokenizer = tiny_tokenizer()
        tokenizer.padding_side = "right"  # as an NLI model's is
        return [each.entailment for each in NliModel(model, tokenizer, "tiny").scores(pairs)], shapes

    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = DebertaV2Config(
        vocab_size=VOCABULARY,
        pooler_hidden_size=16,
        initializer_range=0.3,
        relative_attention=True,
        position_buckets=8,
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        id2label=dict(enumerate(("entailment", "neutral", "contradiction"))),
        **sizes,
    )
    expected, shapes = judge(lambda model: model)
    assert shapes == [(2, 4), (1, 51)]
    with UsingCard():
        assert judge(move_to_card) == (pytest.approx(expected, abs=2e-4), [(16, 64)])


@given(st.lists(st.integers(1, 512), min_size=1, max_size=300))
def test_any_pairs_take_at_most_eight_shapes_on_a_gpu(lengths):
    batches = list(in_fixed_shapes(lengths, 4096, 512))
    shapes = {(rows // length, length) for length in (64, 128, 256, 512) for rows in (1024, 4096)}
    assert {(len(batch.places), batch.length) for batch in batches} <= shapes
    assert sorted(place for batch in batches for place in set(batch.places)) == list(range(len(lengths)))
    assert all(lengths[place] <= batch.length for batch in batches for place in batch.places)


def test_a_gpu_takes_a_steps_pairs_in_fewer_batches_and_one_at_a_time_when_memory_is_short():
    lengths = list(range(10, 60))
    assert (len(list(by_similar_lengths(lengths, 4096))), len(list(in_fixed_shapes(lengths, 4096, 512)))) == (7, 1)
    assert [len(batch.places) for batch in in_fixed_shapes(lengths, 1, 512)] == [1] * 50


def test_the_stand_in_notices_a_tensor_that_stays_on_the_host(monkeypatch):
    engine = tiny_engine()
    move_to_card(engine.model)
    monkeypatch.setattr("semie.engine.tree_cache.on_device", lambda values, *_: torch.as_tensor(values))
    with UsingCard(), pytest.raises(RuntimeError, match="two devices"):
        finish(engine, **SEARCH)


@pytest.mark.parametrize(
    ("system", "card", "installs", "advice"),
    [
        ("linux", None, "torch==2.13.0", ""),
        ("linux", "8.6, 580.65.06", "torch===2.13.0", ""),
        ("win32", "8.6, 581.15", "torch==2.13.0+cu130", ""),
        ("linux", "8.6, 550.54", "torch==2.13.0+cu126", ""),
        ("linux", "6.1, 580.65\n8.6, 580.65", "torch==2.13.0+cu126", ""),
        ("win32", "12.0, 572.16", "torch==2.13.0", "version 580 or newer, then run: "),
        ("linux", "3.5, 570.1", "torch==2.13.0", "No build of torch"),
        ("linux", "NVIDIA-SMI has failed", "torch==2.13.0", "Update the NVIDIA driver"),
    ],
)
def test_start_installs_the_build_that_fits_the_card(installing, monkeypatch, capsys, system, card, installs, advice):
    nvidia_smi(monkeypatch, card)
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", system)
        assert installing() == [installs]
    said = capsys.readouterr().err
    assert advice in said and ("on the CPU" in said) == bool(advice)


def test_if_that_build_cannot_be_had_start_takes_the_usual_one_and_gives_the_command(installing, monkeypatch, capsys):
    nvidia_smi(monkeypatch, "7.0, 570.86")
    assert installing(failing=("--extra-index-url", "-c")) == ["torch==2.13.0+cu126", "torch==2.13.0"]
    assert "-m pip install torch==2.13.0+cu126 --extra-index-url" in capsys.readouterr().err


@pytest.fixture
def installing(monkeypatch, tmp_path):
    """The builds of torch that start.py asks for. Commands with a `failing` word fail."""

    def install(failing=()):
        words = []
        monkeypatch.setattr(start, "VENV", tmp_path)
        monkeypatch.setattr(start, "make_venv", lambda: None)
        monkeypatch.setattr("subprocess.call", lambda command, **_: words.extend(command) or set(failing) & {*command})
        start.install(".")
        return [word for word in words if str(word).startswith("torch=")]

    return install


def test_a_card_that_this_build_has_no_kernels_for_leaves_the_cpu(monkeypatch):
    def no_kernel(*arguments, **options):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    nvidia_smi(monkeypatch, "6.1, 580.65")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)
    monkeypatch.setattr(runtime, "has_cuda", runtime.has_cuda.__wrapped__)
    with pytest.warns(UserWarning, match=r"pip install torch==2\.13\.0\+cu126"):
        assert runtime.best_device().type != "cuda"


def test_the_budget_is_half_of_what_the_weights_leave_on_the_card(monkeypatch):
    monkeypatch.delenv("SEMIE_MEMORY_GB", raising=False)
    for name, value in {"mem_get_info": (50e6, 8e9), "memory_reserved": 7e9, "memory_allocated": 6.99e9}.items():
        monkeypatch.setattr(torch.cuda, name, lambda device, value=value: value)
    monkeypatch.setattr("semie.engine.transformer.free_memory", lambda _: runtime.free_memory(torch.device("cuda")))
    engine = tiny_engine(max_position_embeddings=8192)
    assert Runner([], None, engine, None, None)._batch._memory == 30e6

    monkeypatch.setattr("semie.engine.loading.load_engine", lambda *_: engine)
    monkeypatch.setattr("semie.models.model_folder", lambda *arguments, **options: None)
    form = {"prompt": "w10", "judge": "exact", "budget": 32, "max_tokens": 4096}
    reply = Server(Host(model="a")).call({"visitor": "visitor-1", "action": "explore.start", "args": {"form": form}})
    assert "One visitor may use 15 MB" in reply["error"]
