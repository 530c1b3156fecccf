import csv
import io
import json
import math
import random
from dataclasses import replace

import pytest
from sklearn.metrics import roc_auc_score

import semie
from semie.explain.case import case_of_samples, regrouped
from semie.judges.meaning import MeaningJudge
from semie.questions.judged import judge_questions
from semie.questions.question import questions_of, settings_for
from semie.questions.summary import summarize
from semie.tables.samples import SampleRow
from tests.support import judge_by

BY_INITIAL = judge_by(lambda text: text[0])
# It notes each pair in a file, and is interrupted at the pair that the file `stop` names.
COUNTING_JUDGE = """
from pathlib import Path
def same(a, b):
    if Path("stop").exists() and Path("stop").read_text() in (a, b):
        raise KeyboardInterrupt
    with open("asked", "a") as file:
        print(a, b, file=file)
    return a[0] == b[0]
"""


def seeded_rows(questions):
    """A wrong answer's samples are drawn from more letters."""
    generator, rows = random.Random(0), []
    for number in range(questions):
        correct = generator.random() < 0.5
        for place in range(6):
            text = f"{generator.choice('aaab' if correct else 'aabc')}{generator.randrange(2)}-{number}"
            made = {"logprob": -generator.randint(1, 9), "tokens": generator.randint(1, 3), "is_answer": place == 2}
            rows.append({"group": f"q{number}", "text": text, "correct": correct} | made)
    return rows


def judged_of(rows):
    rows = [SampleRow(**row) for row in rows]
    return judge_questions(questions_of(rows), settings_for(rows), BY_INITIAL)


@pytest.fixture
def cluster(semie_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "judge.py").write_text(COUNTING_JUDGE)

    def run(rows, *words):
        (tmp_path / "s.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return semie_cli("cluster", "s.jsonl", "--judge", "judge.py:same", *words)

    return run


def test_the_commands_auroc_is_scikit_learns(cluster):
    rows = seeded_rows(40)
    result = json.loads(cluster(rows, "--json")[1])
    answers = [row for row in rows if row["is_answer"]]

    def entropies(key):
        """The product of n^n is a whole number that falls as the entropy rises, so its ties are exact."""
        groups = [[key(row["text"]) for row in rows[start : start + 6]] for start in range(0, len(rows), 6)]
        return [-math.prod(group.count(label) for label in group) for group in groups]

    doubts = {
        "doubt": [1 - group["support"] for group in result["groups"]],
        "semantic": entropies(lambda text: text[0]),
        "lexical": entropies(str),
        "logprob": [-row["logprob"] / row["tokens"] for row in answers],
    }
    wrong = [not row["correct"] for row in answers]
    assert result["auroc"] == pytest.approx({name: roc_auc_score(wrong, own) for name, own in doubts.items()})
    assert [group["group"] for group in result["groups"]] == [row["group"] for row in answers]
    low, high = result["auroc_interval"]["semantic"]
    assert f"{result['auroc']['semantic']:.3f}  ({low:.3f} to {high:.3f})" in cluster(rows)[1]


def test_without_labels_the_json_holds_only_the_groups(cluster):
    assert list(json.loads(cluster([{"text": "a"}, {"text": "b"}], "--json")[1])) == ["groups"]


@pytest.mark.parametrize(
    ("labels", "semantic", "note"),
    [((True, True), None, "no answer is wrong"), ((True, False), 0.5, "lacks a logprob")],
)
def test_an_undefined_auroc_is_null_and_says_why(cluster, labels, semantic, note):
    rows = [
        {"group": group, "text": text, "correct": label}
        for group, label in zip("xy", labels, strict=True)
        for text in "ab"
    ]
    _, out, err = cluster(rows, "--json")
    expected = {"doubt": semantic, "semantic": semantic, "lexical": semantic, "logprob": None}
    assert json.loads(out)["auroc"] == expected and note in err


def test_a_label_wins_over_the_golds_and_a_question_with_neither_is_left_out():
    judged = judged_of(
        [
            {"group": "labelled", "text": "Oslo", "gold": ("Oslo",), "correct": False},
            {"group": "graded", "text": "Bergen", "gold": ("Oslo",)},
            {"group": "graded", "text": "It is Oslo.", "is_answer": True},
            {"group": "neither", "text": "Oslo"},
            {"group": "each", "text": "Bergen", "correct": False},
            {"group": "each", "text": "Oslo", "correct": True},
        ]
    )
    judged = [replace(one, question=one.question.graded(lambda *_: 1.0)) for one in judged]
    assert [one.question.correct for one in judged] == [False, True, None, False]
    summary = summarize(judged)
    assert (summary.right, summary.wrong) == (1, 2)
    for words in ("Left out", "different grades"):
        assert any(words in note and note.endswith(": 1 question.") for note in summary.notes)


@pytest.mark.parametrize(("marked", "entropy"), [(True, math.log(2)), (False, 0.3251)])
def test_samples_count_once_beside_a_marked_answer_and_are_weighed_otherwise(cluster, marked, entropy):
    rows = [{"text": "a", "logprob": math.log(0.9), "is_answer": marked}, {"text": "b", "logprob": math.log(0.1)}]
    _, out, err = cluster(rows, "--json")
    assert json.loads(out)["groups"][0]["semantic_entropy"] == pytest.approx(entropy, abs=5e-5)
    assert ("frequency" if marked else "distinct") in err


def test_judging_together_gives_each_case_as_alone_in_far_fewer_batches():
    batches = []
    judge = MeaningJudge(lambda pairs: batches.append(pairs) or BY_INITIAL.compare(pairs), "sentence")
    rows = [SampleRow(**row) for row in seeded_rows(20)]
    questions, settings = questions_of(rows), settings_for(rows)
    together = judge_questions(questions, settings, judge)
    assert len(batches) <= 3  # a round for each meaning
    assert [one.case for one in together] == [case_of_samples(q.samples, settings, BY_INITIAL) for q in questions]


def test_a_regrouping_by_hand_changes_the_figures():
    right, wrong = judged_of([{"group": g, "text": text, "correct": g == "x"} for g in "xy" for text in "aab"])
    corrected = replace(right, case=regrouped(right.case, [0, 0]))
    assert [(m.mass, m.texts, m.count) for m in corrected.meanings] == [(1, ("a", "b"), 3)]
    assert [summarize([one, wrong]).detection["semantic"].auroc for one in (right, corrected)] == [0.5, 1]


def test_the_csv_has_a_row_for_each_question_and_runs_nothing(cluster, tmp_path):
    rows = [{"group": "x", "text": text, "correct": True} for text in ("=1+1", "b")] + [{"group": "y", "text": "c"}]
    assert cluster(rows, "--csv", "out.csv")[0] == 0
    table = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig"))))
    assert [(row["answer"], row["correct"], row["meanings"]) for row in table] == [
        ("'=1+1", "True", "2"),
        ("c", "", "1"),
    ]
    assert float(table[0]["semantic_entropy"]) == pytest.approx(math.log(2))


@pytest.mark.parametrize(
    "words", ["--csv s.jsonl", "--verdicts s.jsonl", "--csv judge.py", "--verdicts judge.py", "--csv a --verdicts a"]
)
def test_no_output_overwrites_an_input(cluster, tmp_path, words):
    assert cluster([{"text": "a"}], *words.split())[0] == 2
    assert ((tmp_path / "s.jsonl").read_text(), (tmp_path / "judge.py").read_text()) == (
        '{"text": "a"}',
        COUNTING_JUDGE,
    )


@pytest.mark.parametrize("words", [[], ["--verdicts", "kept.jsonl"]])
def test_after_ctrl_c_no_finished_question_is_judged_again(cluster, tmp_path, monkeypatch, words):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    rows = seeded_rows(12)
    whole = cluster(rows, "--json")[1]
    (tmp_path / "stop").write_text(rows[-1]["text"])
    code, out, err = cluster(rows, "--json", *words)
    assert (code, out) == (130, "") and "8 of 12" in err
    (tmp_path / "stop").unlink()
    (tmp_path / "asked").unlink()
    assert cluster(rows, "--json", *(words or err.split()[-2:]))[1] == whole
    assert {word.partition("-")[2] for word in (tmp_path / "asked").read_text().split()} == {"8", "9", "10", "11"}


def test_kept_verdicts_serve_only_the_same_judge(cluster, tmp_path):
    def clusters(*words):
        out = cluster([{"text": "a1"}, {"text": "a2"}], "--json", "--verdicts", "v.jsonl", *words)[1]
        return json.loads(out)["groups"][0]["clusters"], (tmp_path / "asked").read_text().count("\n")

    assert [clusters(), clusters(), clusters("--judge", "exact")] == [([0, 0], 1), ([0, 0], 1), ([0, 1], 1)]
    (tmp_path / "judge.py").write_text(COUNTING_JUDGE + "# edited")
    assert clusters() == ([0, 0], 2)


def test_the_library_gives_the_entropy_on_paper():
    logprobs = map(math.log, (0.1, 0.3, 0.6))
    result = semie.cluster(["Oslo", "Lyon!", "Lyon"], "Where?", logprobs, judge=lambda a, b: a[0] == b[0])
    assert (result.clusters, result.branching_factor) == ([0, 1, 1], 2)
    assert (result.semantic_entropy, result.lexical_entropy) == pytest.approx((0.3251, 0.8979), abs=5e-5)
    assert [(round(m.mass, 9), m.texts) for m in result.meanings] == [(0.1, ("Oslo",)), (0.9, ("Lyon", "Lyon!"))]
    assert semie.cluster(["a", "b"], logprobs=[-1, -math.inf], judge="exact").semantic_entropy == 0


@pytest.mark.parametrize(
    ("texts", "keywords", "cause"),
    [
        ("Oslo", {}, "must be a list"),
        ([], {}, "empty"),
        (["a", None], {}, r"texts\[1\]"),
        (["a"], {"question": ["b"]}, "question"),
        (["a", "b"], {"logprobs": [-1]}, "2 texts but 1"),
        (["a"], {"logprobs": [0.7]}, "at most 0"),
        (["a"], {"logprobs": [math.nan]}, "at most 0"),
        (["a"], {"logprobs": [-math.inf]}, "finite"),
        (["a"], {"judeg": "exact"}, "judge"),
    ],
)
def test_the_library_names_a_mistake(texts, keywords, cause):
    with pytest.raises(semie.SemieError, match=cause):
        semie.cluster(texts, **keywords)


def test_the_default_judge_reads_the_question_in_any_language(models, monkeypatch):
    monkeypatch.setattr("semie.api._models", models)
    assert semie.cluster(["Lima", "Peru's capital is Lima.", "Cusco"], "What is Peru's capital?").clusters == [0, 0, 1]
    texts = ["Der Himmel ist blau.", "Er ist blau.", "Er ist meistens grün."]
    assert semie.cluster(texts, "Welche Farbe hat der Himmel am Tag?").clusters == [0, 0, 1]
