"""Finds the passage of a source, or of another sample, that a claim is read against."""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
import regex

from semie.judges.similarity import Embedder
from semie.questions.claims import Claim
from semie.questions.json_statements import json_statements
from semie.questions.statements import Statement, statements_of

PASSAGE = 800  # bytes that the model reads for one claim; a text that is no longer is read entire
_LONG = 10 * PASSAGE
_CANDIDATES = 80  # statements that are worth embedding for one claim
_NEAREST = 8  # of those, to fill the passage with
_CONTEXT_WEIGHT = 0.4  # of a word that is only in the claim's context
_MOST_EVIDENCE = 6  # statements
_LEAST_SHARE = 0.06  # of the weight of a claim's words, that one more statement must add
_STEM = 5  # letters

# A word, a number, or one character of a script that has no spaces.
WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\d+(?:[.,]\d+)*|[\p{L}\p{M}--\p{Han}]+", regex.V1)
_NUMBERED = re.compile(r"^[#* \t]*(?:\[(?:[^\W\d]+[ _]?)?(\d{1,3})\]|[^\W\d]+ (\d{1,3})\**:)", re.MULTILINE)


def stem(word: str) -> str:
    """Lets "refunds" match "Refunded", and 1,200 match 1200."""
    if word[0].isdigit():
        return word.replace(",", "").removesuffix(".0").lstrip("0") or "0"
    return unicodedata.normalize("NFKC", word).casefold().removesuffix("s")[:_STEM] or "s"


def stems(text: str) -> set[str]:
    return set(map(stem, WORD.findall(text)))


class Source:
    """A text that claims are checked against."""

    def __init__(self, text: str, embed: Embedder) -> None:
        self.text, self._embed = text, embed
        self.statements = json_statements(text) or statements_of(text)
        self._stems = [stems(" ".join([*each.headings, each.plain])) for each in self.statements]
        self._holders: dict[str, list[int]] = {}
        for at, own in enumerate(self._stems):
            for each in own:
                self._holders.setdefault(each, []).append(at)

    def lacking(self, text: str, among: Sequence[int] = ()) -> list[str]:
        """The words of `text` that are nowhere in this source, or in none of the statements `among`."""
        held = set().union(*(self._stems[at] for at in among)) if among else self._holders
        return list(dict.fromkeys(word for word in WORD.findall(text) if stem(word) not in held))

    def cited(self, claim: Claim) -> list[int]:
        """The places of the statements that the claim cites. It is empty if the source has no such passages."""
        starts = self._passage_starts if claim.cites else {}
        ends = dict(itertools.pairwise([*sorted(starts.values()), len(self.text)]))
        spans = [range(starts[number], ends[starts[number]]) for number in claim.cites if number in starts]
        return (
            [at for at, each in enumerate(self.statements) if any(each.start in span for span in spans)]
            if spans
            else []
        )

    def passage(self, claim: Claim, among: Sequence[int] = ()) -> list[int]:
        """The places of the statements to read, the most telling first. `among` limits the choice."""
        allowed = among or range(len(self.statements))
        if len(allowed) < PASSAGE and self._size(allowed) <= PASSAGE:
            return list(dict.fromkeys([*self.evidence(claim, allowed), *allowed]))
        telling, shared = self.evidence(claim, allowed), self._shared(self._weights(claim), allowed)
        nearest = sorted(allowed, key=lambda at: -shared.get(at, 0))[:_CANDIDATES]
        # Embedding costs as much as reading, so it is kept for where shared words are a poor guide.
        if not telling or len(self.text) > _LONG:
            nearest = self._by_meaning(claim, nearest)
        # A neighbour says who "she" is, or holds the exception to a rule.
        neighbours = [at + step for at in (telling or nearest)[:1] for step in (-1, 1) if at + step in allowed]
        chosen: list[int] = []
        for at in dict.fromkeys([*telling[:2], nearest[0], *telling[2:], *neighbours, *nearest[:_NEAREST]]):
            if not chosen or self._size([*chosen, at]) <= PASSAGE:
                chosen.append(at)
        return chosen

    def evidence(self, claim: Claim, among: Sequence[int]) -> list[int]:
        """The few statements that between them hold the most of the claim's rarer words, the best first."""
        weights, chosen = self._weights(claim), list[int]()
        enough = _LEAST_SHARE * sum(weights.values())
        while len(chosen) < _MOST_EVIDENCE and (shared := self._shared(weights, among)):
            if shared[at := max(shared, key=shared.__getitem__)] <= enough:
                break
            chosen.append(at)
            weights = {word: weight for word, weight in weights.items() if word not in self._stems[at]}
        return chosen

    def premise(self, places: Iterable[int]) -> str:
        """The statements as running text, in their own order, with each heading once."""
        return "".join(self._running([self.statements[at] for at in sorted(places)])).strip(" |")

    def _running(self, statements: Sequence[Statement]) -> Iterator[str]:
        said: list[str] = []  # the last statement's headings, and itself
        line = -1
        for each in statements:
            new = [heading for heading in each.headings if not any(heading in before for before in said)]
            if said and said[-1] in each.headings:
                yield " " if said[-1].endswith((":", ".")) else ": "
            else:
                yield " " if each.line == line else " | "
            yield from (heading + (" " if heading.endswith((":", ".")) else ": ") for heading in new)
            yield each.plain
            said, line = [*each.headings, each.plain], each.line

    def _size(self, places: Iterable[int]) -> int:
        return len(self.premise(places).encode())

    def _weights(self, claim: Claim) -> dict[str, float]:
        """The claim's words that this text has, by their rarity in it."""
        shares = dict.fromkeys(stems(claim.context), _CONTEXT_WEIGHT) | dict.fromkeys(stems(claim.plain), 1.0)
        return {word: share * self._rarity(word) for word, share in sorted(shares.items()) if word in self._holders}

    def _rarity(self, word: str) -> float:
        """Inverse document frequency. A short text cannot show that "of" is common, so a short word counts for less."""
        length = min(len(word) + 2 * word[0].isdigit(), _STEM)
        return length * math.log(1 + len(self.statements) / len(self._holders[word]))

    def _shared(self, weights: dict[str, float], among: Sequence[int]) -> dict[int, float]:
        """The weight of the words that each statement holds, for those that hold any."""
        shared: dict[int, float] = {}
        allowed = among if isinstance(among, range) else set(among)
        for word, weight in weights.items():
            for at in filter(allowed.__contains__, self._holders[word]):
                shared[at] = shared.get(at, 0) + weight
        return shared

    def _by_meaning(self, claim: Claim, places: Sequence[int]) -> list[int]:
        """The same places, with the nearest in meaning first."""
        texts = [" ".join([*self.statements[at].headings[-1:], self.statements[at].plain]) for at in places]
        vectors = self._embed([claim.plain_hypothesis, *texts])
        return [places[at] for at in np.argsort(-vectors[1:] @ vectors[0], kind="stable")]

    @cached_property
    def _passage_starts(self) -> dict[int, int]:
        """By the source's own numbers ("[2]", "Passage 2:"), or else by counting the parts between blank lines."""
        if numbered := {int(mark[1] or mark[2]): mark.start() for mark in _NUMBERED.finditer(self.text)}:
            return numbered
        gaps = [gap.end() for gap in re.finditer(r"\n{3,}" if "\n\n\n" in self.text else r"\n\s*\n", self.text)]
        return dict(enumerate([0, *gaps], 1)) if gaps else {}
