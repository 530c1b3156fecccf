import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semie.bench.results.report import report
from semie.bench.results.rows import ResultRow, read_results
from semie.errors import SemieError
from semie.tables import TableFile

SEVEN = {
    "model": "é",
    "dataset": "d",
    "problem": "17",
    "decoder": "semie",
    "budget": 5,
    "correct": True,
    "generated_tokens": 414,
}
EXTRAS = {
    "variant": "judge=none",
    "computed_tokens": 300,
    "judge_pairs": 9,
    "seconds": 1.5,
    "seed": 2**63 + 1,
    "trace": "t/17.gz",
}


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode(errors="replace")


def test_seven_keys_suffice_and_the_rest_are_kept(tmp_path):
    (tmp_path / "results.jsonl").write_bytes(lines(SEVEN | {"problem": 17, "unknown": [1]}, SEVEN | EXTRAS))
    assert read_results(TableFile(str(tmp_path))) == [ResultRow(**SEVEN), ResultRow(**SEVEN, **EXTRAS)]


def test_names_match_however_they_were_typed():
    assert read_results(TableFile("results.jsonl", lines(SEVEN | {"model": " e\u0301", "problem": 17.0}))) == [
        ResultRow(**SEVEN)
    ]


def test_letter_case_makes_no_second_configuration():
    clean = [SEVEN | {"problem": "a", "decoder": decoder, "variant": "m=1,L=4"} for decoder in ("semie", "Mine")]
    typed = [{key: row[key].upper() for key in ("model", "dataset", "problem", "decoder", "variant")} for row in clean]
    rows = read_results(
        TableFile("results.jsonl", lines(clean[0] | {"decoder": "Semie"}, clean[1], *(SEVEN | row for row in typed)))
    )
    assert rows == [ResultRow(**row | {"problem": problem}) for problem in "aA" for row in clean]


def test_rows_from_a_spreadsheet():
    table = "Model;Dataset;Problem;Decoder;Budget;Correct;Generated tokens\né;d;17;semie;5,0;1;414"
    assert read_results(TableFile("r.csv", table.encode("cp1252"))) == [ResultRow(**SEVEN)]


def test_a_file_cut_at_any_byte_keeps_its_whole_rows():
    data = lines(SEVEN, SEVEN | {"problem": "18"})
    for cut in range(len(data) + 1):
        assert len(read_results(TableFile("results.jsonl", data[:cut]))) == data[:cut].count(b"}")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lines(SEVEN)[:30] + b"\n" + lines(SEVEN), "not valid JSON"),
        (lines(SEVEN, SEVEN), "line 2: repeats .* line 1"),
        (lines({"model": "m"}), "no dataset column"),
        (lines(SEVEN | {"correct": 0.5}), "correct is '0.5'"),
        (lines(SEVEN | {"budget": 2.5}), "budget must be a whole number"),
        (lines(SEVEN | {"generated_tokens": -1}), "generated_tokens is -1"),
        (lines(SEVEN | {"generated_tokens": float("nan")}), "generated_tokens is empty"),
    ],
)
def test_mistakes(data, message):
    with pytest.raises(SemieError, match=message):
        read_results(TableFile("results.jsonl", data))


VALUES = st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=4) | st.just([])


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.dictionaries(st.sampled_from([*SEVEN, *EXTRAS]), VALUES, max_size=2), st.just(b"") | st.binary(max_size=6))
def test_any_rows_give_a_report_or_a_message(changes, tail):
    try:
        rows = read_results(TableFile("results.jsonl", lines(SEVEN | {"decoder": "beam"}, SEVEN | changes) + tail))
    except SemieError as error:
        assert str(error).isprintable()
    else:
        assert json.loads(json.dumps(report(rows), allow_nan=False))["panels"]
