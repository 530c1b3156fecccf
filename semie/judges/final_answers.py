"""Same meaning as equal final answers. It needs no model, so it suits only answers that are marked or worked out."""

import re
from collections.abc import Sequence
from fractions import Fraction

from semie.answers.words import Word, in_base_units, with_fractions, words_of
from semie.judges.base import Compared
from semie.judges.literal import result_of
from semie.judges.whole_answers import marked_parts
from semie.trace import Verdict

_YES_OR_NO = re.compile(r"\W*(yes|no|true|false)\**(?:\s*$|[,.!;:])", re.IGNORECASE)


def by_final_answer(pairs: Sequence[Compared]) -> list[Verdict]:
    """A response that singles out no answer is its own."""
    return [Verdict(_match(final), "final answer", texts=final.texts) for final in map(marked_parts, pairs)]


def _match(pair: Compared) -> bool:
    """By their results or their yes or no, or else by the words that they add to the question."""
    first, second = (result_of(text, pair.question) for text in pair.texts)
    if first and second:
        return first.equals(second)
    if all(stances := [_YES_OR_NO.match(text) for text in pair.texts]):
        return len({stance[1].lower() for stance in stances if stance}) == 1
    asked = _words(pair.question)
    ours, theirs = (
        {result.value} if result else _words(text) for result, text in zip((first, second), pair.texts, strict=True)
    )
    if ours - asked and theirs - asked:
        ours, theirs = ours - asked, theirs - asked
    numbers = [{word for word in side if isinstance(word, Fraction)} for side in (ours, theirs)]
    return ours == theirs or (numbers[0] == numbers[1] != set() and (ours <= theirs or theirs <= ours))


def _words(text: str) -> set[Word]:
    """Without the letter of an option, which its text follows."""
    return set(in_base_units(with_fractions(words_of(re.sub(r"^[A-J]\) ", "", text)))))
