import re

import pytest
import torch

from semie.engine import tree_cache
from semie.engine.catalogue import default_model
from semie.engine.random_weights import SHAPES
from tests.fake_devices import nvidia_smi
from tests.support import SMALL_MODEL


@pytest.fixture
def nothing_downloaded(monkeypatch):
    for module in ("semie.cli.doctor", "semie.cli.device_check"):
        monkeypatch.setattr(f"{module}.cached_folder", lambda name: None)
    monkeypatch.setitem(SHAPES, default_model(), (2, 256, 64, 2, 1))


def test_with_no_model_it_checks_random_weights(semie_cli, nothing_downloaded):
    code, out, _ = semie_cli("doctor")
    assert code == 0 and "random weights" in out and "Log probabilities  ok" in out and "not checked" in out


def test_a_device_that_ignores_the_mask_fails(semie_cli, nothing_downloaded, monkeypatch):
    attention = torch.nn.functional.scaled_dot_product_attention

    def faulty(query, keys, values, mask=None, **options):
        return attention(query, keys, values, **options)

    monkeypatch.setattr(tree_cache.torch.nn.functional, "scaled_dot_product_attention", faulty)
    code, out, err = semie_cli("doctor", "--dtype", "float32")
    assert code == 2 and "Log probabilities  FAILED" in out and "failed: Log probabilities" in err


def test_rounding_to_16_bits_passes_with_room_to_spare(semie_cli, nothing_downloaded):
    code, out, _ = semie_cli("doctor", "--model", SMALL_MODEL, "--dtype", "bfloat16")
    error, limit = map(float, re.search(r"ok: differ by at most (\S+) .*the limit is (\S+)\)", out).groups())
    assert code == 0 and 0.01 < error < limit / 2


def test_a_gpu_that_torch_cannot_use_is_named(semie_cli, nothing_downloaded, monkeypatch):
    monkeypatch.setattr("semie.engine.runtime.best_device", lambda: torch.device("cpu"))
    monkeypatch.setattr("torch.version.cuda", None)
    nvidia_smi(monkeypatch, "6.1, 570.86")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr("semie.cli.device_check.check_model", lambda *_: ())
    monkeypatch.setattr("semie.engine.random_weights.SHAPES", dict.fromkeys(SHAPES, (1, 8, 8, 1, 1)))
    code, out, _ = semie_cli("doctor")
    assert code == 2 and "was built without CUDA" in out and "pip install torch==2.13.0+cu126 --extra-index-url" in out
