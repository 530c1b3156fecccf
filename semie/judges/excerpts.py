"""Shortens two texts and their question to the length that a small model reads."""

import itertools
import textwrap

from semie.answers.sentences import sentences_of
from semie.answers.words import telling_words
from semie.judges.base import Texts
from semie.judges.views import CUT_MARK

# In UTF-8 bytes, which follow tokens in any script. Two questions and two answers must fit 512 tokens.
_WINDOW = 360
_PIECE = 240


def excerpts(first: str, second: str, question: str) -> Texts:
    return excerpt(first, second, question), excerpt(second, first, question)


def question_end(question: str) -> str:
    """A long prompt asks its question last."""
    question = question.strip()
    if _size(question) <= _WINDOW:
        return question
    return CUT_MARK + question.encode(errors="replace")[-_WINDOW:].decode(errors="ignore")


def excerpt(text: str, other: str, question: str) -> str:
    """The sentence that is most about the question, then those that the other text lacks, from both ends."""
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
    """Its sentences, with the long ones cut."""
    return [
        piece for whole in sentences_of(text) for piece in textwrap.wrap(whole, _PIECE * len(whole) // _size(whole))
    ]


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
