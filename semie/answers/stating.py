"""Whether an answer is right, by its words alone. No judge takes part, so the grade cannot lean on the entropy."""

import itertools
import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction

from semie.answers.final import final_answer
from semie.answers.refusal import declines
from semie.answers.thinking import without_thinking
from semie.answers.words import Word, words_of

UNANSWERABLE = "unanswerable"  # the gold of a question that is answered rightly only by declining it

_SMALL_WORDS = {"a", "an", "the", "of", "in", "on", "at", "to", "by", "and", "about", "around", "approximately"}
_DENIALS = {"not", "no", "never", "neither", "nor"}
_CLAUSE_END = re.compile(r"[,;:.!?](?:\s|$)|[\n()]|\bbut\b|(?=\b(?:and not|rather than|instead of)\b)", re.IGNORECASE)


def is_right(answer: str, golds: Sequence[str], question: str = "") -> bool:
    """Whether every word of some gold stands in the answer, outside the clauses that deny something.

    Where the answer marks a final answer, chooses an option or works out a result, only that is read.
    """
    said = without_thinking(answer)
    final = final_answer(said, question) or said
    return any(
        declines(said, question) if gold.casefold() == UNANSWERABLE else _states(final, gold, question)
        for gold in golds
    )


def _states(answer: str, gold: str, question: str) -> bool:
    words = _words(gold)
    if words in (["yes"], ["no"]):
        return _words(answer)[:1] == words
    if not (wanted := set(words) - _SMALL_WORDS):
        # As words, the option "A" and the article could not be told apart.
        return bool(re.search(rf"(?<!\w){re.escape(gold)}(?!\w| [a-z])", answer))
    return wanted <= _affirmed(answer, gold, question)


def only_denies(answer: str, gold: str, question: str = "") -> bool:
    """Whether the gold is mentioned, but not outside the clauses that deny something."""
    wanted = set(_words(gold)) - _SMALL_WORDS - {"yes", "no"}
    return wanted <= set(_words(answer)) and not wanted <= _affirmed(answer, gold, question)


def _affirmed(answer: str, gold: str, question: str) -> set[Word]:
    quoted = {*itertools.pairwise([*_words(gold), ""]), *itertools.pairwise([*_words(question), ""])}
    clauses = [_words(re.sub(r"(?i)rather than|instead of", "not", clause)) for clause in _CLAUSE_END.split(answer)]
    return {word for clause in clauses if not _denies(clause, quoted) for word in clause}


def _denies(clause: Sequence[Word], quoted: set[tuple[Word, Word]]) -> bool:
    """The "no" of "No Doubt" denies nothing where the question or the gold has those words too."""
    return any(pair[0] in _DENIALS and pair not in quoted for pair in itertools.pairwise([*clause, ""]))


def _words(text: str) -> list[Word]:
    """Without case, accents or a final s, and with numbers by value. A Chinese or Japanese character is a word."""
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    spaced = re.sub(r"([\u3040-\u30ff\u3400-\u9fff])|[*/&–—]|(?<=\w)-|-(?!\d)", r" \1 ", plain)
    words: list[Word] = []
    for word in words_of(spaced):
        if isinstance(word, Fraction) and words[-1:] == ["-"]:
            words[-1] = -word
        else:
            words.append(word if isinstance(word, Fraction) else re.sub(r"'s$|(?<=\w{3})s$", "", word))
    return words
