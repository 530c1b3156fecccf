"""Reuses verdicts and scores that are already known, so that the debugger asks a model only for what is new."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from semie.explain.case import Case
from semie.judges.base import Compared, Judge, Pair, Sample, Texts
from semie.judges.entailment import with_plain_scores, with_trained_scores
from semie.judges.reader import LoadPairModel, ModelInput, scores_of
from semie.judges.registry import judge_kind, reader_for
from semie.judges.similarity import Embedder
from semie.judges.views import read
from semie.trace import Scores, Step, Verdict


class NotRecorded(Exception):
    """Raised when a score was not recorded, and there is no model to compute it."""


@dataclass
class _RecordedScorer:
    model: str
    known: dict[ModelInput, Scores]
    load: LoadPairModel | None

    def scores(self, pairs: Sequence[Texts]) -> list[Scores]:
        asked = [ModelInput(self.model, pair) for pair in pairs]
        if missing := [each for each in asked if each not in self.known]:
            if self.load is None:
                raise NotRecorded
            self.known.update(zip(missing, scores_of(missing, self.load), strict=True))
        return [self.known[each] for each in asked]

    def fits(self, pair: Texts) -> bool:
        return self.load(self.model).fits(pair) if self.load else True


def recorded_models(known: dict[ModelInput, Scores], load: LoadPairModel | None = None) -> LoadPairModel:
    """Returns a loader of stand-in models that give the `known` scores.

    Any other score comes from the real model and is added to `known`. Without `load`, it raises NotRecorded instead.
    """
    return lambda model: _RecordedScorer(model, known, load)


@dataclass
class RememberingJudge:
    """Wraps a judge and caches its verdicts. The cache goes by indices, so use it for one list of samples only."""

    judge: Judge
    known: dict[frozenset[int], Verdict] = field(default_factory=dict)

    def reading(self, sample: Sample) -> str | None:
        return self.judge.reading(sample)

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        if new := [pair for pair in pairs if frozenset(pair) not in self.known]:
            self.known |= by_pair(self.judge.verdicts(samples, new))
        return [facing(self.known[frozenset(pair)], pair) for pair in pairs]


def by_pair(verdicts: Iterable[Verdict]) -> dict[frozenset[int], Verdict]:
    """Returns the verdicts keyed by their pair of indices, in either order."""
    return {frozenset((verdict.a, verdict.b)): verdict for verdict in verdicts}


def compared_in(verdict: Verdict, case: Case) -> Compared:
    """Returns the exact texts that the judge compared for this verdict, with their question."""
    first, second = case.step.candidates[verdict.a], case.step.candidates[verdict.b]
    texts = verdict.texts or (first.reading or first.text, second.reading or second.text)
    return Compared(*texts, case.samples[0].question)


def scores_in(case: Case) -> dict[ModelInput, Scores]:
    """Returns every score that the case's verdicts hold, keyed by the model's input that gave it."""
    known: dict[ModelInput, Scores] = {}
    reader = reader_for(case.settings, recorded_models({}))
    for verdict in case.step.verdicts:
        for part in filter(None, (verdict, verdict.history)):
            pair = compared_in(part, case)
            found = [(reader.trained(pair), part.trained)]
            found += [(reader.plain(pair), part.forward), (reader.plain(pair).backward, part.backward)]
            known |= {asked: scores for asked, scores in found if scores}
    return known


def every_pair(samples: Sequence[Sample]) -> list[Pair]:
    """Returns the index pairs of all samples that could merge: both have ended, or both go on."""
    pairs = itertools.combinations(range(len(samples)), 2)
    return [(a, b) for a, b in pairs if samples[a].finished == samples[b].finished]


def with_all_scores(verdicts: Sequence[Verdict], case: Case, load: LoadPairModel) -> list[Verdict]:
    """Returns the verdicts with the trained and plain scores that the judge did not need. No decision changes."""
    pairs = {verdict: compared_in(verdict, case) for verdict in verdicts}
    unequal = {verdict: pair for verdict, pair in pairs.items() if pair.first != pair.second and all(pair.texts)}
    scored, reader = list(unequal), reader_for(case.settings, load)
    for add in (with_trained_scores, with_plain_scores):
        scored = add(scored, [*unequal.values()], reader)
    complete = dict(zip(unequal, scored, strict=True))
    return [replace(complete.get(verdict, verdict), cut=verdict.cut) for verdict in verdicts]


def fully_judged(case: Case, judge: Judge, load: LoadPairModel | None = None) -> Step:
    """Returns the case's step with a verdict on every pair.

    If `load` is given and the judge uses NLI models, each verdict also gets the scores of both kinds of model.
    """
    verdicts = RememberingJudge(judge, by_pair(case.step.verdicts)).verdicts(case.samples, every_pair(case.samples))
    verdicts = [verdict for verdict in verdicts if verdict.reason != "control"]
    if load and judge_kind(case.settings.judge).model == "nli":
        verdicts = with_all_scores(verdicts, case, load)
    return replace(case.step, verdicts=tuple(verdicts))


def embedding_map(samples: Sequence[Sample], embed: Embedder) -> tuple[tuple[float, float], ...]:
    """Returns a 2D point for each sample: its embedding, projected on the first two principal components."""
    vectors = embed([read(sample, "sentence") for sample in samples]).astype(np.float64)
    left, spread, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    points = np.pad(left * spread, ((0, 0), (0, 1)))[:, :2]
    return tuple((round(x, 4), round(y, 4)) for x, y in points.tolist())


def facing(verdict: Verdict, pair: Pair) -> Verdict:
    """Returns the verdict with pair[0] as its first sample, swapping its two sides if need be."""
    return verdict if (verdict.a, verdict.b) == pair else _swapped(verdict)


def _swapped(verdict: Verdict) -> Verdict:
    return replace(
        verdict,
        a=verdict.b,
        b=verdict.a,
        forward=verdict.backward,
        backward=verdict.forward,
        texts=verdict.texts and verdict.texts[::-1],
        refusals=verdict.refusals and verdict.refusals[::-1],
        history=verdict.history and _swapped(verdict.history),
    )
