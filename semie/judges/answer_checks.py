"""Exact comparisons of what whole answers mark: options, amounts, yes or no, and the spelling of names."""

import re
from difflib import SequenceMatcher

from semie.answers.marked import chosen_letters, marked_answer, options_in
from semie.answers.numeric import canonical, extract_number, last_number, numbers_in, worked_result
from semie.answers.words import UNITS, in_base_units, without_accents, words_of
from semie.judges.inputs import telling_words
from semie.judges.literal import MERGING_CHECKS, exact_check

MERGING_ANSWER_CHECKS = MERGING_CHECKS | {"both decline", "same option", "same amount"}

_STANCE = re.compile(r"\W*(?:(yes|true)|no|false)\**(?:\s*$|[,.!;:]| [-–—])(?! ?\d)", re.IGNORECASE)
_LETTER = re.compile(r"\W*([A-J](?:, [A-J])*)(?:[^\w+#-]*|\) (.+))", re.DOTALL)
_COUNT = re.compile(
    r"([-−]?[$€£]?\d{1,40}(?:,\d{3}){0,9}(?:[./]\d{1,40})?)(%| (?!pi\b|dozen|hundred|thousand|\w+illion)[a-z]{2,})?\.?"
)
_FORMULA = re.compile(r"[\\^√π+*=]|\d[a-z]\b|\(-?\d")
_PROSE = re.compile(r"(?<![\\a-z])[a-z]{3}|[^\x00-\u2e7f]", re.IGNORECASE)
_ALIKE = 0.6


def final_answers(first: str, second: str, question: str) -> tuple[str, str]:
    """What each marks as its answer, or else its whole text."""

    def final(text: str, by_result: bool) -> str:
        options, letters = options_in(question), chosen_letters(text)
        if letters and options.keys() >= set(letters):
            return f"{', '.join(letters)}) {', '.join(options[letter] for letter in letters)}"
        marked = marked_answer(text)
        result = worked_result(marked or text, question) if by_result else None
        if result and not result.has_rival and not re.search(r"[\\^√π]|\d[a-z]\b", text.rpartition("=")[2]):
            return f"{canonical(result.value)} {result.unit}".strip()
        return marked or text

    ours, theirs = (
        {name for name in re.findall(r"\b[A-Z]\w+", question) if name in text[-80:]} for text in (first, second)
    )
    a, b = (final(text, {stance(first), stance(second)} == {None}) for text in (first, second))
    # "Ann, since 5 - 3 = 2" and "Bo, since 5 - 3 = 2" differ in more than their result.
    return (final(first, False), final(second, False)) if a == b and ours - theirs and theirs - ours else (a, b)


def before_reading(first: str, second: str, question: str) -> str | None:
    """The check that decides two final answers with no model, if one does."""
    if {stance(first), stance(second)} == {True, False}:
        return "yes and no"
    if _are_look_alikes(first, second, question):
        return "look-alike names"
    if _ends_on_its_own_number(first, second, question) or _ends_on_its_own_number(second, first, question):
        return "one result"
    return _by_option(first, second) or _by_amount(first, second, question) or _by_the_letter(first, second)


def _ends_on_its_own_number(text: str, other: str, question: str) -> bool:
    """In a word problem, solutions share what was given, and so entail each other whatever they end on."""
    given, theirs = ({number.value for number in numbers_in(each)} for each in (question, other))
    last = last_number(text, question) if len(given) > 1 and theirs else None
    return bool(last and last.value not in given | theirs)


def _by_option(first: str, second: str) -> str | None:
    if not ((a := _LETTER.fullmatch(first)) and (b := _LETTER.fullmatch(second))):
        return None
    if a[1] != b[1]:
        return "other option"
    return "same option" if a[2] == b[2] or None in (a[2], b[2]) else None


def _by_amount(first: str, second: str, question: str) -> str | None:
    a, b = words_of(first), words_of(second)
    if a != b and in_base_units(a) == in_base_units(b):
        return "same amount"
    # "17 pens" is "17" and, if the question wants a number, "17 left". But 3x is not 3, nor 44 BC 44 AD.
    if not ((ours := _COUNT.fullmatch(first)) and (theirs := _COUNT.fullmatch(second))):
        return None
    if all(UNITS.keys() & words for words in (a, b)):
        return None
    wants_number = not (ours[2] and theirs[2] and question) or re.search(r"(?i)\d|\bhow\b", question)
    return "same amount" if wants_number and extract_number(ours[1]) == extract_number(theirs[1]) else None


def _are_look_alikes(first: str, second: str, question: str) -> bool:
    """Whether each has a name of its own, which the model would take for a slip of the pen for the other's."""
    a, b, asked = (set(re.findall(r"\b[A-Z][a-z]+", without_accents(text))) for text in (first, second, question))
    ours, theirs = (
        {name for name in own - asked if name.lower() not in text.lower()}
        for own, text in ((a - b, second), (b - a, first))
    )
    return any(_look_alike(*sorted((one, other), key=len)) for one in sorted(ours)[:4] for other in sorted(theirs)[:4])


def _look_alike(shorter: str, longer: str) -> bool:
    # Another ending, as in Italy and Italian, makes no other name.
    is_ending = longer.startswith(shorter) or (len(shorter) != len(longer) and shorter[-1] != longer[-1])
    return len(shorter) > 3 and not is_ending and SequenceMatcher(None, shorter[:50], longer[:50]).ratio() > _ALIKE


def _by_the_letter(first: str, second: str) -> str | None:
    check = exact_check(first, second, "literal")
    if check == "numbers" and sum(isinstance(word, str) for word in telling_words(first) ^ telling_words(second)) > 2:
        return None  # among other words too, the numbers that differ may be mere details
    a, b = ({word for word in words_of(text) if isinstance(word, str)} for text in (first, second))
    if {word.rstrip("+#-") for word in a - b} & {word.rstrip("+#-") for word in b - a} - {""}:
        return "sign"  # F# is not F
    are_formulas = not _PROSE.search(f"{first} {second}") and _FORMULA.search(f"{first} {second}")
    return check or ("formulas" if are_formulas else None)


def stance(answer: str) -> bool | None:
    opening = _STANCE.match(answer)
    return bool(opening[1]) if opening else None
