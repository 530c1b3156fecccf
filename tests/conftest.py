import pytest
from hypothesis import settings

from semie.models import Models
from tests.support import SMALL_MODEL

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def models():
    return Models()


@pytest.fixture(scope="session")
def engine(models):
    """The 135M model as the product loads it."""
    return models.engine(SMALL_MODEL)


@pytest.fixture(scope="session")
def plain():
    """The 135M model and its tokenizer as transformers loads them: float32, on the CPU."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    from semie.engine.hub import model_folder

    folder = model_folder(SMALL_MODEL)
    return AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32), AutoTokenizer.from_pretrained(folder)


@pytest.fixture
def semie_cli(capsys, monkeypatch, models):
    """Runs the command in this process, with the models that are already loaded."""
    from semie.cli import main

    monkeypatch.setattr("semie.cli.options.Models", lambda *arguments: models)

    def run(*words):
        code = main([str(word) for word in words])
        return code, *capsys.readouterr()

    return run
