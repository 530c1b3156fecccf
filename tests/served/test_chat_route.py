"""A server with only a chat route, on a mock."""

import json
from dataclasses import replace

import pytest

import semie
from semie import SemieError
from semie.engine.table import END
from tests.served.mock_server import ANSWERS
from tests.support import finish, resumed, start


def test_a_vote_counts_the_servers_whole_answers(mock):
    server = mock("chat", ANSWERS)
    engine = semie.connect(server.url)
    server.requests.clear()
    chat = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "2 + 2? 😀"}]
    trace = finish(engine, prompt=chat, decoder="self-consistency", budget=20)
    assert [body["messages"] for body in server.generated] == [chat] * 20
    written = [server.chat(body)["choices"][0]["message"]["content"] for body in server.generated]
    [step] = trace.steps
    assert {c.text: c.count for c in step.candidates} == {text: written.count(text) for text in ("It is 4", "It is 7")}
    assert step.masses[0] == pytest.approx(written.count("It is 4") / 20)
    assert (trace.answer.text, trace.answer.finished, trace.cost.generated_tokens) == ("It is 4", True, 60)


def test_greedy_and_the_adaptive_vote_run_and_a_cut_answer_is_marked(mock):
    server = mock("chat", ANSWERS)
    engine = semie.connect(server.url)
    assert finish(engine, decoder="greedy").answer.text == "It is 4"
    assert server.generated[-1]["temperature"] == 0
    cut = finish(engine, decoder="greedy", max_tokens=1).answer
    assert (cut.text, cut.finished) == ("It is", False)
    whole = finish(engine, decoder="adaptive-consistency", budget=9, temperature=5, seed=2)
    assert len(whole.steps) > 1
    assert semie.resume(semie.connect(server.url), None, whole, steps=1).finish().final_beams == whole.final_beams


@pytest.mark.parametrize(
    ("decoder", "label"), [("semie", "SEMIE"), ("beam", "Beam search"), ("best-of-n", "Best-of-n")]
)
def test_a_decoder_that_needs_more_is_refused_by_name(mock, decoder, label):
    with pytest.raises(
        SemieError, match=f"^{label} needs a server that can continue a partial answer.*self-consistency"
    ):
        start(semie.connect(mock("chat").url), decoder=decoder)


def test_questions_are_answered_with_no_made_up_probabilities_and_judged_by_the_server(mock, command, tmp_path):
    (questions := tmp_path / "questions.txt").write_text("What is 2 + 2?\nAnd 8 - 4?\n")
    samples = tmp_path / "samples.jsonl"
    assert command("ask", questions, "--out", samples, "--samples", 12, "--server", mock("chat", ANSWERS).url)[0] == 0
    rows = [json.loads(line) for line in samples.read_text().splitlines()]
    assert len(rows) == 26
    assert {(row["text"], row["logprob"], row["tokens"]) for row in rows} == {
        ("It is 4", None, 3),
        ("It is 7", None, 3),
    }
    for word, meanings in (("Yes", 1), ("No", 2)):
        judge = mock("chat", ((word,), lambda words, word=word: {END if words else word: 1.0}))
        _, out, _ = command("cluster", samples, "--json", "--judge", "llm", "--server", judge.url)
        assert max(len(set(group["clusters"])) for group in json.loads(out)["groups"]) == meanings
        assert "Student's answer: It is" in judge.generated[-1]["messages"][0]["content"]


@pytest.mark.parametrize("kind", ["chat", "vLLM"])
def test_a_connected_model_judges_in_python(mock, kind):
    judge = semie.connect(mock(kind, (("Yes",), lambda words: {END if words else "Yes": 1.0})).url)
    assert len(set(semie.cluster(["Paris", "Rome"], "Where?", judge="llm", judge_model=judge).clusters)) == 1
    with pytest.raises(SemieError, match="is a model on a server"):
        semie.cluster(["Paris", "Rome"], "Where?", judge="llm", judge_model=judge.name)


def test_it_finds_the_fields_that_a_hosted_server_takes(mock):
    server = mock("chat", ANSWERS)
    server.refused_fields = {"max_tokens": "Use 'max_completion_tokens' instead.", "seed": "Unknown name: seed"}
    assert finish(semie.connect(server.url), decoder="greedy", max_tokens=9).answer.text == "It is 4"
    assert server.generated[-1]["max_completion_tokens"] == 9


def test_reasoning_that_comes_apart_is_marked_as_thinking(mock):
    def reason(reply):
        reply["choices"][0]["message"]["reasoning_content"] = "Maybe 5."

    server = mock("chat", ANSWERS)
    engine = semie.connect(server.url)
    server.faults += [reason, reason]
    assert finish(engine, decoder="greedy").answer.text == "<think>Maybe 5.</think>It is 4"
    with pytest.raises(SemieError, match="still thinks when its thinking is turned off"):
        finish(engine, decoder="greedy", think="off")


def test_a_file_can_put_nothing_but_text_messages_in_a_request(mock):
    server = mock("chat", ANSWERS)
    engine = semie.connect(server.url)
    picture = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": server.url}}]}
    ids = tuple(json.dumps({"prompt": "Hi", "earlier": [picture]}).encode())
    server.requests.clear()
    with pytest.raises(SemieError, match="accepts only chat messages"):
        resumed(replace(start(engine, decoder="greedy").trace, prompt_token_ids=ids), engine).finish()
    assert server.requests == []
