"""Tells English from other languages, so that each goes to a model that reads it. It needs no torch and no download."""

import re
from collections.abc import Iterable
from functools import lru_cache

_CODE_AND_LATEX = re.compile(r"```.*?(?:```|$)|\\[a-z]+", re.DOTALL)
_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ]\w*")
_CHARACTERS = 1000
# How far another language's log likelihood must lead that of English. Lone names and formulas can lead by 24.
_QUESTION_MARGIN, _TEXT_MARGIN = 7, 32
# The languages that the multilingual model was trained on. A short English question often looks like some rarer one.
_COMMON = tuple("ar bn de es fa fr he hi id it ja ko mr nl pl ps pt ru sv sw ta tr uk ur vi zh".split())


def is_another_language(texts: Iterable[str], question: str = "") -> bool:
    """Returns whether the texts are in a language other than English.

    A small lead in the question is enough, if it holds with the texts added. Otherwise the lead must be large. Given a
    question, capitalised words are ignored, since names say nothing about the language.
    """
    opening, _, rest = question.strip().partition(" ")
    asked = _words([opening, _CAPITALISED.sub(" ", rest)])
    said = _words([asked, *(_CAPITALISED.sub(" ", text[:_CHARACTERS]) if question else text for text in texts)])
    by_question = all(_lead_over_english(words, _COMMON) > _QUESTION_MARGIN for words in (asked, said))
    return by_question or _lead_over_english(said) > _TEXT_MARGIN


def _words(texts: Iterable[str]) -> str:
    """Returns the distinct words of the texts as one string, without code blocks and LaTeX commands."""
    prose = " ".join(_CODE_AND_LATEX.sub(" ", text[:_CHARACTERS]) for text in texts)
    return " ".join(dict.fromkeys(re.findall(r"[^\W\d_]{2,}", prose)))


@lru_cache(maxsize=1024)
def _lead_over_english(words: str, among: tuple[str, ...] = ()) -> float:
    """Returns the likeliest language's log likelihood minus that of English. `among` limits the languages."""
    import py3langid  # takes a second to load its model

    likelihoods = dict(py3langid.rank(words))
    likelihoods.pop("zxx", None)  # the code for "no language at all"
    return max(likelihoods[language] for language in among or likelihoods) - likelihoods["en"]
