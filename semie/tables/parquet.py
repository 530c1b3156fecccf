"""Rows of a Parquet file."""

import io
from collections.abc import Iterator
from typing import Any

from semie.errors import SemieError
from semie.tables.row import RawRow, Records
from semie.tables.schema import Schema
from semie.tables.values import as_cell


def parquet_records(data: bytes, name: str, schema: Schema) -> Records:
    return Records(_records(data, name, schema), "row")


def _records(data: bytes, name: str, schema: Schema) -> Iterator[RawRow]:
    import pyarrow

    try:
        names, batches = _opened(data, name, schema)
        number = size = 0
        for batch in batches:
            size += sum(map(_unpacked_size, batch.columns))
            schema.check_size(name, size)
            for record in batch.to_pylist():
                number += 1
                yield number, names, [as_cell(record.get(key)) for key in names]
    except SemieError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
        raise SemieError(f"{name} is a damaged Parquet file") from None


def _opened(data: bytes, name: str, schema: Schema) -> tuple[tuple[str, ...], Iterator[Any]]:
    """Returns all column names, and batches of the columns that the schema uses.

    The sizes that the file declares are checked against the limits before anything is read.
    """
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(io.BytesIO(data))
    names = tuple(file.schema_arrow.names)
    wanted = [
        names[at] for at in sorted({at for found in schema.match(names, name).values() for at in found.positions})
    ]
    paths = [file.schema.column(at).path for at in range(file.metadata.num_columns)]
    leaves = [at for at, path in enumerate(paths) if any(f"{path}.".startswith(f"{key}.") for key in wanted)]
    chunks = [file.metadata.row_group(group).column(at) for group in range(file.num_row_groups) for at in leaves]
    size = sum(max(chunk.total_uncompressed_size, 8 * chunk.num_values) for chunk in chunks)
    schema.check_size(name, size, file.metadata.num_rows)
    # Those sizes count a repeated text only once. Reading it as a dictionary lets it be measured before it is expanded.
    deltas = {chunk.path_in_schema for chunk in chunks if any(kind.startswith("DELTA") for kind in chunk.encodings)}
    file = ParquetFile(io.BytesIO(data), read_dictionary=[paths[at] for at in leaves if paths[at] not in deltas])
    rows = max(1, schema.max_bytes // max(1, size)) if deltas else 4096
    groups = range(file.num_row_groups)
    return names, (batch for group in groups for batch in file.iter_batches(rows, [group], wanted))


def _unpacked_size(array: Any) -> int:
    from pyarrow import compute, types

    if types.is_dictionary(array.type) and not types.is_primitive(array.type.value_type):
        return compute.binary_length(array.dictionary).take(array.indices).sum().as_py() or 0
    if types.is_struct(array.type):
        return sum(map(_unpacked_size, array.flatten()))
    return _unpacked_size(array.values) if types.is_nested(array.type) else array.nbytes
