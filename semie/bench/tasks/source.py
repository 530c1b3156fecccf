"""Loads a public benchmark's rows from the hub, a local copy of its hub repository, or the publisher's files."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from semie.bench.tasks.problem import Problem
from semie.errors import SemieError
from semie.tables import Row, Schema, TableFile, load_table
from semie.tables.row import excerpt
from semie.tables.values import as_cell


@dataclass(frozen=True)
class Dataset:
    hub_id: str
    config: str | None
    split: str
    files: str  # the publisher's files within a folder, as a glob
    schema: Schema
    hub_files: tuple[str, ...] = ()  # the files to read on the hub, if its split holds more than the test problems


def source_rows(source: Dataset, file: TableFile | None) -> list[Row]:
    if file is None:
        return _from_datasets(source, source.hub_id)
    path = Path(file.name)
    if files := sorted(path.glob(source.files)) if path.is_dir() else [path]:
        return [row for each in files for row in load_table(replace(file, name=str(each)), source.schema).rows]
    if any(path.glob("*/*.parquet")):
        return _from_datasets(source, str(path))
    raise SemieError(f"{path} holds no {source.files} and is not a copy of {source.hub_id}")


def with_unique_ids(rows: list[Row], problems: Iterable[Problem]) -> list[Problem]:
    """Returns the problems, and raises an error if two share an id, since results identify them by id alone."""
    by_id: dict[str, Problem] = {}
    for row, problem in zip(rows, problems, strict=True):
        if by_id.setdefault(problem.id, problem) is not problem:
            raise row.error(f"the id {excerpt(problem.id)} is used twice")
    return list(by_id.values())


def _from_datasets(source: Dataset, name: str) -> list[Row]:
    try:
        import datasets
    except ImportError:
        raise SemieError(f"reading {name} needs `pip install datasets`; or give a local file as NAME=PATH") from None
    try:
        table = datasets.load_dataset(
            name, source.config, split=source.split, data_files=list(source.hub_files) or None
        )
    except Exception as error:  # network, hub and Arrow errors share no base class
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise SemieError(f"cannot load {name} ({cause}); a local file works too, as NAME=PATH") from None
    columns = {column: found.name for column, found in source.schema.match(table.column_names, name).items()}
    if not len(table):
        raise SemieError(f"{name} has no rows")
    return [
        Row(
            name, number, {column: as_cell(record[key]) for column, key in columns.items()}, dict.fromkeys(columns, ".")
        )
        for number, record in enumerate(table, 1)
    ]
