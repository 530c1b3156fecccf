"""Measures the judge's wrong merges and splits, its calibration, and the grader's mistakes, on the test split."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.table import Row
from benchmarks.training import labelled
from semie.answers.grader import grade
from semie.engine.catalogue import GPU_MODEL
from semie.judges.base import verdicts_on
from semie.judges.fitted import KINDS
from semie.models import Models
from semie.questions.curves import RESAMPLES
from semie.settings import RULES, Settings

JUDGES: dict[str, dict[str, Any]] = {
    "default": {},
    **{rule: {"rule": rule, "checks": "off"} for rule in RULES},
    "strict-full": {"rule": "strict", "view": "full", "checks": "off"},
    "embedding": {"judge": "embedding"},
    "answer": {"judge": "answer"},
    "llm": {"judge": "llm", "judge_model": GPU_MODEL},
}
# The targets: the highest rates of wrong merges and of wrong splits.
TARGETS = {"fragments": (0.06, 0.10), "sentences": (0.04, 0.10), "answers": (0.05, 0.05), "grades": (0.03, 0.12)}
_BANDS = ((0, 0.1), (0.1, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1))


class Outcome(NamedTuple):
    """One decision of the judge or grader (`said`), with its true label and the prompt that it came from."""

    prompt: str
    truth: bool
    said: bool


def of_the_judge(name: str, nq301: Path | None, models: Models) -> Iterator[Row]:
    """Yields the judge's error rates for each kind of text and set of pairs, then its calibration."""
    sets = {
        "steps of real runs": list(labelled.drawn_steps()),
        "look-alikes": list(labelled.look_alikes()),
        "solutions": list(labelled.solutions()),
        "NQ301": list(labelled.nq301(nq301)) if nq301 else [],
        "other languages": list(labelled.look_alikes(foreign=True)),
    }
    chances: list[tuple[float, bool]] = []
    for kind, settings in KINDS.items():
        judge = models.judge(replace(Settings(**settings), **JUDGES[name]))
        for title, everything in sets.items():
            if not (pairs := [pair for pair in everything if (pair.kind, pair.split) == (kind, "test")]):
                continue
            judged = list(zip(pairs, verdicts_on([pair.samples for pair in pairs], judge), strict=True))
            outcomes = [
                Outcome(pair.samples[0].question or pair.group, pair.should_merge, v.same) for pair, v in judged
            ]
            has_target = title == "NQ301" or (kind != "answers" and title != "other languages")
            yield _row(f"{kind.title()}, {title}", "merges; splits", outcomes, TARGETS[kind] if has_target else None)
            if title == "steps of real runs":
                chances += [(v.probability, pair.same) for pair, v in judged if v.probability is not None]
    for low, high in _BANDS:
        if band := [(chance, same) for chance, same in chances if low < chance <= high]:
            said, truth = np.mean(band, axis=0)
            yield Row(f"P(same) of {low:.0%} to {high:.0%}", f"{len(band)} pairs", f"says {said:.0%}; {truth:.0%} are")


def of_the_grader(evouna: Path, models: Models) -> Iterator[Row]:
    """Yields the grader's error rates for each set of answers. Where it cannot tell, the answer counts as rejected."""
    for title, answers in (("EVOUNA", labelled.evouna(evouna)), ("solutions", labelled.graded_solutions())):
        outcomes = [
            Outcome(question, right, grade(response, golds, question, models.read).right is True)
            for split, question, response, golds, right in answers
            if split == "test"
        ]
        yield _row(f"Grades, {title}", "accepted; rejected", outcomes, TARGETS["grades"] if title == "EVOUNA" else None)


def _row(work: str, errors: str, outcomes: Sequence[Outcome], target: tuple[float, float] | None) -> Row:
    """Returns a table row with both error rates and their 95% intervals.

    The intervals resample whole prompts, since the errors on one prompt's pairs are correlated.
    """
    prompts = {prompt: place for place, prompt in enumerate(dict.fromkeys(each.prompt for each in outcomes))}
    counts = np.zeros((len(prompts), 2, 2))  # [prompt, truth, said]
    for prompt, truth, said in outcomes:
        counts[prompts[prompt], int(truth), int(said)] += 1
    resampled = counts[np.random.default_rng(0).integers(len(counts), size=(RESAMPLES, len(counts)))].sum(axis=1)
    rates, (low, high) = _rates(counts.sum(axis=0)), np.quantile(_rates(resampled), [0.025, 0.975], axis=0)
    measured = "; ".join(f"{rates[at]:.1%} ({100 * low[at]:.0f}–{100 * high[at]:.0f})" for at in (0, 1))
    size = "{:.0f} + {:.0f}".format(*counts.sum(axis=(0, 2)))
    aim, met = (f"{target[0]:.0%}; {target[1]:.0%}", bool((rates <= target).all())) if target else ("", None)
    return Row(f"{work}: wrong {errors}", f"{size} labels, {len(prompts)} prompts", measured, aim, met)


def _rates(counts: Any) -> Any:
    """Returns the false positive rate and the false negative rate, from counts of shape [..., truth, said]."""
    return np.stack([counts[..., 0, 1], counts[..., 1, 0]], axis=-1) / counts.sum(axis=-1).clip(min=1)
