"""Judges for samples that are whole answers, whatever the default for five-token rollouts may be."""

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
    """Compares two answers without their thinking, in the light of their question."""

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
    """Gives a small model what each answer marks as final, or else an excerpt."""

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
    first, second = (marked_part(text, pair.question) for text in pair.texts)
    return Compared(first, second, pair.question)


def marked_part(text: str, question: str) -> str:
    """What an answer marks as final, or else all of it."""
    return _from_its_result(final_answer(text, question), question)


def _from_its_result(text: str, question: str) -> str:
    """A solution that ends on the result of a calculation, from that sentence on. The working makes no other answer."""
    if not worked_result(text, question):
        return text
    return text[max((end for end in sentence_ends(text) if end <= text.rfind("=")), default=0) :].strip()
