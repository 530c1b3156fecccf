"""Retrieves the passage of a source, or of another sample, that a claim is checked against."""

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

PASSAGE = 800  # the most bytes that the model reads for one claim; a shorter text is read whole
_LONG = 10 * PASSAGE
_CANDIDATES = 80  # how many statements, of those that share the most words with a claim, may be embedded
_NEAREST = 8  # how many of the nearest candidates may be used to fill the passage
_CONTEXT_WEIGHT = 0.4  # the weight of a word that is only in the claim's context, against 1 for the claim's own
_MOST_EVIDENCE = 6  # the most statements that are picked as evidence
_LEAST_SHARE = 0.06  # a statement is evidence only if it adds more than this share of the claim's word weight
_STEM = 5  # a word's stem is at most this many letters

# A word, a number, or one character of a script that has no spaces.
WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\d+(?:[.,]\d+)*|[\p{L}\p{M}--\p{Han}]+", regex.V1)
_NUMBERED = re.compile(r"^[#* \t]*(?:\[(?:[^\W\d]+[ _]?)?(\d{1,3})\]|[^\W\d]+ (\d{1,3})\**:)", re.MULTILINE)


def stem(word: str) -> str:
    """Returns a crude stem, so that "refunds" matches "Refunded" and 1,200 matches 1200."""
    if word[0].isdigit():
        return word.replace(",", "").removesuffix(".0").lstrip("0") or "0"
    return unicodedata.normalize("NFKC", word).casefold().removesuffix("s")[:_STEM] or "s"


def stems(text: str) -> set[str]:
    return set(map(stem, WORD.findall(text)))


class Source:
    """A text that claims are checked against, split into statements and indexed by their words."""

    def __init__(self, text: str, embed: Embedder) -> None:
        self.text, self._embed = text, embed
        self.statements = json_statements(text) or statements_of(text)
        self._stems = [stems(" ".join([*each.headings, each.plain])) for each in self.statements]
        self._holders: dict[str, list[int]] = {}
        for at, own in enumerate(self._stems):
            for each in own:
                self._holders.setdefault(each, []).append(at)

    def lacking(self, text: str, among: Sequence[int] = ()) -> list[str]:
        """Returns the words of `text` that are not in this source or, if `among` is given, not in those statements."""
        held = set().union(*(self._stems[at] for at in among)) if among else self._holders
        return list(dict.fromkeys(word for word in WORD.findall(text) if stem(word) not in held))

    def cited(self, claim: Claim) -> list[int]:
        """Returns the indices of the statements in the passages that the claim cites, or [] if there are none."""
        starts = self._passage_starts if claim.cites else {}
        ends = dict(itertools.pairwise([*sorted(starts.values()), len(self.text)]))
        spans = [range(starts[number], ends[starts[number]]) for number in claim.cites if number in starts]
        return (
            [at for at, each in enumerate(self.statements) if any(each.start in span for span in spans)]
            if spans
            else []
        )

    def passage(self, claim: Claim, among: Sequence[int] = ()) -> list[int]:
        """Returns the indices of the statements to check the claim against, most relevant first, up to PASSAGE bytes.

        If `among` is given, only those statements are considered.
        """
        allowed = among or range(len(self.statements))
        if len(allowed) < PASSAGE and self._size(allowed) <= PASSAGE:
            return list(dict.fromkeys([*self.evidence(claim, allowed), *allowed]))
        telling, shared = self.evidence(claim, allowed), self._shared(self._weights(claim), allowed)
        nearest = sorted(allowed, key=lambda at: -shared.get(at, 0))[:_CANDIDATES]
        # Embedding costs as much as the check itself, so it is used only if no words are shared or the text is long.
        if not telling or len(self.text) > _LONG:
            nearest = self._by_meaning(claim, nearest)
        # Include the best statement's neighbours, which may say who "she" is, or give the exception to a rule.
        neighbours = [at + step for at in (telling or nearest)[:1] for step in (-1, 1) if at + step in allowed]
        chosen: list[int] = []
        for at in dict.fromkeys([*telling[:2], nearest[0], *telling[2:], *neighbours, *nearest[:_NEAREST]]):
            if not chosen or self._size([*chosen, at]) <= PASSAGE:
                chosen.append(at)
        return chosen

    def evidence(self, claim: Claim, among: Sequence[int]) -> list[int]:
        """Greedily picks the few statements that together cover most of the claim's rarer words, best first."""
        weights, chosen = self._weights(claim), list[int]()
        enough = _LEAST_SHARE * sum(weights.values())
        while len(chosen) < _MOST_EVIDENCE and (shared := self._shared(weights, among)):
            if shared[at := max(shared, key=shared.__getitem__)] <= enough:
                break
            chosen.append(at)
            weights = {word: weight for word, weight in weights.items() if word not in self._stems[at]}
        return chosen

    def premise(self, places: Iterable[int]) -> str:
        """Joins these statements into one text, in their original order and with each heading given once."""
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
        """Returns a weight for each stem of the claim that occurs in this text. Rarer ones weigh more."""
        shares = dict.fromkeys(stems(claim.context), _CONTEXT_WEIGHT) | dict.fromkeys(stems(claim.plain), 1.0)
        return {word: share * self._rarity(word) for word, share in sorted(shares.items()) if word in self._holders}

    def _rarity(self, word: str) -> float:
        """Returns the word's inverse document frequency, multiplied by its length.

        Short words count for less, because a short text is too little to show that a word like "of" is common.
        """
        length = min(len(word) + 2 * word[0].isdigit(), _STEM)
        return length * math.log(1 + len(self.statements) / len(self._holders[word]))

    def _shared(self, weights: dict[str, float], among: Sequence[int]) -> dict[int, float]:
        """Returns, for each statement that has any of these words, the total weight of those that it has."""
        shared: dict[int, float] = {}
        allowed = among if isinstance(among, range) else set(among)
        for word, weight in weights.items():
            for at in filter(allowed.__contains__, self._holders[word]):
                shared[at] = shared.get(at, 0) + weight
        return shared

    def _by_meaning(self, claim: Claim, places: Sequence[int]) -> list[int]:
        """Sorts these statement indices by embedding similarity to the claim, nearest first."""
        texts = [" ".join([*self.statements[at].headings[-1:], self.statements[at].plain]) for at in places]
        vectors = self._embed([claim.plain_hypothesis, *texts])
        return [places[at] for at in np.argsort(-vectors[1:] @ vectors[0], kind="stable")]

    @cached_property
    def _passage_starts(self) -> dict[int, int]:
        """Maps each passage's number to its offset in the text.

        The numbers are the source's own ("[2]", "Passage 2:"), or else count the parts between blank lines.
        """
        if numbered := {int(mark[1] or mark[2]): mark.start() for mark in _NUMBERED.finditer(self.text)}:
            return numbered
        gaps = [gap.end() for gap in re.finditer(r"\n{3,}" if "\n\n\n" in self.text else r"\n\s*\n", self.text)]
        return dict(enumerate([0, *gaps], 1)) if gaps else {}
