import gc

import pytest
from hypothesis import settings

from semie.engine import hub
from semie.models import Models
from tests.support import SMALL_MODEL

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Python's default of 700 new objects between two collections makes large imports and long traces slow.
gc.set_threshold(20_000)

# These start a browser or many processes, or build models of their own.
SLOW = """
    browser/* engine/* app/test_sharing.py bench/test_harness.py bench/test_ray.py cli/test_commands.py
    cli/test_doctor.py cli/test_surroundings.py test_api.py
""".split()


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the tests that need no model and no browser")


def pytest_configure(config):
    if config.getoption("quick"):
        hub.cached_folder = lambda name, with_code=False: pytest.skip(f"needs {name}")


def pytest_ignore_collect(collection_path, config):
    return (config.getoption("quick") and any(collection_path.match(f"tests/{each}") for each in SLOW)) or None


def pytest_collection_finish():
    """Hides all that is imported from the garbage collector, as the server does.

    Every load of a model, however small, starts a full collection, which would take a second to walk these objects.
    """
    gc.collect()
    gc.freeze()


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

    folder = hub.model_folder(SMALL_MODEL)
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
