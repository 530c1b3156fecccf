import json
import re
from pathlib import Path

import pytest

from semie import load_trace, save_trace
from semie.engine.catalogue import CPU_MODEL, EMBEDDING_MODEL, NLI_MODEL
from semie.settings import DECODERS
from tests.support import SMALL_MODEL, finish, random_engine

RUN = ("run", "Name a fruit.", "--model", SMALL_MODEL, "--max-tokens", 6, "--budget", 2)


def test_the_version_is_the_newest_in_the_changelog(semie_cli):
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text(encoding="utf-8")
    newest = re.search(r"^## (.+)", changelog, re.MULTILINE)[1]
    assert semie_cli("--version") == (0, f"semie {newest}\n", "")


@pytest.mark.parametrize("decoder", DECODERS)
def test_run_prints_one_trace_for_each_decoder(semie_cli, tmp_path, decoder):
    code, out, _ = semie_cli(*RUN, "--decoder", decoder, "--judge", "exact", "--json", "--out", tmp_path / "run.json")
    document = json.loads(out)
    assert (code, document["decoder"], document["status"]) == (0, decoder, "finished")
    assert load_trace(tmp_path / "run.json").answer.text == document["answer"]["text"] != ""


def test_the_live_view_shows_steps_and_the_same_seed_gives_the_same_answer(semie_cli):
    answer = json.loads(semie_cli(*RUN, "--seed", 3, "--json")[1])["answer"]["text"]
    code, out, _ = semie_cli(*RUN, "--seed", 3)
    assert code == 0 and "Step 1  3 samples" in out and "● A" in out and answer.strip() in out.partition("Answer")[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", " "], "prompt is empty"),
        (["run", "hi", "--rollouts", "0"], "from 1 to 64"),
        (["run", "hi", "--alpha", "much"], "--alpha"),
        (["run", "hi", "--decoder", "best"], "one of semie"),
        (["run", "hi", "--model", "not a model"], "neither a folder"),
        (["run", "word " * 9000, "--model", SMALL_MODEL], "too long"),
        (["run", "hi", "--out", "no/such/folder/run.json"], "does not exist"),
        (["cluster", "missing.csv"], "missing.csv"),
        (["export", "missing.json", "--html", "x.html"], "missing.json"),
        (["fly"], "invalid choice"),
        (["--port", "70000"], "--port"),
    ],
)
def test_a_mistake_exits_with_2_and_one_line(semie_cli, words, message):
    code, out, err = semie_cli(*words)
    assert (code, out, err.count("\n")) == (2, "", 1) and message in err


@pytest.mark.parametrize(("estimator", "entropy"), [("weighted", 0.1849), ("distinct", 0.3251), ("frequency", 0.5004)])
def test_cluster_gives_the_entropy_on_paper(semie_cli, tmp_path, estimator, entropy):
    rows = [
        "q1;Oslo;-2,302585",
        "q1;Lyon;-0,510826",
        "q2;Yes;-1",
        "q1;It is Lyon;-1,203973",
        *["q1;Lyon;-0,510826"] * 2,
    ]
    (tmp_path / "samples.csv").write_text("My samples\nGroup;Text;LogProb\n\n" + "\n".join(rows), encoding="utf-16")
    first, second = json.loads(semie_cli("cluster", tmp_path / "samples.csv", "--estimator", estimator, "--json")[1])[
        "groups"
    ]
    assert (first["group"], first["clusters"], first["branching_factor"]) == ("q1", [0, 1, 1, 1, 1], 2)
    assert first["semantic_entropy"] == pytest.approx(entropy, abs=5e-5)
    assert (second["clusters"], second["semantic_entropy"], second["branching_factor"]) == ([0], 0, 1)


def test_escape_sequences_reach_the_terminal_as_text(semie_cli, tmp_path):
    (tmp_path / "samples.jsonl").write_text(json.dumps({"text": "\x1b[2J[bold]hi"}))
    out = semie_cli("cluster", tmp_path / "samples.jsonl", "--judge", "exact")[1]
    assert "\\x1b[2J[bold]hi" in out and "\x1b" not in out


@pytest.fixture
def own_judge(tmp_path):
    (tmp_path / "mine.py").write_text("def always(a, b):\n    return True\n")
    return f"{tmp_path}/mine.py:always"


def test_ones_own_judge_plugs_into_every_command(semie_cli, tmp_path, own_judge):
    trace = json.loads(semie_cli(*RUN, "--judge", own_judge, "--json", "--out", tmp_path / "run.json")[1])
    assert len(trace["steps"][0]["masses"]) == 1 < len(trace["steps"][0]["candidates"])

    (tmp_path / "pairs.csv").write_text("group,text,same\n1,red,no\n1,blue,no\n2,big,yes\n2,large,yes\n")
    groups = json.loads(semie_cli("cluster", tmp_path / "pairs.csv", "--judge", own_judge, "--json")[1])["groups"]
    assert [group["clusters"] for group in groups] == [[0, 0], [0, 0]]
    score = json.loads(semie_cli("score", tmp_path / "pairs.csv", "--judge", own_judge, "--json")[1])
    assert (score["wrong_merges"], score["wrong_splits"], score["mistakes"]) == (1, 0, ["1"])

    save_trace(finish(random_engine(0, ends=False), max_tokens=10), tmp_path / "table.json")
    assert "2 of 2 steps would change" in semie_cli("rejudge", tmp_path / "table.json", "--judge", own_judge)[1]
    assert "0 of 2 steps would change" in semie_cli("rejudge", tmp_path / "table.json")[1]
    code, _, err = semie_cli("rejudge", tmp_path / "run.json")
    assert code == 2 and "Name the judge" in err


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("s.csv", "text,logprob\nCafé,-0.5\nCafé,-0.5\nBar,-2\n", "utf-8-sig"),
        ("s.csv", "Answers\r\n\r\nTEXT;LogProb\r\nCafé;-0,5\r\n;\r\n Café ;-0,5\r\nBar;-2\r\n", "cp1252"),
        ("s.tsv", "logprob\ttext\n-0.5\tCafé\n-0.5\tCafe\u0301\n-2\tBar", "utf-16"),
        (
            "s.jsonl",
            '{"Text": "Café", "logprob": "-0.5"}\n\n{"Text":"Café", "logprob":-0.5}\r\n{"Text": "Bar", "logprob": -2}',
            "utf-8-sig",
        ),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_files_result(semie_cli, tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding))
    [group] = json.loads(semie_cli("cluster", tmp_path / name, "--judge", "exact", "--json")[1])["groups"]
    # Masses e^−0.5 and e^−2 are shares of 0.8176 and 0.1824.
    assert group["clusters"] == [0, 0, 1]
    assert group["semantic_entropy"] == group["lexical_entropy"] == pytest.approx(0.4751, abs=1e-4)


def test_download_fetches_every_default_model(semie_cli, monkeypatch, models):
    fetched = []
    monkeypatch.setattr(models, "fetch", fetched.append)
    assert semie_cli("download", "--model", "some/other")[0] == 0
    assert set(fetched) >= {CPU_MODEL, NLI_MODEL, EMBEDDING_MODEL, "some/other"}
