"""Builds questions, each with its samples and its answer, from the rows of a samples file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from semie.answers.grader import Grade, GradingModel, grade
from semie.explain.case import MAX_DISTINCT_SAMPLES, defaults_for, groups_of, sample_of
from semie.judges.base import Sample
from semie.settings import Settings
from semie.tables.logprobs import NO_MASS
from semie.tables.samples import SampleRow

_ROUNDING = 0.05  # how far, in nats, batching can change the log probability of the same text


@dataclass(frozen=True)
class Question:
    name: str  # the value of its rows' `group` column
    text: str
    samples: tuple[Sample, ...]  # in file order, with repeats; the answer is one of them
    answer: str
    cut: bool = False  # the answer stopped at the length limit
    mean_logprob: float | None = None  # the answer's log probability per token
    gold: tuple[str, ...] = ()
    grade: Grade | None = None  # the file's label, or the grader's once `graded` has run
    mixed_labels: bool = False  # no row is marked as the answer, and the rows' labels differ
    context: str = ""  # the source text that the answer should be supported by

    @property
    def distinct(self) -> tuple[Sample, ...]:
        return tuple(dict.fromkeys(self.samples))

    @property
    def answer_at(self) -> int:
        """The answer's index in `samples`."""
        answer = sample_of(SampleRow(self.answer)).text
        return next((at for at, sample in enumerate(self.samples) if sample.text.strip() == answer), 0)

    @property
    def others(self) -> tuple[Sample, ...]:
        """The samples other than the answer."""
        return self.samples[: self.answer_at] + self.samples[self.answer_at + 1 :]

    @property
    def correct(self) -> bool | None:
        return self.grade.right if self.grade else None

    def graded(self, read: GradingModel) -> "Question":
        """Returns the question with its answer graded against the golds, unless it has a grade already or no gold."""
        return (
            self if self.grade or not self.gold else replace(self, grade=grade(self.answer, self.gold, self.text, read))
        )


def settings_for(rows: Sequence[SampleRow]) -> Settings:
    """Returns the default settings for these rows, with the estimator that suits them.

    If a row is marked as the answer, each sample counts once (the discrete estimator of Farquhar et al.). Such samples
    were drawn from the model, so their counts already reflect its probabilities. Weighing them again would give nearly
    all the mass to the greedy answer or to the shortest sample. Each sample also counts once if only some rows have a
    log probability.

    If every row has one, each distinct wording counts for its probability once, however often it was drawn. Rows that
    continue a prefix keep the search's own estimator.
    """
    defaults, weighed = defaults_for(rows), {row.logprob is not None for row in rows}
    if any(row.is_answer for row in rows):
        return replace(defaults, estimator="frequency")
    if True not in weighed or any(row.prefix for row in rows):
        return defaults
    return replace(defaults, estimator="frequency" if False in weighed else "distinct")


def questions_of(rows: Sequence[SampleRow], limit: int = MAX_DISTINCT_SAMPLES) -> list[Question]:
    """Returns one Question for each group, in order of first appearance. `limit` caps a group's distinct samples."""
    # Drop empty samples as loading a file does, so that freshly generated rows give the same result as saved ones.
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
        grade=Grade(labelled[0].correct, "This grade comes from the file.") if labelled else None,
        mixed_labels=len({row.correct for row in labelled}) > 1 and not labelled[0].is_answer,
        context=answer.context or next((row.context for row in rows if row.context), ""),
    )


def _one_weight_for_each_text(samples: Sequence[Sample], within: float) -> tuple[Sample, ...]:
    """Gives each repeat of a text the log weight of its first occurrence, if the two differ by at most `within`.

    Another tokenization or batch changes a text's log probability, which must not make it count as another wording.
    """
    first: dict[Sample, Sample] = {}
    firsts = (first.setdefault(replace(sample, log_weight=0.0), sample) for sample in samples)
    return tuple(a if abs(a.log_weight - b.log_weight) <= within else b for a, b in zip(firsts, samples, strict=True))


def _mean_logprob(row: SampleRow) -> float | None:
    return row.logprob / row.tokens if row.logprob is not None and row.logprob > NO_MASS and row.tokens else None
