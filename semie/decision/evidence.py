"""Verdicts and scores that are already known, so that the debugger asks a model only for what is new."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from semie.answers.grader import REFUSAL
from semie.decision.case import Case
from semie.judges.base import Judge, Pair, Sample
from semie.judges.entailment import Scorer
from semie.judges.meaning import Texts
from semie.judges.similarity import Embedder
from semie.judges.support import BY_CLAIMS
from semie.judges.views import read
from semie.trace import Scores, Step, Verdict


class NotRecorded(Exception):
    """Only the model could answer."""


@dataclass
class RecordedScorer:
    """NLI scores from a trace. `model` supplies the rest, and they are kept too."""

    known: dict[Texts, Scores]
    model: Scorer | None = None

    def scores(self, pairs: Sequence[Texts]) -> list[Scores]:
        if missing := [pair for pair in pairs if pair not in self.known]:
            if self.model is None:
                raise NotRecorded
            self.known.update(zip(missing, self.model.scores(missing), strict=True))
        return [self.known[pair] for pair in pairs]

    def fits(self, pair: Texts) -> bool:
        return self.model.fits(pair) if self.model else True


@dataclass
class RememberingJudge:
    """For one list of samples."""

    judge: Judge
    known: dict[frozenset[int], Verdict] = field(default_factory=dict)

    def reading(self, sample: Sample) -> str | None:
        return self.judge.reading(sample)

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        if new := [pair for pair in pairs if frozenset(pair) not in self.known]:
            self.known |= by_pair(self.judge.verdicts(samples, new))
        return [facing(self.known[frozenset(pair)], pair) for pair in pairs]


def by_pair(verdicts: Iterable[Verdict]) -> dict[frozenset[int], Verdict]:
    return {frozenset((verdict.a, verdict.b)): verdict for verdict in verdicts}


def texts_of(verdict: Verdict, step: Step) -> Texts:
    """Exactly what was compared."""
    first, second = step.candidates[verdict.a], step.candidates[verdict.b]
    return verdict.texts or (first.reading or first.text, second.reading or second.text)


def scores_in(step: Step) -> dict[Texts, Scores]:
    known: dict[Texts, Scores] = {}
    for verdict in step.verdicts:
        for part in filter(None, (verdict, verdict.history)):
            texts = texts_of(part, step)
            for place, refusal in zip((part.a, part.b), part.refusals or (), strict=False):
                known |= {(step.candidates[place].reading or "", REFUSAL): refusal} if refusal else {}
            known |= {pair: scores for pair, scores in ((texts, part.forward), (texts[::-1], part.backward)) if scores}
    return known


def every_pair(samples: Sequence[Sample]) -> list[Pair]:
    pairs = itertools.combinations(range(len(samples)), 2)
    return [(a, b) for a, b in pairs if samples[a].finished == samples[b].finished]


def with_both_directions(verdicts: Sequence[Verdict], step: Step, scorer: Scorer) -> list[Verdict]:
    """Adds the scores that the judge did not need. No decision changes."""
    texts = [("", "") if verdict.reason in BY_CLAIMS else texts_of(verdict, step) for verdict in verdicts]
    wanted = [side for pair in texts if pair[0] != pair[1] for side in (pair, pair[::-1])]
    scores = dict(zip(wanted, scorer.scores(wanted), strict=True))
    return [
        replace(
            verdict, forward=verdict.forward or scores.get(pair), backward=verdict.backward or scores.get(pair[::-1])
        )
        for verdict, pair in zip(verdicts, texts, strict=True)
    ]


def fully_judged(case: Case, judge: Judge, scorer: Scorer | None) -> Step:
    """The step with a verdict on every pair."""
    verdicts = RememberingJudge(judge, by_pair(case.step.verdicts)).verdicts(case.samples, every_pair(case.samples))
    verdicts = [verdict for verdict in verdicts if verdict.reason != "control"]
    return replace(case.step, verdicts=tuple(with_both_directions(verdicts, case.step, scorer) if scorer else verdicts))


def embedding_map(samples: Sequence[Sample], embed: Embedder) -> tuple[tuple[float, float], ...]:
    """The two directions in which the samples' embeddings differ most."""
    vectors = embed([read(sample, "sentence") for sample in samples]).astype(np.float64)
    left, spread, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    points = np.pad(left * spread, ((0, 0), (0, 1)))[:, :2]
    return tuple((round(x, 4), round(y, 4)) for x, y in points.tolist())


def facing(verdict: Verdict, pair: Pair) -> Verdict:
    """The verdict with pair[0] as its first sample."""
    return verdict if (verdict.a, verdict.b) == pair else _turned(verdict)


def _turned(verdict: Verdict) -> Verdict:
    return replace(
        verdict,
        a=verdict.b,
        b=verdict.a,
        forward=verdict.backward,
        backward=verdict.forward,
        texts=verdict.texts and verdict.texts[::-1],
        refusals=verdict.refusals and verdict.refusals[::-1],
        history=verdict.history and _turned(verdict.history),
    )
