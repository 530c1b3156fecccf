"""Tells English from other languages, with no torch and no download."""

import re
from collections.abc import Iterable

_NOT_PROSE = re.compile(r"```.*?(?:```|$)|\\[a-z]+", re.DOTALL)
_CHARACTERS = 1000
# In log likelihood over English. Lone names and formulas reached 24, and a short question in German 40.
_MARGIN = 32


def is_another_language(texts: Iterable[str]) -> bool:
    """False where there is too little to tell."""
    import py3langid  # takes a second to load its model

    prose = " ".join(_NOT_PROSE.sub(" ", text[:_CHARACTERS]) for text in texts)
    likelihoods = dict(py3langid.rank(" ".join(re.findall(r"[^\W\d_]{2,}", prose))[:_CHARACTERS]))
    likelihoods.pop("zxx", None)  # no language at all
    return max(likelihoods.values()) - likelihoods["en"] > _MARGIN
