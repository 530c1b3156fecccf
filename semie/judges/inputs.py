"""What the fitted judge weighs: an NLI model's scores, and plain counts that know no language's words."""

import math
import re
from difflib import SequenceMatcher
from fractions import Fraction

from semie.answers.words import Word, words_of
from semie.trace import Scores

# Each with the sign that its weight may have, so that no difference ever speaks for the same meaning.
INPUTS = {
    "starting point": 0,
    "entailment one way": 1,
    "entailment both ways": 1,
    "contradiction": -1,
    "shared words": 1,
    "long words in one alone": -1,
    "long words in each alone": -1,
    "any words in one alone": -1,
    "one word for another": -1,
    "a number in one alone": -1,
    "a name in one alone": -1,
    "names in each alone": -1,
}

_MAX_WORDS = 200  # aligning takes quadratic time
# A capital says nothing at the start of a sentence, unless the text ends on that word.
_NAME = re.compile(r"(?<=[\w,] )[A-Z][^\W\d_]+|\b[A-Z][^\W\d_]+(?=\.?$)")


def counts(first: str, second: str) -> list[float]:
    """The inputs after the model's."""
    a, b = words_of(first)[-_MAX_WORDS:], words_of(second)[-_MAX_WORDS:]
    stems = [list(map(stem, side)) for side in (a, b)]
    ours, theirs = (
        {word for word in side if stem(word) not in other} for side, other in ((a, {*stems[1]}), (b, {*stems[0]}))
    )
    changes = SequenceMatcher(None, stems[0], stems[1], autojunk=False).get_opcodes()
    start = changes[0][2] if changes and changes[0][0] == "equal" else 0
    fewer, more = sorted(_size([word for word in side if word in own]) for side, own in ((a, ours), (b, theirs)))
    swapped = sum(min(_size([*ours & {*a[i:j]}]), _size([*theirs & {*b[k:n]}])) for _, i, j, k, n in changes)
    has_number = any(isinstance(word, Fraction) for word in ours | theirs)
    names = [
        bool(own & {name.lower() for name in _NAME.findall(text)}) for own, text in ((ours, first), (theirs, second))
    ]
    shared = 0.5 - (fewer + more) / (_size(a[start:] + b[start:]) or 1)
    sizes = (more, fewer, max(len(ours), len(theirs)), swapped)
    return [shared, *map(math.log1p, sizes), has_number, any(names), all(names)]


def inputs(counted: list[float], forward: Scores, backward: Scores) -> list[float]:
    """In the order of INPUTS."""
    weaker, stronger = sorted((forward.entailment, backward.entailment))
    read = (stronger, weaker, max(forward.contradiction, backward.contradiction))
    # A probability of 3% pushes neither way, and one under 0.1% counts as that.
    return [1.0, *(0.5 + math.log10(max(each, 0.001)) / 3 for each in read), *map(float, counted)]


def stem(word: Word) -> Word:
    return word[:5] if isinstance(word, str) and word.isalpha() else word


def telling_words(text: str) -> set[Word]:
    """Its numbers, and the stems of its words of three letters or more."""
    return {stem(word) for word in words_of(text) if isinstance(word, Fraction) or len(word) > 2}


def _size(words: list[Word]) -> float:
    """Short words say little in most languages. A number or a sign counts in full."""
    return sum(
        min(1, max(0.1, (len(word) - 2) / 4)) if isinstance(word, str) and word.isalpha() else 1 for word in words
    )
