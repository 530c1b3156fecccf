"""Whether a response is right. It reads no other sample and asks no judge, so a grade cannot lean on the entropy."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from semie.answers import symbolic
from semie.answers.marked import answering_part, chosen_letters, marked_answer, options_in
from semie.answers.numeric import Number, canonical, last_number, marked_number, numbers_in, worked_result
from semie.answers.sentences import sentences_of
from semie.answers.words import Word, in_base_units, with_fractions, without_accents, words_of
from semie.trace import Scores

# An NLI model's scores for a question, an answer, a claim that it may entail, and whether the answer stands alone.
Reading = Callable[[str, str, str, bool], Scores]

REFUSAL = "I cannot say."  # what an answer that declines entails
UNANSWERABLE = "unanswerable"  # the gold of a question that is answered rightly only by declining it

_AMOUNT = re.compile(r"[-−]?[$€£]?\.?\d[\d,./]*(?: ?(?:%|°[CF]?)|(?: (?![ap]\.?m\b)[a-z]+){0,2})")
_FORMULA = re.compile(r"\\[a-z]{2}|\w\^")
_GOLDS_READ = 2  # by the model: those that the response is nearest to
_WINDOW = 1200  # characters that the model reads beside a question and a gold
_ENOUGH, _SURE = 0.6, 0.97  # P(entailment), chosen on an eighth of EVOUNA's questions


@dataclass(frozen=True)
class Grade:
    right: bool | None  # None: it cannot tell
    why: str

    @property
    def label(self) -> str:
        return {True: "right", False: "wrong", None: "cannot tell"}[self.right]


def grade(response: str, golds: Sequence[str], question: str, read: Reading | None) -> Grade:
    """Any gold will do. Without `read`, every gold is a number, and prose is taken to end on its answer."""
    text = answering_part(response).strip()
    if not text:
        return Grade(False, "It gives no answer.")
    grades = {gold: _by_pattern(text, gold, question, read is None) for gold in golds}
    found = [each for each in grades.values() if each]
    if read and not any(each.right for each in found):
        options = options_in(question)
        chosen = ", ".join(options.get(letter, letter) for letter in chosen_letters(text)) if options else ""
        said = chosen or marked_answer(text) or text
        left = sorted((gold for gold in grades if not grades[gold]), key=lambda gold: -_overlap(said, gold))
        for gold in left[:_GOLDS_READ]:
            found.append(
                _by_reading(text if gold.casefold() == UNANSWERABLE else said, options.get(gold, gold), question, read)
            )
            if found[-1].right:
                break
    return max(found, key=lambda each: (each.right is True, each.right is None))


def by_value(right: bool, answer: str | None) -> Grade:
    return Grade(right, f"Its final answer is {answer:.80}." if answer else "It gives no final answer.")


def is_amount(text: str) -> bool:
    """Whether it is one number, perhaps with its unit."""
    return bool(_AMOUNT.fullmatch(text)) and len(numbers_in(text)) == 1


def names_something(answer: str, question: str) -> bool:
    """Whether it holds a name or a number that the question does not."""
    return not set(_words(" ".join(re.findall(r"\d+|(?<=[\w,] )[A-Z][a-z]+", answer)))) <= set(_words(question))


def _by_pattern(text: str, gold: str, question: str, numbers_only: bool) -> Grade | None:
    """None where only a model can tell."""
    if _words(marked_answer(text) or text) == _words(gold):
        return Grade(True, "It gives the expected answer.")
    if numbers_only or is_amount(gold):
        numbers_only = numbers_only or len(numbers_in(question)) > 1  # a word problem
        given = marked_number(text) or worked_result(text, question)
        if not given and (numbers_only or is_amount(text.removesuffix("."))):
            given = last_number(text, question)
        if given and given.has_rival:
            return Grade(False, "It hedges between numbers.")
        if given or numbers_only:
            right = bool(given and any(map(given.equals, numbers_in(gold)[:1])))
            return by_value(right, given and canonical(given.value))
    if (wanted := chosen_letters(gold)) and len(gold) < 4 * len(wanted) and (letters := chosen_letters(text)):
        return by_value(letters == wanted, ", ".join(letters))
    if _FORMULA.search(gold):
        return by_value(symbolic.equivalent(gold.strip("$"), symbolic.final_expression(text)), marked_answer(text))
    return None


def _by_reading(said: str, gold: str, question: str, read: Reading) -> Grade:
    """Two signs together: the answer holds the gold's words, and after the question it entails the gold."""
    if gold.casefold() == UNANSWERABLE:
        if all(
            read("", said[:_WINDOW], claim, True).entailment < 0.5 for claim in (REFUSAL, "There is no such thing.")
        ):
            return Grade(False, "It answers a question that has no answer.")
        if names_something(said, question):
            return Grade(None, "It declines to answer, but also names something.")
        return Grade(True, "It declines to answer.")
    overlap = _overlap(said, gold)
    if overlap < 0:
        return Grade(False, f"It lacks the numbers or signs of “{gold:.80}”.")
    sentences = sentences_of(said) or [said]
    nearest = max(reversed(sentences), key=lambda sentence: _overlap(sentence, gold))[:_WINDOW]
    if len(said) > _WINDOW:
        said = " ".join(dict.fromkeys(each[: _WINDOW // 4] for each in (sentences[0], nearest, *sentences[-2:])))
    readings = [read(question, said, gold, False)]
    holds, first = overlap == 1 or gold.casefold() in ("yes", "no"), readings[0].entailment  # a yes may be implied
    if holds and first < _SURE and _hedges(said, gold):
        return Grade(False, f"It offers “{gold:.80}” as one of several.")
    # The question and the other sentences can distract the model, so in doubt it also reads that sentence alone.
    if first < _ENOUGH if holds else 0.5 < first < _SURE:
        readings.append(read(question, nearest, gold, True))
    least, most = (pick(each.entailment for each in readings) for pick in (min, max))
    is_right = most > _ENOUGH if holds else least > 0.5
    is_wrong = all(each.contradiction > 0.5 for each in readings) if holds else most <= 0.5
    finding = "finds that it says" if is_right else "does not find that it says" if is_wrong else "is unsure of"
    why = f"It {'holds' if overlap == 1 else 'lacks'} the expected words. The model {finding} “{gold:.80}”."
    return Grade(is_right if is_right or is_wrong else None, why)


def _overlap(said: str, gold: str) -> float:
    """The share of the gold's letters that stand in words of the answer. Below 0 if a number or a sign is amiss."""
    wanted, given = _words(gold), _words(said)
    if is_amount(gold):
        spelt = [Number(word) for word in given if isinstance(word, Fraction) and not re.search(r"\d", said)]
        if any(number.equals(expected) for expected in numbers_in(gold)[:1] for number in numbers_in(said) + spelt):
            return 1
    if len(gold) == 1 and gold.isupper():  # as words, the option "A" and the article are one
        return 1 if re.search(rf"(?<!\w){gold}(?![\w+#-])", said) else -1
    exact = [word for word in wanted if isinstance(word, Fraction) or word[-1] in "+#-"]
    in_order = iter(given)
    if not all(word in in_order for word in exact):
        return -1
    return sum(len(str(word)) for word in wanted if word in given) / max(1, sum(len(str(word)) for word in wanted))


def _hedges(said: str, gold: str) -> bool:
    """Whether the gold stands only in lists of alternatives."""
    if " or " not in said or " or " in gold:
        return False
    item = r"(?:(?:[A-Z\d][\w'’.-]{0,30} ?){1,4}|[a-z]{1,30} ?)"
    return _overlap(re.sub(rf"\b(?:{item}, ){{0,5}}{item}(?:, )?or {item}", " ", said), gold) < 1


def _words(text: str) -> list[Word]:
    """Without case, accents or a final s, and with numbers by value. A Chinese or Japanese character is a word."""
    plain = re.sub(r"\b(?:[A-Z]\.){2,9}", lambda initials: initials[0].replace(".", "") + " ", without_accents(text))
    spaced = re.sub(r"([\u3040-\u30ff\u3400-\u9fff])|[*&–—]|(?<=[a-z\d])-|(?<=\D)/|-(?=[^\W\d])", r" \1 ", plain)
    words: list[Word] = []
    for word in in_base_units(with_fractions(words_of(spaced))):
        if isinstance(word, Fraction) and words[-1:] == ["-"]:
            words[-1] = -word
        elif word != "-" or words[-1:] != ["-"]:
            words.append(word if isinstance(word, Fraction) else re.sub(r"(?<=\w{3})s?(?:'s)?$", "", word))
    return words
