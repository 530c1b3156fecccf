"""A set of questions with their samples: brought by a visitor, or answered here, and judged a few at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from pydantic import BaseModel

from semie.answers.grader import Grade
from semie.app.server.actions import Piece, Upload, Visit
from semie.app.server.jobs import Work
from semie.app.server.shared_models import SharedModels
from semie.app.server.sizes import GrowingSize
from semie.engine.base import Engine
from semie.errors import SemieError
from semie.explain.case import Case, labels_of, regrouped
from semie.questions.asking import ASKING, INSTRUCTION, QuestionAsker, with_samples
from semie.questions.doubt import Sentence
from semie.questions.judged import Judged, completed, judge_questions
from semie.questions.question import Question, questions_of, settings_for
from semie.questions.recording import load_recording
from semie.settings import Settings
from semie.tables.questions import QuestionRow, read_questions
from semie.tables.samples import SampleRow, load_samples
from semie.trace import Step

RECORDED_SETS = {"questions:recorded": "Short answers", "questions:paragraphs": "Paragraphs"}
_MAX_DISTINCT_SAMPLES = 100  # for each question
_MAX_QUESTIONS = 10_000
_JUDGED_AT_ONCE = 2  # so that the table fills in steadily
_ASKED_AT_ONCE = 3


class Asked(BaseModel):
    """The settings with which the model answers a set. The page shows the first three beside every result."""

    model: str
    seed: int
    samples: int
    length: int
    system: str | None = None
    think: str | None = None
    instruction: str = INSTRUCTION

    def settings(self) -> Settings:
        sized = with_samples(ASKING, self.samples)
        return replace(sized, seed=self.seed, max_tokens=self.length, system=self.system, think=self.think)


class SetOrigin(BaseModel):
    """All that a set is made from. The browser stores it as piece 0."""

    file: Upload
    judge: str | None = None  # None chooses the default judge for these samples
    judge_weights: str | None = None
    questions: list[Question] = []  # another set's questions to judge again, used in place of the file
    settings: Settings = Settings()  # the settings to judge those questions with
    question: str = ""  # the question for samples that do not name one
    asked: Asked | None = None  # given if the file holds questions, not samples


class _FinishedQuestion(BaseModel):
    """One finished question. The browser stores question i as piece i + 1."""

    rows: list[SampleRow]  # the samples that the model wrote; empty if they came from a file
    step: Step
    grade: Grade | None = None
    sentences: tuple[Sentence, ...] = ()


@dataclass
class QuestionSet:
    """A set's questions and how far they have been answered and judged."""

    title: str
    settings: Settings  # the judge's settings
    questions: list[Question]  # the questions that have their samples so far
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    asked: Asked | None = None
    to_ask: Sequence[QuestionRow] = ()
    judged: list[Judged] = field(default_factory=list)  # the results for the first of `questions`, in order
    table: dict[int, Any] = field(default_factory=dict)  # the cached table row of each judged question
    _written: list[list[SampleRow]] = field(default_factory=list)
    _sizes: tuple[GrowingSize, ...] = field(default_factory=lambda: (GrowingSize(), GrowingSize(), GrowingSize()))

    @property
    def size(self) -> int:
        return sum(map(GrowingSize.size_of, self._sizes, (self.to_ask, self.questions, self.judged)))

    @property
    def total(self) -> int:
        return len(self.to_ask or self.questions)

    def case(self, index: int, models: SharedModels) -> Case:
        """Returns a question's judged case.

        One that the job has not reached is judged now, so the debugger need not wait.
        """
        if not 0 <= index < len(self.questions):
            raise SemieError(f"These samples have no question {index + 1}.")
        return (self.judged[index] if index < len(self.judged) else self._judge(index, 1, models)[0]).case

    def advance(self, visit: Visit, key: str) -> Work:
        """Judges the questions that have answers, then generates more. Yields wherever a slice may end."""
        while (at := len(self.judged)) < self.total:
            if self.asked and at == len(self.questions):
                yield from self._answer(visit, key, self.asked)
            else:
                judged = self._judge(at, _JUDGED_AT_ONCE, visit.models)
                self.judged[at : at + len(judged)] = judged  # a slice, since another tab's request may have added them
                yield

    def pieces(self, have: int) -> list[Piece]:
        """Returns the judged questions after the first `have`, as pieces for the browser to store."""
        done = (
            _FinishedQuestion(
                rows=self._written[at] if self.to_ask else [],
                step=one.case.step,
                grade=one.question.grade,
                sentences=one.sentences,
            )
            for at, one in enumerate(self.judged[have:], have)
        )
        return [Piece(first=at, text=each.model_dump_json(by_alias=True)) for at, each in enumerate(done, have + 1)]

    def take_back(self, pieces: Sequence[Piece], models: SharedModels) -> None:
        """Restores finished questions from the browser's pieces, up to the first gap.

        One without a grade is graded now.
        """
        for at, piece in enumerate(pieces[: self.total]):
            if piece.first != at + 1:
                return
            done = _FinishedQuestion.model_validate_json(piece.text)
            if self.to_ask:
                self._add(done.rows)
            case = Case(done.step, self.questions[at].distinct, self.settings, "samples")
            question = replace(self.questions[at], grade=done.grade or self.questions[at].grade).graded(models.read)
            self.judged.append(Judged(question, regrouped(case, labels_of(done.step)), done.sentences))

    def _judge(self, first: int, count: int, models: SharedModels) -> list[Judged]:
        with models.turn() as held:
            judged = judge_questions(self.questions[first : first + count], self.settings, models.judge(self.settings))
            return [completed(each, held) for each in judged]

    def _answer(self, visit: Visit, key: str, asked: Asked) -> Work:
        def resume(engine: Engine) -> QuestionAsker:
            return QuestionAsker(
                self.to_ask[len(self.questions) :], engine, asked.settings(), asked.instruction, _ASKED_AT_ONCE
            )

        with visit.models.working_on(f"{key} {id(self)}", asked.model, resume) as asking:
            while not asking.finished and len(self.judged) == len(self.questions):
                for rows in asking.tick():
                    self._add(rows)
                yield

    def _add(self, rows: list[SampleRow]) -> None:
        self._written.append(rows)
        self.questions += questions_of(rows)[:1]


def set_of(source: SetOrigin) -> QuestionSet:
    """Builds a set from another set's questions, from a file of questions to ask, or from a file of samples."""
    file = source.file
    if source.questions:
        made = QuestionSet(file.name, source.settings, source.questions, asked=source.asked)
        if max(len(question.distinct) for question in made.questions) > _MAX_DISTINCT_SAMPLES:
            raise SemieError(f"A question may have {_MAX_DISTINCT_SAMPLES} distinct samples.")
    elif source.asked:
        to_ask = read_questions(file.table())
        settings = settings_for([SampleRow("", is_answer=True)])
        made = QuestionSet(file.name, settings, [], asked=source.asked, to_ask=to_ask)
    else:
        read = load_samples(file.table())
        rows = [replace(row, question=row.question or source.question.strip()) for row in read.rows]
        questions = questions_of(rows, _MAX_DISTINCT_SAMPLES)
        made = QuestionSet(file.name, settings_for(rows), questions, read.notes, read.warnings)
    if made.total > _MAX_QUESTIONS:
        raise SemieError(f"{file.name} has {made.total:,} questions; the page's limit is {_MAX_QUESTIONS:,}.")
    settings = made.settings.with_judge(source.judge or made.settings.judge)
    return replace(made, settings=replace(settings, judge_weights=source.judge_weights))


def open_set(visit: Visit, key: str) -> QuestionSet:
    """Returns the recorded set or the visitor's set with this key."""
    return _recorded(key) if key in RECORDED_SETS else visit.held(key)


def is_set(key: str) -> bool:
    return key.startswith("questions:")


@cache
def _recorded(key: str) -> QuestionSet:
    recording = load_recording(key.removeprefix("questions:"))
    origin, judged = recording.origin, list(recording.judged)
    made = origin["settings"]
    asked = Asked(
        model=origin["model"],
        seed=origin["seed"],
        samples=made["samples"],
        length=made["max_tokens"],
        instruction=made["instruction"],
    )
    questions = [each.question for each in judged]
    return QuestionSet(RECORDED_SETS[key], judged[0].case.settings, questions, asked=asked, judged=judged)
