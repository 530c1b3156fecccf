"""How SEMIE+ treats a sample that has ended, on tables whose entropies can be worked out on paper."""

import math

import pytest

from semie.engine.table import TableEngine
from semie.errors import SemieError
from semie.explain.case import case_of_step, labels_of, regrouped
from semie.trace import AnswerForm
from semie.trace.file import parse_trace, trace_to_json
from semie.view.frames import Frames
from tests.support import finish, judge_by

BY_LAST_WORD = judge_by(lambda text: text.split()[-1:])
PLUS = {"decoder": "semie-plus", "temperature": 1, "rollouts": 32, "answer_form": AnswerForm("number")}


def table(*texts):
    return TableEngine.from_texts({tuple(text.split("|")): 1 / len(texts) for text in texts})


def entropy(*shares):
    return -sum(share * math.log(share) for share in shares)


# The first ends with its sentence. The second says the same and is sure to go on.
ENDS_AND_GOES_ON = table("It| is| 7|.", "We| get| 7|.| That| is| all|.")


def test_an_ended_sample_shares_a_meaning_with_one_that_goes_on():
    first, *_ = finish(ENDS_AND_GOES_ON, BY_LAST_WORD, **PLUS).steps
    assert sorted(candidate.finished for candidate in first.candidates) == [False, True]
    assert (first.masses, first.semantic_entropy, first.branching_factor) == ((1.0,), 0, 1)


def test_the_papers_search_keeps_them_apart_and_no_hand_can_merge_them():
    trace = finish(ENDS_AND_GOES_ON, BY_LAST_WORD, unit="sentence", rollouts=32)
    assert len(trace.steps[0].masses) == 2
    with pytest.raises(SemieError, match="finished sample cannot be merged"):
        regrouped(case_of_step(trace, 0), [0, 0])


def test_two_blank_lines_are_no_fork():
    [step] = finish(table("\n", "\n|\n"), **PLUS).steps
    assert len(step.candidates) == 2 and step.masses == (1.0,)


def test_the_entropy_does_not_fall_because_branches_end():
    engine = table("It| is| 1|.", "It| is| 2|.", "So| far| 3|.| It| stays| 3|.", "So| far| 4|.| It| stays| 4|.")
    trace = finish(engine, BY_LAST_WORD, **PLUS)
    first, second = trace.steps
    assert (len(first.masses), len(second.masses)) == (4, 2)
    assert second.semantic_entropy == pytest.approx(entropy(*first.masses))
    assert second.lexical_entropy >= second.semantic_entropy - 1e-12

    stored = parse_trace(trace_to_json(trace).encode(), "run")
    assert regrouped(case_of_step(stored, 1), labels_of(second)).step.semantic_entropy == second.semantic_entropy
    lines = dict(Frames().whole(stored)["steps"][1]["derivation"])
    assert f"{min(first.masses):.3f}" in (line := lines["Semantic entropy, with 2 earlier answers"])
    assert line.endswith(f"= {entropy(*first.masses):.3f}")


def test_it_falls_when_a_branch_ends_on_an_earlier_answer():
    engine = table("It| is| 7|.", *(f"We| {verb}| up|.| It| is| 7|." for verb in ("add", "sum", "count")))
    first, second = finish(engine, BY_LAST_WORD, **PLUS).steps
    assert first.semantic_entropy > 0.3 and second.semantic_entropy == 0
