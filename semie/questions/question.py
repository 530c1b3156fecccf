"""A question with its samples and its answer, from the rows of a file of samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from semie.answers.grader import Grade, GradingModel, grade
from semie.explain.case import MAX_DISTINCT_SAMPLES, defaults_for, groups_of, sample_of
from semie.judges.base import Sample
from semie.settings import Settings
from semie.tables.logprobs import NO_MASS
from semie.tables.samples import SampleRow

_ROUNDING = 0.05  # nats by which a batch can change one text's log probability


@dataclass(frozen=True)
class Question:
    name: str  # its group in the file
    text: str
    samples: tuple[Sample, ...]  # in file order, with repeats; the answer is one of them
    answer: str
    cut: bool = False  # the answer stopped at the length limit
    mean_logprob: float | None = None  # of the answer, per token
    gold: tuple[str, ...] = ()
    grade: Grade | None = None  # the file's label, or the grader's once `graded` has run
    mixed_labels: bool = False  # no row is marked as the answer, and the rows' labels differ
    context: str = ""  # the source that the answer should keep to

    @property
    def distinct(self) -> tuple[Sample, ...]:
        return tuple(dict.fromkeys(self.samples))

    @property
    def answer_at(self) -> int:
        """Its place among the samples."""
        answer = sample_of(SampleRow(self.answer)).text
        return next((at for at, sample in enumerate(self.samples) if sample.text.strip() == answer), 0)

    @property
    def others(self) -> tuple[Sample, ...]:
        return self.samples[: self.answer_at] + self.samples[self.answer_at + 1 :]

    @property
    def correct(self) -> bool | None:
        return self.grade.right if self.grade else None

    def graded(self, read: GradingModel) -> "Question":
        return (
            self if self.grade or not self.gold else replace(self, grade=grade(self.answer, self.gold, self.text, read))
        )


def settings_for(rows: Sequence[SampleRow]) -> Settings:
    """Where rows mark an answer, each sample counts once (the discrete estimator of Farquhar et al.).

    Such samples were drawn from the model, so their counts already reflect its probabilities. Weighing them again
    would hand nearly all the mass to the answer, which was chosen for being likely, or to the shortest sample.
    So too where only some rows have a probability. Where all do, a wording weighs its own once, since its repeats
    would count it twice over. Continuations keep the search's sum.
    """
    defaults, weighed = defaults_for(rows), {row.logprob is not None for row in rows}
    if any(row.is_answer for row in rows):
        return replace(defaults, estimator="frequency")
    if True not in weighed or any(row.prefix for row in rows):
        return defaults
    return replace(defaults, estimator="frequency" if False in weighed else "distinct")


def questions_of(rows: Sequence[SampleRow], limit: int = MAX_DISTINCT_SAMPLES) -> list[Question]:
    """One for each group, in order of first appearance. `limit` is on a group's distinct samples."""
    # Rows that were just asked lose their empty samples, as they would on their way through a file.
    rows = [row for row in rows if row.text.strip() or row.prefix or row.is_answer]
    rows_of: dict[str, list[SampleRow]] = {}
    for row in rows:
        rows_of.setdefault(row.group, []).append(row)
    return [_question(name, rows_of[name], samples) for name, samples in groups_of(rows, limit).items()]


def _question(name: str, rows: Sequence[SampleRow], samples: Sequence[Sample]) -> Question:
    marked = [row for row in rows if row.is_answer]
    labelled = [row for row in (*marked, *rows) if row.correct is not None]
    answer = (marked or labelled or rows)[0]
    gold = tuple(dict.fromkeys(gold for row in rows for gold in row.gold))
    return Question(
        name=name,
        text=answer.question,
        samples=_one_weight_for_each_text(samples, math.inf if marked else _ROUNDING),
        answer=answer.text.strip(),
        cut=answer.cut,
        mean_logprob=_mean_logprob(answer),
        gold=gold,
        grade=Grade(labelled[0].correct, "The file says so.") if labelled else None,
        mixed_labels=len({row.correct for row in labelled}) > 1 and not labelled[0].is_answer,
        context=answer.context or next((row.context for row in rows if row.context), ""),
    )


def _one_weight_for_each_text(samples: Sequence[Sample], within: float) -> tuple[Sample, ...]:
    """Other tokens or another batch give one text another log probability, which must not make it another wording."""
    first: dict[Sample, Sample] = {}
    firsts = (first.setdefault(replace(sample, log_weight=0.0), sample) for sample in samples)
    return tuple(a if abs(a.log_weight - b.log_weight) <= within else b for a, b in zip(firsts, samples, strict=True))


def _mean_logprob(row: SampleRow) -> float | None:
    return row.logprob / row.tokens if row.logprob is not None and row.logprob > NO_MASS and row.tokens else None
