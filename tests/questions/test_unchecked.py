"""Each source gets its own result, and an answer that could not be checked says so in every output."""

import csv
import json

import pytest

import semie
from semie.questions.doubt import Sentence, answer_doubt
from semie.questions.judged import judge_questions
from semie.questions.question import questions_of
from semie.questions.summary import summarize
from semie.settings import Settings
from semie.tables import TableFile
from semie.tables.samples import load_samples

KAYAK, SAUNA = "A kayak costs 14 euros an hour. Oars are included.", "The sauna is heated from noon. Bring a towel."
DEARER = "Since May a kayak costs 16 euros an hour."


def write(path, rows):
    if path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    else:
        path.write_text("\n".join([",".join(rows[0]), *(",".join(row.values()) for row in rows)]))
    return path


@pytest.mark.parametrize(
    ("name", "rows", "flags"),
    [
        (
            "no_question.csv",
            [
                {"context": KAYAK, "response": "Oars are included."},
                {"context": SAUNA, "response": "The sauna is never heated."},
            ],
            [False, True],
        ),
        (
            "old_and_new.jsonl",
            [
                {"question": "What does a kayak cost?", "context": KAYAK, "answer": "A kayak costs 14 euros an hour."},
                {"question": "What does a kayak cost?", "context": DEARER, "answer": "A kayak costs 16 euros an hour."},
            ],
            [False, False],
        ),
        (
            "one_instruction.jsonl",
            [
                {"user_input": "Sum it up.", "retrieved_contexts": [KAYAK], "response": "Oars are included."},
                {"user_input": "Sum it up.", "retrieved_contexts": [], "response": "The lake is warm."},
                {
                    "user_input": "Sum it up.",
                    "retrieved_contexts": [SAUNA],
                    "response": "The sauna is heated from 6 am.",
                },
            ],
            [False, None, True],
        ),
    ],
)
def test_rows_with_different_sources_are_different_questions(name, rows, flags, semie_cli, tmp_path):
    groups = json.loads(semie_cli("cluster", write(tmp_path / name, rows), "--json")[1])["groups"]
    assert [group["flagged"] for group in groups] == flags
    assert len({group["group"] for group in groups}) == len(rows)


@pytest.mark.parametrize(
    ("rows", "sizes"),
    [
        ([(KAYAK, None), ("", None), (KAYAK, None)], [3]),
        ([(KAYAK, None), (SAUNA, None), (KAYAK, None)], [2, 1]),
        ([(KAYAK, True), ("", False), (SAUNA, True), ("", False), ("", False), ("", True)], [2, 3, 1]),
    ],
)
def test_samples_stay_with_their_source(rows, sizes):
    records = [{"question": "Well?", "text": "Yes.", "context": text, "is_answer": marked} for text, marked in rows]
    read = load_samples(TableFile("rows.jsonl", "\n".join(map(json.dumps, records))))
    assert [len(question.samples) for question in questions_of(read.rows)] == sizes


@pytest.mark.parametrize(("name", "nothing"), [("rows.csv", ""), ("rows.jsonl", []), ("rows.jsonl", ["---"])])
def test_an_answer_with_an_empty_source_is_not_checked_in_any_output(name, nothing, semie_cli, tmp_path):
    rows = [
        {"question": "What is included?", "context": KAYAK, "response": "Oars are included."},
        {"question": "Is there a shop?", "context": nothing, "response": "There is one by the pier. It sells maps."},
    ]
    file = write(tmp_path / name, rows)
    checked, unchecked = json.loads(semie_cli("cluster", file, "--json")[1])["groups"]
    assert (checked["flagged"], unchecked["flagged"], unchecked["doubt"]) == (False, None, None)
    shown = semie_cli("cluster", file, "--csv", tmp_path / "out.csv")[1]
    assert [line.startswith("Is there") for line in shown.splitlines() if "not checked" in line] == [True]
    _, saved = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (saved["flagged"], saved["doubt"]) == ("not checked", "")


def test_a_lone_answer_has_no_doubt_and_no_flag():
    result = semie.cluster(["The lake is warm. It is deep."], judge="exact")
    assert (result.doubt, result.flagged) == (None, None)
    assert "no other sample and no source" in result.warnings[0]


def test_text_that_is_too_long_for_the_model_is_not_trusted(models, monkeypatch):
    monkeypatch.setattr("semie.api._models", models)
    noise = "".join(f"{letter}%" for letter in "qzxjv" * 48)
    result = semie.cluster(
        [noise.replace("%", "% ", 200)[:490]], context=noise[:120] + " " + noise.replace("%", "%^")[:600]
    )
    assert (result.doubt, result.flagged, result.sentences[0].doubt) == (None, None, None)


def test_an_unread_sentence_hides_no_flag_and_allows_no_trust():
    unread = Sentence("Unread.")
    assert answer_doubt([Sentence("Sound.", 0.01), unread]) is None
    assert answer_doubt([Sentence("Made up.", 0.99), unread]) > 0.5
    assert answer_doubt([Sentence("Sound.", 0.01), unread.overruled(True)]) < 0.5


def test_the_auroc_of_the_doubt_leaves_out_what_was_not_checked(models):
    settings = Settings(judge="exact")
    graded = [(["a", "a"], True), (["a", "b"], False), (["a"], False)]
    rows = [
        {"group": str(n), "text": text, "correct": right} for n, (texts, right) in enumerate(graded) for text in texts
    ]
    questions = questions_of(load_samples(TableFile("rows.jsonl", "\n".join(map(json.dumps, rows)))).rows)
    summary = summarize(judge_questions(questions, settings, models.judge(settings)))
    assert (summary.detection["doubt"].auroc, summary.detection["semantic"].auroc) == (1, 0.75)
    assert "Left out of the AUROC for the doubt score, since the answer was not checked: 1 question." in summary.notes
