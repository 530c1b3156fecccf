"""One table, as pandas writes it in each format."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semie.errors import SemieError
from semie.tables import Schema, TableFile, load_table
from semie.tables.values import unwritten

SCHEMA = Schema(required=("text",), optional=("score", "good"), plain="text", max_megabytes=1, max_rows=1000)
ROWS = [("007", -1.234, True), (" café\nau lait", None, False), ("NA", -1234.5, True)]
FRAME = pd.DataFrame(ROWS, columns=["Text", "score", "good"], index=[10, 2, 7]).assign(other=1)


def values(data, name="t"):
    return [
        (row.text("text"), row.number("score"), row.flag("good"))
        for row in load_table(TableFile(name, data), SCHEMA).rows
    ]


def saved(write):
    write(file := io.BytesIO())
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize("orient", ["columns", "records", "table"])
def test_each_json_layout(orient):
    assert values(FRAME.to_json(orient=orient), "t.json") == ROWS


def test_columns_as_lists_alone_or_under_a_key():
    columns = FRAME.to_dict("list")
    assert values(json.dumps(columns | {"model": "m"})) == ROWS
    assert values(json.dumps({"data": columns, "metadata": {"n": 3}})) == ROWS
    with pytest.raises(SemieError, match="row 2: score is 'x'"):
        values(json.dumps(columns | {"score": [1, "x", 2]}))


@pytest.mark.parametrize("write", [FRAME.to_parquet, FRAME.to_excel, lambda file: FRAME.to_excel(file, startrow=3)])
def test_parquet_and_xlsx_are_told_by_their_content(write):
    assert values(saved(write)) == ROWS


def test_a_workbook_gives_its_one_table():
    table = [["Scores of May"], [], ["text", "score"], ["a", -1], [], [0.25, "-0,5"]]
    book = workbook(notes=[["Read me"]], may=table, june=table)
    book["may"]["A6"].number_format = "0%"
    with pytest.raises(SemieError, match="both 'may' and 'june' could be the sheet"):
        values(saved(book.save))
    book["june"].sheet_state = "hidden"
    assert values(saved(book.save)) == [("a", -1, None), ("25%", -0.5, None)]


def test_a_number_stored_as_text_may_be_ambiguous():
    assert values(saved(workbook(one=[["text", "score"], ["a", 1.234]]).save)) == [("a", 1.234, None)]
    with pytest.raises(SemieError, match=r"row 2: score is '1\.234', which could mean"):
        values(saved(workbook(one=[["text", "score"], ["a", "1.234"]]).save))


def zipped(file):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2_000_000))


def far_cells(file):
    book = workbook(one=[["text"]])
    for row in range(2, 66):
        book["one"].cell(row, 16_000, "x")
    book.save(file)


def parquet(texts, **options):
    return lambda file: pq.write_table(pa.table({"text": texts}), file, compression="zstd", **options)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (zipped, "limit of 1 MB"),
        (far_cells, "limit of 1 MB"),
        (workbook(one=[["text"], *[["a" * 30_000]] * 40]).save, "limit of 1 MB"),
        (workbook(one=[["text"], *[["a"]] * 1001]).save, "limit of 1,000 rows"),
        (parquet(["a" * 2_000_000]), "limit of 1 MB"),
        (parquet(["a" * 30_000] * 40), "limit of 1 MB"),
        (parquet([[{"content": "a" * 30_000}] * 40]), "limit of 1 MB"),
        (parquet(["a" * 30_000] * 40, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"), "limit of 1 MB"),
        (parquet(["a"] * 1001), "limit of 1,000 rows"),
    ],
)
def test_small_files_that_unpack_past_a_limit(write, message):
    data = saved(write)
    assert len(data) < 50_000
    with pytest.raises(SemieError, match=message):
        values(data)


@pytest.mark.parametrize("write", [FRAME.to_parquet, FRAME.to_excel])
def test_damage_is_one_line(write):
    data, random = saved(write), np.random.default_rng(0)
    with pytest.raises(SemieError, match=r"damaged Parquet|no readable xlsx"):
        values(data[:-30])
    for at in random.integers(8, len(data), 25):
        try:
            load_table(TableFile("t", data[:at] + b"\xff" + data[at + 1 :]), replace(SCHEMA, optional=()))
        except SemieError as error:
            assert str(error).isprintable()


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.lists(st.text(st.sampled_from("a ,'\"\\[]()\n\x1bé😀\u200b/"), max_size=6), max_size=30))
def test_a_list_in_a_cell_is_the_list_that_was_written(texts):
    for cell in [str(texts), json.dumps(texts), str(np.array(texts, dtype=object)), str([*map(np.str_, texts)])]:
        assert unwritten(cell) == texts


@pytest.mark.parametrize("cell", ["['a', 'b'", "['a' ... 'b']", "[1] says so", "[a, b]", "[" * 5000, "['a'] or ['b']"])
def test_other_brackets_stay_text(cell):
    assert unwritten(cell) == cell
