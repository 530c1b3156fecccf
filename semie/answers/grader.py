"""Grades a response against gold answers, by patterns where possible and otherwise with a trained model.

It uses neither the other samples nor the judge, so grades are independent of the entropy that they are used to assess.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from semie.answers import symbolic
from semie.answers.marked import answering_part, chosen_letters, final_answer, marked_answer, options_in
from semie.answers.numeric import canonical, last_number, marked_number, numbers_in, worked_result
from semie.answers.words import UNITS, Word, in_base_units, telling_words, with_fractions, without_accents, words_of

# Given the question, the response and the gold, returns the probability that the response gives the gold.
GradingModel = Callable[[str, str, str], float]

UNANSWERABLE = "unanswerable"  # the gold for a question whose only right response is to decline
# Thresholds on the model's probability; between them the grade is "cannot tell". The first is high, because passing a
# wrong answer is the worse mistake. They were chosen on EVOUNA questions outside the training and test sets.
RIGHT_FROM, WRONG_BELOW = 0.85, 0.5

_AMOUNT = re.compile(r"[-−]?[$€£]?\.?\d[\d,./]*(?: ?(?:%|°[CF]?)|(?: (?![ap]\.?m\b)[a-z]+){0,2})")
_FORMULA = re.compile(r"\\[a-z]{2}|\w\^")
_GOLDS_READ = 3  # the model is given at most this many golds: those closest to the response


@dataclass(frozen=True)
class Grade:
    right: bool | None  # None if the grader cannot tell
    why: str

    @property
    def label(self) -> str:
        return {True: "right", False: "wrong", None: "cannot tell"}[self.right]


def grade(response: str, golds: Sequence[str], question: str, read: GradingModel | None) -> Grade:
    """Grades a response, which is right if it matches any of `golds`.

    `read` is the model for what patterns cannot decide. Without it, every gold is taken to be a number, and a response
    with no marked answer is graded by its last number.
    """
    text = answering_part(response).strip()
    if not text:
        return Grade(False, "It gives no answer.")
    grades = {gold: _by_pattern(text, gold, question, read is None) for gold in golds}
    found = [each for each in grades.values() if each]
    left = [gold for gold in grades if not grades[gold]]
    if read and left and not any(each.right for each in found):
        said, wanted = for_the_model(text, left, question)
        chance = read(question, said, wanted)
        right = True if chance >= RIGHT_FROM else False if chance < WRONG_BELOW else None
        claim = "declines to answer" if wanted.casefold() == UNANSWERABLE else f"gives “{wanted:.80}”"
        found.append(Grade(right, f"The grader's model is {min(chance, 0.99):.0%} sure that the answer {claim}."))
    return max(found, key=lambda each: (each.right is True, each.right is None))


def for_the_model(text: str, golds: Sequence[str], question: str) -> tuple[str, str]:
    """Returns the grading model's inputs: the response's final answer, and the closest golds joined by " | ".

    A gold that is an option's letter is given with that option's text.
    """
    said, options = final_answer(text, question), options_in(question)
    nearest = sorted(golds, key=lambda gold: len(telling_words(gold) - telling_words(said)))[:_GOLDS_READ]
    return said, " | ".join(f"{gold}) {options[gold]}" if gold in options else gold for gold in nearest)


def by_value(right: bool, answer: str | None) -> Grade:
    """Returns a Grade whose reason quotes the response's final answer."""
    return Grade(right, f"Its final answer is {answer:.80}." if answer else "It gives no final answer.")


def is_amount(text: str) -> bool:
    """Returns whether the text is one number, optionally with a unit."""
    return bool(_AMOUNT.fullmatch(text)) and len(numbers_in(text)) == 1


def _by_pattern(text: str, gold: str, question: str, numbers_only: bool) -> Grade | None:
    """Grades against one gold by exact words, number, option letter or formula.

    Returns None if none of these applies.
    """
    if _words(marked_answer(text) or text) == _words(gold):
        return Grade(True, "It gives the expected answer.")
    if numbers_only or _is_bare_amount(gold):
        given = marked_number(text)
        if not given and (numbers_only or _is_bare_amount(text.removesuffix("."))):
            given = worked_result(text, question) or last_number(text, question)
        if given and given.has_rival:
            return Grade(False, "It gives several numbers, and does not choose one.")
        if given or numbers_only:
            right = bool(given and any(map(given.equals, numbers_in(gold)[:1])))
            return by_value(right, given and canonical(given.value))
    if (wanted := chosen_letters(gold)) and len(gold) < 4 * len(wanted) and (letters := chosen_letters(text)):
        return by_value(letters == wanted, ", ".join(letters))
    if _FORMULA.search(gold):
        return by_value(symbolic.equivalent(gold.strip("$"), symbolic.final_expression(text)), marked_answer(text))
    return None


def _is_bare_amount(text: str) -> bool:
    """Returns whether the text is a number with no word but a known unit. Text like "3 wins" is left to the model."""
    others = {word for word in words_of(text) if isinstance(word, str)} - {"-", "/", "degrees"}
    return is_amount(text) and others <= UNITS.keys()


def _words(text: str) -> list[Word]:
    """Returns the text's words for comparison: without case, accents or a plural s, and with numbers by value."""
    words = in_base_units(with_fractions(words_of(without_accents(text))))
    return [word if isinstance(word, Fraction) else re.sub(r"(?<=\w{3})s$", "", word) for word in words]
