"""Same meaning from an NLI model: by a plain rule on its labels (Farquhar et al., 2024), or by fitted weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from semie.judges.fitted import Weights
from semie.judges.inputs import counts, inputs
from semie.judges.literal import MERGING_CHECKS, exact_check
from semie.judges.meaning import Texts
from semie.trace import Scores, Verdict

_HOPED = Scores(1, 0, 0)  # stands in for a direction that the model has not read
_PLAIN_CONTRADICTION = 0.9


class Scorer(Protocol):
    def scores(self, pairs: Sequence[Texts]) -> list[Scores]:
        """For each (premise, hypothesis)."""

    def fits(self, pair: Texts) -> bool:
        """Whether the model reads the pair to its end."""


def rule_holds(rule: str, forward: Scores, backward: Scores) -> bool:
    labels = {forward.label, backward.label}
    if rule == "strict":
        return labels == {"entailment"}
    return "contradiction" not in labels and (rule == "consistent" or "entailment" in labels)


@dataclass(frozen=True)
class ByEntailment:
    """With `checks` off, the rule alone decides. Equal ones can judge several runs' pairs in one batch."""

    scorer: Scorer
    rule: str | Weights
    checks: str

    def __call__(self, pairs: Sequence[Texts]) -> list[Verdict]:
        decided = [None if self.checks == "off" else exact_check(*pair, self.checks) for pair in pairs]
        asked = [pair for pair, check in zip(pairs, decided, strict=True) if check is None]
        read = iter(by_rule(asked, self.scorer, self.rule))
        return [Verdict(check in MERGING_CHECKS, check) if check else next(read) for check in decided]


@dataclass(frozen=True)
class ByNoConflict:
    """For earlier sentences, which need not say the same. The model often finds a contradiction one way alone."""

    scorer: Scorer

    def __call__(self, pairs: Sequence[Texts]) -> list[Verdict]:
        forward = dict(zip(pairs, self.scorer.scores(pairs), strict=True))
        doubted = [pair for pair in forward if forward[pair].contradiction > _PLAIN_CONTRADICTION]
        backward = dict(zip(doubted, self.scorer.scores([pair[::-1] for pair in doubted]), strict=True))
        clashing = {pair for pair in doubted if backward[pair].contradiction > _PLAIN_CONTRADICTION}
        return [Verdict(p not in clashing, "conflict", forward=forward[p], backward=backward.get(p)) for p in pairs]


def by_rule(pairs: Sequence[Texts], scorer: Scorer, rule: str | Weights) -> list[Verdict]:
    if isinstance(rule, Weights):
        return _by_weights(pairs, scorer, rule)
    forward = scorer.scores(pairs)
    undecided = [place for place, scores in enumerate(forward) if not _splits_alone(rule, scores)]
    backward = dict(zip(undecided, scorer.scores([pairs[place][::-1] for place in undecided]), strict=True))
    return [
        Verdict(
            same=place in backward and rule_holds(rule, forward[place], backward[place]),
            reason=rule,
            forward=forward[place],
            backward=backward.get(place),
            cut=not scorer.fits(pair),
        )
        for place, pair in enumerate(pairs)
    ]


def _splits_alone(rule: str, forward: Scores) -> bool:
    """Whether the second direction cannot change the result."""
    return forward.label == "contradiction" or (rule == "strict" and forward.label == "neutral")


def _by_weights(pairs: Sequence[Texts], scorer: Scorer, weights: Weights) -> list[Verdict]:
    """The model reads a direction only while the pair can still merge. The longer text is the first premise."""
    counted, read = [counts(*pair) for pair in pairs], dict[Texts, Scores]()

    def weighed(place: int) -> Verdict:
        forward, backward = read.get(pairs[place]), read.get(pairs[place][::-1])
        pushes = weights.pushes(inputs(counted[place], forward or _HOPED, backward or _HOPED))
        verdict = Verdict(False, "fitted" if forward and backward else "out of reach", pushes=pushes)
        same = (verdict.probability or 0) > weights.threshold
        return replace(verdict, same=same, forward=forward, backward=backward)

    for longer_first in (True, False):
        hopeful = [pair for place, pair in enumerate(pairs) if weighed(place).same]
        asked = [(a, b) if ((len(a), a) > (len(b), b)) == longer_first else (b, a) for a, b in hopeful]
        read.update(zip(asked, scorer.scores(asked), strict=True))
    cut = [(pair in read or pair[::-1] in read) and not scorer.fits(pair) for pair in pairs]
    return [replace(weighed(place), cut=cut[place]) for place in range(len(pairs))]
