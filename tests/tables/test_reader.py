import gzip
import time
from dataclasses import replace

import pytest

from semie.errors import SemieError
from semie.tables import Schema, TableFile, load_table
from semie.tables.questions import read_questions

SCHEMA = Schema(required=("text",), optional=("score",), guesses={"reply": "text", "output": "text"}, plain="text")
CLEAN = [(" café, 5 €", -0.5), ("two\nlines", -1234.0)]
CSV = 'text,score\n" café, 5 €",-0.5\n"two\nlines",-1234\n'
FIRST, SECOND = '{"text": " café, 5 €", "score": -0.5}', '{"text": "two\\nlines", "score": -1234}'


def rows(content, name="t.csv", schema=SCHEMA):
    return load_table(TableFile(name, content.encode() if isinstance(content, str) else content), schema).rows


def values(content, name="t.csv"):
    return [(row.text("text"), row.number("score")) for row in rows(content, name)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n"])
def test_encodings_and_line_ends(encoding, newline):
    if (encoding, newline) == ("cp1252", "\r"):
        encoding = "mac_roman"  # only an old Mac ends its lines so
    assert values(CSV.replace("\n", newline).encode(encoding)) == CLEAN


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("cp1250", ["Stolicą Polski jest Warszawa, która leży nad Wisłą.", "Łódź też leży w Polsce."]),
        ("cp1251", ["Столица России — Москва.", "Это Санкт-Петербург."]),
        ("gbk", ["中国的首都是北京。", "上海是最大的城市。"]),
        ("cp932", ["日本の首都は東京です。", "大阪ではありません。"]),
        ("cp1253", ["Η Αθήνα είναι η πρωτεύουσα.", "Δεν ξέρω."]),
        ("cp1252", ["La capitale, c’est Paris.", "Elle est située sur la Seine."]),
    ],
)
def test_excels_code_pages_are_read_and_named(encoding, texts):
    data = "".join(f"{text};1\r\n" for text in texts).encode(encoding)
    table = load_table(TableFile("t.csv", b"text;score\r\n" + data), SCHEMA)
    assert [row.text("text") for row in table.rows] == texts
    [warning] = table.warnings
    assert "on line 2" in warning and "save it as UTF-8" in warning


@pytest.mark.parametrize(
    ("word", "encoding"), [("Łódź", "cp1250"), ("Москва", "cp1251"), ("Αθήνα", "cp1253"), ("東京", "cp932")]
)
def test_one_word_of_another_alphabet_is_refused_and_not_garbled(word, encoding):
    table = f"text,score\nWhat is the capital of Peru?,1\nWhat did we see in the city of {word}?,1\n"
    with pytest.raises(SemieError, match=r"not Unicode.*line 3.*UTF-8"):
        load_table(TableFile("t.csv", table.encode(encoding)), SCHEMA)


def test_a_guess_from_too_few_letters_is_shown_by_every_reader(caplog):
    [question] = read_questions(TableFile("q.txt", "Where is Zürich?".encode("mac_roman")))
    [warning] = caplog.messages
    assert repr(question.question) in warning


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["Oslo", "Tromsø", r"$5~{\rm m}$ or $x^{~2~}$", "a+b-c +AGE-"])
def test_unicode_is_read_with_no_warning(encoding, text):
    table = load_table(TableFile("t.txt", text.encode(encoding)), SCHEMA)
    assert (table.rows[0].text("text"), table.warnings) == (text, [])


@pytest.mark.parametrize("text", ["€5\n£6", "→ 5 ✓", "−0.5 €", "coding: cp1252 é"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_short_texts_of_symbols(text, encoding):
    assert [row.text("text") for row in rows(text.encode(encoding), "t.txt")] == text.split("\n")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", 'text;score\n café, 5 €;-0,5\n"two\nlines";-1.234\n'),
        ("t.tsv", 'Score\tTEXT\n−0.5\t café, 5 €\n-1,234\t"two\nlines"'),
        ("excel.txt", 'text\tscore\n café, 5 €\t-.5\n"two\nlines"\t-1.234E3'),
        ("t.csv", "sep=,\nText, as sampled on Monday\n\n" + CSV + ",\n\n"),
        ("t.csv", ',Reply ,Score,\n0," café, 5 €",-0.5,\n,,,\n1,"two\nlines",-1 234,\n'),
        ("t.csv", 'score, text\n-0.5, " café, 5 €"\n-1234, "two\nlines"\n'),
        ("t.csv", 'text,score\n" café, 5 €",-0.5\n\ufefftext,score\n"two\nlines",-1234\n'),
        ("t.csv", 'text,score\n"\x1b[32m café, 5 €\x1b[0m",－０．５\n"two\nlines\0\0",-1234\n'),
        ("pasted", f"```csv\n{CSV}```\n"),
        ("t.csv.gz", gzip.compress(CSV.encode(), mtime=0)),
        ("t.jsonl", f"{FIRST}\n\n{SECOND}"),
        ("t.json", f"[{FIRST},\n{SECOND}]"),
        ("t.json", f'{{"model": "m", "n": {{"a": 1}}, "samples" : [{FIRST}, {SECOND}]}}'),
        ("t.json", f'{{"output": "runs/1", "rows": [{FIRST}, {SECOND}]}}'),
        ("pasted", f"{FIRST}\n{SECOND}\n"),
    ],
)
def test_forms_of_one_table(name, content):
    assert values(content, name) == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("t.txt", " Oslo, I think \n\ntext\n[1] no\n", [" Oslo, I think", "text", "[1] no"]),
        ("t.txt", "Text, mostly\nOslo", ["Text, mostly", "Oslo"]),
        ("t.txt", "Text\nOslo", ["Oslo"]),
        ("t.csv", "text\nOslo, I think\n", ["Oslo, I think"]),
        ("t.csv", "score, text\n1,  Oslo\n2, Bern", [" Oslo", "Bern"]),
        ("t.csv", "reply,text\nno,yes", ["yes"]),
        ("t.tsv", 'text\tscore\n"No," she said\t1', ['"No," she said']),
        ("t.json", '["Oslo", " Bern"]', ["Oslo", " Bern"]),
        ("t.jsonl", '{"text": 1.50}\n{"text": "\\ud83d"}', ["1.50", "\ufffd"]),
    ],
)
def test_text_is_kept_as_written(name, content, texts):
    assert [row.text("text") for row in rows(content, name)] == texts


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        ("t.csv", "Title\n\n" + CSV + "\nlast,1", [4, 5, 8]),
        ("t.jsonl", f"\n{FIRST}\n\n{SECOND}", [2, 4]),
        ("t.txt", "\na\n\nb", [2, 4]),
    ],
)
def test_rows_know_their_line(name, content, lines):
    assert [row.line for row in rows(content, name)] == lines


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", 'text,score\na,"1,234"', "line 2: score is '1,234', which could mean 1234 or 1.234"),
        ("t.csv", "text;score\na;1.234", "line 2: .* could mean"),
        ("t.csv", "text;score\na;0,5\nb;0.5\nc;1,234", "line 4: .* could mean"),
        ("t.csv", "text,score\na,-0,5", "line 2: 3 cells under a header of 2"),
        ("t.csv", "text,score\na,1e999", "not a finite number"),
        ("t.csv", 'text,score\na,1\n"b,2\nc,3', "line 3: a quote does not close"),
        ("t.csv", "name,score\na,1", "line 1: no text column; .* 'name' or 'score'"),
        ("t.csv", "reply,output\na,b", "both 'reply' and 'output'"),
        ("t.csv", "text,score\n", "has no rows"),
        ("t.csv", " \n", "is empty"),
        ("t.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        ("t.xlsx", b"PK\x03\x04", "save the table as CSV"),
        ("t.gz", b"\x1f\x8bnot gzip", "damaged"),
        ("t.jsonl", f'{FIRST}\n{{"text": "a', "line 2: not valid JSON"),
        ("t.jsonl", '{"text": "a", "text": "b"}', "both 'text' and 'text'"),
        ("t.json", '[{"text": ["a", "b"]}]', "holds a list"),
        ("t.json", "[1]", "expected an object with text"),
    ],
)
def test_messages_name_the_cause(name, content, message):
    with pytest.raises(SemieError, match=message):
        values(content, name)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.txt", b"a" * 1_000_001, "limit of 1 MB"),
        ("t.gz", gzip.compress(bytes(1_000_000), mtime=0) * 900, "limit of 1 MB"),
        ("t.txt", b"a\n" * 400_000, "limit of 100 rows"),
        ("t.json", b"[" * 900_000, "limit of 32 levels"),
        ("t.json", b'{"text": "a", "x": ' + b"[" * 32 + b"]" * 32 + b"}", "limit of 32 levels"),
        ("t.csv", b"text\n" + b"a" * 200_000, "limit of 131,072 characters"),
    ],
    ids=["size", "unpacked size", "rows", "endless nesting", "nesting", "cell"],
)
def test_limits_are_named_and_quick(name, content, message):
    start = time.process_time()
    with pytest.raises(SemieError, match=message):
        rows(content, name, replace(SCHEMA, max_megabytes=1, max_rows=100))
    assert time.process_time() - start < 1


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SemieError, match=r"Cannot read .*gone\.csv"):
        load_table(TableFile(str(tmp_path / "gone.csv")), SCHEMA)
