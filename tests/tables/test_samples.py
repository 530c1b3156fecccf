import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semie.errors import SemieError
from semie.tables import TableFile
from semie.tables.samples import SampleRow, load_samples

fuzz = settings(derandomize=True, deadline=None, database=None, max_examples=200)


def test_every_column(tmp_path):
    path = tmp_path / "s.csv"
    path.write_text("Group;Prefix;Text;Log Prob;Question;Same\n 7 ; He has; 9 left;-0,25;How many?;TRUE\n")
    assert load_samples(TableFile(str(path))).rows == [
        SampleRow(" 9 left", -0.25, " He has", "How many?", "7", True, 2)
    ]


def test_plain_lines_are_one_group():
    assert load_samples(TableFile("pasted", b"Oslo\n Bern")).rows == [
        SampleRow("Oslo", line=1),
        SampleRow(" Bern", line=2),
    ]


def test_questions_stand_in_for_groups():
    samples = load_samples(TableFile("s.csv", b"question,text,logprob\nWho?,Ada,-1\nWhere?,Oslo,\n")).rows
    assert [(sample.group, sample.logprob) for sample in samples] == [("Who?", -1), ("Where?", None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,logprob\na,-1\nb,0.4", "line 3: logprob is 0.4"),
        ("text,logprob\na,\nb,-1", "line 2: no logprob, but line 3"),
        ("words,logprob\na,-1", "line 1: no text column"),
        ("text,logprob\n,-1", "every text is empty"),
        ("group,text\n1,a\n,b", "line 3: group is empty"),
        ("text,same\na,maybe", "line 2: same is 'maybe'"),
    ],
)
def test_mistakes_name_their_row(content, message):
    with pytest.raises(SemieError, match=message):
        load_samples(TableFile("s.csv", content.encode()))


def check_result_or_message(data, name):
    try:
        samples = load_samples(TableFile(name, data)).rows
    except SemieError as error:
        assert str(error).startswith(name) and str(error).isprintable()
    else:
        assert samples and all(sample.logprob is None or sample.logprob <= 0 for sample in samples)
        "".join(sample.text + sample.prefix for sample in samples).encode()


NAMES = st.sampled_from(["s.csv", "s.tsv", "s.json", "s.txt"])
STARTS = st.sampled_from(["", "text,logprob\n", "text; same\n", "text\tgroup\n", '{"text":', '{"a":[', "```\n"])
PIECES = st.sampled_from([*',;\t\n\r "[]{}:\\-.01e\x1b', "text", '"text"', "null", "\n```", "\ufeff"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5), st.lists, max_leaves=3
)


@fuzz
@given(st.sampled_from([b"", b"\xff\xfe", b"\x1f\x8b", b"text\n"]), st.binary(), NAMES)
def test_any_bytes(start, data, name):
    check_result_or_message(start + data, name)


@fuzz
@given(STARTS, st.lists(PIECES, max_size=20), NAMES)
def test_any_broken_table(start, pieces, name):
    check_result_or_message((start + "".join(pieces)).encode(), name)


@fuzz
@given(
    st.lists(st.fixed_dictionaries({"text": VALUES}, optional=dict.fromkeys(["logprob", "same"], VALUES)), max_size=2)
)
def test_any_json_values(records):
    check_result_or_message(json.dumps(records).encode(), "s.json")
