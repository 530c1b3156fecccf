"""Groups each question's samples by meaning, and derives its entropies, support and doubt."""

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

HANDFUL = 8  # how many questions to judge at once: enough to fill the judge's batches, and few enough to show progress


@dataclass(frozen=True)
class Meaning:
    mass: float
    texts: tuple[str, ...]  # its distinct wordings, the likeliest first
    count: int  # the number of its samples, including repeats


@dataclass(frozen=True)
class Judged:
    """A question with its samples grouped by meaning, and the checks of its answer's sentences.

    The properties are all derived from the fields, so `replace(judged, case=…)` applies a user's regrouping.
    """

    question: Question
    case: Case
    sentences: tuple[Sentence, ...] = ()  # empty unless there is a source, or a text of several sentences

    @property
    def agreeing(self) -> list[bool]:
        """For each of the other samples, whether it has the answer's meaning."""
        clusters = self.clusters
        own = clusters.pop(self.question.answer_at)
        return [cluster == own for cluster in clusters]

    @property
    def support(self) -> float | None:
        """The share of the other samples that have the answer's meaning, or None if there are no others."""
        return fmean(agreeing) if (agreeing := self.agreeing) else None

    @property
    def doubt(self) -> float | None:
        """The doubt in the answer, from 0 to 1, or None if it could not be checked.

        It comes from the sentence checks if there are any and the answer is not a worked solution. Otherwise it is the
        share of the other samples that mean something else.
        """
        if self.sentences and not self.is_worked_solution:
            return answer_doubt(self.sentences)
        own = self.question.distinct.index(self.question.samples[self.question.answer_at])
        is_unread = any(own in (v.a, v.b) and (v.cut or v.reason == "unreadable") for v in self.case.step.verdicts)
        return None if is_unread or (support := self.support) is None else _rounded(1 - support)

    @property
    def is_worked_solution(self) -> bool:
        """Whether the answer has several sentences and ends on a marked final answer, with no source or user's ruling.

        Only its final answer is then compared, because other samples may reach the same result by other steps.
        """
        is_plain = not any(each.source or each.ruling is not None for each in self.sentences)
        return len(self.sentences) > 1 and is_plain and marked_answer(self.sentences[-1].text) is not None

    @property
    def flagged(self) -> bool | None:
        return None if (doubt := self.doubt) is None else doubt >= FLAG_FROM

    @property
    def semantic_entropy(self) -> float:
        return _rounded(self.case.step.semantic_entropy)

    @property
    def lexical_entropy(self) -> float:
        return _rounded(self.case.step.lexical_entropy)

    @property
    def meanings(self) -> list[Meaning]:
        """The meanings, heaviest first, so that a meaning's index is its cluster number in the debugger."""
        step = self.case.step
        ordered = sorted(step.candidates, key=lambda candidate: -candidate.log_weight)
        members = ([c for c in ordered if c.cluster == cluster] for cluster in range(len(step.masses)))
        return [
            Meaning(mass, tuple(c.text for c in own), sum(c.count for c in own))
            for mass, own in zip(step.masses, members, strict=True)
        ]

    @property
    def clusters(self) -> list[int]:
        """Each sample's cluster, with clusters numbered in order of first appearance."""
        cluster_of = dict(zip(self.case.samples, labels_of(self.case.step), strict=True))
        return [cluster_of[sample] for sample in self.question.samples]


def judge_questions(questions: Sequence[Question], settings: Settings, judge: Judge) -> list[Judged]:
    """Groups each question's samples by meaning, in shared batches. Pass about `HANDFUL` questions at a time."""
    partitions = partition_all([clustering_of(question.distinct, settings, judge) for question in questions])
    return [
        with_verdicts(question, done.verdicts, settings, judge)
        for question, done in zip(questions, partitions, strict=True)
    ]


def with_verdicts(question: Question, verdicts: Sequence[Verdict], settings: Settings, judge: Judge) -> Judged:
    """Groups a question's samples from stored verdicts. `judge` is asked only about pairs that they do not cover."""
    return Judged(question, case_of_samples(question.samples, settings, RememberingJudge(judge, by_pair(verdicts))))


def _rounded(entropy: float) -> float:
    """Rounds to 12 significant digits, so that values which differ only by floating-point error rank as a tie."""
    return float(f"{entropy:.12g}")


def completed(judged: Judged, models: Models) -> Judged:
    """Returns `judged` with its answer graded and its sentences checked, where that has not been done yet."""
    question, settings = judged.question.graded(models.read), judged.case.settings
    sentences = judged.sentences or sentences_checked(question, settings, models)
    return Judged(question, judged.case, sentences)
