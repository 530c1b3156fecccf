"""A question whose samples have been grouped by meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from semie.answers.marked import marked_answer
from semie.explain.case import Case, case_of_samples, clustering_of, labels_of
from semie.explain.evidence import RememberingJudge, by_pair
from semie.judges.base import Judge
from semie.judges.partition import partition_all
from semie.models import Models
from semie.questions.doubt import FLAG_FROM, Sentence, answer_doubt, sentences_checked
from semie.questions.question import Question
from semie.settings import Settings
from semie.trace import Verdict

HANDFUL = 8  # questions that fill the judge's batches, and still let progress show


@dataclass(frozen=True)
class Meaning:
    mass: float
    texts: tuple[str, ...]  # its distinct wordings, the likeliest first
    count: int  # its samples, with repeats


@dataclass(frozen=True)
class Judged:
    """After a regrouping by hand, `replace(judged, case=…)` is the corrected question."""

    question: Question
    case: Case
    sentences: tuple[Sentence, ...] = ()  # where there is a paragraph or a source

    @property
    def agreeing(self) -> list[bool]:
        """For each of the other samples, whether it has the answer's meaning."""
        clusters = self.clusters
        own = clusters.pop(self.question.answer_at)
        return [cluster == own for cluster in clusters]

    @property
    def support(self) -> float | None:
        return fmean(agreeing) if (agreeing := self.agreeing) else None

    @property
    def doubt(self) -> float | None:
        """From its sentences, or else the share of the other samples that mean something else. None if not checked."""
        if self.sentences and not self.is_worked_solution:
            return answer_doubt(self.sentences)
        own = self.question.distinct.index(self.question.samples[self.question.answer_at])
        is_unread = any(own in (v.a, v.b) and (v.cut or v.reason == "unreadable") for v in self.case.step.verdicts)
        return None if is_unread or (support := self.support) is None else _settled(1 - support)

    @property
    def is_worked_solution(self) -> bool:
        """Whether it ends on a marked answer, which then decides: other samples may reach that by other steps."""
        is_plain = not any(each.source or each.ruling is not None for each in self.sentences)
        return len(self.sentences) > 1 and is_plain and marked_answer(self.sentences[-1].text) is not None

    @property
    def flagged(self) -> bool | None:
        return None if (doubt := self.doubt) is None else doubt >= FLAG_FROM

    @property
    def semantic_entropy(self) -> float:
        return _settled(self.case.step.semantic_entropy)

    @property
    def lexical_entropy(self) -> float:
        return _settled(self.case.step.lexical_entropy)

    @property
    def meanings(self) -> list[Meaning]:
        """The heaviest first, so a meaning's place is its cluster in the debugger."""
        step = self.case.step
        ordered = sorted(step.candidates, key=lambda candidate: -candidate.log_weight)
        members = ([c for c in ordered if c.cluster == cluster] for cluster in range(len(step.masses)))
        return [
            Meaning(mass, tuple(c.text for c in own), sum(c.count for c in own))
            for mass, own in zip(step.masses, members, strict=True)
        ]

    @property
    def clusters(self) -> list[int]:
        """Each sample's cluster, numbered as they first appear."""
        cluster_of = dict(zip(self.case.samples, labels_of(self.case.step), strict=True))
        return [cluster_of[sample] for sample in self.question.samples]


def judge_questions(questions: Sequence[Question], settings: Settings, judge: Judge) -> list[Judged]:
    """These questions share the judge's batches. Give it a `HANDFUL` at a time."""
    partitions = partition_all([clustering_of(question.distinct, settings, judge) for question in questions])
    return [
        with_verdicts(question, done.verdicts, settings, judge)
        for question, done in zip(questions, partitions, strict=True)
    ]


def with_verdicts(question: Question, verdicts: Sequence[Verdict], settings: Settings, judge: Judge) -> Judged:
    """`judge` is asked only about pairs that `verdicts` lack."""
    return Judged(question, case_of_samples(question.samples, settings, RememberingJudge(judge, by_pair(verdicts))))


def _settled(entropy: float) -> float:
    """Equal masses that were summed in another order differ in the last bit, and a ranking must see them as a tie."""
    return float(f"{entropy:.12g}")


def completed(judged: Judged, models: Models) -> Judged:
    """With its grade and its sentences."""
    question, settings = judged.question.graded(models.read), judged.case.settings
    sentences = judged.sentences or sentences_checked(question, settings, models)
    return Judged(question, judged.case, sentences)
