"""Judges whole answers, as opposed to the short samples of a search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from semie.answers.marked import final_answer
from semie.answers.numeric import worked_result
from semie.answers.sentences import sentence_ends
from semie.judges.base import Compared, Comparison, Pair, Sample
from semie.judges.excerpts import excerpts
from semie.judges.meaning import unless_equal
from semie.judges.views import read
from semie.settings import Settings
from semie.trace import Verdict

WHOLE_ANSWERS = Settings(view="answer", checks="literal")


@dataclass(frozen=True)
class AnswerJudge:
    """Compares two whole answers, given their question and without their thinking.

    An empty answer matches only another empty one.
    """

    compare: Comparison

    def reading(self, sample: Sample) -> str:
        return read(sample, "answer")

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        readings = {place: self.reading(samples[place]) for place in {place for pair in pairs for place in pair}}
        asked = {
            (a, b): Compared(readings[a], readings[b], samples[a].question.strip())
            for a, b in pairs
            if bool(readings[a]) == bool(readings[b])
        }
        compared = dict(zip(asked, unless_equal(self.compare, [*asked.values()]), strict=True))
        return [replace(compared.get((a, b), Verdict(False, "no answer")), a=a, b=b) for a, b in pairs]


@dataclass(frozen=True)
class ByShortenedAnswers:
    """Shortens each answer for a small model before comparing: to the part that it marks as final, or to an excerpt."""

    compare: Comparison
    reads_marks: bool = True

    def __call__(self, pairs: Sequence[Compared]) -> list[Verdict]:
        finals = [marked_parts(pair) if self.reads_marks else pair for pair in pairs]
        shown = [Compared(*excerpts(*pair), pair.question) for pair in finals]
        return [
            replace(verdict, texts=short.texts if short != pair else None, cut=verdict.cut or short != final)
            for pair, final, short, verdict in zip(pairs, finals, shown, unless_equal(self.compare, shown), strict=True)
        ]


def marked_parts(pair: Compared) -> Compared:
    """Returns the pair with each answer cut to the part that it marks as final."""
    first, second = (marked_part(text, pair.question) for text in pair.texts)
    return Compared(first, second, pair.question)


def marked_part(text: str, question: str) -> str:
    """Returns the part of an answer that it marks as final, or the whole answer if it marks none."""
    return _from_its_result(final_answer(text, question), question)


def _from_its_result(text: str, question: str) -> str:
    """Returns a worked solution from the sentence of its last calculation on, and any other text unchanged.

    Two solutions with the same result give the same answer, however their working differs.
    """
    if not worked_result(text, question):
        return text
    return text[max((end for end in sentence_ends(text) if end <= text.rfind("=")), default=0) :].strip()
