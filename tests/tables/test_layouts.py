"""Logs of evaluation tools, and the user's own choice of columns."""

import io
import json
import math
import zipfile

import pandas as pd
import pytest

from semie.errors import SemieError
from semie.tables import TableFile
from semie.tables.layouts import parse_columns
from semie.tables.questions import read_questions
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
        (("txet=got.said",), "chosen for 'txet'. Columns can be chosen for text, "),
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
    assert "an exported table of results" in semie_cli("cluster", tmp_path / "out.csv")[2]
    (tmp_path / "r.csv").write_text("answer,gold,told\n2,3,So 3.")
    flags = ("--dataset", "gsm8k", "--column", "response=told", "--column", "gold=gold")
    assert semie_cli("grade", tmp_path / "r.csv", *flags)[1].startswith("1 of 1 correct")


FERRY, BUS = "The ferry leaves at nine. It takes no cars.", "The last bus goes at ten."
PHOENIX = f"reference,input,output\n{FERRY},When is the ferry?,At nine.\n{BUS},When is the last bus?,At six.\n"


@pytest.mark.parametrize("reader", [load_samples, read_questions])
def test_a_reference_in_sentences_may_be_a_gold_or_a_source(reader):
    with pytest.raises(SemieError, match=r"line 2: .*--column gold=reference or --column context=reference"):
        reader(TableFile("s.csv", PHOENIX.replace("input", "query")))


@pytest.mark.parametrize(
    ("data", "columns", "gold", "context"),
    [
        (PHOENIX, ["context=reference"], (), FERRY),
        (PHOENIX, ["gold=reference"], (FERRY,), ""),
        (PHOENIX.replace("input,output", "user_input,response"), [], (FERRY,), ""),
        (f"reference,context,output\n{BUS},{FERRY},At nine.", [], (BUS,), FERRY),
        ("reference,input,output\nSt. Ives,Where to?,Ives.", [], ("St. Ives",), ""),
    ],
    ids=["chosen source", "chosen gold", "Ragas", "beside a source", "short"],
)
def test_a_reference_is_read_where_its_role_is_clear(data, columns, gold, context):
    row = read(data, *columns).rows[0]
    assert (row.gold, row.context) == (gold, context)


DEEPEVAL = {"input": "When?", "actualOutput": "At nine.", "expectedOutput": "nine", "success": True}
PASSAGES = [
    {"metadata": {"page": 1}, "page_content": FERRY, "type": "Document"},
    {"lc": 1, "type": "constructor", "kwargs": {"page_content": FERRY}},
    {"node": {"id_": "a", "text": FERRY}, "score": 0.8},
]


@pytest.mark.parametrize(
    "data",
    [
        json.dumps({"testRunData": {"testCases": [DEEPEVAL | {"context": None, "retrievalContext": [FERRY]}]}}),
        json.dumps({"testCases": [DEEPEVAL | {"context": [FERRY], "retrievalContext": None}]}),
        json.dumps([DEEPEVAL | {"context": [BUS], "retrievalContext": [FERRY]}]),
        *(lines({"input": "When?", "context": [each], "answer": "At nine."}) for each in PASSAGES),
        lines({"query": "When?", "result": "At nine.", "source_documents": PASSAGES[:1]}),
    ],
)
def test_a_retrievers_passages_are_the_source(data):
    [row] = read(data).rows
    assert (row.question, row.text, row.context) == ("When?", "At nine.", FERRY)
    assert row.gold == (("nine",) if "expectedOutput" in data else ())


def inspect_log(*choices):
    samples = [{"id": 1, "epoch": 1, "input": "When?", "output": {"choices": [each]}} for each in choices]
    return json.dumps({"eval": {"task": "quiz"}, "samples": samples})


def test_reasoning_parts_are_no_part_of_the_answer():
    parts = [{"type": "reasoning", "reasoning": "Ten? No."}, {"type": "text", "text": "At nine."}, {"type": "image"}]
    assert grouped(inspect_log({"message": {"role": "assistant", "content": parts}})) == {"When?": ["At nine."]}


@pytest.mark.parametrize(
    "data",
    [
        inspect_log(*({"message": {"content": "At"}, "stop_reason": why} for why in ("max_tokens", "stop"))),
        inspect_log(*({"message": {"content": "At"}, "stop_reason": why} for why in ("model_length", "stop"))),
        "text,finish_reason\nAt,length\nAt,stop",
        lines({"samples": ["At", "At"], "finish_reasons": ["MAX_TOKENS", "STOP"]}),
        lines(
            *(
                {"vars": {}, "prompt": {}, "provider": {}, "response": {"output": "At", "finishReason": why}}
                for why in ("length", "stop")
            )
        ),
    ],
)
def test_a_text_that_stopped_at_the_limit_is_cut(data):
    assert [row.cut for row in read(data).rows] == [True, False]


def test_a_packed_inspect_log_is_told_how_to_unpack():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("header.json", "{}")
    with pytest.raises(SemieError, match="inspect log convert --to json"):
        read(data.getvalue())


def test_uqlms_frame_keeps_its_weights():
    row = {"prompt": "When?", "response": "Nine", "sampled_responses": ["Nine", "Ten"], "logprob": [{"logprob": -1}]}
    file = read(lines(row | {"sampled_logprob": [[{"logprob": -1}], [{"logprob": -2}, {"logprob": -0.5}]]}))
    assert ([row.logprob for row in file.rows], file.warnings) == ([-1, -1, -2.5], [])


@pytest.mark.parametrize("key", ["question", "problem", "prompt"])
def test_lm_eval_keeps_the_question_under_the_data_sets_own_name(key):
    file = read(lines({"doc_id": 0, "doc": {key: "2 + 3?"}, "target": "5", "resps": [["5"]]}))
    assert file.rows[0].question == "2 + 3?" and f"questions from 'doc.{key}'" in file.notes[0]


def test_the_note_names_no_path_that_held_nothing():
    [note] = read(lines({"doc_id": 0, "doc": {"riddle": "2 + 3?"}, "target": "5", "resps": [["5"]]})).notes
    assert "questions from" not in note and note.endswith("Not used: 'doc'.")
