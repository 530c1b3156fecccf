"""Gives text in another language to a model that reads it. Telling the language needs no torch and no download."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from semie.engine.catalogue import MULTILINGUAL_NLI_MODEL
from semie.judges.entailment import Scorer
from semie.judges.meaning import Texts
from semie.trace import Scores

Result = TypeVar("Result")

# Code, LaTeX, and the words that `after_question` adds.
_NOT_PROSE = re.compile(r'```.*?(?:```|$)|\\[a-z]+|^The answer to "|" is: ', re.DOTALL)
_CHARACTERS = 1000
# In log likelihood over English. Lone names and formulas reached 24, and a short question in German 40.
_MARGIN = 32


def is_another_language(texts: Iterable[str]) -> bool:
    """False where there is too little to tell."""
    prose = " ".join(_NOT_PROSE.sub(" ", text[:_CHARACTERS]) for text in texts)
    return _lead_over_english(" ".join(sorted(set(re.findall(r"[^\W\d_]{2,}", prose))))) > _MARGIN


@lru_cache(maxsize=1024)
def _lead_over_english(words: str) -> float:
    import py3langid  # takes a second to load its model

    likelihoods = dict(py3langid.rank(words))
    likelihoods.pop("zxx", None)  # no language at all
    return max(likelihoods.values()) - likelihoods["en"]


def by_language(
    pairs: Sequence[Texts], english: str, multilingual: str, compare: Callable[[str, Sequence[Texts]], Sequence[Result]]
) -> list[Result]:
    """`compare` gets the name of a model, and the pairs that are for it."""
    names = [multilingual if is_another_language(pair) else english for pair in pairs]
    results = {
        name: iter(compare(name, [pair for pair, own in zip(pairs, names, strict=True) if own == name]))
        for name in dict.fromkeys(names)
    }
    return [next(results[name]) for name in names]


@dataclass(frozen=True)
class ScorerByLanguage:
    """The multilingual model is loaded only once a pair needs it."""

    load: Callable[[str], Scorer]
    english: str

    def scores(self, pairs: Sequence[Texts]) -> list[Scores]:
        return by_language(pairs, self.english, MULTILINGUAL_NLI_MODEL, lambda name, own: self.load(name).scores(own))

    def fits(self, pair: Texts) -> bool:
        return self.load(MULTILINGUAL_NLI_MODEL if is_another_language(pair) else self.english).fits(pair)
