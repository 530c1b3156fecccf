"""Finds where two texts differ in a number, a sign, an operator or a unit.

These findings are inputs to the judges and to the debugger's warnings.
"""

import re
from difflib import SequenceMatcher
from fractions import Fraction
from functools import lru_cache

from semie.answers.numeric import Number, marked_number, numbers_in, worked_result
from semie.answers.words import OPERATORS, UNITS, Word, in_base_units, with_fractions, words_of

_FORMULA = re.compile(r"[\^√π]|\d[a-z]\b")  # signs of a formula, whose numbers (the 3 of 3x) are not results


def numbers_conflict(first: str, second: str, question: str = "") -> bool:
    """Returns whether each text names a number that the other lacks, unless all such numbers are in the question."""
    ours, theirs = numbers_named(first), numbers_named(second)
    return bool(ours - theirs and theirs - ours and (ours ^ theirs) - numbers_named(question))


@lru_cache(maxsize=256)
def numbers_named(text: str) -> frozenset[Word]:
    """Returns the numbers in the text, in every form: "1/2 kg" gives 1, 2, a half and 500 (grams)."""
    words = words_of(text)
    spellings = (*words, *with_fractions(words), *in_base_units(with_fractions(words)))
    return frozenset(word for word in spellings if isinstance(word, Fraction))


@lru_cache(maxsize=256)
def result_of(text: str, question: str) -> Number | None:
    """Returns the number that is the whole text, is marked as its answer, or follows its last equals sign.

    Returns None if there is no such number, or if the text ends in a formula.
    """
    if _FORMULA.search(text.rpartition("=")[2]):
        return None
    is_lone_number = len(text.split()) == 1 and len(numbers_in(text)) == 1
    return numbers_in(text)[0] if is_lone_number else marked_number(text) or worked_result(text, question)


def notation_differs(a: list[Word], b: list[Word]) -> bool:
    """Returns whether the texts have a different sign, operator or unit in the same place, or swap two operands."""
    if any((right, operator, left) in _one_way_operations(b) for left, operator, right in _one_way_operations(a)):
        return True
    if in_base_units(a) == in_base_units(b):
        return False
    for _, start, end, other_start, other_end in SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
        ours, theirs = a[start:end], b[other_start:other_end]
        if ours == theirs:
            continue
        if [*ours, *theirs] == ["-"] and end < len(a) and isinstance(a[end], Fraction) and a[end:] == b[other_end:]:
            return True
        operators = [{word for word in side if word in OPERATORS} for side in (ours, theirs)]
        if all(operators) and not operators[0] & operators[1] and max(len(ours), len(theirs)) <= 2:
            return True
        if ours and theirs and ours[-1] in UNITS and theirs[-1] in UNITS and max(len(ours), len(theirs)) <= 2:
            return True
    return False


def _one_way_operations(words: list[Word]) -> set[tuple[Word, Word, Word]]:
    """Returns each (left, operator, right) in which the order of the operands matters."""
    triples = zip(words, words[1:], words[2:], strict=False)
    return {triple for triple in triples if triple[1] in ("-", "/", "^", "<", ">") and triple[0] != triple[2]}
