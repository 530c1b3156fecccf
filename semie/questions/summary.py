"""Summarises a set of judged questions: how well each score detects wrong answers, warnings, and a CSV table."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from semie.errors import count
from semie.explain.warnings import judge_warnings
from semie.questions.curves import CurvePoint, auroc, auroc_interval, rejection_curve, roc_curve, tally
from semie.questions.doubt import FLAG_FROM, NOT_CHECKED, source_of
from semie.questions.judged import Judged
from semie.tables import write_csv

_FEW = 10  # with fewer right or wrong answers than this, the bootstrap intervals are unreliable

WEIGHING = {
    "frequency": "Each sample counts once.",
    "weighted": "A sample's weight is its probability. If the file gives none, all samples weigh the same.",
    "distinct": "Each distinct sample weighs its probability, however often it was drawn.",
}


@dataclass(frozen=True)
class Score:
    label: str
    doubt: Callable[[Judged], float | None]


SCORES = {
    "doubt": Score("Doubt, which flags", lambda judged: judged.doubt),
    "semantic": Score("Semantic entropy", lambda judged: judged.semantic_entropy),
    "lexical": Score("Lexical entropy", lambda judged: judged.lexical_entropy),
    "logprob": Score(
        "Mean log probability", lambda judged: None if (mean := judged.question.mean_logprob) is None else -mean
    ),
}


@dataclass(frozen=True)
class Detection:
    """How well one score predicts a wrong answer."""

    name: str
    label: str
    auroc: float
    interval: CurvePoint
    roc: list[CurvePoint]
    rejection: list[CurvePoint]


@dataclass(frozen=True)
class Summary:
    questions: int
    right: int
    wrong: int
    unsure: int  # the number of answers for which the grader cannot tell
    detection: dict[str, Detection]  # keyed as SCORES is; a score is left out if its AUROC is undefined
    notes: list[str]  # why scores or questions were left out, and other caveats


def summarize(judged: Sequence[Judged], seed: int = 0) -> Summary:
    """Counts the right and wrong answers, and measures how well each score tells them apart."""
    labelled = [one for one in judged if one.question.correct is not None]
    correct = [bool(one.question.correct) for one in labelled]
    right, wrong = sum(correct), correct.count(False)
    detection = {}
    for name, score in SCORES.items():
        scored = [
            (doubt, own) for one, own in zip(labelled, correct, strict=True) if (doubt := score.doubt(one)) is not None
        ]
        # A score needs both right and wrong answers, and a value for every question so that it can be compared with the
        # other scores. The doubt is reported even with gaps, because it decides the flag.
        if len({own for _, own in scored}) == 2 and (len(scored) == len(labelled) or name == "doubt"):
            counts = tally(*zip(*scored, strict=True))
            detection[name] = Detection(
                name,
                score.label,
                auroc(counts),
                auroc_interval(counts, seed),
                roc_curve(counts),
                rejection_curve(counts),
            )
    unsure = sum(bool(one.question.grade) for one in judged) - len(labelled)
    return Summary(len(judged), right, wrong, unsure, detection, _notes(judged, right, wrong, unsure))


def _notes(judged: Sequence[Judged], right: int, wrong: int, unsure: int) -> list[str]:
    if not right + wrong + unsure:
        return ["AUROC needs right and wrong answers: add a correct or a gold column."]
    questions = [one.question for one in judged if one.question.correct is not None]
    counted = {
        "Left out of AUROC, since it has no grade and no right answer to compare with": len(judged)
        - len(questions)
        - unsure,
        "Left out of AUROC, since the grader cannot tell": unsure,
        f"Left out of the AUROC for the doubt score, since the answer was {NOT_CHECKED}": sum(
            one.doubt is None and one.question.correct is not None for one in judged
        ),
        "The answer stopped at the length limit": sum(q.cut for q in questions),
        "The rows have different grades and none is marked in a column is_answer, so the first row's "
        "grade is used": sum(q.mixed_labels for q in questions),
        "No AUROC for the mean log probability, since the answer lacks a logprob or a count of tokens": sum(
            q.mean_logprob is None for q in questions
        ),
    }
    notes = [f"{note}: {count(number, 'question')}." for note, number in counted.items() if number]
    if not (right and wrong):
        return [f"AUROC is undefined, because no answer is {'wrong' if right else 'right'}.", *notes]
    if min(right, wrong) < _FEW:
        return [
            f"With fewer than {_FEW} {'right' if right < wrong else 'wrong'} answers, the real uncertainty is larger "
            "than the intervals show.",
            *notes,
        ]
    return notes


def unread(judged: Sequence[Judged]) -> list[str]:
    """Returns the judge's warnings about samples that it could not fully read, with one line for each kind."""
    names: dict[str, list[str]] = {}
    for one in judged:
        for warning in judge_warnings(one.case.step, one.case.samples, one.case.settings):
            names.setdefault(warning.text, []).append(one.question.name)
    if len(judged) == 1:
        return list(names)
    return [f"In {count(len(own), 'question')}, first in {own[0]!r:.60}: {text}" for text, own in names.items()]


def warnings_of(judged: Judged) -> list[str]:
    """Returns the warnings for one question: a cut-off or unchecked answer, and the judge's own warnings."""
    case = judged.case
    own = ["The answer stopped at the length limit." if judged.question.cut else None, why_unchecked(judged)]
    return [*filter(None, own), *(warning.text for warning in judge_warnings(case.step, case.samples, case.settings))]


def why_unchecked(judged: Judged) -> str | None:
    """Returns the reason that the answer has no doubt value, or None if it has one."""
    if judged.doubt is not None:
        return None
    if not (judged.question.others or source_of(judged.question)):
        return "The answer has no other sample and no source to be checked against."
    return (
        "Part of the answer could not be read."
        if judged.sentences or judged.question.others
        else "The answer has no words."
    )


def sentence_doubts(judged: Judged) -> list[dict[str, object]]:
    """Returns each sentence's text and doubt, or [] for a one-sentence answer with no source."""
    shown = judged.sentences if len(judged.sentences) > 1 or judged.question.context else ()
    return [{"text": sentence.text, "doubt": sentence.doubt} for sentence in shown]


def to_csv(judged: Sequence[Judged], threshold: float = FLAG_FROM, corrected: Collection[int] = ()) -> bytes:
    """Returns a CSV table with a row for each question. `corrected` holds the indices of those that a user edited."""
    columns: dict[str, Callable[[Judged], object]] = {
        "group": lambda one: one.question.name,
        "question": lambda one: one.question.text,
        "answer": lambda one: one.question.answer,
        "cut": lambda one: one.question.cut,
        "gold": lambda one: " | ".join(one.question.gold),
        "correct": lambda one: one.question.correct,
        "samples": lambda one: len(one.question.samples),
        "meanings": lambda one: len(one.case.step.masses),
        "semantic_entropy": lambda one: one.semantic_entropy,
        "lexical_entropy": lambda one: one.lexical_entropy,
        "mean_logprob": lambda one: one.question.mean_logprob,
        "heaviest_meaning": lambda one: one.meanings[0].texts[0],
        "heaviest_mass": lambda one: one.case.step.masses[0],
        "estimator": lambda one: one.case.settings.estimator,
        "why": lambda one: one.question.grade and one.question.grade.why,
        "flagged": lambda one: NOT_CHECKED if (doubt := one.doubt) is None else doubt >= threshold,
        "doubt": lambda one: one.doubt,
        "support": lambda one: one.support,
        "warnings": lambda one: " ".join(warnings_of(one)),
        "sentences": lambda one: json.dumps(own, ensure_ascii=False) if (own := sentence_doubts(one)) else None,
    }
    rows = ([*(cell(one) for cell in columns.values()), at in corrected] for at, one in enumerate(judged))
    return write_csv([*columns, "corrected_by_hand"], rows)
