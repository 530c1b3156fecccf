"""Files of samples, as other tools write them."""

import io
import json
import math
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest

from semie.equations import semantic_entropy
from semie.errors import SemieError
from semie.tables import TableFile
from semie.tables.logprobs import NO_MASS
from semie.tables.samples import load_samples

TWO_TO_ONE = math.log(3) - 2 / 3 * math.log(2)
LISTS = {"River?": ["Nile", "it's the Po", "Nile"], "Metal?": ["tin", "lead", "lead"]}


def lines(*records):
    return "\n".join(map(json.dumps, records))


def groups(data, name="s"):
    texts = defaultdict(list)
    for row in load_samples(TableFile(name, data)).rows:
        texts[row.group].append(row.text)
    return texts


def entropy(data, name="s"):
    rows = load_samples(TableFile(name, data)).rows
    return semantic_entropy([row.text for row in rows], [row.logprob or 0 for row in rows])


def warning(data, name="s"):
    [only] = load_samples(TableFile(name, data)).warnings
    return only


def every_format(records):
    frame = pd.DataFrame(records)
    frame.to_excel(workbook := io.BytesIO())
    parquet = frame.to_parquet()
    yield from [lines(*records), frame.to_csv().encode(), frame.to_json(), parquet, workbook.getvalue()]
    yield json.dumps({"data": frame.to_dict("list"), "metadata": {"temperature": 1}})
    yield pd.read_parquet(io.BytesIO(parquet)).to_csv()  # now NumPy spells the lists, with no commas


def completion(texts, **choice):
    choices = [{"index": 0, "message": {"role": "assistant", "content": text}, **choice} for text in texts]
    return {"id": "c", "object": "chat.completion", "model": "m", "choices": choices, "usage": {"total_tokens": 9}}


@pytest.mark.parametrize("column", ["text", "response", "responses", "samples", "generations"])
def test_a_list_of_samples_for_each_question(column):
    for data in every_format([{"question": question, column: texts} for question, texts in LISTS.items()]):
        assert groups(data) == LISTS


@pytest.mark.parametrize("names", [("prompt", "response"), ("prompts", "responses")])
def test_a_response_counts_with_its_samples(names):
    asked = [("Metal?", "tin", ["tin", "tin"], True), ("Metal?", "zinc", ["iron", "gold"], False)]
    for data in every_format([dict(zip([*names, "sampled_responses", "correct"], row, strict=True)) for row in asked]):
        assert groups(data) == {"Metal?": ["tin"] * 3, "Metal? (2)": ["zinc", "iron", "gold"]}
        file = load_samples(TableFile("s", data))
        assert [(row.text, row.correct) for row in file.rows if row.is_answer] == [("tin", True), ("zinc", False)]
        assert f"samples from 'sampled_responses'; judged responses from '{names[1]}'" in file.notes[0]
        assert not file.warnings


def test_log_probabilities_beside_a_response_and_its_samples():
    tokens = [{"token": "t", "logprob": -0.5}, {"token": "in", "logprob": -0.25}]
    record = {"prompt": "Metal?", "response": "tin", "sampled_responses": ["tin", "zinc"], "logprobs": tokens}
    for data in every_format([record | {"sampled_logprobs": [tokens, tokens[:1]]}]):
        assert [(row.logprob, row.tokens) for row in load_samples(TableFile("s", data)).rows] == [(-0.75, 2)] * 2 + [
            (-0.5, 1)
        ]
    assert {row.logprob for row in load_samples(TableFile("s", lines(record))).rows} == {None}
    assert "Log probabilities were not used" in warning(lines(record))


def test_lists_that_run_beside_the_samples():
    record = {"question": "Metal?", "text": ["tin", "", "zinc"], "logprob": [-1, -2, -3], "correct": [1, 0, 0]}
    rows = load_samples(TableFile("s", lines(record))).rows
    assert [(row.text, row.logprob, row.correct) for row in rows] == [("tin", -1, True), ("zinc", -3, False)]
    with pytest.raises(SemieError, match="3 samples need a list of 3 log probabilities"):
        load_samples(TableFile("s", lines(record | {"logprob": [-1, -2]})))


def test_answers_that_are_lists_stay_whole():
    table = "question,text\n" + "Sort it,\"['a', 'b']\"\n" * 2
    assert groups(table) == {"Sort it": ["['a', 'b']"] * 2} and "look like lists" in warning(table)
    assert groups('text\n"[1, 2]"\n"[2, 1]"', "s.csv") == {"": ["[1, 2]", "[2, 1]"]}
    assert groups("question,samples\nSum?,[7 7 8]") == {"Sum?": ["7", "7", "8"]}


def test_a_list_that_was_cut_short_is_refused():
    cell = np.array2string(np.array(["tin"] * 9), threshold=4)
    with pytest.raises(SemieError, match="line 2: text starts as a list"):
        groups(f"question,text\nMetal?,{cell}")


def test_chat_completions():
    one = completion(LISTS["River?"])
    assert entropy(json.dumps(one, indent=1)) == pytest.approx(TWO_TO_ONE)
    assert groups(lines(one, completion(LISTS["Metal?"]))) == {"c": LISTS["River?"], "c (2)": LISTS["Metal?"]}
    batch = [{"custom_id": key, "response": {"body": completion(texts)}} for key, texts in LISTS.items()]
    logged = [{"messages": [{"role": "user", "content": q}], "response": completion(t)} for q, t in LISTS.items()]
    assert groups(lines(*batch)) == groups(lines(*logged)) == LISTS
    assert groups(pd.DataFrame(logged).to_csv()) == groups(pd.DataFrame(logged).to_parquet()) == LISTS
    assert groups(lines(logged[0])) == groups(lines(batch[0])) == {"River?": LISTS["River?"]}


def test_a_choice_brings_its_log_probability_and_its_end():
    chat = completion(["tin"], finish_reason="length", logprobs={"content": [{"logprob": -1}, {"logprob": -2}]})
    old = {"choices": [{"text": "tin", "index": 0, "logprobs": {"token_logprobs": [-1, -2]}}]}
    [first], [second] = (load_samples(TableFile("s", lines(record))).rows for record in (chat, old))
    assert (first.logprob, first.tokens, first.cut, second.logprob) == (-3, 2, True, -3)


def test_the_options_of_a_question_are_no_samples():
    record = {"question": "Metal?", "choices": ["tin", "oak"]}
    assert groups(lines(*[record | {"response": "A"}] * 2)) == {"Metal?": ["A", "A"]}
    with pytest.raises(SemieError, match="no text column"):
        groups(lines(record))


def test_a_column_that_numbers_the_samples():
    table = "prompt,sample,{}\nq,1,tin\nq,2,tin\nr,1,Po\nr,2,Po\n"
    assert groups(table.format("output")) == groups(table.format("response")) == {"q": ["tin"] * 2, "r": ["Po"] * 2}
    with pytest.raises(SemieError, match="'sample' seems to hold the samples' numbers"):
        groups(table.format("said"))
    assert groups("prompt,sample\nq,18\nq,20") == {"q": ["18", "20"]}


@pytest.mark.parametrize("header", ["sample,output", "output,prediction", "response,sampled_responses"])
def test_two_columns_of_texts(header):
    with pytest.raises(SemieError, match=r"both .* could be"):
        groups(f"{header}\ntin,zinc\ntin,lead", "s.csv")


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("question_id,text\n1,a\n1.0,a\n2,b\n2,b", {"1": ["a", "a"], "2": ["b", "b"]}),
        ("id,text\nx,a\ny,b\nx,a", {"x": ["a", "a"], "y": ["b"]}),
        ("id,text\nx,a\ny,b", {"": ["a", "b"]}),
        ("qid,question,text\n1,Why?,a\n1,Why?,a\n2,Why?,b", {"1": ["a", "a"], "2": ["b"]}),
        ("qid,question,text\n1,Why?,a\n2,How?,b\n2,How?,b", {"Why?": ["a"], "How?": ["b", "b"]}),
        ("task_id,question,text\n1,Why?,a\n2,Why?,b", {"Why?": ["a", "b"]}),
    ],
)
def test_what_makes_a_group(table, expected):
    assert groups(table) == expected


@pytest.mark.parametrize(
    ("first", "second", "logprobs"),
    [
        ([-0.25, -0.5], [-2, 3e-7], [-0.75, -2]),
        (-1, -math.inf, [-1, NO_MASS]),
        (-1, 2e-7, [-1, 0]),
    ],
)
def test_log_probabilities_as_models_give_them(first, second, logprobs):
    records = [{"text": "tin", "logprobs": first}, {"text": "zinc", "logprobs": second}]
    for data in [lines(*records), pd.DataFrame(records).to_csv(), pd.DataFrame(records).to_parquet()]:
        assert [row.logprob for row in load_samples(TableFile("s", data)).rows] == logprobs
    share = 1 / (1 + math.exp(logprobs[1] - logprobs[0]))
    assert entropy(lines(*records)) == pytest.approx(-sum(p * math.log(p) for p in (share, 1 - share) if p))


@pytest.mark.parametrize(
    ("values", "message"),
    [((3e-9, 1e-12), "is it a probability"), ((-1, 0.01), "at most 0"), (("-inf", "-inf"), "has probability 0")],
)
def test_what_is_no_log_probability(values, message):
    with pytest.raises(SemieError, match=message):
        groups("text,logprob\ntin,{}\nzinc,{}".format(*values))


def test_token_counts():
    rows = load_samples(TableFile("s.csv", "text,tokens\ntin,\"1,200\"\nzinc,\"['z', 'inc']\"\nlead,")).rows
    assert [row.tokens for row in rows] == [1200, 2, None]
    assert "'tokens' was not used" in warning("text;tokens\ntin;1.000\nzinc;3", "s.csv")


def test_empty_samples_are_left_out_unless_they_say_something():
    table = "question,text,logprob\nq,tin,-1\nq,,\nq, ,-3\nq,tin,-1"
    assert (
        groups(table) == {"q": ["tin", "tin"]}
        and warning(table) == "Left out 2 empty or failed samples (lines 3 and 4)."
    )
    assert groups("prefix,text\nIt is,\nIt is, tin") == {"": ["", " tin"]}
    assert groups("is_answer,text\ntrue,\nfalse,tin") == {"": ["", "tin"]}


@pytest.mark.parametrize(
    ("content", "name", "texts"),
    [
        ("text\nsound\nvideo", "pasted", ["text", "sound", "video"]),
        ("text\nsound\ntext", "s.txt", ["text", "sound", "text"]),
        ("Text\nsound\nvideo", "s.txt", ["sound", "video"]),
    ],
)
def test_a_first_line_that_may_be_a_heading(content, name, texts):
    assert groups(content, name) == {"": texts} and "heading" in warning(content, name)


def test_lines_that_hold_the_names_of_columns():
    for pasted in ["output\nresponse", "Two ends\ninput, output\nIn and out", "input, output\nBoth ends"]:
        assert groups(pasted) == {"": pasted.split("\n")}


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("question,text\nq,tin\nr,Po", "Every group has one sample"),
        ("item,text\nq,tin\nr,Po", "If 'item' tells questions apart"),
        ("question,text\nq,tin\n,zinc\n,tin", "without a question form one group (lines 3 and 4)"),
        ("question,model,text\nq,m,tin\nq,n,tin", "different models"),
        ("question,answer,text\nq,tin,tin\nq,tin,zinc", "--column gold="),
        ("text,correct\ntin,0.7\nzinc,0.1", "'correct' was not used"),
    ],
)
def test_a_doubtful_reading_is_said(table, words):
    assert words in warning(table, "s.csv")


def test_a_thousand_questions_fit_and_lists_count_towards_the_limit():
    record = {"response": "tin " * 100, "sampled_responses": ["zinc " * 100] * 10, "gold": ["tin", "Sn"]}
    rows = load_samples(TableFile("s.jsonl", lines(*[record] * 1000).encode())).rows
    assert len(rows) == 11_000 and len({row.group for row in rows}) == 1000 and rows[-1].gold == ("tin", "Sn")
    with pytest.raises(SemieError, match="limit of 100,000"):
        load_samples(TableFile("s", lines({"question": "q", "samples": ["a"] * 100_001})))
