"""Shortens two texts and their question to the length that a small model reads."""

import itertools
import textwrap

from semie.answers.sentences import sentences_of
from semie.answers.words import telling_words
from semie.judges.base import Texts
from semie.judges.views import CUT_MARK

# Sizes are in UTF-8 bytes, which are roughly proportional to tokens in any script.
# They are chosen so that two questions and two answers fit in 512 tokens.
_WINDOW = 360
_PIECE = 240


def excerpts(first: str, second: str, question: str) -> Texts:
    """Returns both texts, each shortened by `excerpt` if it is too long."""
    return excerpt(first, second, question), excerpt(second, first, question)


def question_end(question: str) -> str:
    """Returns the question, or only its end if it is too long, since a long prompt usually asks its question last."""
    question = question.strip()
    if _size(question) <= _WINDOW:
        return question
    return CUT_MARK + question.encode(errors="replace")[-_WINDOW:].decode(errors="ignore")


def excerpt(text: str, other: str, question: str) -> str:
    """Returns `text` if it is short enough, and otherwise a selection of its sentences, with "…" for the gaps.

    It first keeps the sentence that shares the most words with the question. Of the sentences that `other` lacks, it
    then keeps the last one, and as many more as fit.
    """
    if _size(text) <= _WINDOW + _PIECE // 2 or not (parts := _pieces(text)):
        return text
    topic = telling_words(question) | (telling_words(other) if _size(other) <= _PIECE else set())
    ends = {0, len(parts) - 1}
    ranked = sorted(range(len(parts)), key=lambda at: (-len(telling_words(parts[at]) & topic), at not in ends, at))
    shared = set(_pieces(other))
    own = [place for place in ranked if parts[place] not in shared]
    kept: list[int] = []
    room = _WINDOW + _PIECE // 2
    for place in dict.fromkeys([ranked[0], *sorted(own)[-1:], *own]):
        if _size(parts[place]) <= room and (len(kept) < 2 or room - _size(parts[place]) >= _PIECE // 2):
            kept.append(place)
            room -= _size(parts[place])
    runs = itertools.groupby(range(len(parts)), key=kept.__contains__)
    return " ".join(" ".join(parts[place] for place in run) if is_kept else CUT_MARK for is_kept, run in runs)


def _pieces(text: str) -> list[str]:
    """Returns the text's sentences, with each long one cut into pieces of about `_PIECE` bytes."""
    return [
        piece for whole in sentences_of(text) for piece in textwrap.wrap(whole, _PIECE * len(whole) // _size(whole))
    ]


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
