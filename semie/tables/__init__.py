"""The one reader and writer of tables: text, CSV, JSON, Parquet and xlsx, as people and tools save them."""

from semie.tables.reader import Table, TableFile, gathering_warnings, load_table, log_warnings
from semie.tables.row import Row
from semie.tables.schema import Schema
from semie.tables.spreadsheet import write_csv

__all__ = ["Row", "Schema", "Table", "TableFile", "gathering_warnings", "load_table", "log_warnings", "write_csv"]
