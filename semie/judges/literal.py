"""Exact comparisons, beyond the paper's rule.

An NLI model hardly tells signs, digits, units and operators apart, and it takes one number written two ways for two.
"""

import keyword
import re
from collections import Counter
from difflib import SequenceMatcher
from fractions import Fraction
from functools import lru_cache

from semie.answers.words import OPERATORS, UNITS, Word, with_fractions, words_of

MERGING_CHECKS = {"wording", "names", "same result"}

_CODE = re.compile(
    r"^\s*(?:def|class) \w|\b(?:SELECT|FROM|WHERE)\b|^\s*(?:return|elif|import|raise)\b"
    r"|\w_\w|\w\(\w*[,)]|[=!+*-]=|^\s*(?:if|for|while) .*:$",
    re.MULTILINE,
)
_NEW_NAME = re.compile(r"\bdef (\w+)(?:\(([\w, ]*))?|^\s*([\w, ]+?)\s*=(?!=)|\bfor ([\w, ]+?) in\b", re.MULTILINE)
_MAX_WORDS = 400  # aligning takes quadratic time


def exact_check(first: str, second: str, checks: str) -> str | None:
    """The check that decides this pair with no model, if one does."""
    a, b = words_of(first), words_of(second)
    is_code = all(_CODE.search(text) for text in (first, second))
    if a and (a == b if is_code else with_fractions(a) == with_fractions(b)):
        return "wording"
    if _numbers_conflict(a, b):
        return "numbers"
    if conflict := _aligned_conflict(a[-_MAX_WORDS:], b[-_MAX_WORDS:]):
        return conflict
    # Until something is assigned to it, a name is all that a line says.
    if checks == "all" and is_code and not first.endswith("=") and _renamed(first) == _renamed(second):
        return "names"
    return _by_result(a, b) if checks == "sentences" and not is_code else None


def numbers_conflict(first: str, second: str, question: str = "") -> bool:
    """Whether each names a number that the other never does, beyond repeating other parts of the question."""
    ours, theirs = _numbers(first), _numbers(second)
    return bool(ours - theirs and theirs - ours and (ours ^ theirs) - _numbers(question))


@lru_cache(maxsize=256)
def _numbers(text: str) -> frozenset[Word]:
    words = words_of(text)
    return frozenset(word for word in (*words, *with_fractions(words)) if isinstance(word, Fraction))


def _by_result(a: list[Word], b: list[Word]) -> str | None:
    """A sentence that works something out entails the one that only sets it up, but is another step."""
    ours, theirs = ([word for word in side if isinstance(word, Fraction) or word == "="] for side in (a, b))
    if ours[-2:-1] == ["="] and ours[-2:] == theirs[-2:] and {*ours} == {*theirs} != {*ours[-2:]}:
        return "same result"
    is_own = any(one[-2:-1] == ["="] and one[-1] not in other for one, other in ((ours, theirs), (theirs, ours)))
    return "one result" if is_own else None


def _numbers_conflict(a: list[Word], b: list[Word]) -> bool:
    def each_has_its_own(first: list[Word], second: list[Word]) -> bool:
        ours, theirs = (Counter(word for word in side if isinstance(word, Fraction)) for side in (first, second))
        return bool(ours - theirs) and bool(theirs - ours)

    return each_has_its_own(a, b) and each_has_its_own(with_fractions(a), with_fractions(b))


def _aligned_conflict(a: list[Word], b: list[Word]) -> str | None:
    if any((right, operator, left) in _one_way_operations(b) for left, operator, right in _one_way_operations(a)):
        return "operators"
    for _, start, end, other_start, other_end in SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
        ours, theirs = a[start:end], b[other_start:other_end]
        if ours == theirs:
            continue
        following = a[end] if end < len(a) else None
        if [*ours, *theirs] == ["-"] and isinstance(following, Fraction) and a[end:] == b[other_end:]:
            return "sign"
        operators = [{word for word in side if word in OPERATORS} for side in (ours, theirs)]
        if all(operators) and not operators[0] & operators[1] and max(len(ours), len(theirs)) <= 2:
            return "operators"
        after_number = start and (isinstance(a[start - 1], Fraction) or a[start - 1] in ("per", "degrees"))
        if after_number and ours and theirs and ours[0] in UNITS and theirs[0] in UNITS:
            return "units"
    return None


def _one_way_operations(words: list[Word]) -> set[tuple[Word, Word, Word]]:
    triples = zip(words, words[1:], words[2:], strict=False)
    return {triple for triple in triples if triple[1] in ("-", "/", "^", "<", ">") and triple[0] != triple[2]}


def _renamed(code: str) -> list[str]:
    """The code's tokens, with the names that it introduces numbered in order."""
    introduced = [name for match in _NEW_NAME.findall(code) for name in re.findall(r"\w+", " ".join(match))]
    numbered = {name: f"<{introduced.index(name)}>" for name in introduced if not keyword.iskeyword(name)}
    return [numbered.get(token, token) for token in re.findall(r"\w+|\S", code)]
