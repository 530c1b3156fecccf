"""Labelled pairs, as paraphrase data sets and our own export lay them out."""

import json

import pytest

from semie.errors import SemieError
from semie.explain.pairs import labelled_pairs
from semie.tables import TableFile
from semie.tables.layouts import parse_columns
from semie.tables.pairs import load_pairs

PAIRS = [("It rains.", "Rain falls.", True), ("It rains.", "It is dry.", False)]
ROWS = "It rains.,Rain falls.,1\nIt rains.,It is dry.,0\n"


def read(data, *columns):
    rows = load_pairs(TableFile("pairs", data, parse_columns(columns))).rows
    return [(*(sample.text for sample in pair.samples), pair.same) for pair in labelled_pairs(rows)]


@pytest.mark.parametrize(
    "data",
    [
        "first,second,same\n" + ROWS,
        "sentence1,sentence2,label\n" + ROWS,
        "Text A,Text B,Same\n" + ROWS,
        "text_1,text_2,same\n" + ROWS,
        "id\tquestion1\tquestion2\tis_duplicate\n7\tIt rains.\tRain falls.\t1\n7\tIt rains.\tIt is dry.\t0",
        json.dumps([{"question": "And outside?", "answer_1": a, "answer_2": b, "same": same} for a, b, same in PAIRS]),
        "group,text,same\n1,It rains.,yes\n1,Rain falls.,\n2,It rains.,no\n2,It is dry.,no",
        "pair,text,label\n1,It rains.,1\n1,Rain falls.,1\n2,It rains.,0\n2,It is dry.,0",
        json.dumps([{"samples": [a, b], "same": same} for a, b, same in PAIRS]),
    ],
)
def test_each_layout_gives_the_same_pairs(data):
    assert read(data) == PAIRS


def test_both_texts_keep_the_rows_question_and_prefix():
    file = load_pairs(TableFile("p.csv", "question,prefix,a,b,same\nAnd outside?,It, rains, pours,1"))
    assert [(row.question, row.prefix, row.text) for row in file.rows] == [
        ("And outside?", "It", " rains"),
        ("And outside?", "It", " pours"),
    ]
    assert file.notes[0].startswith("Took first texts from 'a'; second texts from 'b'; labels from 'same'")


def test_other_names_can_be_chosen():
    assert read("was,now,ok\n" + ROWS, "first=was", "second=now", "same=ok") == PAIRS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("was,now,ok\n" + ROWS, "--column first=PATH, where PATH is 'was', 'now' or 'ok'"),
        ("text1,text2,ok\n" + ROWS, "no same column"),
        ("text1,now,same\n" + ROWS, "no second column"),
        ("text1,text2,label\nIt rains.,It pours.,3.8", "line 2: same is '3.8'; write true or false"),
        ("text1,text2,label\nIt rains.,,1", "line 2: second is empty"),
    ],
)
def test_a_refusal_names_the_cause(data, message):
    with pytest.raises(SemieError, match=message):
        read(data)


def test_the_command_reads_one_pair_a_row(semie_cli, tmp_path):
    (tmp_path / "pairs.csv").write_text("sentence1,sentence2,label\n" + ROWS)
    score = json.loads(semie_cli("score", tmp_path / "pairs.csv", "--judge", "exact", "--json")[1])
    assert (score["same_pairs"], score["different_pairs"], score["mistakes"]) == (1, 1, ["1"])
