"""What the lessons say of the recorded runs. Recording them again can make it untrue."""

import json
import math
from dataclasses import replace
from functools import cache

import pytest

from semie.answers.numeric import extract_number
from semie.app.clusters.findings import describe_endings
from semie.app.learn.lessons.hallucination import recorded_answers
from semie.app.learn.lessons.pairs import judged_pair
from semie.app.learn.lessons.sightings import SIGHTINGS
from semie.app.server.recordings import FOLDER, Recordings
from semie.engine.catalogue import CPU_MODEL
from semie.explain.case import case_of_step
from semie.search.wording import fate
from semie.settings import DECODERS, Settings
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
    pair = judged_pair(name)
    assert all(word in text for word, text in zip(words, pair["texts"], strict=True))
    assert {rule for rule, merges in pair["merges"].items() if merges} == merging_rules


def test_three_wordings_carry_one_meaning():
    assert (len(sighted("merging").candidates), len(sighted("merging").masses)) == (3, 1)


def test_a_known_and_an_invented_fact_differ_in_meanings():
    known, invented = recorded("known-fact").steps[0], sighted("hallucination")
    assert known.lexical_entropy > 0.5
    assert known.semantic_entropy == 0 and len(invented.masses) == invented.samples == 7


def test_the_vote_settles_a_fork():
    trace = recorded(SIGHTINGS["voting"].recording)
    assert {extract_number(beam.text) for beam in trace.final_beams if beam.finished} == {"17", "7", "1"}
    assert extract_number(trace.answer.text) == "17"


def test_the_judges_mistake_costs_the_answer():
    trace, index = recorded("judge-mistake"), SIGHTINGS["pairs"].step - 1
    findings = describe_endings(trace, index, case_of_step(trace, index)).findings
    merges = [finding.text for finding in findings if finding.merged]
    assert merges == ["merged, but #3 leads to “20” more often, 9 of 16 against 0 of 16."]
    assert not trace.steps[index].candidates[2].promoted and extract_number(trace.answer.text) != "20"


def test_each_file_is_what_the_index_says():
    index = json.loads((FOLDER / "index.json").read_text(encoding="utf-8"))
    for entry in index["runs"]:
        trace = recorded(entry["name"])
        assert (trace.prompt, trace.model) == (entry["prompt"], entry.get("model", CPU_MODEL))
        assert (
            replace(trace.settings, judge_weights=None) == Settings(**entry["settings"])
            and trace.answer
            and entry["picked"]
        )
        assert bool(trace.forks) == entry.get("forks", False)
    assert set(Recordings(None).lanes) == {f"lane-{decoder}" for decoder in DECODERS}


def test_the_judge_merges_20_with_29():
    sighting = SIGHTINGS["pairs"]
    state = State.replay(recorded(sighting.recording).steps[: sighting.step - 1])
    merged = " ".join(state.parent(c.parent).text for c in sighted("pairs").candidates if c.cluster == 0)
    assert "= 20" in merged and "= 29" in merged


def test_99_percent_still_branches():
    assert sighted("width").masses[0] > 0.99 and sighted("width").branching_factor == 2


def test_three_meanings_weigh_as_one():
    step = sighted("estimates")
    assert step.samples == len(step.masses) == 3 and step.semantic_entropy < 0.02


def test_one_step_shows_every_fate():
    fates = [fate(candidate, sighted("step")) for candidate in sighted("step").candidates]
    assert [fates.count(each) for each in ("kept", "merged", "pruned")] == [5, 1, 3]


def test_the_doubt_shows_a_step_after_the_lookahead_stops_short():
    assert any(candidate.text.endswith("signed in ") for candidate in sighted("gain").candidates)
    assert sighted("gain").semantic_entropy < 0.05 and sighted("gain", later=1).semantic_entropy > math.log(2)


def test_the_width_adapts():
    assert (sighted("regret").branching_factor, sighted("regret", later=10).branching_factor) == (5, 1)


def test_every_branch_pays_for_its_rollouts():
    assert (sighted("cost", later=-1).branching_factor, sighted("cost").cost.generated_tokens) == (4, 60)


def test_the_picked_questions_show_what_the_lesson_says():
    answers = recorded_answers()
    known, invented, unsure, mistaken = answers["questions"].values()
    assert known["lexical"] == invented["lexical"] == invented["semantic"] > 2 and known["semantic"] == 0
    assert known["correct"] and unsure["semantic"] > 1 and "Smetana" in unsure["meanings"][0]["texts"][0]
    assert mistaken["semantic"] == 0 and all("Rioni" in text for text in mistaken["meanings"][0]["texts"])
    assert answers["unanimous"] > answers["unanimous_and_right"] > 0.8 * answers["unanimous"]


def test_the_word_with_two_senses_shows_two():
    [step] = recorded("two-senses").steps
    assert [
        ("fruit" in c.text, "bird" in c.text) for c in sorted(step.candidates, key=lambda c: c.cluster) if c.promoted
    ] == [
        (True, False),
        (False, True),
    ]


def test_only_one_of_the_races_first_two_decoders_is_right():
    expected = Recordings(None).race["expected"]
    assert [extract_number(recorded(name).answer.text) == expected for name in ("lane-semie", "lane-beam")] == [
        True,
        False,
    ]


def test_every_released_recording_still_opens_for_the_work_that_hangs_from_it():
    recordings = Recordings(None)
    assert {"vote", "thinking", "race-beam"} < recordings.unlisted.keys()
    assert all(recordings.by_key(each.id).answer for each in recordings.unlisted.values())
