"""A user's own questions, with or without their accepted answers."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from semie.tables import Row, Schema, TableFile, load_table, log_warnings
from semie.tables.reference import check_reference
from semie.tables.responses import accepted_answers, context_of, parting_bars
from semie.tables.row import excerpt, refuse_footer
from semie.tables.schema import both, choose, names_for

GOLD_NAMES = "golds gold_answer gold_answers ground_truth correct_answer reference expected expected_output target"
CONTEXT_NAMES = "contexts retrieved_contexts retrieval_context source_text source_documents"
SCHEMA = Schema(
    required=("question",),
    optional=("answer", "gold", "id", "context"),
    aliases=names_for(question="prompt problem", gold=GOLD_NAMES),
    guesses=names_for(question="questions prompts query user_input", answer="answers", context=CONTEXT_NAMES),
    plain="question",
    has_questions=True,
    max_megabytes=10,
    max_rows=10_000,
)


@dataclass(frozen=True)
class QuestionRow:
    question: str
    gold: tuple[str, ...] = ()  # the accepted answers
    id: str = ""  # unique within the file: its `id` column, or the question's position from 0
    line: int = 0
    context: str = ""  # the source to answer from


def read_questions(file: TableFile) -> list[QuestionRow]:
    """Reads questions from a table, or from lines of the form "question" or "question | answer"."""
    by_id: dict[str, QuestionRow] = {}
    for index, row in enumerate(question_rows(file, need_answers=False)):
        gold = accepted_answers(row, "answer")
        question = QuestionRow(row.label("question"), gold, row.identifier("id", str(index)), row.line, context_of(row))
        if by_id.setdefault(question.id, question) is not question:
            raise row.error(f"the id {excerpt(question.id)} is used twice")
    return list(by_id.values())


def question_rows(file: TableFile, need_answers: bool) -> list[Row]:
    """Returns a row for each question, with the cell `question` and with any gold answer in the cell `answer`."""
    rows = gold_rows(file, SCHEMA)
    if len(rows) > 1 and rows[0].label("question", "").casefold() in ("question", "questions"):
        del rows[0]
    refuse_footer(rows, "question", "id")
    return [row if "answer" in row.cells else _split(row, need_answers) for row in rows]


def gold_rows(file: TableFile, schema: Schema) -> list[Row]:
    """Returns a table's rows, each with its gold answer in the cell `answer`.

    If `gold` and `answer` columns differ, the user must choose, because `answer` may then hold the model's answers.
    """
    table = load_table(file, schema)
    log_warnings(table.warnings)
    if schema.column("context"):
        check_reference(table, file.columns)
    return [_with_one_gold(row, file.columns) for row in table.rows]


def _with_one_gold(row: Row, chosen: Collection[str]) -> Row:
    if "gold" not in row.cells or "answer" in chosen:
        return row
    gold = replace(row, cells={**row.cells, "answer": row.cells["gold"]})
    if "answer" not in row.cells or "gold" in chosen:
        return replace(gold, decimal_marks={"answer": row.decimal_marks["gold"]} if "gold" in row.decimal_marks else {})
    if _spellings(row) != _spellings(gold):
        raise row.error(
            both(row.name("answer"), row.name("gold"), "right answer, and their contents differ", choose("gold"))
        )
    return row


def _spellings(row: Row) -> set[str]:
    return {answer.removesuffix(".0") for answer in accepted_answers(row, "answer")}


def _split(row: Row, need_answer: bool) -> Row:
    """Splits a line into its question and answer, at the first bar, tab or arrow that can end the question.

    Where an answer is optional, "What does a => b mean?" stays whole.
    """
    line = row.label("question")
    last_question_mark = line.rfind("?")
    marks = [*((bar, bar + 1) for bar in parting_bars(line)), *(mark.span() for mark in re.finditer(r"\t|=>", line))]
    for start, end in sorted(marks):
        follows_its_end = line[max(0, start - 4) : start].rstrip().endswith(("?", ".", "!"))
        if start and (follows_its_end or end > last_question_mark or (need_answer and (start, end) == max(marks))):
            cells = {"question": line[:start], "answer": line[end:].replace("\t", " | ")}
            return replace(
                row, cells={**row.cells, **cells}, decimal_marks={} if "," in line[end:] else {"answer": "."}
            )
    if need_answer:
        raise row.error("no answer; write each line as: question | answer, or add an answer column")
    return row
