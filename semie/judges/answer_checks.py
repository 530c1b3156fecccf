"""Checks on whole answers, for what an NLI model gets wrong about them.

It takes a refusal for a vaguer form of any answer, and one option letter for another. And of two answers that agree
and each add a detail, it rightly says that neither entails the other.
"""

import re
from fractions import Fraction

from semie.answers.final import chosen_letter
from semie.answers.refusal import declines
from semie.judges.excerpts import sentences
from semie.judges.literal import before_the_model, content_words
from semie.judges.words import in_base_units, words_of
from semie.trace import Scores

ANSWER_CHECKS = {
    "both decline": "both decline to answer",
    "one declines": "one declines to answer and the other answers",
    "same option": "they choose the same option",
    "other option": "they choose different options",
    "yes and no": "one says yes and the other no",
    "same amount": "they give the same amount",
    "other details": "they lead with the same name, number, yes or no, and the model finds no contradiction",
}
MERGING_ANSWER_CHECKS = {"both decline", "same option", "same amount", "other details"}

_STANCE = re.compile(r"\W*(?:(yes|true)|no|false)\**(?:\s*$|[,.!;:]| [-–—])(?! ?\d)", re.IGNORECASE)
_NAME_OR_NUMBER = re.compile(r"\d(?:[\d,.:/]*\d)?|[^\W\da-z][\w'’-]*(?: [^\W\da-z][\w'’-]*)*")
_SHORT = 12  # words; in a longer answer, a number may be a mere detail
_LITTLE_DOUBT = 0.2


def before_reading(first: str, second: str, question: str) -> str | None:
    """The check that decides two whole answers by their kind, if one does."""
    if any(refusals := [declines(first), declines(second)]):
        return "both decline" if all(refusals) else "one declines"
    letters = {chosen_letter(first, question), chosen_letter(second, question)}
    if None not in letters:
        return "same option" if len(letters) == 1 else "other option"
    return "yes and no" if {_stance(first), _stance(second)} == {True, False} else None


def by_the_letter(first: str, second: str) -> str | None:
    """The check that decides two final answers by their words and numbers, if one does."""
    a, b = words_of(first), words_of(second)
    if len(a) == len(b) == 2 and (amount := in_base_units(*a)) and amount == in_base_units(*b):
        return "same amount"
    shorter, longer = sorted((a, b), key=len)
    if len(shorter) == 1 and len(longer) == 2 and isinstance(shorter[0], Fraction) and shorter[0] == longer[0]:
        return "same amount"
    check = before_the_model(first, second, fragments=False)
    if check == "numbers" and len(longer) > _SHORT and _share_a_lead(first, second, ""):
        return None
    return check


def after_reading(first: str, second: str, question: str, scores: tuple[Scores, Scores]) -> str | None:
    """The check that merges two answers of which neither entails the other, if it does."""
    if max(direction.contradiction for direction in scores) > _LITTLE_DOUBT:
        return None
    stance = _stance(first)
    agree = stance == _stance(second) if stance is not None else False
    return "other details" if agree or _share_a_lead(first, second, question) else None


def _stance(answer: str) -> bool | None:
    opening = _STANCE.match(answer)
    return bool(opening[1]) if opening else None


def _share_a_lead(first: str, second: str, question: str) -> bool:
    (ours, our_sentence), (theirs, their_sentence) = _lead(first, question), _lead(second, question)
    return bool(ours and ours <= their_sentence) or bool(theirs and theirs <= our_sentence)


def _lead(answer: str, question: str) -> tuple[set, set]:
    """The first name or number that the question does not hold, and all the words of its sentence."""
    asked = content_words(question)
    for sentence in sentences(answer)[:2]:
        for match in _NAME_OR_NUMBER.finditer(sentence):
            before, after = sentence[: match.start()], sentence[match.end() :]
            # "A Dutch painter" names nobody, and any word may open a sentence with a capital.
            describes = re.search(r"(?i)\ban? $", before)
            opens = not re.search(r"\w", before) and match[0].isalpha() and not re.match(r" (?:is|was)\b", after)
            if (new := content_words(match[0]) - asked) and not describes and not opens:
                return new, content_words(sentence)
    return set(), content_words(answer)
