"""Checks on two whole sentences, for SEMIE+.

A sentence that works something out entails the one that only sets it up, so the loose rule would merge a step with the
lack of it. And most pairs of sampled sentences have too little in common to be worth the model's time.
"""

import re
from fractions import Fraction

from semie.answers.words import Word, words_of
from semie.judges.literal import MERGING_CHECKS, are_code, before_the_model, content_words

SENTENCE_CHECKS = {
    "same result": "they work out the same result from the same numbers",
    "one result": "one of them works out a result that the other never names",
    "other names": "each has a name that the other lacks",
    "little shared": "they have too few words in common to say the same",
    "adds a number": "entailment runs one way only, and one of them brings in a number",
}
MERGING_SENTENCE_CHECKS = MERGING_CHECKS | {"same result"}

_NAME = re.compile(r"(?<=[\w,] )[A-Z][^\W\d_]+")
_LEAST_SHARED = 0.5  # of the shorter sentence's content words


def before_sentences(first: str, second: str) -> str | None:
    """The check that decides this pair with no model, if one does."""
    if check := before_the_model(first, second, fragments=False):
        return check
    a, b = words_of(first), words_of(second)
    ours, theirs = (None, None) if are_code(first, second) else (_result(a), _result(b))
    if ours is not None and ours == theirs and _numbers(a) == _numbers(b) != {ours}:
        return "same result"
    if (ours is not None and ours not in b) or (theirs is not None and theirs not in a):
        return "one result"
    if _has_own_name(first, second) and _has_own_name(second, first):
        return "other names"
    fewer, more = sorted(map(content_words, (first, second)), key=len)
    return "little shared" if len(fewer & more) < _LEAST_SHARED * len(fewer) else None


def after_sentences(first: str, second: str, labels: tuple[str, str]) -> str | None:
    """The check that overrules the loose rule, given the model's label for each direction."""
    if sorted(labels) != ["entailment", "neutral"]:
        return None
    a, b = words_of(first), words_of(second)
    same_end = _numbers(a) and _numbers(b) and _last_number(a) == _last_number(b)
    return None if same_end or _numbers(a) == _numbers(b) else "adds a number"


def _numbers(words: list[Word]) -> set[Word]:
    return {word for word in words if isinstance(word, Fraction)}


def _last_number(words: list[Word]) -> Word:
    return next(word for word in reversed(words) if isinstance(word, Fraction))


def _result(words: list[Word]) -> Word | None:
    """The number after the last equals sign, if it stands alone there."""
    after = words[len(words) - words[::-1].index("=") :] if "=" in words else []
    return after[0] if after and isinstance(after[0], Fraction) and len(_numbers(after)) == 1 else None


def _has_own_name(text: str, other: str) -> bool:
    return any(name.casefold() not in other.casefold() for name in _NAME.findall(text))
