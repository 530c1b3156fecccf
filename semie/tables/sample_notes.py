"""What a user should know about how their table of samples was read."""

from collections.abc import Iterator, Sequence

from semie.tables import Row, Table
from semie.tables.responses import mostly_lists
from semie.tables.row import excerpt, first_few
from semie.tables.schema import choose, column_choice

_ROLES = {
    "question": "questions",
    "context": "sources",
    "prefix": "prefixes",
    "logprob": "log probabilities",
    "sampled_logprobs": "the samples' log probabilities",
    "tokens": "token counts",
    "cut": "cut texts",
    "finish_reason": "cut texts",
    "is_answer": "judged responses",
    "correct": "verdicts",
    "gold": "accepted answers",
    "same": "labels",
}


def columns_taken(table: Table, columns: Sequence[str], grouped_by: str | None) -> list[str]:
    """Returns a note on which columns were used for what. Plain lines of text have no columns, so they get none."""
    if list(table.names) == ["text"]:
        return []
    roles = dict(zip(reversed(columns), ["samples", "judged responses"], strict=False)) | _ROLES
    if grouped_by:
        roles[grouped_by] = "questions and groups" if grouped_by == "question" else "groups"
    return _taken(table, roles)


def pair_columns_taken(table: Table) -> list[str]:
    """Says which columns of a table with one pair a row were taken for what."""
    shared = {column: _ROLES[column] for column in ("same", "question", "prefix")}
    return _taken(table, {"first": "first texts", "second": "second texts"} | shared)


def _taken(table: Table, roles: dict[str, str]) -> list[str]:
    taken = [f"{role} from {_listed(names)}" for column, role in roles.items() if (names := _names(table, column))]
    unused = [name for name, column in table.names.items() if column not in roles and name.strip()]
    return [f"Took {'; '.join(taken)}." + (f" Not used: {_listed(unused)}." if unused else "")]


def doubts(
    table: Table, samples: list[tuple[Row, str]], columns: Sequence[str], grouped_by: str | None
) -> Iterator[str]:
    """Yields a warning for each sign that the table was misread. `samples` are rows with their groups."""
    groups: dict[str, list[Row]] = {}
    for row, group in samples:
        groups.setdefault(group, []).append(row)
    source = _listed(_names(table, columns[-1]))
    unknown = [name for name, column in table.names.items() if column is None and name.strip()]
    if _only_numbers_its_rows(list(groups.values())) and len(table.names) > 1:
        cause = f"{source} seems to hold the samples' numbers, and not their texts"
        if columns[-1] == "sample" and (unknown or _names(table, "answer")):
            raise table.rows[0].error(f"{cause}; {choose('text', list(table.names))}")
        yield f"{cause}. If so, choose others with {column_choice('text', 'PATH')}."
    if len(groups) == len(samples) and not _names(table, "context"):
        yield "Every group has one sample, so every entropy is 0. Give several samples for each question."
    elif len(groups) == 1 and not grouped_by and unknown and len(table.rows) > 1:
        yield (
            f"All samples form one group. If {_listed(unknown, 'or')} tells questions apart, add "
            f"{column_choice('group', 'NAME')}."
        )
    if grouped_by == "question" and "" in groups:
        yield f"Samples without a question form one group ({places(groups[''])})."
    if mixed := [rows[0] for rows in groups.values() if len({str(row.cells.get("model")) for row in rows}) > 1]:
        yield (
            f"Samples of different models are clustered together ({places(mixed)}). "
            "To keep them apart, add a column named group."
        )
    if mostly_lists([row for row, _ in samples], "text"):
        yield (
            f"Texts in {source} look like lists, but count as one each. "
            f"To unpack them, add {column_choice('samples', 'NAME')}."
        )
    if (answers := _names(table, "answer")) and "answer" not in columns and not _names(table, "gold"):
        yield f"{_listed(answers)} was not used. If it holds the accepted answers, add {column_choice('gold', 'NAME')}."


def places(rows: Sequence[Row]) -> str:
    """Names where these rows are in the file, as in "lines 2, 5 and 9"."""
    lines = list(dict.fromkeys(row.line for row in rows))
    return f"{rows[0].counted_in}{'s' * (len(lines) > 1)} {first_few([str(line) for line in lines])}"


def _only_numbers_its_rows(groups: list[list[Row]]) -> bool:
    texts = [[row.label("text", "") for row in rows] for rows in groups]
    whole = [text for group in texts for text in group]
    counted = [[str(start + at) for at in range(len(whole))] for start in (0, 1)]
    return len(set(whole)) > 1 and any(
        whole == numbers or all(group == numbers[: len(group)] for group in texts) for numbers in counted
    )


def _names(table: Table, column: str) -> list[str]:
    return [name for name, taken in table.names.items() if taken == column]


def _listed(names: Sequence[str], word: str = "and") -> str:
    return first_few([excerpt(name) for name in names], word)
