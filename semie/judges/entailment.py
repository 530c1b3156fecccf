"""Comparisons that use NLI models: a weighted sum of scores, or a plain entailment rule (Farquhar et al., 2024)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from semie.judges.base import Compared
from semie.judges.excerpts import excerpts
from semie.judges.fitted import Weights
from semie.judges.inputs import inputs
from semie.judges.reader import Reader, scores_of
from semie.trace import Scores, Verdict

CONFLICT_FROM = 0.5  # two sentences conflict if the trained model's P(conflict) is at least this


@dataclass(frozen=True)
class ByWeights:
    """The default comparison: merges a pair if the weighted sum of its inputs gives a P(same) over the threshold.

    It runs a model only if that model's scores have a weight.
    """

    reader: Reader
    weights: Weights

    def __call__(self, pairs: Sequence[Compared]) -> list[Verdict]:
        read = [Verdict(False, "fitted")] * len(pairs)
        if self.weights.uses("trained"):
            read = with_trained_scores(read, pairs, self.reader)
        if self.weights.uses("plain"):
            read = with_plain_scores(read, pairs, self.reader)
        return [self._weighed(pair, verdict) for pair, verdict in zip(pairs, read, strict=True)]

    def _weighed(self, pair: Compared, read: Verdict) -> Verdict:
        verdict = replace(read, contributions=self.weights.contributions(inputs(pair, read)))
        return replace(verdict, same=(verdict.probability or 0) > self.weights.threshold)


@dataclass(frozen=True)
class ByRule:
    """Compares by a plain rule on an NLI model's labels: strict, loose or consistent.

    The model reads the second direction of a pair only if that can change the result.
    """

    reader: Reader
    rule: str

    def __call__(self, pairs: Sequence[Compared]) -> list[Verdict]:
        asked, load = [self.reader.plain(pair) for pair in pairs], self.reader.load
        forward = scores_of(asked, load)
        undecided = [place for place, scores in enumerate(forward) if not _splits_alone(self.rule, scores)]
        backward = dict(zip(undecided, scores_of([asked[place].backward for place in undecided], load), strict=True))
        return [
            Verdict(
                same=place in backward and rule_holds(self.rule, forward[place], backward[place]),
                reason=self.rule,
                forward=forward[place],
                backward=backward.get(place),
                cut=not load(model).fits(texts),
            )
            for place, (model, texts) in enumerate(asked)
        ]


@dataclass(frozen=True)
class ByNoConflict:
    """Accepts a pair unless the trained model finds that its texts conflict.

    It is used on the earlier sentences of two branches, which need not say the same for the branches to merge.
    """

    reader: Reader

    def __call__(self, pairs: Sequence[Compared]) -> list[Verdict]:
        scores = scores_of([self.reader.trained(pair) for pair in pairs], self.reader.load)
        return [Verdict(each.contradiction < CONFLICT_FROM, "conflict", trained=each) for each in scores]


def with_trained_scores(verdicts: Sequence[Verdict], pairs: Sequence[Compared], reader: Reader) -> list[Verdict]:
    """Returns the verdicts with our trained model's scores added."""
    scores = scores_of([reader.trained(pair) for pair in pairs], reader.load)
    return [
        replace(verdict, trained=own, cut=verdict.cut or excerpts(*pair) != pair.texts)
        for verdict, pair, own in zip(verdicts, pairs, scores, strict=True)
    ]


def with_plain_scores(verdicts: Sequence[Verdict], pairs: Sequence[Compared], reader: Reader) -> list[Verdict]:
    """Returns the verdicts with a plain NLI model's scores for both directions added."""
    asked = [reader.plain(pair) for pair in pairs]
    scores = scores_of(asked + [each.backward for each in asked], reader.load)
    return [
        replace(verdict, forward=forward, backward=backward, cut=verdict.cut or not reader.load(model).fits(texts))
        for verdict, (model, texts), forward, backward in zip(
            verdicts, asked, scores, scores[len(asked) :], strict=False
        )
    ]


def rule_holds(rule: str, forward: Scores, backward: Scores) -> bool:
    """Returns whether the scores of the two directions satisfy the rule: strict, loose or consistent."""
    labels = {forward.label, backward.label}
    if rule == "strict":
        return labels == {"entailment"}
    return "contradiction" not in labels and (rule == "consistent" or "entailment" in labels)


def _splits_alone(rule: str, forward: Scores) -> bool:
    """Returns whether the first direction already fails the rule, whatever the second may be."""
    return forward.label == "contradiction" or (rule == "strict" and forward.label == "neutral")
