"""Same meaning from NLI models: by weights on our trained one, or by a plain rule (Farquhar et al., 2024)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from semie.judges.base import Compared
from semie.judges.excerpts import excerpts
from semie.judges.fitted import Weights
from semie.judges.inputs import inputs
from semie.judges.reader import Reader, scores_of
from semie.trace import Scores, Verdict

CONFLICT_FROM = 0.5  # the trained model's P(conflict)


@dataclass(frozen=True)
class ByWeights:
    """The default. A model whose scores have no weight is not asked."""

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
    """The second direction is read only where it can change the result."""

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
    """For the earlier sentences of two branches, which need not say the same."""

    reader: Reader

    def __call__(self, pairs: Sequence[Compared]) -> list[Verdict]:
        scores = scores_of([self.reader.trained(pair) for pair in pairs], self.reader.load)
        return [Verdict(each.contradiction < CONFLICT_FROM, "conflict", trained=each) for each in scores]


def with_trained_scores(verdicts: Sequence[Verdict], pairs: Sequence[Compared], reader: Reader) -> list[Verdict]:
    scores = scores_of([reader.trained(pair) for pair in pairs], reader.load)
    return [
        replace(verdict, trained=own, cut=verdict.cut or excerpts(*pair) != pair.texts)
        for verdict, pair, own in zip(verdicts, pairs, scores, strict=True)
    ]


def with_plain_scores(verdicts: Sequence[Verdict], pairs: Sequence[Compared], reader: Reader) -> list[Verdict]:
    """Of both directions."""
    asked = [reader.plain(pair) for pair in pairs]
    scores = scores_of(asked + [each.backward for each in asked], reader.load)
    return [
        replace(verdict, forward=forward, backward=backward, cut=verdict.cut or not reader.load(model).fits(texts))
        for verdict, (model, texts), forward, backward in zip(
            verdicts, asked, scores, scores[len(asked) :], strict=False
        )
    ]


def rule_holds(rule: str, forward: Scores, backward: Scores) -> bool:
    labels = {forward.label, backward.label}
    if rule == "strict":
        return labels == {"entailment"}
    return "contradiction" not in labels and (rule == "consistent" or "entailment" in labels)


def _splits_alone(rule: str, forward: Scores) -> bool:
    """Whether the second direction cannot change the result."""
    return forward.label == "contradiction" or (rule == "strict" and forward.label == "neutral")
