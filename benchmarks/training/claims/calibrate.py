"""Fits the three regressions of semie/questions/calibration.py on the tuning split, which no round trained on."""

from collections.abc import Sequence
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from benchmarks.claim_data import ragtruth, wikibio
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.models import Models
from semie.questions.calibration import Calibration, answer_inputs, probability, samples_inputs, source_inputs
from semie.questions.claims import claims_of
from semie.questions.support import claim_reader

Labelled = tuple[list[float], bool]  # a regression's inputs, and whether the annotators marked that text


def calibrated(folder: Path, models: Models) -> Calibration:
    reader = claim_reader(models, WHOLE_ANSWERS, [])
    answers: list[list[Labelled]] = []
    for each in ragtruth(folder, "tune"):
        read = filter(None, reader.read(claims_of(each.answer, each.question), each.source, follow_citations=True))
        answers.append([(source_inputs(one.scores), each.is_unbacked(one.claim.start, one.claim.end)) for one in read])
    source = _fitted([sentence for answer in answers for sentence in answer])
    wholes = [
        (answer_inputs([probability(source, inputs) for inputs, _ in answer]), any(label for _, label in answer))
        for answer in answers
    ]
    sentences: list[Labelled] = []
    for each in wikibio(folder, "tune"):
        claims = claims_of(each.answer)
        for claim, *readings in zip(claims, *(reader.read(claims, text) for text in each.samples), strict=True):
            inputs = samples_inputs([one.scores for one in readings if one])
            sentences.append((inputs, each.is_unbacked(claim.start, claim.end)))
    return Calibration(source, _fitted(sentences), _fitted(wholes))


def _fitted(labelled: Sequence[Labelled]) -> list[float]:
    regression = LogisticRegression(C=100).fit(*map(list, zip(*labelled, strict=True)))
    return [round(float(weight), 3) for weight in (*regression.intercept_, *regression.coef_[0])]
