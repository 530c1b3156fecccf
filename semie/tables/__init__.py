"""The one reader and writer of tables: text, CSV, TSV, JSON and JSON Lines, as people save them."""

from semie.tables.reader import read_file, read_table
from semie.tables.row import Row
from semie.tables.schema import Schema
from semie.tables.spreadsheet import write_csv

__all__ = ["Row", "Schema", "read_file", "read_table", "write_csv"]
