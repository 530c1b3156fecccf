"""The Questions tab: does semantic entropy tell which answers are made up?"""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field

from semie.answers.grader import Grade
from semie.answers.thinking import without_thinking
from semie.app.form import changed, describe_judge
from semie.app.server.actions import Key, Piece, Visit, action
from semie.app.server.jobs import Job, Progress, Started, Work
from semie.app.server.visitors import new_key
from semie.app.shell.answer_view import AnswerView, answer_view
from semie.app.shell.sets import Asked, QuestionSet, SetOrigin, open_set, set_of
from semie.errors import SemieError, count
from semie.explain.case import regrouped
from semie.explain.warnings import judge_warnings, warnings_for
from semie.questions.asking import QuestionAsker
from semie.questions.doubt import FLAG_FROM, check_limits
from semie.questions.judged import Judged
from semie.questions.summary import WEIGHING, Detection, summarize, to_csv

Corrections = dict[int, list[int]]  # the cluster labels that the visitor made, by question index
Grades = dict[int, bool]  # the grades that the visitor gave, by question index
Rulings = dict[int, dict[int, bool]]  # whether the visitor marked a sentence as sound, by question and sentence index

_SHOWN_CHARACTERS = 400


@dataclass(frozen=True)
class QuestionLine:
    """One question's row in the table."""

    question: str
    answer: str
    cut: bool
    gold: str
    correct: bool | None
    why: str | None  # the reason for the grade, also where the grader cannot tell
    doubt: float | None  # None if it could not be checked
    worst: str | None  # the most doubted of its sentences, if they were checked
    entropy: float
    meanings: list[tuple[float, str]]  # each one's mass, and its likeliest wording
    unread: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class QuestionsView:
    """A set of questions as the page shows it: its table, and how well each score detects wrong answers."""

    title: str
    total: int
    asked: Asked | None
    judge: str
    warnings: list[str]
    notes: list[str]
    rows: list[QuestionLine]  # the questions that are judged so far
    scores: list[Detection]
    threshold: float = FLAG_FROM


class Judging(Job, kind="samples"):
    """The job that judges a set's questions, and first answers them if they came without samples."""

    def work(self, visit: Visit) -> Work:
        return open_set(visit, self.id).advance(visit, self.id)

    def progress(self, visit: Visit) -> Progress:
        held = open_set(visit, self.id)
        pieces = held.pieces(self.done)
        return Progress(min(self.done + len(pieces), len(held.judged)), held.total, pieces)


@action
def start(visit: Visit, source: SetOrigin, again: Key | None = None, changes: dict[str, Any] | None = None) -> Started:
    """Creates a set of questions and checks it, so that mistakes show before any work.

    The `Judging` job then answers and judges them. `again` is the key of an existing set to judge again with `changes`.
    """
    if again:
        held = open_set(visit, again)
        source.questions, source.asked = held.questions, held.asked
        source.settings = changed(held.settings, changes or {})
        source.judge_weights = source.settings.judge_weights
    if source.asked:
        source.asked.settings()  # raises if a setting is invalid
    made = set_of(source)
    visit.host.check_judge(made.settings)
    describe_judge(made.settings)  # raises if the judge's weights are invalid
    for question in made.questions:
        check_limits(question, made.settings)
    if source.asked and not again:
        with visit.models.turn():
            engine = visit.models.engine(source.asked.model)
            QuestionAsker(made.to_ask, engine, source.asked.settings(), source.asked.instruction)
        visit.models.check_fits(engine, source.asked.settings())
        source.asked.model = engine.name
    visit.hold(key := f"questions:{new_key()}", made, made.title)
    return Started(key, made.total, source.model_dump_json())


@action
def restore(visit: Visit, key: Key, pieces: Annotated[list[Piece], Field(min_length=1)]) -> None:
    """Rebuilds a set that the server has dropped, from the browser's copy of its origin and finished questions."""
    made = set_of(SetOrigin.model_validate_json(pieces[0].text))
    made.take_back(pieces[1:], visit.models)
    visit.hold(key, made, made.title)


@action
def view(visit: Visit, key: Key, corrections: Corrections, grades: Grades, rulings: Rulings) -> QuestionsView:
    """Returns the set's table and scores, with the visitor's edits applied."""
    held = open_set(visit, key)
    judged = _corrected(held, corrections, grades, rulings)
    summary = summarize(judged)
    rows = [_unedited_row(held, at) if each is held.judged[at] else _row(each) for at, each in enumerate(judged)]
    unread = Counter(text for row in rows for text in row.unread)
    warnings = [*held.warnings, *(f"In {count(times, 'question')}: {text}" for text, times in unread.items())]
    # The notes explain statistics over a set, so a single answer gets none.
    notes = [*held.notes, WEIGHING[held.settings.estimator], *summary.notes] if held.total > 1 else []
    judge, scores = describe_judge(held.settings), list(summary.detection.values())
    return QuestionsView(held.title, held.total, held.asked, judge, warnings, notes, rows, scores)


@action
def answer(
    visit: Visit, key: Key, index: int, corrections: Corrections, grades: Grades, rulings: Rulings
) -> AnswerView:
    """Returns one question's answer with its sentences and evidence, and with the visitor's edits applied."""
    held = open_set(visit, key)
    if not 0 <= index < len(held.judged):
        raise SemieError(f"Question {index + 1} has not been judged yet.")
    judged = _with_edits(held.judged[index], corrections.get(index), None, rulings.get(index))
    return answer_view(judged, held.asked.instruction if held.asked else "")


@action
def csv(
    visit: Visit,
    key: Key,
    corrections: Corrections,
    grades: Grades,
    rulings: Rulings,
    threshold: float = FLAG_FROM,
) -> str:
    """Returns the judged questions as CSV, with the visitor's edits applied."""
    if not (judged := _corrected(open_set(visit, key), corrections, grades, rulings)):
        raise SemieError("No question has been judged yet.")
    return to_csv(judged, threshold, {*corrections, *grades, *rulings}).decode()


def _corrected(held: QuestionSet, corrections: Corrections, grades: Grades, rulings: Rulings) -> list[Judged]:
    judged = enumerate(list(held.judged))
    return [_with_edits(each, corrections.get(at), grades.get(at), rulings.get(at)) for at, each in judged]


def _with_edits(judged: Judged, labels: list[int] | None, right: bool | None, sound: dict[int, bool] | None) -> Judged:
    if labels is not None:
        judged = replace(judged, case=regrouped(judged.case, labels))
    if right is not None:
        judged = replace(judged, question=replace(judged.question, grade=Grade(right, "Graded by hand.")))
    if sound:
        sentences = (each.overruled(sound[at]) if at in sound else each for at, each in enumerate(judged.sentences))
        judged = replace(judged, sentences=tuple(sentences))
    return judged


def _unedited_row(held: QuestionSet, at: int) -> QuestionLine:
    """Returns the row of a question that the visitor has not edited.

    It is cached, because the page asks for the table again and again while a long set is judged.
    """
    if at not in held.table:
        held.table[at] = _row(held.judged[at])
    return held.table[at]


def _row(judged: Judged) -> QuestionLine:
    question, case = judged.question, judged.case
    answer = without_thinking(question.answer) or question.answer
    return QuestionLine(
        question=(question.text or question.name)[:_SHOWN_CHARACTERS],
        answer=answer[:_SHOWN_CHARACTERS],
        cut=question.cut or len(answer) > _SHOWN_CHARACTERS,
        gold=" | ".join(question.gold)[:_SHOWN_CHARACTERS],
        correct=question.correct,
        why=question.grade.why if question.grade else None,
        doubt=judged.doubt,
        worst=max(judged.sentences, key=lambda each: each.doubt or 0).text if len(judged.sentences) > 1 else None,
        entropy=judged.semantic_entropy,
        meanings=[(each.mass, each.texts[0][:100]) for each in judged.meanings],
        unread=[each.text for each in judge_warnings(case.step, case.samples, case.settings)],
        warnings=[each.title for each in warnings_for(case.step, case.samples, case.settings)],
    )
