"""Where a table keeps each column: as the user says with ROLE=PATH, or as a known tool writes it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from semie.errors import SemieError
from semie.tables.values import unwritten


@dataclass(frozen=True)
class Layout:
    """How to recognize one tool's log, and where that tool keeps each column."""

    marks: str  # the column names that identify this tool, separated by spaces
    columns: str = ""  # ROLE=PATH as --column takes them, with bars between alternative paths
    repeated_for: str = ""  # the tool writes each row again for every value of this column
    refusal: str = ""


# lm-eval keeps each data set's own names.
_IN_A_DOC = "|".join(f"doc.{key}" for key in "question problem prompt query input instruction Question Problem".split())

LAYOUTS = {
    "lm-eval": Layout("doc_id doc resps", f"text=resps.0 group=doc_id question={_IN_A_DOC} gold=target", "filter"),
    "Inspect": Layout("epoch input output", "text=output.choices question=input question_id=id model=output.model"),
    "promptfoo": Layout(
        "vars prompt provider",
        "text=response.output question=prompt.raw model=provider.id finish_reason=response.finishReason",
    ),
    "OpenAI's batches": Layout("custom_id response", "text=response.body.choices id=custom_id"),
    "Ragas": Layout("user_input response", "question=user_input context=retrieved_contexts"),
    "DeepEval": Layout("input actual_output", "text=actual_output question=input context=retrieval_context|context"),
    "LangChain": Layout("query result source_documents", "text=result"),
    "semie cluster --csv": Layout(
        "heaviest_meaning semantic_entropy",
        refusal="this file is an exported table of results; give the file of samples that it was made from",
    ),
}


def layout_of(names: Iterable[str]) -> Layout:
    """Returns the layout of the tool that writes these column names, or an empty layout if no known tool does."""
    given = set(map(spelling, names))
    return next((each for each in LAYOUTS.values() if given.issuperset(map(spelling, each.marks.split()))), Layout(""))


def spelling(name: str) -> str:
    """Returns a name in lower case without spaces or punctuation, so that "Log Prob" matches "log_prob"."""
    return re.sub(r"[\W_]+", "", name.casefold())


def parse_columns(choices: Iterable[str]) -> dict[str, str]:
    """Parses choices of the form ROLE=PATH, and returns each role's path."""
    parts = [choice.partition("=") for choice in choices]
    columns = {role.strip().casefold(): path.strip() for role, _, path in parts}
    if len(columns) < len(parts) or not all(columns.values()):
        raise SemieError(
            "Write each choice as ROLE=PATH, and each role only once. "
            "In text=response.output, the role text is read from the column or JSON field response.output."
        )
    return columns


def value_at(value: object, keys: Sequence[str]) -> object:
    """Returns the value at a path of keys within a cell, or None if there is nothing there.

    In a list, a number picks one item, and any other key is looked up in each item.
    """
    for at, key in enumerate(keys):
        if isinstance(value := unwritten(value), dict):
            value = value.get(key)
        elif isinstance(value, list):
            if not key.isdecimal():
                found = [value_at(item, keys[at:]) for item in value]
                return found if any(each is not None for each in found) else None
            value = value[int(key)] if int(key) < len(value) else None
    return value


def paths_in(name: str, value: object) -> Iterator[str]:
    """Yields the dotted path of each value nested in a cell. Of a list, only the first item is looked at."""
    inner = value[0] if isinstance(value, list) and value else value
    if isinstance(inner, dict) and inner:
        yield from (path for key, member in inner.items() for path in paths_in(f"{name}.{key}", member))
    else:
        yield name
