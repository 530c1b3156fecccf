"""Same meaning as equal final answers. It needs no model."""

import re
from collections.abc import Sequence
from fractions import Fraction

from semie.answers.words import words_of
from semie.judges.answer_checks import MERGING_ANSWER_CHECKS, before_reading, final_answers, stance
from semie.judges.whole_answers import Answers
from semie.trace import Verdict


def by_final_answer(pairs: Sequence[Answers]) -> list[Verdict]:
    """A response that singles out no answer is its own."""
    verdicts = []
    for pair in pairs:
        first, second = final_answers(pair.first, pair.second, pair.question)
        check = before_reading(first, second, pair.question)
        same = check in MERGING_ANSWER_CHECKS if check else _match(first, second, pair.question)
        verdicts.append(Verdict(same, "final answer", texts=(first, second)))
    return verdicts


def _match(first: str, second: str, question: str) -> bool:
    if stance(first) is not None and stance(second) is not None:
        return stance(first) == stance(second)
    ours, theirs, asked = (set(words_of(re.sub(r"^[A-J]\) ", "", text))) for text in (first, second, question))
    numbers = [{word for word in side - asked if isinstance(word, Fraction)} for side in (ours, theirs)]
    if not numbers[0] or numbers[0] != numbers[1]:
        return ours == theirs != set() or ours - asked == theirs - asked != set()
    if question and not re.search(r"(?i)\bhow (?:many|much)", question):
        return ours - asked <= theirs or theirs - asked <= ours
    # The number is the answer, unless a name sets it apart: "April 1912" is not "June 1912".
    names = [set(words_of(" ".join(re.findall(r"\b[A-Z]\w*", text)))) for text in (first, second)]
    return not (names[0] - theirs and names[1] - ours)
