"""The `answer` judge, which merges responses whose final answers match.

It uses no model, so it suits only responses that mark their answer or work out a result.
"""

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
    """Compares the final answers of each pair. If a response marks no answer, its whole text is taken as the answer."""
    return [Verdict(_match(final), "final answer", texts=final.texts) for final in map(marked_parts, pairs)]


def _match(pair: Compared) -> bool:
    """Returns whether two final answers match.

    It compares their numeric results if both have one, then their yes or no if both open with one, and otherwise the
    words that they add to the question.
    """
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
    """Returns the text's normalised words, leaving out an option's letter such as "B)" at its start."""
    return set(in_base_units(with_fractions(words_of(re.sub(r"^[A-J]\) ", "", text)))))
