"""What a search gives only for show: samples as they are written, and a baseline's meanings afterwards."""

import semie
from semie.engine.table import TableEngine
from semie.judges.controls import NO_CLUSTERING
from semie.search.afterwards import meanings_afterwards
from semie.search.run import Run, new_trace
from semie.settings import Settings
from tests.support import finish, judge_by, shape

# Three wordings of one answer, and another answer. Each has five tokens before its last.
ENGINE = TableEngine.from_texts(
    {
        ("It", " must", " surely", " be", " seven", "."): 0.4,
        ("It", " has", " to", " be", " seven", "."): 0.3,
        ("I", " make", " it", " just", " seven", "."): 0.2,
        ("I", " think", " it", " is", " nine", "."): 0.1,
    }
)


def test_drafts_grow_a_token_at_a_time_into_the_steps_samples():
    run = Run(new_trace(ENGINE, "How many?", Settings(rollouts=16)), ENGINE, NO_CLUSTERING)
    seen = []
    while not (step := run.tick()):
        seen.append(run.drafts)
    assert len(seen) == 4 and run.drafts == []
    for tokens, drafts in enumerate(seen, 1):
        expected = {}
        for candidate in step.candidates:
            start = ENGINE.decode(candidate.token_ids[:tokens])
            expected[start] = expected.get(start, 0) + candidate.count
        assert {draft.text: draft.count for draft in drafts} == expected


def test_four_beams_have_two_meanings():
    trace = finish(ENGINE, decoder="beam", budget=4)
    letters = meanings_afterwards(trace, judge_by(lambda text: "seven" in text))
    assert list(letters) == [4, len(trace.steps) - 1]
    said = {candidate.text: letters[4][candidate.id] for candidate in trace.steps[4].candidates if candidate.promoted}
    assert sorted(letters[4].values()) == ["A", "A", "A", "B"] and said == {" seven": "A", " nine": "B"}


def test_a_race_gives_each_decoder_its_own_run_and_a_small_notebook_cell():
    race = semie.race(ENGINE, None, "How many?", decoders=["beam", "semie"], judge="exact", budget=4)
    alone = [
        semie.decode(ENGINE, None, "How many?", decoder=name, judge="exact", budget=4) for name in ("beam", "semie")
    ]
    assert [shape(trace) for trace in race] == [shape(trace) for trace in alone]
    assert [trace.cost.judge_pairs for trace in race] == [trace.cost.judge_pairs for trace in alone]
    assert [each is not None for each in race.afterwards] == [True, False]
    assert len(race._repr_html_()) < 300_000
