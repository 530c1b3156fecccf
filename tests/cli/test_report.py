import argparse
import json

import pytest

from semie.cli import report
from semie.errors import SemieError


@pytest.fixture
def folder(tmp_path):
    def write(name, correct, model="m"):
        shared = {"model": model, "dataset": "d", "budget": 3}
        rows = [
            shared | {"problem": i, "decoder": decoder, "correct": i < correct, "generated_tokens": tokens}
            for decoder, tokens in [("semie", 100), ("beam", 250)]
            for i in range(4)
        ]
        (tmp_path / name).mkdir()
        (tmp_path / name / "results.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return str(tmp_path / name)

    return write


@pytest.fixture
def output(capsys):
    def run(*arguments):
        parser = argparse.ArgumentParser()
        report.add_arguments(parser)
        report.run(parser.parse_args(arguments))
        return capsys.readouterr().out

    return run


def test_json(folder, output, tmp_path):
    [panel] = json.loads(output(folder("a", 3), "--json", "--csv", str(tmp_path / "p.csv")))["panels"]
    assert (
        panel["points"][1].items()
        >= {"decoder": "semie", "budget": 3, "n": 4, "accuracy": 0.75, "mean_tokens": 100}.items()
    )
    assert panel["mean_p_best"]["semie"] > panel["mean_p_best"]["beam"]
    assert len((tmp_path / "p.csv").read_bytes().splitlines()) == 3


def test_text_is_safe_for_a_terminal(folder, output):
    text = output(folder("a", 3, model="\x1b[2Jm"))
    assert "semie 3 4 75.0% 30% to 95% 100 yes" in " ".join(text.split())
    assert "\x1b" not in text


def test_two_folders(folder, output):
    before, after = folder("a", 1), folder("b", 3)
    assert "fixed     2 (1, 2)" in output(before, after)
    assert json.loads(output(after, before, "--json"))["comparison"][0]["broken"] == ["1", "2"]
    with pytest.raises(SemieError, match="share no problem"):
        output(before, folder("c", 1, model="other"))


def test_a_folder_without_results(tmp_path, output):
    with pytest.raises(SemieError, match=r"Cannot read .*results\.jsonl"):
        output(str(tmp_path))


def test_the_csv_never_overwrites_the_rows(semie_cli, tmp_path):
    rows = tmp_path / "results.jsonl"
    row = '{"model":"m","dataset":"d","problem":"1","decoder":"beam","budget":1,"correct":true,"generated_tokens":1}'
    rows.write_text(row)
    for source in (rows, tmp_path):
        code, _, error = semie_cli("report", source, "--csv", rows)
        assert (code, rows.read_text()) == (2, row) and "overwrite an input" in error
