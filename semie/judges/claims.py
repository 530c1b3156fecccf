"""The sentences of a text, which of them claim something, and what each one refers back to."""

import itertools
import json
import re
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from semie.answers.sentences import sentences_of
from semie.judges.reader import Scorer
from semie.judges.similarity import Embedder

LIST_MARK = re.compile(r"^[> \t]*(?:[-*•+]|\d{1,2}[.)]|\**Step \d{1,2}[:.]\**)[ \t]+", re.MULTILINE)

_LONGEST = 400  # bytes; a longer sentence is read in pieces, so that any five fit the model's window
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_HEADING_OR_QUESTION = re.compile(r"#{1,6} .*|\D*[:：]\**|.*[?？]\W*")
_PRONOUN = re.compile(r"(?:[^,]{1,40}, )?(?:he|she|it|they|his|her|its|their|this|these)\b", re.IGNORECASE)
_COURTESY = "The speaker thanks, greets, apologizes, wishes well or offers help."
_CLAUSE_END = re.compile(r"[,;:，] ?| [-–—] ")


@dataclass(frozen=True, eq=False)
class Claims:
    sentences: list[str]  # as written
    plain: list[str]  # without Markdown
    places: list[int]  # of those that claim something
    referents: list[int | None]  # for one that opens on a pronoun, the last claim that does not
    vectors: NDArray[np.float32]  # [sentences, size]

    def subject(self, at: int) -> set[str]:
        """The capitals that a sentence opens with, which stand in for a parser."""
        return {word for word in self.plain[at].split()[:3] if word[0].isupper()}


def claims_in(text: str, embed: Embedder, scorer: Scorer) -> Claims:
    written = sentences_of(text) or [text]
    plain = [LIST_MARK.sub("", each).replace("**", "") for each in written]
    prose = set(sentences_of(_CODE.sub("\n", text)))
    bold_lines = set(re.findall(r"(?m)^\*\*[^*\d]*[^*\d.!]\*\*(?=\n)", text))
    places = [
        at
        for at, each in enumerate(written)
        if each in prose and each not in bold_lines and not _HEADING_OR_QUESTION.fullmatch(plain[at])
    ]
    vectors = embed(plain)
    # An item of a list is part of the answer, though it be "Say thank you".
    places = [at for at in places if LIST_MARK.match(written[at]) or not _is_courtesy(plain[at], embed, scorer)]
    referents: list[int | None] = [None] * len(written)
    for before, at in itertools.pairwise(places):
        if _PRONOUN.match(plain[at]):
            referents[at] = before if referents[before] is None else referents[before]
    return Claims(written, plain, places, referents, vectors)


def _is_courtesy(sentence: str, embed: Embedder, scorer: Scorer) -> bool:
    """By two models, and in every clause, since "Thanks for waiting, your refund is sent" claims something."""
    clauses = [clause for clause in _CLAUSE_END.split(sentence) if len(clause.encode()) > 15]
    direction = _courtesy_direction(embed)
    if embed([sentence])[0] @ direction < 0.45 or re.search(r"\b\d", sentence):
        return False
    in_every_clause = not clauses or (embed(clauses) @ direction).min() > 0.35
    return in_every_clause and scorer.scores([(sentence, _COURTESY)])[0].entailment > 0.04


@lru_cache(maxsize=2)
def _courtesy_direction(embed: Embedder) -> NDArray[np.float32]:
    """Ridge regression from a sentence's embedding to 1 for a courtesy. A claim is 0, like all that is unlike both."""
    examples = json.loads((files("semie.assets") / "judges" / "courtesies.json").read_bytes())
    vectors = embed(examples["courtesies"] + examples["claims"])
    labels = np.repeat([1, 0], [len(examples["courtesies"]), len(examples["claims"])])
    return vectors.T @ np.linalg.solve(vectors @ vectors.T + 0.5 * np.eye(len(labels)), labels)
