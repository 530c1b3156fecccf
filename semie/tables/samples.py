"""Reads a user's own samples for clustering."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from semie.errors import SemieError, count
from semie.tables import Row, Table, TableFile, load_table
from semie.tables.logprobs import NO_MASS, read_logprobs
from semie.tables.reference import check_reference
from semie.tables.responses import accepted_answers, context_of, text_of
from semie.tables.sample_columns import (
    SCHEMA,
    group_names,
    one_row_each,
    parted_by_source,
    sample_columns,
    with_written_lists,
)
from semie.tables.sample_notes import columns_taken, doubts, places
from semie.tables.values import unwritten

Value = TypeVar("Value")


@dataclass(frozen=True)
class SampleRow:
    text: str
    logprob: float | None = None  # at least NO_MASS
    prefix: str = ""  # what the model had written before `text`
    question: str = ""
    group: str = ""  # rows are clustered within their group
    same: bool | None = None  # in labelled pairs: whether the group's two rows mean the same
    line: int = 0
    correct: bool | None = None  # whether the question's answer is right; one row of the group is enough
    gold: tuple[str, ...] = ()  # the accepted answers
    is_answer: bool = False  # the response that is judged right or wrong; it also counts as a sample
    tokens: int | None = None  # how many tokens `logprob` covers
    cut: bool = False  # the text stopped at the length limit
    context: str = ""  # the source that the answer should keep to; one row of the group is enough


@dataclass(frozen=True)
class SampleFile:
    rows: list[SampleRow]
    notes: list[str]  # for the user: which columns were taken for what
    warnings: list[str]  # for the user: what was left out, or looks wrong


def load_samples(file: TableFile) -> SampleFile:
    """Returns the file's samples, in its order."""
    table = load_table(file, SCHEMA)
    check_reference(table, file.columns)
    return samples_of(table, file.name)


def samples_of(table: Table, name: str) -> SampleFile:
    """Turns a table's rows into samples, with their groups, weights and labels."""
    warnings = list(table.warnings)
    rows = with_written_lists(table.rows)
    columns = sample_columns(rows, list(table.names))
    questions = _if_readable(rows, "question", _question, warnings) or [""] * len(rows)
    groups, grouped_by = group_names(rows, questions, columns)
    golds = _if_readable(rows, "gold", lambda row: accepted_answers(row, "gold"), warnings) or [()] * len(rows)
    contexts = _if_readable(rows, "context", context_of, warnings) or [""] * len(rows)
    if not any(row.flag("same") is not None for row in rows):
        groups = parted_by_source(rows, groups, contexts)
    each: list[Row] = []
    shared: list[SampleRow] = []
    for row, question, group, gold, context in zip(rows, questions, groups, golds, contexts, strict=True):
        common = SampleRow("", None, row.text("prefix", ""), question, group, row.flag("same"), row.line, gold=gold)
        common = replace(common, context=context)
        for sample in one_row_each(row, columns):
            each.append(sample)
            shared.append(common)
            SCHEMA.check_size(name, rows=len(each))
    samples = _without_empty(each, _samples(each, shared, warnings), warnings)
    if not any(sample.text.strip() or sample.is_answer for _, sample in samples):
        raise SemieError(f"{name} has no samples: every text is empty")
    kept = _weighed_alike(samples, warnings)
    warnings += doubts(table, [(row, sample.group) for row, sample in samples], columns, grouped_by)
    return SampleFile(kept, columns_taken(table, columns, grouped_by), warnings)


def _samples(rows: list[Row], shared: list[SampleRow], warnings: list[str]) -> list[SampleRow]:
    def flags(column: str) -> list[bool | None]:
        return _if_readable(rows, column, lambda row: row.flag(column), warnings) or [None] * len(rows)

    counts = _if_readable(rows, "tokens", _token_count, warnings) or [None] * len(rows)
    columns = read_logprobs(rows), counts, flags("correct"), flags("is_answer"), flags("cut")
    return [
        replace(
            common,
            text=row.text("text", None if common.same is not None and not common.prefix else ""),
            logprob=logprob,
            tokens=listed or tokens,
            correct=correct,
            is_answer=bool(is_answer),
            cut=bool(cut),
        )
        for row, common, (logprob, listed), tokens, correct, is_answer, cut in zip(rows, shared, *columns, strict=True)
    ]


def _if_readable(rows: list[Row], column: str, read: Callable[[Row], Value], warnings: list[str]) -> list[Value] | None:
    """Reads an optional column from every row, or adds a warning and returns None if a cell is unreadable.

    Other tools use these names for other things, and clustering can do without them. Only an unreadable column that is
    named `question` or `prompt` is an error.
    """
    try:
        return [read(row) for row in rows]
    except SemieError as error:
        name = next((row.name(column) for row in rows if column in row.names), column)
        if name.strip().casefold() in ("question", "prompt"):
            raise
        warnings.append(f"The column {name!r} was not used: {error}.")
        return None


def _question(row: Row) -> str:
    """Returns the row's question. For a conversation, that is the user's last message."""
    cell = row.cells.get("question")
    turns = unwritten(cell)
    if isinstance(turns, list) and (asked := [t for t in turns if isinstance(t, dict) and t.get("role") == "user"]):
        return (text_of(row, "question", asked[-1]) or "").strip()
    return row.label("question", "")


def _token_count(row: Row) -> int | None:
    if isinstance(tokens := unwritten(row.cells.get("tokens")), list):
        return len(tokens)
    marks = {"tokens": "."} if "," in row.label("tokens", "") else {}  # a count of "1,200" is not 1.2
    if (number := replace(row, decimal_marks={**marks, **row.decimal_marks}).number("tokens")) is None:
        return None
    if number < 0 or not number.is_integer():
        raise row.error(f"tokens is {number:g}, which is not a count of tokens")
    return int(number)


def _without_empty(rows: list[Row], samples: list[SampleRow], warnings: list[str]) -> list[tuple[Row, SampleRow]]:
    """Drops empty samples, with a warning, because they have no meaning to cluster.

    An empty text is kept if it continues a prefix, is the judged answer, or belongs to a labelled pair.
    """
    kept, empty = [], []
    for row, sample in zip(rows, samples, strict=True):
        if sample.text.strip() or sample.prefix or sample.is_answer or sample.same is not None:
            kept.append((row, sample))
        else:
            empty.append(row)
    if empty:
        warnings.append(f"Left out {count(len(empty), 'empty or failed sample')} ({places(empty)}).")
    return kept


def _weighed_alike(samples: list[tuple[Row, SampleRow]], warnings: list[str]) -> list[SampleRow]:
    """Makes sure that in each group either every sample has a log probability or none has.

    If only some samples of one row have them, they are dropped with a warning. If different rows disagree, it raises.
    """
    weighted = {sample.group: row for row, sample in reversed(samples) if sample.logprob is not None}
    unweighted = {sample.group for _, sample in samples if sample.logprob is None}
    with_mass = {sample.group for _, sample in samples if sample.logprob != NO_MASS}
    for row, sample in samples:
        other = weighted.get(sample.group)
        if sample.logprob is None and other and other.line != row.line:
            raise row.error(f"no logprob, but {other.place} of its group has one; give all or none")
        if sample.group not in with_mass:
            raise row.error("every sample of its group has probability 0")
    if partly := [row for group, row in reversed(weighted.items()) if group in unweighted]:
        warnings.append(
            f"Log probabilities were not used where only some of a row's samples have one ({places(partly)})."
        )
    if massless := [row for row, sample in samples if sample.logprob == NO_MASS]:
        warnings.append(f"A log probability of minus infinity gives a sample no weight ({places(massless)}).")
    return [replace(sample, logprob=None) if sample.group in unweighted else sample for _, sample in samples]
