"""A program that was written against the first release still gets what that release gave it."""

import json
import shutil

import pytest

from tests import release_program
from tests.test_stored_files import STORED

EXPECTED = json.loads((STORED / "program.json").read_text())


def assert_gives(new, old):
    """A document may gain keys, and nothing else."""
    if isinstance(old, dict):
        for key in old:
            assert_gives(new[key], old[key])
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_gives(*pair)
    else:
        assert new == (pytest.approx(old, abs=1e-3) if isinstance(old, float) else old)


@pytest.fixture
def command(semie_cli):
    def printed(*words):
        code, out, err = semie_cli(*words)
        assert code == 0, err
        return out

    return printed


def test_every_name_in_python(plain, models, monkeypatch, tmp_path):
    monkeypatch.setattr("semie.api._models", models)  # its judge is loaded already
    assert_gives(release_program.through_python(*plain, tmp_path), EXPECTED["python"])


def test_every_command(command, models, monkeypatch, tmp_path):
    monkeypatch.setattr(models, "fetch", lambda name: None)  # the other tests need none of the larger models
    assert_gives(release_program.through_commands(command, tmp_path), EXPECTED["commands"])


def test_a_version_1_folder_resumes_and_stays_version_1(command, tmp_path):
    results = shutil.copytree(STORED / "half-done", tmp_path / "results")
    assert_gives(release_program.finish_benchmark(command, results), EXPECTED["benchmark"])
    assert (results / "results.jsonl").read_bytes().startswith((STORED / "half-done" / "results.jsonl").read_bytes())
    assert (results / "plan.json").read_bytes() == (STORED / "half-done" / "plan.json").read_bytes()
