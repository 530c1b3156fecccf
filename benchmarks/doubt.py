"""Measures how well the sentence check finds what human annotators marked: python -m benchmarks.doubt FOLDER

FOLDER holds the data that claim_data.py describes. Nothing was tuned on the test split. Intervals are 95%, from
resampling whole sources, since the errors on one source's answers are correlated. doubt_time.py compares the time with
another release's.
"""

import argparse
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from benchmarks.claim_data import LabelledAnswer, ragtruth, wikibio
from benchmarks.training.claims.calibrate import calibrated
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.models import Models
from semie.questions.calibration import FILE
from semie.questions.claims import claims_of
from semie.questions.curves import RESAMPLES, auroc, tally
from semie.questions.doubt import FLAG_FROM, answer_doubt, sentences_checked
from semie.questions.one_question import question_of
from semie.questions.passages import Source


class Scored(NamedTuple):
    """The scores and the true label of a sentence or of a whole answer."""

    doubt: float
    lacking: float  # how many of its words the other text lacks; for an answer, the most of any sentence
    is_unbacked: bool


class Checked(NamedTuple):
    group: str
    task: str
    whole: Scored
    sentences: list[Scored]
    seconds: float


Figure = Callable[[Sequence[Scored]], float]


def checked(labelled: LabelledAnswer, models: Models, by_samples: bool) -> Checked:
    """Checks an answer against its source or its samples, and times that. What cannot be checked gets a doubt of 0."""
    texts = labelled.samples if by_samples else [labelled.source]
    question = question_of(
        [labelled.answer, *texts * by_samples], labelled.question, None, None if by_samples else texts
    )
    started = time.process_time()
    sentences = sentences_checked(question, WHOLE_ANSWERS, models)
    seconds = time.process_time() - started
    sources = [Source(text, models.embedder()) for text in texts]
    scored = [
        Scored(
            sentence.doubt or 0,
            fmean(len(source.lacking(claim.plain)) for source in sources),
            labelled.is_unbacked(claim.start, claim.end),
        )
        for claim, sentence in zip(claims_of(labelled.answer), sentences, strict=True)
    ]
    whole = Scored(answer_doubt(sentences) or 0, max(each.lacking for each in scored), bool(labelled.unbacked))
    return Checked(labelled.group, labelled.task, whole, scored, seconds)


def area(score: str) -> Figure:
    """Returns a function that computes the AUROC of the field named `score`."""
    return lambda some: auroc(tally([getattr(each, score) for each in some], [not each.is_unbacked for each in some]))


def flagged(unbacked: bool) -> Figure:
    """Returns a function that computes the share flagged, among the unbacked or among the sound texts."""
    return lambda some: fmean(each.doubt >= FLAG_FROM for each in some if each.is_unbacked == unbacked)


def with_interval(figure: Figure, groups: Sequence[Sequence[Scored]], form: str) -> str:
    """Formats a figure with its 95% interval, from a bootstrap over whole groups."""
    resamples = np.random.default_rng(0).integers(len(groups), size=(RESAMPLES, len(groups)))
    low, high = np.quantile([figure([each for at in own for each in groups[at]]) for own in resamples], [0.025, 0.975])
    return f"{figure([each for group in groups for each in group]):{form}} ({low:{form}}–{high:{form}})"


def by_group(answers: Sequence[Checked], whole: bool = False) -> list[list[Scored]]:
    groups: dict[str, list[Scored]] = {}
    for answer in answers:
        groups.setdefault(answer.group, []).extend([answer.whole] if whole else answer.sentences)
    return list(groups.values())


def show(name: str, groups: Sequence[Sequence[Scored]]) -> None:
    """Prints one row of the table."""
    labels = [each.is_unbacked for group in groups for each in group]
    areas = [with_interval(area(score), groups, ".2f") for score in ("doubt", "lacking")]
    rates = [with_interval(flagged(unbacked), groups, ".0%") for unbacked in (False, True)]
    print("|", " | ".join([name, f"{labels.count(False)}, {sum(labels)}", *areas, *rates]), "|", flush=True)


def show_calibration(sentences: Sequence[Scored]) -> None:
    """Prints the mean doubt beside the true share of unbacked sentences, for each band of doubt."""
    for low, high in ((0, 0.1), (0.1, 0.3), (0.3, 0.5), (0.5, 0.8), (0.8, 1.01)):
        if own := [each for each in sentences if low <= each.doubt < high]:
            doubt, share = fmean(each.doubt for each in own), fmean(each.is_unbacked for each in own)
            print(f"  {len(own)} sentences with a mean doubt of {doubt:.0%}: {share:.0%} are unbacked")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", choices=["tune", "test"], default="test")
    parser.add_argument("--calibrate", action="store_true", help=f"first fit {FILE.name} on the tuning split")
    args, models = parser.parse_args(), Models()
    if args.calibrate:
        FILE.write_text(json.dumps(asdict(calibrated(args.folder, models))) + "\n")
    models.nli("claims"), models.embedder()  # so that loading them is not timed
    answers = [checked(each, models, False) for each in tqdm(ragtruth(args.folder, args.split), disable=None)]
    passages = [checked(each, models, True) for each in tqdm(wikibio(args.folder, args.split), disable=None)]
    print("| | Sound, unbacked | AUROC | AUROC of the count of lacking words | Sound flagged | Unbacked caught |")
    print("| --- " * 6 + "|")
    show("RAGTruth's sentences", by_group(answers))
    for task in sorted({answer.task for answer in answers}):
        show(f"of the task `{task}`", by_group([answer for answer in answers if answer.task == task]))
    show("RAGTruth's answers", by_group(answers, whole=True))
    show("WikiBio's sentences, against ten samples", by_group(passages))
    for name, own in (("an answer with its source", answers), ("a passage with ten samples", passages)):
        # After calibrating, these scores are cached, so their time would say nothing.
        seconds = "not timed" if args.calibrate else f"{fmean(each.seconds for each in own):.2f}"
        print(f"\nCPU seconds for {name}: {seconds}")
        show_calibration([sentence for each in own for sentence in each.sentences])


if __name__ == "__main__":
    main()
