"""Fits the scales of semie/questions/calibration.py on the tuning split, which no round trained on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.claim_data import ragtruth, wikibio
from semie.judges.inputs import log_odds
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.models import Models
from semie.questions.calibration import Calibration, Scale, any_of_the_worst, over_samples
from semie.questions.claims import claims_of
from semie.questions.support import claim_reader

_FALSE_ALARMS = 0.18  # the share of faithful answers at which the flag is set

Scored = tuple[Sequence[float], bool]  # a sentence's scores, and whether the annotators marked it


def calibrated(folder: Path, models: Models) -> Calibration:
    """Fits the scales that turn the model's scores into doubt: against a source, against samples, and for an answer."""
    reader = claim_reader(models, WHOLE_ANSWERS, [])
    answers: list[list[Scored]] = []
    for each in ragtruth(folder, "tune"):
        read = filter(None, reader.read(claims_of(each.answer, each.question), each.source, follow_citations=True))
        answers.append(
            [([1 - one.scores.entailment], each.is_unbacked(one.claim.start, one.claim.end)) for one in read]
        )
    source = _fitted([sentence for answer in answers for sentence in answer])
    faithful = [answer for answer in answers if not any(is_marked for _, is_marked in answer)]
    worst = [any_of_the_worst([source(*scores) for scores, _ in answer]) for answer in faithful]
    whole = Scale([1], -round(log_odds(float(np.quantile(worst, 1 - _FALSE_ALARMS))), 3))

    sentences: list[Scored] = []
    for each in wikibio(folder, "tune"):
        claims = claims_of(each.answer)
        for claim, *readings in zip(claims, *(reader.read(claims, text) for text in each.samples), strict=True):
            scores = over_samples([one.scores for one in readings if one])
            sentences.append((scores, each.is_unbacked(claim.start, claim.end)))
    return Calibration(source, _fitted(sentences), whole)


def _fitted(sentences: Sequence[Scored]) -> Scale:
    inputs = [list(map(log_odds, scores)) for scores, _ in sentences]
    regression = LogisticRegression(C=100).fit(inputs, [is_marked for _, is_marked in sentences])
    return Scale(regression.coef_[0].round(3).tolist(), round(float(regression.intercept_[0]), 3))
