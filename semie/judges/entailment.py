"""Same meaning as entailment in both directions (Farquhar et al., 2024)."""

from collections.abc import Sequence
from typing import Protocol

from semie.judges.meaning import Comparison, Texts
from semie.trace import Scores, Verdict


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


def by_entailment(scorer: Scorer, rule: str, checks: bool) -> Comparison:
    def compare(pairs: Sequence[Texts]) -> list[Verdict]:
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

    return compare


def _splits_alone(rule: str, forward: Scores) -> bool:
    """Whether the second direction cannot change the result."""
    return forward.label == "contradiction" or (rule == "strict" and forward.label == "neutral")
