"""The Questions tab: does semantic entropy tell which answers are made up?"""

from collections import Counter
from dataclasses import asdict, replace
from typing import Annotated

from pydantic import Field

from semie.answers.grader import Grade
from semie.answers.thinking import without_thinking
from semie.app.form import describe_judge
from semie.app.questions.sets import QuestionSet, Source, open_set, set_of
from semie.app.server.actions import Key, Piece, Visit, action
from semie.app.server.visitors import new_key
from semie.debug.case import regrouped
from semie.debug.warnings import judge_warnings, warnings_for
from semie.errors import SemieError
from semie.questions.asking import ASKING, Asking, with_samples
from semie.questions.judged import Judged
from semie.questions.summary import SCORES, WEIGHING, summarize, to_csv
from semie.search.wording import count
from semie.view.frames import Json

Corrections = dict[int, list[int]]  # by a question's place, the clusters that the visitor made
Grades = dict[int, bool]  # likewise, the grades that the visitor gave

_SHOWN_CHARACTERS = 400


@action
def start(visit: Visit, source: Source, again: Key | None = None) -> Json:
    """Nothing is answered or judged yet, but every mistake shows now. With `again`, it takes that set's samples."""
    if again:
        held = open_set(visit, again)
        source.questions, source.asked, source.settings = (
            held.questions,
            held.asked,
            replace(held.settings, rule="fitted"),
        )
    if source.asked:
        with_samples(ASKING, source.asked.samples)
    made = set_of(source)
    visit.host.check_judge(made.settings)
    describe_judge(made.settings)  # which checks any weights
    if source.asked and not again:
        with visit.models.turn():
            engine = visit.models.engine(source.asked.model)
            Asking(made.to_ask, engine, source.asked.settings())
        visit.models.check_fits(engine, source.asked.settings())
        source.asked.model = engine.name
    visit.hold(key := f"questions:{new_key()}", made, made.title)
    return {"id": key, "total": made.total, "piece": source.model_dump_json()}


@action
def restore(visit: Visit, key: Key, pieces: Annotated[list[Piece], Field(min_length=1)]) -> None:
    made = set_of(Source.model_validate_json(pieces[0].text))
    made.take_back(pieces[1:], visit.models)
    visit.hold(key, made, made.title)


@action
def advance(visit: Visit, key: Key, have: Annotated[int, Field(ge=0)]) -> Json:
    held = open_set(visit, key)
    held.advance(visit, key)
    pieces = [piece.model_dump() for piece in held.pieces(have)] if have < len(held.judged) else []
    return {"pieces": pieces, "done": len(held.judged), "total": held.total, "secondsLeft": held.seconds_left()}


@action
def view(visit: Visit, key: Key, corrections: Corrections, grades: Grades) -> Json:
    held = open_set(visit, key)
    judged = _corrected(held, corrections, grades)
    summary = summarize(judged)
    rows = [
        _row(each) if at in corrections or at in grades else _judges_row(held, at) for at, each in enumerate(judged)
    ]
    unread = Counter(text for row in rows for text in row["unread"])
    return {
        "title": held.title,
        "total": held.total,
        "asked": held.asked and held.asked.model_dump(),
        "judge": describe_judge(held.settings),
        "warnings": [*held.warnings, *(f"In {count(times, 'question')}: {text}" for text, times in unread.items())],
        "notes": [*held.notes, WEIGHING[held.settings.estimator], *summary.notes],
        "rows": rows,
        "scores": [{"name": name, "label": SCORES[name].label} | asdict(d) for name, d in summary.detection.items()],
    }


@action
def csv(visit: Visit, key: Key, corrections: Corrections, grades: Grades) -> str:
    if not (judged := _corrected(open_set(visit, key), corrections, grades)):
        raise SemieError("No question has been judged yet.")
    return to_csv(judged).decode()


def _corrected(held: QuestionSet, corrections: Corrections, grades: Grades) -> list[Judged]:
    return [
        Judged(
            replace(each.question, grade=Grade(grades[at], "Graded by hand.")) if at in grades else each.question,
            regrouped(each.case, corrections[at]) if at in corrections else each.case,
        )
        for at, each in enumerate(list(held.judged))
    ]


def _judges_row(held: QuestionSet, at: int) -> Json:
    """Made once, since the table is asked for again and again while a long set fills in."""
    if at not in held.table:
        held.table[at] = _row(held.judged[at])
    return held.table[at]


def _row(judged: Judged) -> Json:
    question, case = judged.question, judged.case
    answer = without_thinking(question.answer) or question.answer
    return {
        "question": (question.text or question.name)[:_SHOWN_CHARACTERS],
        "answer": answer[:_SHOWN_CHARACTERS],
        "cut": question.cut or len(answer) > _SHOWN_CHARACTERS,
        "gold": " | ".join(question.gold)[:_SHOWN_CHARACTERS],
        "correct": question.correct,
        "why": question.grade and question.grade.why,
        "entropy": judged.semantic_entropy,
        "meanings": [{"mass": each.mass, "text": each.texts[0][:100]} for each in judged.meanings],
        "unread": [each.text for each in judge_warnings(case.step, case.samples, case.settings)],
        "warnings": [each.title for each in warnings_for(case.step, case.samples, case.settings)],
    }
