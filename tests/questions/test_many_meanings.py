"""Grouping many whole answers: which pairs are asked about, and what the terminal shows meanwhile."""

import json
import random
import re
from dataclasses import replace

import pytest
from tqdm import tqdm

from semie.explain.case import clustering_of
from semie.judges.base import Sample
from semie.judges.partition import partition
from semie.judges.whole_answers import WHOLE_ANSWERS, AnswerJudge
from semie.questions.judged import judge_questions, with_verdicts
from semie.questions.one_question import question_of
from semie.settings import Settings
from semie.trace import Scores, Verdict

OPENINGS = ["She was born in", "Her year of birth is", "As far as I know, it was"]


def years(count, wordings=1):
    texts = [f"{opening} {1700 + year}." for year in range(count) for opening in OPENINGS[:wordings]]
    return random.Random(0).sample(texts, len(texts))


def grouped(texts, settings=WHOLE_ANSWERS):
    """Returns the judged question, its judge, which goes by the last number, and the pairs that it was asked about."""
    asked = []

    def by_number(pairs):
        asked.extend(pairs)
        return [Verdict(len({re.findall(r"\d+", text)[-1] for text in pair.texts}) == 1, "exact") for pair in pairs]

    [judged] = judge_questions([question_of(texts, "When?", None, None)], settings, judge := AnswerJudge(by_number))
    return judged, judge, asked


@pytest.mark.parametrize(("samples", "pairs"), [(3, 3), (11, 55), (30, 159), (60, 339), (300, 1779)])
def test_above_eleven_samples_each_one_more_costs_six_pairs(samples, pairs):
    judged, _, asked = grouped(years(samples))
    assert (len(judged.meanings), len(asked)) == (samples, pairs)


def test_up_to_eleven_samples_have_the_verdicts_of_the_full_grouping():
    judged, judge, _ = grouped(years(11))
    assert judged.case.step.verdicts == partition(judged.question.distinct, judge).verdicts


def test_rewordings_find_each_other_among_many_meanings_in_any_order():
    texts = years(20, wordings=3)
    meanings, reversed_meanings = (grouped(each)[0].meanings for each in (texts, texts[::-1]))
    assert [meaning.count for meaning in meanings] == [3] * 20
    assert {frozenset(each.texts) for each in meanings} == {frozenset(each.texts) for each in reversed_meanings}


def test_worked_solutions_are_shortlisted_by_their_answers_and_not_by_their_working():
    workings = [" ".join(f"{letter}{word}" for word in ("at", "ed", "in", "on", "up")) for letter in "bcdfghjklmnp"]
    texts = [f"{each}. The answer is {(at + shift) % 12}." for at, each in enumerate(workings) for shift in (0, 5)]
    assert [meaning.count for meaning in grouped(texts)[0].meanings] == [2] * 12


def test_kept_verdicts_give_the_same_grouping_and_ask_nothing_more():
    judged, judge, asked = grouped(years(12, wordings=2))
    asked.clear()
    assert (with_verdicts(judged.question, judged.case.step.verdicts, WHOLE_ANSWERS, judge), asked) == (judged, [])


def test_a_searchs_samples_continuations_and_a_judge_with_no_model_get_no_shortlist():
    def has_shortlist(settings, unordered):
        samples = [Sample(text, unordered=unordered) for text in years(30)]
        return clustering_of(samples, settings, None).shortlist

    assert has_shortlist(WHOLE_ANSWERS, True)
    assert not has_shortlist(WHOLE_ANSWERS, False)
    assert not has_shortlist(Settings(), True)
    assert not has_shortlist(replace(WHOLE_ANSWERS, judge="answer"), True)


def test_the_terminal_counts_readings_while_one_question_is_judged(semie_cli, models, tmp_path, monkeypatch):
    def differing(pairs, tokens_per_batch):
        return dict.fromkeys(pairs, Scores(0.0, 0.0, 1.0))

    def at_once(**options):
        return tqdm(**options | {"delay": 0, "mininterval": 0})

    scorer = models.nli("answers")
    monkeypatch.setattr(scorer, "_score", differing)
    monkeypatch.setattr("semie.cli.cluster.tqdm", at_once)
    (file := tmp_path / "samples.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in years(30)))
    try:
        code, out, err = semie_cli("cluster", file, "--json")
    finally:
        scorer.forget()
    unfinished = [int(count) for count in re.findall(r"0/1 \[[^\]]*, (\d+) readings\]", err)]
    assert (code, len(set(json.loads(out)["groups"][0]["clusters"]))) == (0, 30)
    assert (unfinished[:3], unfinished[-1], unfinished) == ([29, 57, 84], 159, sorted(unfinished))
    assert "1/1" in err.splitlines()[-1]
