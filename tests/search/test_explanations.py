"""What the rules print is true: a reader who works a line through gets its result."""

import math
import re
from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from semie.app.learn.lessons import lookahead, merging, width
from semie.engine.table import TableEngine
from semie.equations import entropy
from semie.explain.case import case_of_samples, case_of_step, regrouped
from semie.forking.edits import branch_from_edit, branch_from_node
from semie.judges.base import Sample
from semie.search.branching import Branching
from semie.settings import DECODERS, Settings
from semie.trace import AnswerForm
from semie.view.frames import Frames, describe_case
from tests.search.test_search import JUDGE, any_settings
from tests.support import finish, judge_by, random_engine

NUMBER = r"\d+(?:\.\d+)?"


def worked_out(expression):
    """With exact fractions, so that only a logarithm or an exponential rounds."""
    python = re.sub(rf"ln ({NUMBER})", r"* log(\1)", expression)
    for printed, meant in {"⌈": "ceil(", "⌉": ")", "×": "*", "−": "-"}.items():
        python = python.replace(printed, meant)
    python = re.sub(r"B_max: | (?:cluster|path|meaning)s?\b| before| after| nats", "", python)
    return eval(re.sub(NUMBER, r"Fraction('\g<0>')", python), vars(math) | {"Fraction": Fraction})


def assert_true(line):
    """Returns the line's result, or None if it has no working to check."""
    _, *sides = line.replace(", B_max = ", ", B_max: ").split(" = ")
    if len(sides) != 2 or "Σ" in line:
        return None
    result = sides[1].removesuffix(" nats")
    half_a_digit = 10 ** -len(result.partition(".")[2]) / 2
    assert abs(worked_out(sides[0]) - Fraction(result)) <= half_a_digit * (1 + 1e-3), line
    return result


def assert_derivation_is_true(frame):
    lines = {line.split(" ")[0]: line for _, line in frame["derivation"]}
    for line in lines.values():
        assert_true(line)
    if "N_eff" in lines:
        spread = re.findall(NUMBER, lines.get("Ĥ_sem") or lines["H"])[-1]
        assert f"exp({spread})" in lines["N_eff"] and float(spread) == pytest.approx(frame["entropy"], abs=0.005001)
    if "B_t" in lines:
        assert lines["B_t"].endswith(f" = {frame['width']}")


@pytest.mark.parametrize(
    "line", ["N_eff = exp(0.00) = 1.00003", "Ĥ_sem = −0.59 ln 0.59 −0.41 ln 0.41 = 3.25", "B_t = ⌈2.00⌉ = 3"]
)
def test_the_check_itself_finds_a_false_line(line):
    with pytest.raises(AssertionError):
        assert_true(line)


@given(st.floats(-25, 0), st.sampled_from([1, 0.9, 2 / 3, 0.001, 1e9]) | st.floats(0.001, 9), st.integers(1, 5))
@example(math.log(2e-6), 1, 5)
@example(math.log(0.5), 1, 5)
def test_two_masses_however_uneven(log_mass, alpha, max_width):
    masses = (1 - math.exp(log_mass), math.exp(log_mass))
    branching = Branching(entropy(masses), alpha, max_width, 2)
    assert_true(branching.entropy_line(masses))
    assert assert_true(branching.effective_line())
    assert assert_true(branching.width_line("cluster")) in (None, str(branching.width))


def test_a_light_second_meaning_shows_why_it_costs_a_branch():
    branching = Branching(3e-5, 1, 5, 2)
    assert branching.effective_line() == "N_eff = exp(0.00003) = 1.00003"
    assert branching.width_line("cluster") == "B_t = ⌈1.00003⌉ = 2"


@given(any_settings, st.sampled_from(DECODERS))
def test_every_step_of_every_decoder_also_when_regrouped_or_overruled(settings, decoder):
    trace = finish(random_engine(settings["seed"]), JUDGE, decoder=decoder, **settings)
    frames = Frames().whole(trace)["steps"]
    for index, step in enumerate(trace.steps[:4]):
        case = case_of_step(trace, index)
        assert describe_case(case)["derivation"] == frames[index]["derivation"]
        edited = regrouped(case, [(c.finished, c.id % 2) for c in step.candidates])
        frames.append(describe_case(edited))
        for branch in (branch_from_edit(trace, index, edited, "edit"), branch_from_node(trace, step.candidates[-1].id)):
            frames.append(Frames().whole(branch)["steps"][-1])
    for frame in frames:
        assert_derivation_is_true(frame)


def test_ended_answers_are_shown_to_use_up_the_limit():
    engine = TableEngine.from_texts({(): 0.4, ("a", "x"): 0.2, ("a", "y"): 0.2, ("a", "z"): 0.2})
    frame = Frames().whole(finish(engine, rollouts=32, lookahead=1, budget=3, estimator="distinct"))["steps"][1]
    assert frame["derivation"][-2:] == [
        ("Limit, less 1 ended answer", "B_max = 3 − 1 = 2"),
        ("Branches, rounded up", "B_t = min(⌈3.00⌉, B_max = 2) = 2"),
    ]


def test_a_baseline_keeps_its_own_words_until_it_is_regrouped():
    case = case_of_step(finish(random_engine(0), decoder="greedy", max_tokens=2), 0)
    own, edited = describe_case(case), describe_case(regrouped(case, range(len(case.samples))))
    assert (own["headline"], own["derivation"], own["meanings"]) == ("The likeliest token goes on", [], False)
    assert edited["derivation"][-1][1].startswith("B_t")


@pytest.mark.parametrize("texts", ["a", "aAbcdefg"])
def test_own_samples_speak_of_no_search(texts):
    case = case_of_samples([Sample(text) for text in texts], Settings(), judge_by(str.lower))
    for shown in (case, regrouped(case, range(len(texts)))):
        assert not re.search("rollout|branch|prun|B_t|B_max", str(describe_case(shown)), re.IGNORECASE)


def test_the_lessons():
    for percent, alpha in product(range(25, 101), (0.5, 0.7, 1, 1.3, 2)):
        result = width.width_at(percent, alpha, 3)
        _, effective, branches = result["printed"]["readout"].split("  →  ")
        assert assert_true(effective) == result["printed"]["effective"]
        assert assert_true(branches) == str(result["width"])
    assert assert_true("gap = {words} − {meanings} = {wording}".format(**merging.merged(range(7))["printed"]))
    assert all(assert_true(lookahead.information_gain(words)["printed"]["readout"]) for words in range(5))


SEVENS = TableEngine.from_texts({("It is 7",): 0.28, **{(f"{word} 9",): 0.18 for word in "ABCD"}})


def test_the_ending_lists_the_answers_and_says_why_one_won():
    trace = finish(SEVENS, decoder="self-consistency", budget=32, answer_form=AnswerForm())
    nines = sum(len(beam.draws) for beam in trace.final_beams if "9" in beam.text)
    ending = Frames().whole(trace)["answer"]
    assert ending["why"].startswith(f"“9” has {nines} of 32 votes. Of those 4 texts")
    assert [(a["ballot"], a["votes"], a["won"]) for a in ending["answers"][::4]] == [
        ("9", nines, True),
        ("7", 32 - nines, False),
    ]
    best = Frames().whole(finish(SEVENS, decoder="best-of-n", budget=32))["answer"]
    assert best["why"].endswith(f"{math.log(0.28) / 2:.3f} against {math.log(0.18) / 2:.3f}.")


def test_no_reason_is_made_up_for_an_answer_that_the_rule_would_not_give():
    trace = finish(SEVENS, decoder="self-consistency", budget=32, answer_form=AnswerForm())
    seven = next(beam for beam in trace.final_beams if "7" in beam.text)
    assert "does not record" in Frames().whole(replace(trace, answer=seven))["answer"]["why"]
