"""What another text says on each claim of an answer: it agrees, contradicts or is silent."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from semie.engine.catalogue import EMBEDDING_MODEL, MULTILINGUAL_EMBEDDING_MODEL
from semie.judges.base import Texts
from semie.judges.claims import Claims, claims_in
from semie.judges.excerpts import question_end
from semie.judges.languages import is_another_language
from semie.judges.literal import numbers_conflict
from semie.judges.reader import Scorer
from semie.judges.similarity import Embedder
from semie.trace import Scores, Verdict

_BARE = 30  # bytes; an opening as short as "Yes." or "17 months" says nothing without its question
_SAME_POINT = 0.55  # cosine
_CLOSE = 0.7  # cosine
BY_CLAIMS = ("same claims", "claim lacking", "claim contradicted")  # the reasons of its verdicts


@dataclass(frozen=True)
class Finding:
    stance: Literal["agrees", "contradicts", "silent"]
    doubt: float
    evidence: tuple[str, ...]  # the other text's sentences that the model read


class Check(NamedTuple):
    """One claim of `ours`, to be looked for in `theirs`."""

    ours: Claims
    at: int
    theirs: Claims

    @property
    def nearest(self) -> list[int]:
        cosines = self.theirs.vectors @ self.ours.vectors[self.at]
        nearest_first = sorted(self.theirs.places or range(len(cosines)), key=lambda place: -cosines[place])
        return list(itertools.islice(itertools.filterfalse(self._is_of_another, nearest_first), 2)) or nearest_first[:1]

    def _is_of_another(self, place: int) -> bool:
        """Whether our pronoun and theirs refer to different things, both of which we speak of."""
        if (own := self.ours.referents[self.at]) is None or (other := self.theirs.referents[place]) is None:
            return False
        ours, theirs = self.ours.subject(own), self.theirs.subject(other)
        return bool(ours - theirs and theirs - ours) and theirs in map(self.ours.subject, self.ours.places)

    @property
    def cosine(self) -> float:
        return float(self.theirs.vectors[self.nearest[0]] @ self.ours.vectors[self.at])

    def counterpart(self, place: int) -> int | None:
        """Our other claim, if any, that their sentence is about."""
        cosines = self.ours.vectors @ self.theirs.vectors[place]
        best = max([self.at, *self.ours.places], key=cosines.__getitem__)
        return best if best != self.at and cosines[best] > _SAME_POINT else None


@dataclass(frozen=True)
class ClaimReader:
    scorer: Scorer
    load_embedder: Callable[[str], Embedder]

    def claims(self, texts: Sequence[str]) -> list[Claims]:
        name = MULTILINGUAL_EMBEDDING_MODEL if is_another_language(texts) else EMBEDDING_MODEL
        return [claims_in(text, self.load_embedder(name), self.scorer) for text in texts]

    def findings(self, checks: Sequence[Check], question: str, after: bool = False) -> list[Finding]:
        """A pronoun is read after its referent if the other text has that too, so that its doubt does not spread.

        With `after`, every claim is read after the question.
        """
        referents = {c: c._replace(at=at) for c in checks if (at := c.ours.referents[c.at]) is not None}
        agreed = dict(zip(referents, self.findings([*referents.values()], question), strict=True)) if referents else {}
        known = {check: referents[check] for check, found in agreed.items() if found.stance == "agrees"}
        read = [_reading(check, known.get(check), question, after) for check in checks]
        asked = [pair for pair, _ in read if pair[0] != pair[1]]
        scores = dict(zip(asked, self.scorer.scores(asked), strict=True))
        return [
            self._finding(check, scores.get(pair, Scores(1, 0, 0)), evidence)
            for check, (pair, evidence) in zip(checks, read, strict=True)
        ]

    def _finding(self, check: Check, scores: Scores, evidence: tuple[str, ...]) -> Finding:
        # The model takes two steps of one procedure for a contradiction. Our own other step shows when it does.
        is_step = scores.contradiction > 0.5 and check.ours.referents[check.at] is None
        if is_step and (other := check.counterpart(check.nearest[0])) is not None:
            own = check.ours.plain[other], check.ours.plain[check.at]
            is_that_step = check.cosine < _SAME_POINT and check._replace(at=other).cosine > _CLOSE
            if is_that_step or self.scorer.scores([own])[0].contradiction > 0.5:
                scores = replace(scores, contradiction=scores.entailment)
        # SelfCheckGPT's ratio (Manakul et al., 2023), then the want of entailment, the more so with no near match.
        ratio, unproven = scores.contradiction / (scores.contradiction + scores.entailment or 1), 1 - scores.entailment
        doubt = round(max((ratio + unproven * (2 - max(0, check.cosine))) / 3, 0.75 * scores.contradiction), 4)
        if scores.contradiction > 0.5:
            return Finding("contradicts", doubt, evidence)
        return Finding("agrees" if ratio + unproven < 0.9 else "silent", doubt, evidence)

    def compare(
        self, ours: Claims, theirs: Claims, question: str, start: Callable[[Claims], int], may_lack: bool = False
    ) -> Verdict:
        """The same, unless the other contradicts or plainly lacks a claim of one, from its sentence `start` on."""
        sides = ((ours, theirs), (theirs, ours))
        checks = [Check(one, at, other) for one, other in sides for at in one.places if at >= start(one)]
        # The likeliest difference first, so that most pairs cost one reading.
        checks.sort(key=lambda c: (not numbers_conflict(c.ours.plain[c.at], c.theirs.plain[c.nearest[0]]), c.cosine))
        for batch in (checks[:1], checks[1:3], checks[3:]):
            for check, found in zip(batch, self.findings(batch, question), strict=True):
                lacks = found.stance == "silent" and check.cosine < _SAME_POINT and not may_lack
                # Only the question may say that "the R7" is "your router".
                if lacks and self.findings([check], question, after=True)[0].stance == "agrees":
                    continue
                if lacks or found.stance == "contradicts":
                    texts = check.ours.sentences[check.at], " ".join(found.evidence)
                    reason = "claim lacking" if lacks else "claim contradicted"
                    return Verdict(False, reason, texts=texts if check.ours is ours else texts[::-1], claim=texts[0])
        return Verdict(True, "same claims")


def _reading(check: Check, referent: Check | None, question: str, after: bool) -> tuple[Texts, tuple[str, ...]]:
    """The premise and the hypothesis, and the sentences of which the premise is made."""
    ours, theirs, (first, *second) = check.ours, check.theirs, check.nearest
    claim = ours.plain[check.at]
    if theirs.plain[first] == claim and not referent:
        return (claim, claim), (theirs.sentences[first],)
    # Beside a close match, a sentence on another of our points only misleads.
    places = {first, *(place for place in second if check.cosine < _CLOSE or check.counterpart(place) is None)}
    if referent:
        places |= {referent.nearest[0], first if (earlier := theirs.referents[first]) is None else earlier}
        claim = f"{ours.plain[referent.at]} {claim}"
    pair = " ".join(theirs.plain[place] for place in sorted(places)), claim
    sides = (ours, check.at), (theirs, first)
    if after or any(at in (own.places or [0])[:1] and len(own.plain[at].encode()) < _BARE for own, at in sides):
        pair = f"{question_end(question)} {pair[0]}", f"{question_end(question)} {pair[1]}"
    return pair, tuple(theirs.sentences[place] for place in sorted(places))
