"""“Did this merge matter?”, on a table model whose true outcomes are known."""

import json
from collections import Counter
from dataclasses import replace
from itertools import product
from math import comb

import pytest

from semie.app.clusters.findings import EndingCounts, compare, describe_endings
from semie.engine.table import TableEngine
from semie.errors import SemieError
from semie.explain.case import case_of_step, regrouped
from semie.forking.endings import Finishing, paths_of
from semie.judges.plugin import by_function
from semie.judges.whole_answers import AnswerJudge
from semie.models import Models
from semie.settings import DECODERS, Settings
from semie.trace import AnswerForm, Ending
from semie.trace.file import parse_trace, trace_to_dict, trace_to_json
from tests.support import finish, judge_by

# The judge goes by the first letter. "Add" always ends on 24, "Also" and "But" on 14, and "Coin" on 14 with 3 in 4.
SUMS = TableEngine.from_texts(
    {
        ("Add", " them.", " The answer is 24."): 0.3,
        ("Also", " subtract.", " The answer is 14."): 0.15,
        ("Also", " take", " away.", " So the answer is 14 stickers."): 0.1,
        ("But", " The answer is 14."): 0.25,
        ("Coin", " The answer is 14."): 0.15,
        ("Coin", *[" hm"] * 5, " The answer is 7."): 0.05,
    }
)


def answers_judge(settings):
    return Models().judge(Settings(judge="answer"))


def searched(engine=SUMS, **settings):
    settings = {"rollouts": 64, "lookahead": 1, "max_tokens": 12} | settings
    return finish(engine, judge_by(lambda text: text[:1]), "How many are left?", **settings)


def places_in(trace, index=0):
    return {candidate.text.strip(): place for place, candidate in enumerate(trace.steps[index].candidates)}


def ended(trace, runs, places=None, index=0, engine=SUMS, judge_for=answers_judge):
    places = list(places_in(trace, index).values()) if places is None else places
    steps = list(trace.steps)
    steps[index] = replace(steps[index], endings=Finishing(trace, index, places, runs, engine, judge_for).finish())
    return replace(trace, steps=tuple(steps))


def findings(trace, case=None):
    """By the two first words, and with those in place of their numbers."""
    words = list(places_in(trace))
    found = {}
    for finding in describe_endings(trace, 0, case or case_of_step(trace, 0)).findings:
        text = finding.text
        for place in (finding.a, finding.b):
            text = text.replace(f"#{place + 1}", words[place])
        found[" ".join(sorted(words[getattr(finding, side)] for side in "ab"))] = text
    return found


def test_a_merge_that_mattered_and_a_split_that_did_not():
    trace = ended(searched(), 8)
    found = findings(trace)
    assert found["Add Also"] in (
        "merged, but Add leads to “24” and Also to “14”.",
        "merged, but Also leads to “14” and Add to “24”.",
    )
    assert found["Also But"] == "split, but they lead to the same answer, “14”."
    assert found["Add But"].startswith("split, and ")
    together = regrouped(case_of_step(trace, 0), [0] * 4)
    assert findings(trace, together)["Also But"] == "merged, and they lead to the same answer, “14”."
    assert {text.partition(": ")[2] for text in findings(ended(searched(), 3)).values()} == {"too few runs to tell."}


def test_the_summary_sets_each_rollout_against_the_one_that_stood_for_it():
    trace = ended(searched(), 1)
    words = list(places_in(trace))
    found = describe_endings(trace, 0, case_of_step(trace, 0)).findings
    telling = {frozenset((words[each.a], words[each.b])) for each in found if each.telling}
    assert telling == {frozenset(("Add", other)) for other in ("Also", "But", "Coin")}


@pytest.mark.parametrize(("temperature", "truth"), [(1.0, 0.75), (0.5, 0.9)])
def test_endings_follow_the_model_at_the_runs_temperature(temperature, truth):
    counts = Counter()
    for seed in range(12):
        trace = searched(seed=seed, temperature=temperature)
        endings = ended(trace, 32, [places_in(trace)["Coin"]]).steps[0].endings
        counts.update(ending.text.endswith("14.") for ending in endings)
    assert counts.total() == 384 and counts[True] / 384 == pytest.approx(truth, abs=0.06)


def test_a_later_step_goes_on_from_its_whole_path():
    trace = finish(SUMS, rollouts=64, lookahead=1, max_tokens=12, alpha=100)
    place = places_in(trace, 1)["take"]
    endings = ended(trace, 2, [place], index=1).steps[1].endings
    assert [(each.place, each.text, each.finished) for each in endings] == 2 * [
        (place, " away. So the answer is 14 stickers.", True)
    ]


@pytest.mark.parametrize("decoder", DECODERS)
def test_any_decoders_step_can_be_run_to_its_end(decoder):
    trace = finish(SUMS, decoder=decoder, max_tokens=12, seed=1)
    paths, endings = paths_of(trace, 0), ended(trace, 2).steps[0].endings
    assert len(endings) == 2 * len(paths)
    assert all("answer is" in paths[each.place].text + each.text and each.ballot for each in endings)


def test_going_on_gives_what_one_go_gives():
    def texts(trace):
        return sorted(((each.place, each.text) for each in trace.steps[0].endings), key=lambda pair: pair[0])

    trace = searched()
    in_parts = ended(ended(ended(trace, 3, [0, 2]), 5), 16)
    assert texts(in_parts) == texts(ended(trace, 16)) and len(texts(in_parts)) == 64
    assert len({each.ballot for each in in_parts.steps[0].endings}) == 3


def test_a_stop_never_keeps_only_the_short_endings():
    trace = searched()
    finishing = Finishing(trace, 0, [places_in(trace)["Coin"]], 32, SUMS, answers_judge)
    for _ in range(4):
        finishing.tick()
    assert finishing.endings == () and not finishing.finished
    assert len(finishing.finish()) == finishing.progress[0] == 32


def test_endings_cut_at_t_decide_nothing():
    assert (
        findings(ended(searched(max_tokens=3), 8))["Add But"]
        == "split: too few runs reach an answer within the length limit to tell."
    )


def test_answers_in_words_are_grouped_by_meaning():
    cities = TableEngine.from_texts(
        {("It", " is", " Canberra."): 2, ("It", " must be", " Canberra."): 2, ("I", " say", " Sydney."): 3}
    )
    by_city = by_function(lambda a, b: a.split()[-1] == b.split()[-1])
    judge = AnswerJudge(by_city)
    trace = ended(searched(cities), 8, engine=cities, judge_for=lambda settings: judge)
    assert len({each.text for each in trace.steps[0].endings}) == 3
    assert all(part in findings(trace)["I It"] for part in ("merged, but", " Canberra”", "“I say Sydney”"))


@pytest.mark.parametrize(
    ("finals", "names"),
    [(("5", "7 km", "2 million"), {"5", "7 km", "2 million"}), (("5 cats", "5 dogs"), {"5 cats", "5 dogs"})],
)
def test_an_ending_is_named_by_its_marked_answer(finals, names):
    trace = searched()
    endings = tuple(Ending(0, f". The answer is {final}.", True, final) for final in finals)
    trace = replace(trace, steps=(replace(trace.steps[0], endings=endings),))
    assert set(describe_endings(trace, 0, case_of_step(trace, 0)).names.values()) == names


def test_a_tasks_own_reader_needs_no_judge():
    trace = ended(
        replace(start := searched(), settings=replace(start.settings, pick="vote"), answer_form=AnswerForm()),
        8,
        judge_for=None,
    )
    assert {"24", "14"} < {each.ballot for each in trace.steps[0].endings}


@pytest.mark.parametrize("runs", [8, 16, 32])
def test_equal_rollouts_are_seldom_said_to_differ(runs):
    """Exactly, over every way that the endings can fall between two answers."""
    tallies = [EndingCounts(0, +Counter(a=k, b=runs - k)) for k in range(runs + 1)]
    outcomes = {
        (j, k): compare(tallies[j], tallies[k], {"a": "a", "b": "b"})[0] for j, k in product(*2 * [range(runs + 1)])
    }

    def chance(outcome, p, q):
        return sum(
            comb(runs, j) * p**j * (1 - p) ** (runs - j) * comb(runs, k) * q**k * (1 - q) ** (runs - k)
            for (j, k), found in outcomes.items()
            if found == outcome
        )

    assert max(chance("differ", p / 10, p / 10) for p in range(11)) < 0.01
    assert max(chance("same", p / 10, 0.5) for p in range(11)) < 0.04
    assert chance("differ", 0.95, 0.05) > 0.95


def test_endings_are_kept_in_a_version_2_trace():
    trace = ended(searched(), 2)
    assert "endings" not in trace_to_json(searched())
    document = trace_to_dict(trace)
    assert document["version"] == 2 and parse_trace(json.dumps(document).encode(), "run") == trace
    document["steps"][0]["endings"][0]["place"] = 4
    with pytest.raises(SemieError, match="`endings` for a candidate that does not exist"):
        parse_trace(json.dumps(document).encode(), "run")


@pytest.mark.parametrize(
    ("index", "places", "runs", "words"),
    [(9, [0], 8, "no step 10"), (0, [4], 8, "among the 4"), (0, [], 8, "among the 4"), (0, [0], 33, "1 to 32")],
)
def test_a_bad_request_is_refused(index, places, runs, words):
    with pytest.raises(SemieError, match=words):
        Finishing(searched(), index, places, runs, SUMS, answers_judge)
