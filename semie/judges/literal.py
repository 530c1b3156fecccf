"""Checks beyond the paper's rule, for what a small NLI model gets wrong.

The literal ones hold for any text: the model hardly tells signs, digits, units and operators apart, and it takes one
number written two ways for two. The fragment ones are for rollouts that stop mid-sentence, where it finds entailment
between unrelated stubs and none between a sentence and the same with one more word.
"""

import keyword
import re
from collections import Counter
from difflib import SequenceMatcher
from fractions import Fraction

from semie.answers.words import OPERATORS, UNITS, Word, with_fractions, words_of

CHECKS = {
    "numbers": "each has a number that the other lacks",
    "sign": "a number has a minus sign in only one of them",
    "operators": "they apply different operators, or the same one the other way round",
    "units": "they give one number in different units",
    "wording": "they say the same, but for spelling, layout or words that add nothing",
    "names": "they are the same code with other names",
    "far apart": "too many of their words differ for a model to compare such fragments",
    "one more word": "small words such as “the” and “now” aside, one adds a word at most, and neither contradicts",
    "one way": "entailment runs one way only, and one of them brings in something new",
}
MERGING_CHECKS = {"wording", "names", "one more word"}

_ARTICLES = {"a", "an", "the"}
_LIGHT = _ARTICLES | set(
    "am is are was were be been being become becomes has have had do does did will would can could shall should may "
    "might must need needs i we you he she it they me us him her them my our your his its their this that these those "
    "which who whom where when how what there here of to for by in on at with from as into and but so then now next "
    "first also therefore thus let's let it's that's here's there's some out up".split()
)
NEGATIONS = {"not", "no", "never", "none", "nothing", "nobody", "neither", "nor", "without", "false"}
_CODE = re.compile(
    r"^\s*(?:def|class) \w|\b(?:SELECT|FROM|WHERE)\b|^\s*(?:return|elif|import|raise)\b"
    r"|\w_\w|\w\(\w*[,)]|[=!+*-]=|^\s*(?:if|for|while) .*:$",
    re.MULTILINE,
)
_NEW_NAME = re.compile(r"\bdef (\w+)(?:\(([\w, ]*))?|^\s*([\w, ]+?)\s*=(?!=)|\bfor ([\w, ]+?) in\b", re.MULTILINE)
_FAR_APART = 4  # content words that one has and the other lacks
_MAX_WORDS = 400  # aligning takes quadratic time


def before_the_model(first: str, second: str, fragments: bool) -> str | None:
    """The check that decides this pair with no model, if one does."""
    a, b = words_of(first), words_of(second)
    is_code = are_code(first, second)
    fragments = fragments and not _are_whole(first, second)
    if _same_wording(a, b, is_code, fragments):
        return "wording"
    if _numbers_conflict(a, b):
        return "numbers"
    if conflict := _aligned_conflict(a[-_MAX_WORDS:], b[-_MAX_WORDS:]):
        return conflict
    # Until something is assigned to it, a name is all that a line says.
    if fragments and is_code and not first.endswith("=") and _renamed(first) == _renamed(second):
        return "names"
    if fragments and max(map(len, _own_words(a, b))) > _FAR_APART:
        return "far apart"
    return None


def after_the_model(first: str, second: str, labels: tuple[str, str]) -> str | None:
    """The check that overrules the loose rule on two fragments, given the model's label for each direction."""
    if "contradiction" in labels or labels == ("entailment", "entailment") or _are_whole(first, second):
        return None
    a, b = words_of(first), words_of(second)
    own = _own_words(a, b)
    fewer, more = sorted(own, key=len)
    shared = sum(word not in _LIGHT for word in a) - len(own[0])
    if not fewer and len(more) <= 1 and not any(word in NEGATIONS or isinstance(word, Fraction) for word in more):
        return None if "entailment" in labels else "one more word"
    # In code every word counts. In prose, one word may stand for one or two others among enough shared ones.
    too_new = len(more) > 2 or len(fewer) > 1 or (fewer and shared < len(more)) or are_code(first, second)
    return "one way" if too_new and "entailment" in labels else None


def numbers_conflict(first: str, second: str) -> bool:
    """Whether each names a number that the other never does."""
    a, b = words_of(first), words_of(second)
    return _numbers_conflict(a, b) and _numbers_conflict(list(set(a)), list(set(b)))


def content_words(text: str) -> set[Word]:
    """Its numbers and the stems of its words, without those that any sentence may have."""
    return {_stem(word) for word in words_of(text) if word not in _LIGHT}


def _numbers_conflict(a: list[Word], b: list[Word]) -> bool:
    def each_has_its_own(first: list[Word], second: list[Word]) -> bool:
        ours, theirs = (Counter(word for word in side if isinstance(word, Fraction)) for side in (first, second))
        return bool(ours - theirs) and bool(theirs - ours)

    return each_has_its_own(a, b) and each_has_its_own(with_fractions(a), with_fractions(b))


def _are_whole(*texts: str) -> bool:
    return all(text.endswith((".", "!", "?")) for text in texts)


def are_code(*texts: str) -> bool:
    return all(_CODE.search(text) for text in texts)


def _same_wording(a: list[Word], b: list[Word], is_code: bool, unfinished: bool) -> bool:
    def essentials(words: list[Word]) -> list[Word]:
        if is_code:
            return words
        end = len(words)
        while unfinished and end and words[end - 1] in _LIGHT:
            end -= 1
        # A last "a" is an answer or a variable, not an article.
        return with_fractions([w for place, w in enumerate(words[:end]) if w not in _ARTICLES or place == end - 1])

    return essentials(a) == essentials(b) and (unfinished or bool(a))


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


def _own_words(a: list[Word], b: list[Word]) -> tuple[list[Word], list[Word]]:
    """The content words of each that the other lacks. Inflections, and a last word cut short, still match."""
    ours, theirs = ([_stem(word) for word in side if word not in _LIGHT] for side in (a, b))
    if ours and theirs and isinstance(ours[-1], str) and isinstance(theirs[-1], str):
        shorter, longer = sorted((ours[-1], theirs[-1]), key=len)
        if len(shorter) > 2 and longer.startswith(shorter):
            ours[-1] = theirs[-1] = shorter
    return list((Counter(ours) - Counter(theirs)).elements()), list((Counter(theirs) - Counter(ours)).elements())


def _stem(word: Word) -> Word:
    if isinstance(word, Fraction) or word in NEGATIONS:
        return word
    return re.sub(r"(?<=\w{3})(?:'s|ing|ed|es|or|er|s|e)$", "", word)
