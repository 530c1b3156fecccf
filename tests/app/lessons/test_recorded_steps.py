"""What the lessons say of the recorded runs. Recording them again can make it untrue."""

import math
from functools import cache

import pytest

from semie.app.learn.lessons.hallucination import recorded_answers
from semie.app.learn.lessons.pairs import judged_pair
from semie.app.learn.lessons.sightings import SIGHTINGS
from semie.app.server.recordings import Recordings
from semie.search.wording import fate
from semie.trace.state import State

recorded = cache(Recordings(None).trace)


def sighted(lesson, later=0):
    sighting = SIGHTINGS[lesson]
    return recorded(sighting.recording).steps[sighting.step - 1 + later]


@pytest.mark.parametrize(
    ("name", "words", "merging_rules"),
    [
        ("paraphrase", ("closest", "nearest"), {"strict", "loose", "consistent"}),
        ("years", ("1548", "1900"), set()),
        ("one-way", ("a small", "the smallest"), {"loose", "consistent"}),
        ("rewording", ("designed to lift", "that lifts"), {"loose", "consistent"}),
        ("digit", ("4,878 km", "4,879 kilometers"), {"strict", "loose", "consistent"}),
    ],
)
def test_pairs(name, words, merging_rules):
    pair = judged_pair(name, recorded)
    assert all(word in text for word, text in zip(words, pair["texts"], strict=True))
    assert {rule for rule, merges in pair["merges"].items() if merges} == merging_rules


def test_five_wordings_carry_two_meanings():
    assert (len(sighted("merging").candidates), len(sighted("merging").masses)) == (5, 2)


def test_the_judge_merges_20_with_29():
    sighting = SIGHTINGS["pairs"]
    state = State.replay(recorded(sighting.recording).steps[: sighting.step - 1])
    merged = " ".join(state.parent(c.parent).text for c in sighted("pairs").candidates if c.cluster == 0)
    assert "= 20" in merged and "= 29" in merged


def test_99_percent_still_branches():
    assert (round(sighted("width").masses[0], 2), sighted("width").branching_factor) == (0.99, 2)


def test_three_meanings_weigh_as_one():
    step = sighted("estimates")
    assert step.samples == len(step.masses) == 3 and step.semantic_entropy < 0.02


def test_one_step_shows_every_fate():
    fates = [fate(candidate, sighted("step")) for candidate in sighted("step").candidates]
    assert fates.count("pruned") == 1 and fates.count("kept") > 1 and fates.count("merged") > 1


def test_the_doubt_shows_a_step_after_the_lookahead_stops_short():
    assert any(candidate.text.endswith("signed in ") for candidate in sighted("gain").candidates)
    assert sighted("gain").semantic_entropy < 0.05 and sighted("gain", later=1).semantic_entropy > math.log(2)


def test_the_width_adapts():
    assert (sighted("regret").branching_factor, sighted("regret", later=7).branching_factor) == (5, 1)


def test_every_branch_pays_for_its_rollouts():
    assert (sighted("cost", later=-1).branching_factor, sighted("cost").cost.generated_tokens) == (5, 75)


def test_the_picked_questions_show_what_the_lesson_says():
    answers = recorded_answers()
    known, invented, unsure, mistaken = answers["questions"].values()
    assert known["lexical"] == invented["lexical"] == invented["semantic"] > 2 and known["semantic"] == 0
    assert known["correct"] and unsure["semantic"] > 1 and "Smetana" in unsure["meanings"][0]["texts"][0]
    assert mistaken["semantic"] == 0 and all("Rioni" in text for text in mistaken["meanings"][0]["texts"])
    assert answers["unanimous"] > answers["unanimous_and_right"] > 0.8 * answers["unanimous"]
