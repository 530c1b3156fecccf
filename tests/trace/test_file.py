import gzip
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic_core import to_jsonable_python

from semie import SemieError, load_trace, save_trace
from semie.forking.edits import branch_from_node
from semie.settings import DECODERS
from semie.trace.file import parse_trace, trace_to_dict, trace_to_json
from semie.view.frames import Frames
from tests.support import by_last_initial, finish, judge_by, random_engine

TRACE = finish(random_engine(1), judge_by(by_last_initial), max_tokens=6, lookahead=2)


@pytest.mark.parametrize("name", ["run.json", "run.json.gz"])
@pytest.mark.parametrize("decoder", DECODERS)
def test_a_trace_comes_back_whole_with_its_branches(tmp_path, name, decoder):
    trace = finish(random_engine(2), decoder=decoder, max_tokens=8)
    trace = replace(trace, branches=(branch_from_node(trace, 1),))
    save_trace(trace, tmp_path / name)
    assert load_trace(tmp_path / name) == trace


def test_the_document_has_the_published_keys():
    document = trace_to_dict(TRACE)
    assert (document["format"], document["version"], document["decoder"], document["status"]) == (
        "semie-trace",
        2,
        "semie",
        "finished",
    )
    assert document.keys() >= {"model", "prompt", "prompt_token_ids", "settings"}
    assert document["answer"].keys() >= {"text", "token_ids", "logprob"}
    assert document["cost"].keys() >= {"generated_tokens", "computed_tokens", "judge_pairs", "seconds"}
    step = document["steps"][0]
    assert step.keys() >= {"semantic_entropy", "lexical_entropy", "token_entropy", "branching_factor", "narrowed"}
    assert step["candidates"][0].keys() >= {
        "id",
        "parent",
        "token_ids",
        "text",
        "logprob",
        "count",
        "cluster",
        "promoted",
        "finished",
    }


def changed(old, new):
    assert old in trace_to_json(TRACE)
    return trace_to_json(TRACE).replace(old, new, 1).encode()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a whole JSON file"),
        (trace_to_json(TRACE).encode()[:-9], "not a whole JSON file"),
        (b'{"cells": []}', "not a SEMIE trace"),
        (b"\x89PNG\r\n\x1a\n", "not Unicode text"),
        (b"[" * 100_000, "nested too deeply"),
        (gzip.compress(b"{}")[:-6], "cannot be decompressed"),
        (gzip.compress(bytes(65 * 2**20), 1), "larger than 67.1 MB"),
        (changed('"version":2', '"version":3'), "Update SEMIE Explorer"),
        (changed('"rollouts":3', '"rollouts":3,"top_k":40'), "the setting 'top_k', which this release does not know"),
        (changed('"parent":null', '"parent":77'), "step 1 has a candidate whose parent"),
        (changed('"alpha":1.0', '"alpha":NaN'), "the number NaN"),
        (changed('"rollouts":3', '"rollouts":999'), "from 1 to 64"),
        (changed('"count":1', '"count":"many"'), r"steps\.0\.candidates\.\d\.count"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_message_with_the_cause(data, message):
    with pytest.raises(SemieError, match=message):
        parse_trace(data, "run.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_trace_that_an_editor_or_a_shell_saved_again_opens(encoding):
    assert (
        parse_trace(json.dumps(trace_to_dict(TRACE), indent=2).replace("\n", "\r\n").encode(encoding), "run.json")
        == TRACE
    )


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@settings(max_examples=400)
@given(
    st.integers(0, 10**6),
    st.sampled_from([None, True, False, -1, 0, 1, 99, 1e17, -1e17, 0.5, "", "\ud800", [], {}, [[]], KeyError]),
)
def test_any_damage_gives_a_message_or_a_trace_that_can_be_drawn(where, value):
    document = trace_to_dict(TRACE)
    places = list(slots(document))
    holder, key = places[where % len(places)]
    if value is KeyError:
        del holder[key]
    else:
        holder[key] = value
    try:
        trace = parse_trace(json.dumps(document).encode(), "run.json")
    except SemieError as error:
        assert "run.json" in str(error)
    else:
        json.dumps(to_jsonable_python(Frames().whole(trace)), allow_nan=False)
