import json
import math
from collections import Counter
from dataclasses import replace

import pytest

from semie.engine.table import TableEngine
from semie.errors import SemieError
from semie.outputs import claimed
from semie.questions.asking import ASKING, QuestionAsker
from semie.questions.samples_file import SamplesFile
from semie.tables.questions import QuestionRow
from tests.support import SMALL_MODEL, random_engine
from tests.tiny_models import tiny_engine

CITIES = {(" Oslo",): 0.6, (" It", " is", " Bergen"): 0.3, (" Um",) * 50: 0.1}


def questions(number):
    return [QuestionRow(f"Question {place}?", ("Oslo",), str(place), place + 1) for place in range(number)]


def test_the_answer_is_greedy_and_the_samples_follow_the_model():
    asked = list(QuestionAsker(questions(100), TableEngine.from_texts(CITIES), replace(ASKING, max_tokens=4)))
    assert [[row.is_answer for row in rows] for rows in asked] == [[True] + [False] * 10] * 100
    assert {(rows[0].text, rows[0].gold) for rows in asked} == {("Oslo", ("Oslo",))}
    drawn = Counter((row.text, row.tokens, row.cut, row.logprob) for rows in asked for row in rows[1:])
    shares = {("Oslo", 2, False): 0.6, ("It is Bergen", 4, False): 0.3, ("Um Um Um Um", 4, True): 0.1}
    expected = {(*sample, round(math.log(share), 4)): 1000 * share for sample, share in shares.items()}
    assert drawn == pytest.approx(expected, abs=45)


def test_questions_come_out_in_order_and_as_they_would_alone():
    alone = [rows for question in questions(9) for rows in QuestionAsker([question], random_engine(0))]
    assert list(QuestionAsker(questions(9), random_engine(0), parallel=4)) == alone


def test_a_question_that_is_too_long_is_refused_before_any_work():
    engine = random_engine(0)
    engine.context_length = 200
    with pytest.raises(SemieError, match=r"line 7.*too long"):
        QuestionAsker([*questions(1), QuestionRow("Why? " * 100, id="x", line=7)], engine)


@pytest.fixture
def ask(semie_cli, models, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(models, "engine", lambda *arguments, **keywords: random_engine(0))
    (tmp_path / "q.csv").write_text("question,gold\nFirst?,red\nSecond?,\nThird?,purple\n")
    return lambda *words: semie_cli(*"ask q.csv --out s.jsonl --samples 2 --model m --max-tokens 4".split(), *words)


def test_a_file_cut_anywhere_resumes_to_the_same_bytes(ask, tmp_path):
    out = tmp_path / "s.jsonl"
    assert ask()[0] == 0
    whole = out.read_bytes()
    assert [json.loads(line)["group"] for line in whole.splitlines()] == [*"000111222"]
    line_ends = [place for place, byte in enumerate(whole) if byte == ord("\n")]
    for size in [*range(0, len(whole), 157), *(end + past for end in line_ends for past in (0, 1, 3))]:
        out.write_bytes(whole[:size])
        assert (ask()[0], out.read_bytes()) == (0, whole)


def test_ctrl_c_keeps_what_is_done_and_only_the_rest_is_asked(ask, monkeypatch, tmp_path):
    added, add = [], SamplesFile.add

    def interrupted_once(file, asked):
        add(file, asked)
        added.append(asked[0].question)
        if len(added) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(SamplesFile, "add", interrupted_once)
    assert (ask()[0], ask()[0]) == (130, 0)
    with (tmp_path / "q.csv").open("a") as file:
        file.write("Fourth?,\n")
    assert ask()[0] == 0
    assert added == ["First?", "Second?", "Third?", "Fourth?"]


def test_after_questions_are_added_and_moved_only_the_new_ones_are_asked(ask, monkeypatch, tmp_path):
    ask()
    (tmp_path / "q.csv").write_text("question,gold\nNew?,\nThird?,purple\nFirst?,red\nSecond?,\nFirst?,red\n")
    ask("--out", "fresh.jsonl")
    added, add = [], SamplesFile.add
    monkeypatch.setattr(SamplesFile, "add", lambda file, asked: (add(file, asked), added.append(asked[0].group)))
    assert (ask()[0], ask()[0], added) == (0, 0, ["0", "4"])
    resumed, fresh = (sorted((tmp_path / name).read_text().splitlines()) for name in ("s.jsonl", "fresh.jsonl"))
    assert resumed == fresh


@pytest.mark.parametrize(
    ("template", "think", "length"),
    [
        ("{{ 'w6' if enable_thinking is false else 'w7' }}", None, 60),
        ("{{ 'w6' if enable_thinking is false else 'w7' }}", "off", 40),
        ("{{ 'w7' if enable_thinking else 'w6' }}", None, 40),
        ("{{ 'w7' if enable_thinking else 'w6' }}", "on", 60),
        ("w6", None, 40),
    ],
)
def test_a_model_that_thinks_gets_a_longer_default_length(monkeypatch, template, think, length):
    monkeypatch.setattr("semie.questions.asking._LENGTH_WITH_THINKING", 60, raising=False)
    engine = tiny_engine()
    engine.tokenizer.chat_template, engine.end_ids = template, frozenset()
    [rows] = QuestionAsker(questions(1), engine, replace(ASKING, budget=1, think=think))
    assert {row.tokens for row in rows} == {length}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--seed 1", "seed 0 (now 1)"),
        ("--samples 3", "samples 2 (now 3)"),
        ("--model other", "model m (now other)"),
        ("--temperature 0.5", "temperature"),
        ("--instruction Think.", "instruction"),
        ("--dtype bfloat16", "dtype"),
        ("--samples 33", "from 0 to 32"),
        ("--out s.csv", "JSON Lines"),
    ],
)
def test_other_settings_are_never_mixed_in(ask, tmp_path, words, cause):
    ask()
    before = (tmp_path / "s.jsonl").read_bytes()
    code, _, err = ask(*words.split())
    assert (code, cause in err, (tmp_path / "s.jsonl").read_bytes()) == (2, True, before)


@pytest.mark.parametrize("edited", ["Other?,red\nSecond?,\nThird?,purple", "First?,blue\nSecond?,\nThird?,purple"])
def test_changed_questions_are_refused(ask, tmp_path, edited):
    ask()
    (tmp_path / "q.csv").write_text(f"question,gold\n{edited}\n")
    code, _, err = ask()
    assert code == 2 and "'First?'" in err


@pytest.mark.parametrize("content", ["my notes", '{"group": "0", "text": "mine"}', '{"text": "torn', '{"group": 1\n'])
def test_a_file_from_elsewhere_is_left_alone(ask, tmp_path, content):
    (tmp_path / "s.jsonl").write_text(content)
    assert (ask()[0], (tmp_path / "s.jsonl").read_text()) == (2, content)


def test_the_input_is_never_the_output(ask, semie_cli, tmp_path):
    (tmp_path / "q.txt").write_text("Why?")
    code, _, err = semie_cli("ask", "q.txt", "--out", tmp_path / "q.txt", "--model", "m")
    assert (code, "input" in err, (tmp_path / "q.txt").read_text()) == (2, True, "Why?")


def test_a_job_whose_result_could_not_be_read_is_refused_at_once(ask, tmp_path):
    (tmp_path / "q.csv").write_text("question\n" + "".join(f"Why {number}?\n" for number in range(3031)))
    code, _, err = ask("--samples", 32)
    assert code == 2 and "100,000 rows" in err and not (tmp_path / "s.jsonl").exists()


def test_two_commands_do_not_write_one_file(ask, tmp_path):
    with claimed(tmp_path / "s.jsonl"):
        assert "Another command" in ask()[2]


def test_a_real_model_answers_and_cluster_reads_the_result(semie_cli, tmp_path):
    (tmp_path / "q.txt").write_text("What is the capital of France? | Paris\nWho rules Zorvia? | unanswerable\n")
    out = tmp_path / "s.jsonl"
    semie_cli("ask", tmp_path / "q.txt", "--out", out, "--samples", 3, "--max-tokens", 9, "--model", SMALL_MODEL)
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    result = json.loads(semie_cli("cluster", out, "--judge", "exact", "--json")[1])
    assert (result["right"], result["wrong"], result["estimator"]) == (1, 1, "frequency")
    for group in result["groups"]:
        counts = Counter(row["text"] for row in rows if row["group"] == group["group"]).values()
        assert group["semantic_entropy"] == pytest.approx(-sum(n / 4 * math.log(n / 4) for n in counts))
