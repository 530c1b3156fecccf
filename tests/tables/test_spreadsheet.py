import csv

from semie.tables import Schema, TableFile, load_table, write_csv

TEXTS = ["=1+1", " = 9 left", "@name", "-2+3", "\tx", "'=quoted", "'tis", 'a;=b,"c"', "é"]


def test_formulas_stay_text_and_numbers_stay_numbers():
    written = write_csv(["=head", "n"], [["=1+1", -0.5], [" +2", None], ["plain", 3]]).decode("utf-8-sig")
    assert list(csv.reader(written.splitlines())) == [["'=head", "n"], ["'=1+1", "-0.5"], ["' +2", ""], ["plain", "3"]]


def test_what_is_written_reads_back():
    rows = load_table(TableFile("t.csv", write_csv(["text"], [[text] for text in TEXTS])), Schema(("text",))).rows
    assert [row.text("text") for row in rows] == TEXTS
