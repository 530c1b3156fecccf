"""Cells that hold several texts: a list of responses or of accepted answers, or a chat completion."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from semie.tables.row import Row
from semie.tables.values import unwritten

_TEXT_KEYS = ("message", "content", "text", "response", "completion", "generated_text", "output", "refusal")
_DOCUMENT_KEYS = ("page_content", "pageContent", "kwargs", "node")  # as LangChain and LlamaIndex save a passage
_PART_TYPES = ("text", "input_text", "output_text", "thinking", "reasoning", "image_url")
_LIST_OF_TEXTS = re.compile(r"""\s*\[\s*(?:['"]|np\.str_|\{\s*['"](?:role|text|index|finish_reason|content)\b)""")
_COMPLETION = re.compile(r"""\s*\{.{0,400}?['"]choices['"]:\s*\[\s*\{""", re.DOTALL)
_BAR_OR_FORMULA = re.compile(
    r"\([^()]{0,80}\)|\{[^{}]{0,80}\}|\$[^$\s][^$]{0,80}(?<=\S)\$(?!\d)|`[^`]{0,80}`"
    r"|(?<![\w.?!)|])\|[^|\s](?:[^|]{0,40}[^|\s])?\|(?!\w)|\|+"
)
_BOOKKEEPING = re.compile(r"\([$€£]?\d[\d.]*(?:,\d{3}[\d.]*)*\)|\d[\d.,]*[-−]")  # how accounts write -7


def mostly_lists(rows: Sequence[Row], column: str) -> bool:
    """Returns whether most of the column's texts are lists or completions that were saved as text, as pandas does.

    A single such text proves nothing, since a model's answer may be a list.
    """
    texts = [cell for row in rows if isinstance(cell := row.cells.get(column), str)]
    return 2 * sum(bool(_LIST_OF_TEXTS.match(text) or _COMPLETION.match(text)) for text in texts) > len(texts)


def is_plural(rows: Sequence[Row], column: str) -> bool:
    """Returns whether the file's name for the column is plural.

    Under "responses", "[1, 2]" is two responses. Under "response", it is an interval.
    """
    return any(row.names.get(column, "").strip().casefold().endswith("s") for row in rows)


def with_lists(row: Row, column: str) -> Row:
    """Returns the row with this cell parsed, if it is a list or a completion that was saved as text."""
    cell = row.cells.get(column)
    value = unwritten(cell)
    if isinstance(value, str) and (_LIST_OF_TEXTS.match(value) or _COMPLETION.match(value)):
        raise row.error(f"{row.name(column)} starts as a list, but is cut short or broken; save it as JSON Lines")
    several = isinstance(value, list) or (isinstance(cell, str) and _COMPLETION.match(cell))
    return replace(row, cells={**row.cells, column: value}) if several else row


def responses_in(row: Row, column: str) -> list[Any] | None:
    """Returns the items of a cell that holds a list of responses or a completion, or None if it holds one response."""
    cell = row.cells.get(column)
    cell = cell.get("choices") if isinstance(cell, dict) else cell
    return cell if isinstance(cell, list) and not _is_one_text(cell) else None


def text_of(row: Row, column: str, value: object) -> str | None:
    """Returns the text of a response, a choice, a message, a passage, or the last turn of a conversation."""
    if isinstance(value, list) and _is_one_text(value):
        if "role" in value[0]:
            return text_of(row, column, value[-1])
        value = "".join(part.get("text") or "" for part in value if isinstance(part.get("text"), str | None))
    if isinstance(value, dict) and (keys := [key for key in _TEXT_KEYS + _DOCUMENT_KEYS if key in value]):
        return text_of(row, column, next((value[key] for key in keys if value[key] is not None), None))
    return None if value is None else replace(row, cells={column: value}).text(column)


def accepted_answers(row: Row, column: str) -> tuple[str, ...]:
    """Returns the accepted answers in a cell.

    It may hold one answer, several between bars, a list, or an object as in SQuAD and TriviaQA. The text "[1, 2]" is
    one answer.
    """
    cell = row.cells.get(column)
    if isinstance(cell, str) and (_LIST_OF_TEXTS.match(cell) or cell.strip() == "[]"):
        cell = with_lists(row, column).cells[column]
    elif isinstance(nested := unwritten(cell), dict) and nested.keys() & {"value", "text"}:
        cell = [item for key in ("value", "text", "aliases") for item in _listed(nested.get(key))]
    items = [replace(row, cells={column: item}) for item in _listed(cell)]
    labels = [item.label(column, "").rpartition("####")[2].strip() for item in items]  # the end of a worked solution
    is_one_cell = isinstance(cell, str) and "\n" not in labels[0]
    answers = tuple(dict.fromkeys(filter(None, parted_at_bars(labels[0]) if is_one_cell else labels)))
    for answer in filter(_BOOKKEEPING.fullmatch, answers):
        raise row.error(
            f"{column} is {answer!r:.40}, which may or may not mean a negative number; write it like -7 or like 7"
        )
    return answers


def parting_bars(text: str) -> list[int]:
    """Returns the positions of the bars that separate items, leaving out those in formulas such as |x| or P(A | B)."""
    return [found.start() for found in _BAR_OR_FORMULA.finditer(text) if found[0] == "|"]


def parted_at_bars(text: str) -> list[str]:
    bounds = itertools.pairwise([-1, *parting_bars(text), len(text)])
    return [text[bar + 1 : end].strip() for bar, end in bounds]


def is_completion(row: Row) -> bool:
    """Returns whether the row's `choices` are a completion's, and not the options of a multiple-choice question."""
    items = unwritten(row.cells.get("choices"))
    marks = ("message", "delta", "finish_reason", "index")
    return isinstance(items, list) and all(
        isinstance(item, dict) and any(map(item.__contains__, marks)) for item in items
    )


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _is_one_text(items: list[Any]) -> bool:
    """Returns whether a list is the parts of one message or the turns of one conversation, not several responses."""
    if not items or not all(isinstance(item, dict) for item in items):
        return False
    roles = [item.get("role") for item in items]
    types = [item.get("type") for item in items]
    return ("user" in roles and all(roles)) or (all(types) and any(each in _PART_TYPES for each in types))


def context_of(row: Row) -> str:
    """Returns the row's source as one text. A retriever's list of passages is joined."""
    passages = unwritten(row.cells.get("context"))
    if isinstance(passages, list):
        return joined_passages([text_of(row, "context", each) or "" for each in passages])
    return (text_of(row, "context", row.cells.get("context")) or "").strip()


def joined_passages(passages: list[str]) -> str:
    """Joins passages into one text, with a wider gap between them than any gap within one.

    Citations refer to passages by number, so the boundaries must stay recognizable.
    """
    within = [re.sub(r"\n\s*\n", "\n\n", each.strip()) for each in passages] if len(passages) > 1 else passages
    return ("\n\n\n" if any("\n\n" in each for each in within) else "\n\n").join(within).strip()
