"""Computes the inputs that the default judge weighs: the models' scores, and counts of how the two texts differ."""

import math
import re
from difflib import SequenceMatcher
from fractions import Fraction

from semie.answers.words import Word, in_base_units, stem, with_fractions, words_of
from semie.judges.base import Compared
from semie.judges.literal import notation_differs, numbers_conflict, result_of
from semie.trace import Verdict

# Each input's name, and the sign that its weight may have (0 for either), so that a difference never favours merging.
# Add a new input at the end, since the browser keeps each of a user's labels as a list in this order.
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
    "trained model": 1,
    "the very same words": 1,
    "numbers in each alone": -1,
    "another sign, operator or unit": -1,
    "the same result": 1,
    "another result": -1,
}
# The names above are keys in judges' files. The page shows these in place of those that a newcomer would not follow.
INPUT_LABELS = {
    "long words in one alone": "one has long words that the other lacks",
    "long words in each alone": "each has long words that the other lacks",
    "any words in one alone": "one has words that the other lacks",
    "one word for another": "a word is replaced by another",
    "a number in one alone": "one has a number that the other lacks",
    "a name in one alone": "one has a name that the other lacks",
    "names in each alone": "each has a name that the other lacks",
    "numbers in each alone": "each has a number that the other lacks",
}
MODEL_INPUTS = {"trained": ("trained model",), "plain": ("entailment one way", "entailment both ways", "contradiction")}

_SUREST = 1e-4  # scores are rounded to this
_MAX_WORDS = 200  # aligning takes quadratic time
# A capitalised word counts as a name in the middle of a sentence, or if the text ends on it.
_NAME = re.compile(r"(?<=[\w,] )[A-Z][^\W\d_]+|\b[A-Z][^\W\d_]+(?=\.?$)")


def inputs(pair: Compared, read: Verdict) -> list[float]:
    """Returns the value of each input for this pair, in the order of INPUTS.

    `read` holds the models' scores. The inputs from a model that was not run are 0.
    """
    found = {"starting point": 1.0} | _scores(read) | _word_counts(pair) | _number_counts(pair)
    return [float(found.get(name, 0)) for name in INPUTS]


def log_odds(chance: float) -> float:
    """Returns the log odds of a probability, clamped so that a score which was rounded to 0 or 1 stays finite."""
    chance = min(max(chance, _SUREST), 1 - _SUREST)
    return math.log(chance / (1 - chance))


def _scores(read: Verdict) -> dict[str, float]:
    """Returns the inputs that come from the models' scores.

    They are scaled so that a confident model gives about 1, as the counts do. Teaching then moves all weights alike.
    """
    found = {}
    if read.trained:
        found["trained model"] = log_odds(read.trained.entailment) / 4
    if read.forward and read.backward:
        weaker, stronger = sorted((read.forward.entailment, read.backward.entailment))
        chances = (stronger, weaker, max(read.forward.contradiction, read.backward.contradiction))
        for name, chance in zip(MODEL_INPUTS["plain"], chances, strict=True):
            found[name] = 0.5 + math.log10(max(chance, 0.001)) / 3  # 0 at a score of about 3%
    return found


def _word_counts(pair: Compared) -> dict[str, float]:
    a, b = (words_of(text)[-_MAX_WORDS:] for text in pair.texts)
    stems = [list(map(stem, side)) for side in (a, b)]
    ours, theirs = (
        {word for word in side if stem(word) not in other} for side, other in ((a, {*stems[1]}), (b, {*stems[0]}))
    )
    changes = SequenceMatcher(None, stems[0], stems[1], autojunk=False).get_opcodes()
    start = changes[0][2] if changes and changes[0][0] == "equal" else 0
    fewer, more = sorted(
        _weighted_count([word for word in side if word in own]) for side, own in ((a, ours), (b, theirs))
    )
    swapped = sum(
        min(_weighted_count([*ours & {*a[i:j]}]), _weighted_count([*theirs & {*b[k:n]}])) for _, i, j, k, n in changes
    )
    names = [
        bool(own & {name.lower() for name in _NAME.findall(text)})
        for own, text in zip((ours, theirs), pair.texts, strict=True)
    ]
    return {
        "shared words": 0.5 - (fewer + more) / (_weighted_count(a[start:] + b[start:]) or 1),
        "long words in one alone": math.log1p(more),
        "long words in each alone": math.log1p(fewer),
        "any words in one alone": math.log1p(max(len(ours), len(theirs))),
        "one word for another": math.log1p(swapped),
        "a number in one alone": any(isinstance(word, Fraction) for word in ours | theirs),
        "a name in one alone": any(names),
        "names in each alone": all(names),
        "the very same words": bool(a) and in_base_units(with_fractions(a)) == in_base_units(with_fractions(b)),
        "another sign, operator or unit": notation_differs(a, b),
    }


def _number_counts(pair: Compared) -> dict[str, float]:
    ours, theirs = (result_of(text, pair.question) for text in pair.texts)
    return {
        "numbers in each alone": numbers_conflict(*pair.texts),
        "the same result": bool(ours and theirs and ours.equals(theirs)),
        "another result": bool(ours and theirs and not ours.equals(theirs)),
    }


def _weighted_count(words: list[Word]) -> float:
    """Returns a count of the words in which short words count less, since they say little in most languages.

    A number or a sign counts in full.
    """
    return sum(
        min(1, max(0.1, (len(word) - 2) / 4)) if isinstance(word, str) and word.isalpha() else 1 for word in words
    )
