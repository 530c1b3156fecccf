"""Same meaning as entailment in both directions (Farquhar et al., 2024)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from semie.judges.literal import MERGING_CHECKS, after_the_model, before_the_model
from semie.judges.meaning import Texts
from semie.judges.sentence_checks import MERGING_SENTENCE_CHECKS, after_sentences, before_sentences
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


@dataclass(frozen=True)
class ByEntailment:
    """With `checks` off, the rule alone decides. Equal ones can judge several runs' pairs in one batch."""

    scorer: Scorer
    rule: str
    checks: str

    def __call__(self, pairs: Sequence[Texts]) -> list[Verdict]:
        decided = [self._before(pair) for pair in pairs]
        asked = [pair for pair, check in zip(pairs, decided, strict=True) if check is None]
        from_model = map(self._second_look, asked, by_rule(asked, self.scorer, self.rule))
        return [Verdict(check in MERGING_SENTENCE_CHECKS, check) if check else next(from_model) for check in decided]

    def _before(self, pair: Texts) -> str | None:
        if self.checks == "sentences":
            return before_sentences(*pair)
        return None if self.checks == "off" else before_the_model(*pair, fragments=self.checks == "all")

    def _second_look(self, pair: Texts, verdict: Verdict) -> Verdict:
        after = {"all": after_the_model, "sentences": after_sentences}.get(self.checks)
        if not (after and self.rule == "loose" and verdict.forward and verdict.backward):
            return verdict
        check = after(*pair, (verdict.forward.label, verdict.backward.label))
        return replace(verdict, same=check in MERGING_CHECKS, reason=check) if check else verdict


def by_rule(pairs: Sequence[Texts], scorer: Scorer, rule: str) -> list[Verdict]:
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
