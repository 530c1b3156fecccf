"""Checks on whole answers, for what an NLI model gets wrong about them.

It takes a refusal for a vaguer form of any answer, and one option letter for another. And of two answers that agree
and each add a detail, it rightly says that neither entails the other.
"""

import re
import unicodedata
from difflib import SequenceMatcher

from semie.answers.marked import chosen_letters, marked_answer, options_in
from semie.answers.numeric import canonical, extract_number, worked_result
from semie.answers.words import UNITS, Word, in_base_units, words_of
from semie.judges.excerpts import sentences
from semie.judges.literal import MERGING_CHECKS, before_the_model, content_words
from semie.trace import Scores

ANSWER_CHECKS = {
    "both decline": "both decline to answer",
    "one declines": "one declines to answer and the other answers",
    "same option": "they choose the same option",
    "other option": "they choose different options",
    "yes and no": "one says yes and the other no",
    "same amount": "they give the same amount",
    "look-alike names": "they give names that look alike but are spelt differently",
    "formulas": "they are formulas that are written differently, and the model cannot do algebra",
    "other details": "they lead with the same name, number, yes or no, and the model finds no contradiction",
    "nearly entailed": "the model finds some entailment and next to no contradiction",
}
MERGING_ANSWER_CHECKS = MERGING_CHECKS | {"both decline", "same option", "same amount"}

_STANCE = re.compile(r"\W*(?:(yes|true)|no|false)\**(?:\s*$|[,.!;:]| [-–—])(?! ?\d)", re.IGNORECASE)
_LETTER = re.compile(r"\W*([A-J](?:, [A-J])*)(?:[^\w+#-]*|\) (.+))", re.DOTALL)
_COUNT = re.compile(
    r"([-−]?[$€£]?\d{1,40}(?:,\d{3}){0,9}(?:[./]\d{1,40})?)(%| (?!pi\b|dozen|hundred|thousand|\w+illion)[a-z]{2,})?\.?"
)
_FORMULA = re.compile(r"[\\^√π+*=]|\d[a-z]\b|\(-?\d")
_PROSE = re.compile(r"(?<![\\a-z])[a-z]{3}|[^\x00-\u2e7f]", re.IGNORECASE)
_NAME_OR_NUMBER = re.compile(r"\d(?:[\d,.:/]*\d)?|\b[^\W\da-z][\w'’-]*(?: [^\W\da-z][\w'’-]*)*")
_ALIKE = 0.6
_LITTLE_CONTRADICTION = 0.2
_SOME_ENTAILMENT = 0.15


def final_answers(first: str, second: str, question: str) -> tuple[str, str]:
    """What each marks as its answer, or else its whole text."""
    names = [{name for name in re.findall(r"\b[A-Z]\w+", question) if name in text[-80:]} for text in (first, second)]
    # "Ann, since 5 - 3 = 2" and "Bo, since 5 - 3 = 2" differ in more than their result.
    by_result = not (names[0] - names[1] and names[1] - names[0]) and {stance(first), stance(second)} == {None}

    def final(text: str) -> str:
        options, letters = options_in(question), chosen_letters(text)
        if letters and options.keys() >= set(letters):
            return f"{', '.join(letters)}) {', '.join(options[letter] for letter in letters)}"
        marked = marked_answer(text)
        result = worked_result(marked or text, question) if by_result else None
        if result and not result.has_rival and not re.search(r"[\\^√π]|\d[a-z]\b", text.rpartition("=")[2]):
            return f"{canonical(result.value)} {result.unit}".strip()
        return marked or text

    return final(first), final(second)


def before_reading(first: str, second: str, question: str) -> str | None:
    """The check that decides two final answers with no model, if one does."""
    if {stance(first), stance(second)} == {True, False}:
        return "yes and no"
    if _are_look_alikes(first, second, question):
        return "look-alike names"
    return _by_option(first, second) or _by_amount(first, second, question) or _by_the_letter(first, second, question)


def after_reading(first: str, second: str, question: str, scores: tuple[Scores, Scores]) -> str | None:
    """The check that merges two answers of which neither entails the other, if one does."""
    doubt = max(direction.contradiction for direction in scores)
    if doubt > _LITTLE_CONTRADICTION:
        return None
    if (stance(first) is not None and stance(first) == stance(second)) or _share_a_lead(first, second, question):
        return "other details"
    support = max(direction.entailment for direction in scores)
    return "nearly entailed" if support > max(_SOME_ENTAILMENT, 3 * doubt) else None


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
    """Whether all that parts them is one name each, which the model would take for a slip of the pen."""
    a, b, asked = (content_words(_without_accents(text)) for text in (first, second, question))
    if len(ours := a - b - asked) != 1 or len(theirs := b - a - asked) != 1:
        return False
    shorter, longer = sorted(map(str, ours | theirs), key=len)
    capitals = content_words(" ".join(re.findall(r"\b[A-Z][a-z]+", _without_accents(f"{first} {second}"))))
    # Another ending, as in Italy and Italian, makes no other name.
    is_ending = longer.startswith(shorter) or (len(shorter) != len(longer) and shorter[-1] != longer[-1])
    are_alike = not is_ending and SequenceMatcher(None, shorter[:50], longer[:50]).ratio() > _ALIKE
    return ours | theirs <= capitals and are_alike


def _without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def _by_the_letter(first: str, second: str, question: str) -> str | None:
    check = before_the_model(first, second, fragments=False)
    if check == "numbers" and _share_a_lead(first, second, question):
        # Among other words too, the numbers that differ may be mere details.
        other_words = {word for word in content_words(first) ^ content_words(second) if isinstance(word, str)}
        return None if len(other_words) > 2 else check
    are_formulas = not _PROSE.search(f"{first} {second}") and _FORMULA.search(f"{first} {second}")
    return check or ("formulas" if are_formulas else None)


def stance(answer: str) -> bool | None:
    opening = _STANCE.match(answer)
    return bool(opening[1]) if opening else None


def _share_a_lead(first: str, second: str, question: str) -> bool:
    (ours, our_sentence), (theirs, their_sentence) = _lead(first, question), _lead(second, question)
    return bool(ours and ours <= their_sentence) or bool(theirs and theirs <= our_sentence)


def _lead(answer: str, question: str) -> tuple[set[Word], set[Word]]:
    """The first name or number that the question does not hold, and all the words of its sentence."""
    asked = content_words(question)
    for sentence in sentences(answer)[:2]:
        for match in _NAME_OR_NUMBER.finditer(sentence):
            before, after = sentence[: match.start()], sentence[match.end() :]
            # "A Dutch painter" names nobody, and any word may open a sentence with a capital.
            describes = re.search(r"(?i)\b(?:an? (?:\w+ )?|the )$", before) and re.match(r" [a-z]{4}", after)
            opens = not re.search(r"\w", before) and match[0].isalpha() and not re.match(r" (?:is|was)\b", after)
            if (new := content_words(match[0]) - asked) and not describes and not opens:
                return new, content_words(sentence)
    return set(), content_words(answer)
