"""Logs of evaluation tools, and the user's own choice of columns."""

import json
import math

import pandas as pd
import pytest

from semie.errors import SemieError
from semie.tables import TableFile
from semie.tables.layouts import parse_columns
from semie.tables.samples import load_samples
from tests.tables.test_sample_files import completion, lines

ASKED = {"Longest river?": ["Nile", "Nile", "Po"], "Lightest metal?": ["lithium"] * 3}
DRAWS = [(n, question, text) for n, (question, texts) in enumerate(ASKED.items()) for text in texts]
LM_EVAL = [
    {"doc_id": n, "doc": {"question": question}, "target": gold, "resps": [texts], "filter": kind, "arguments": {}}
    for kind in ("strict-match", "flexible-extract")
    for n, (question, gold, texts) in enumerate([("2 + 3?", "2+3=5\n#### 5", ["So 5."]), ("4 + 4?", "#### 8", ["9"])])
]
INSPECT = {
    "eval": {"task": "quiz"},
    "samples": [{"id": n, "epoch": 1, "input": asked, "output": completion([text])} for n, asked, text in DRAWS],
    "reductions": [{"scorer": "match", "samples": [{"value": 1}]}],
}
PROMPTFOO = {
    "config": {"prompts": ["{{q}}"]},
    "results": {
        "prompts": [{"raw": "{{q}}"}],
        "results": [
            {"vars": {}, "prompt": {"raw": asked}, "provider": {"id": "m"}, "response": {"output": text}}
            for _, asked, text in DRAWS
        ],
    },
}
OWN = [{"ask": {"words": asked}, "got": [{"said": text}], "response": "200 OK"} for _, asked, text in DRAWS]


def read(data, *columns):
    return load_samples(TableFile("s", data, parse_columns(columns)))


def grouped(data, *columns):
    texts = {}
    for row in read(data, *columns).rows:
        texts.setdefault(row.group, []).append(row.text)
    return texts


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(INSPECT, indent=1),
        json.dumps(PROMPTFOO),
        "User Input,retrieved_contexts,RESPONSE\n" + "".join(f"{q},['A note.'],{text}\n" for _, q, text in DRAWS),
        *(
            f"question,{names}\n" + "".join(f"{question},{','.join(texts)}\n" for question, texts in ASKED.items())
            for names in ("answer_1,answer_2,answer_3", "answer,sample1,sample2", "Response 1,Response 2,Response 3")
        ),
        lines(*({"id": f"r{len(q)}", "custom_id": q, "response": {"body": completion(t)}} for q, t in ASKED.items())),
    ],
    ids=["Inspect", "promptfoo", "Ragas", "numbered", "an answer and samples", "spaced", "batch"],
)
def test_each_tools_file_gives_the_same_groups(data):
    assert grouped(data) == ASKED


def test_a_test_that_promptfoo_could_not_run_is_left_out():
    failed = {"vars": {}, "prompt": {"raw": "Longest river?"}, "provider": {"id": "m"}, "error": "Rate limit"}
    assert grouped(lines(failed, *PROMPTFOO["results"]["results"])) == ASKED


def test_lm_eval_logs_each_problem_once_for_each_filter(semie_cli, tmp_path):
    (tmp_path / "log.jsonl").write_text(lines(*LM_EVAL))
    assert semie_cli("grade", "--dataset", "gsm8k", tmp_path / "log.jsonl")[1].startswith("1 of 2 correct")
    assert [(row.question, row.text, row.gold) for row in read(lines(*LM_EVAL)).rows] == [
        ("2 + 3?", "So 5.", ("5",)),
        ("4 + 4?", "9", ("8",)),
    ]


@pytest.mark.parametrize("failure", [None, {"status_code": 400, "body": {"error": {"message": "Too long."}}}])
def test_a_failed_request_is_left_out_with_a_warning(failure):
    data = lines({"custom_id": "a", "response": failure}, {"custom_id": "b", "response": {"body": completion("xxy")}})
    assert grouped(data) == {"b": ["x", "x", "y"]}
    assert read(data).warnings == ["Left out 1 empty or failed sample (line 1)."]


@pytest.mark.parametrize(
    "data",
    [lines(*OWN), json.dumps({"log": {"rows": OWN}}), pd.DataFrame(OWN).to_csv(), pd.DataFrame(OWN).to_parquet()],
)
def test_a_chosen_path_wins_in_every_format(data):
    assert (
        grouped(data, "text=got.said", "Question=ask.words")
        == grouped(data, "text=got.0.said", "group=ask.words")
        == ASKED
    )


def test_a_name_may_hold_dots_and_a_choice_settles_a_tie():
    assert grouped("a.b,output,reply\nx,y,z", "text=a.b") == {"": ["x"]}
    assert grouped("sample,output,reply\nx,y,z", "text=reply") == {"": ["z"]}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ((), "no text column; choose one with --column text=PATH, where PATH is 'ask.words' or 'got.said'"),
        (("text=got.told",), "nothing at 'got.told'; .* 'ask.words' or 'got.said'"),
        (("text=got.said", "gold=key"), "nothing at 'key'"),
        (("txet=got.said",), "no role 'txet'. It has text, "),
        (("text",), "ROLE=PATH"),
        (("text=a", "text=b"), "once"),
    ],
)
def test_a_refusal_lists_what_could_be_meant(columns, message):
    with pytest.raises(SemieError, match=message):
        read(lines(*({"ask": row["ask"], "got": row["got"]} for row in OWN)), *columns)


def test_right_and_wrong_are_grades():
    assert [row.correct for row in read("text,correct\na,right\nb,Wrong").rows] == [True, False]


def test_the_commands_take_columns_and_refuse_their_own_export(semie_cli, tmp_path):
    (tmp_path / "own.jsonl").write_text(lines(*OWN))
    flags = ("--judge", "exact", "--column", "text=got.said", "--column", "question=ask.words")
    said = semie_cli("cluster", tmp_path / "own.jsonl", *flags, "--json", "--csv", tmp_path / "out.csv")[1]
    entropies = [group["semantic_entropy"] for group in json.loads(said)["groups"]]
    assert entropies == pytest.approx([math.log(3) - 2 / 3 * math.log(2), 0])
    assert "the figures that semie cluster and Questions export" in semie_cli("cluster", tmp_path / "out.csv")[2]
    (tmp_path / "r.csv").write_text("answer,gold,told\n2,3,So 3.")
    flags = ("--dataset", "gsm8k", "--column", "response=told", "--column", "gold=gold")
    assert semie_cli("grade", tmp_path / "r.csv", *flags)[1].startswith("1 of 1 correct")
