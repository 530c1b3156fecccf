"""Tells English from other languages, so that each goes to a model that reads it. It needs no torch and no download."""

import re
from collections.abc import Iterable
from functools import lru_cache

_CODE_AND_LATEX = re.compile(r"```.*?(?:```|$)|\\[a-z]+", re.DOTALL)
_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ]\w*")
_CHARACTERS = 1000
# In log likelihood over English. Of 3,000 English questions, 99.7% stay below the first. Lone names and formulas
# reach 24.
_QUESTION_MARGIN, _TEXT_MARGIN = 9, 32


def is_another_language(texts: Iterable[str], question: str = "") -> bool:
    """The question decides, unless only the texts are plainly not English. Names say nothing about either."""
    opening, _, rest = question.strip().partition(" ")
    asked = _words([opening, _CAPITALISED.sub(" ", rest)])
    if _lead_over_english(asked) > _QUESTION_MARGIN:
        return True
    said = (_CAPITALISED.sub(" ", text[:_CHARACTERS]) if question else text for text in texts)
    return _lead_over_english(_words([asked, *said])) > _TEXT_MARGIN


def _words(texts: Iterable[str]) -> str:
    prose = " ".join(_CODE_AND_LATEX.sub(" ", text[:_CHARACTERS]) for text in texts)
    return " ".join(dict.fromkeys(re.findall(r"[^\W\d_]{2,}", prose)))


@lru_cache(maxsize=1024)
def _lead_over_english(words: str) -> float:
    import py3langid  # takes a second to load its model

    likelihoods = dict(py3langid.rank(words))
    likelihoods.pop("zxx", None)  # no language at all
    return max(likelihoods.values()) - likelihoods["en"]
