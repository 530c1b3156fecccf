"""Hosted services, each on a mock of its shape."""

import json
import math

import pytest

import semie
from semie import SemieError
from semie.answers.grader import UNANSWERABLE, grade
from tests.served import hosted_services as services
from tests.served.mock_server import ANSWERS
from tests.support import finish


@pytest.fixture
def hosted(mock):
    def start(service, **options):
        server = mock("chat", ANSWERS, **options)
        server.service = service
        return server

    return start


@pytest.fixture
def ask(command, tmp_path):
    """The rows that `semie ask` writes for two questions, and what it says."""

    def run(server, *flags):
        (tmp_path / "q.txt").write_text("What is 2 + 2?\nAnd 8 - 4?\n")
        out = tmp_path / "s.jsonl"
        code, _, said = command("ask", tmp_path / "q.txt", "--out", out, "--server", server.url, *flags)
        assert code == 0, said
        return [json.loads(line) for line in out.read_text().splitlines()], said

    return run


@pytest.mark.parametrize(
    ("service", "has_greedy", "tokens"),
    [
        (services.openai_reasoning, False, services.THINKING + 3),
        (services.claude_4_5, True, 3),
        (services.claude_4_7, False, 3),
        (services.gemini, True, services.THINKING + 3),
        (services.mistral_reasoning, True, services.THINKING + 3),
    ],
)
def test_a_service_gives_whole_answers_and_what_it_cannot_do_is_said(hosted, ask, service, has_greedy, tokens):
    server = hosted(service)
    rows, said = ask(server)
    assert len(rows) == 22 and not any(row["cut"] for row in rows)
    assert {row["text"].removeprefix("<think>Maybe 5.</think>") for row in rows} <= {"It is 4", "It is 7"}
    assert ("first sample stands in" in said) != has_greedy

    trace = finish(semie.connect(server.url), decoder="adaptive-consistency", max_tokens=40)
    assert trace.answer.finished and trace.settings.temperature == (0.6 if has_greedy else 1)
    assert trace.cost.generated_tokens == tokens * sum(step.samples for step in trace.steps)
    finish(semie.connect(server.url), decoder="greedy")
    assert server.generated[-1].get("temperature") == (0 if has_greedy else None)


def test_a_model_that_thinks_only_about_hard_questions_gets_room_then(hosted):
    server = hosted(lambda body, reply: (200, reply))
    engine = semie.connect(server.url)
    server.service = lambda body, reply: services.gemini({"model": "", "max_tokens": body["max_tokens"]}, reply)
    assert finish(engine, decoder="greedy", max_tokens=40).answer.text == "It is 4"


def test_log_probabilities_are_used_where_the_route_gives_them(hosted, ask, tmp_path):
    server = hosted(services.openai)
    rows, _ = ask(server)
    assert {(row["text"], row["logprob"]) for row in rows} == {("It is 4", -0.2231), ("It is 7", -1.6094)}
    semie.save_trace(finish(semie.connect(server.url), decoder="greedy"), tmp_path / "run.json")
    assert semie.load_trace(tmp_path / "run.json").answer.logprob == pytest.approx(math.log(0.8))


@pytest.mark.parametrize("name", ["flash", "models/flash", None])
def test_geminis_model_goes_by_either_name(hosted, name):
    server = hosted(services.gemini, models=("models/flash",))
    assert finish(semie.connect(server.url, name), decoder="greedy").answer.text == "It is 4"


def test_a_name_is_tried_before_it_is_refused(hosted):
    known = lambda body, reply: (200, reply) if body["model"] == "big:nitro" else services.refusal("Unknown.", 404)  # noqa: E731
    server = hosted(known, models=("big", "small"))
    assert semie.connect(server.url, "big:nitro").name == "big:nitro (served)"
    with pytest.raises(SemieError, match=r"has no model bog\. It lists big, small\..*Unknown"):
        semie.connect(server.url, "bog")


def test_azure_gets_its_header_and_its_version(mock, monkeypatch):
    monkeypatch.setenv("SEMIE_API_KEY", "made-up")
    server, route = mock("chat", ANSWERS), "/openai/deployments/mine/chat/completions"
    server.routes = lambda: {route: server.chat}
    address = f"{server.url.removesuffix('/v1')}{route}?api-version=2024-10-21"
    assert finish(semie.connect(address, "mine"), decoder="greedy").answer.text == "It is 4"
    assert (server.target, server.headers["api-key"]) == (f"{route}?api-version=2024-10-21", "made-up")


def test_an_answer_to_a_prompt_that_the_server_cut_is_never_used(hosted):
    def turns(*lengths):
        return [{"role": role, "content": "word " * n} for role, n in zip(("user", "assistant", "user"), lengths)]  # noqa: B905

    engine = semie.connect(hosted(services.ollama).url)
    for whole in (turns(380), turns(300, 10, 10)):
        assert finish(engine, prompt=whole, decoder="greedy").answer.text == "It is 4"
    for cut in (turns(401), turns(390, 10, 10)):
        with pytest.raises(SemieError, match=r"read only (400|20) tokens.*OLLAMA_CONTEXT_LENGTH"):
            finish(engine, prompt=cut, decoder="greedy")


@pytest.mark.parametrize(
    "filtered",
    [
        services.refusal("Your input was flagged.", 403, code=403, metadata={"reasons": ["x"], "flagged_input": "2"}),
        (200, {"choices": [{"message": {"content": "It is"}, "finish_reason": "content_filter"}]}),
        (200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
        services.refusal("The response was filtered.", code="content_filter"),
    ],
)
def test_a_filtered_answer_is_a_refusal_and_the_other_questions_go_on(hosted, ask, models, filtered):
    def service(body, reply):
        return filtered if "2 + 2" in body["messages"][0]["content"] else services.openai(body, reply)

    rows, _ = ask(hosted(service), "--samples", 1)
    assert [row["logprob"] is None for row in rows] == [True, True, False, False]
    assert [grade(row["text"], [UNANSWERABLE], "", models.read).right for row in rows] == [True, True, False, False]


def test_anthropic_connects_though_it_refuses_the_key_for_its_list_of_models(hosted, monkeypatch):
    server = hosted(services.claude_4_5, key="made-up")
    server.refuses_to_list = True
    monkeypatch.setenv("SEMIE_API_KEY", "made-up")
    assert finish(semie.connect(server.url, "claude"), decoder="greedy").answer.text == "It is 4"
    with pytest.raises(SemieError, match=r"Name the server's model with --model\. It would not list"):
        semie.connect(server.url)
    monkeypatch.setenv("SEMIE_API_KEY", "another")
    with pytest.raises(SemieError, match="does not accept the key"):
        semie.connect(server.url, "claude")


@pytest.mark.parametrize(
    ("service", "has_greedy"), [(services.claude_4_5, True), (services.claude_4_7, False), (services.gpt_5_1, True)]
)
def test_thinking_is_switched_on_in_the_services_own_way_and_costs_the_temperature(hosted, ask, service, has_greedy):
    server = hosted(service)
    engine = semie.connect(server.url)
    thinking = finish(engine, decoder="self-consistency", budget=1, temperature=0.6, think="on")
    assert thinking.cost.generated_tokens == services.THINKING + 3
    assert (thinking.served.one_temperature, thinking.settings.temperature) == (True, 1)
    plain = finish(engine, decoder="greedy")
    assert (plain.cost.generated_tokens, plain.served.one_temperature) == (3, not has_greedy)
    assert "first sample stands in" in ask(server, "--think", "on", "--samples", 1)[1]


def test_a_server_that_ignores_every_switch_for_thinking_is_refused(hosted):
    with pytest.raises(SemieError, match=r"no switch for thinking.*ignores the request"):
        finish(semie.connect(hosted(services.openai).url), decoder="greedy", think="on")


def test_a_model_that_shows_its_thinking_needs_no_switch(hosted):
    trace = finish(semie.connect(hosted(services.mistral_reasoning).url), decoder="greedy", think="on")
    assert (trace.answer.text, trace.served.one_temperature) == ("<think>Maybe 5.</think>It is 4", False)


@pytest.mark.parametrize(("service", "is_said"), [(services.ignoring_the_temperature, True), (services.openai, False)])
def test_a_greedy_answer_that_is_only_a_sample_is_called_that(hosted, command, service, is_said):
    code, out, _ = command("run", "2 + 2?", "--decoder", "greedy", "--server", hosted(service).url)
    assert code == 0 and ("greedy answer may be a random sample" in " ".join(out.split())) == is_said


@pytest.mark.parametrize("in_the_choice", [False, True])
def test_openrouters_fault_inside_a_200_is_waited_out_and_then_named(hosted, in_the_choice):
    def fault(reply):
        error = {"code": 502, "message": "Provider returned error", "metadata": {"raw": "Upstream is overloaded"}}
        if in_the_choice:
            reply["choices"][0].update(error=error, finish_reason="error")
        else:
            reply.clear()
            reply.update(error=error)

    server = hosted(lambda body, reply: (200, reply))
    engine = semie.connect(server.url)
    server.faults += [fault] * 2
    assert finish(engine, decoder="greedy").answer.text == "It is 4"
    server.faults += [fault] * 20
    with pytest.raises(SemieError, match=r"failed \(HTTP 502\): Provider returned error: Upstream is overloaded"):
        finish(engine, decoder="greedy")


def test_a_403_after_the_key_has_worked_gives_the_servers_reason(hosted, monkeypatch):
    monkeypatch.setenv("SEMIE_API_KEY", "made-up")
    server = hosted(services.openai)
    engine = semie.connect(server.url)
    server.service = lambda body, reply: services.refusal("Blocked by a guardrail.", 403)
    with pytest.raises(SemieError, match=r"refused \(HTTP 403\): Blocked by a guardrail"):
        finish(engine, decoder="greedy")


def test_an_answer_that_mistral_cut_at_the_models_length_is_not_finished(hosted):
    def mistral(body, reply):
        choice = reply["choices"][0]
        choice["finish_reason"] = choice["finish_reason"].replace("length", "model_length")
        return 200, reply

    cut = finish(semie.connect(hosted(mistral).url), decoder="greedy", max_tokens=2).answer
    assert (cut.text, cut.finished) == ("It is 4", False)


def test_a_prompt_that_is_too_long_is_asked_once_and_its_own_refusal_is_shown(hosted):
    server = hosted(services.with_a_context_of(100))
    engine = semie.connect(server.url)
    server.requests.clear()
    with pytest.raises(SemieError, match=r"you requested 90 \+ 40 "):
        finish(engine, prompt="word " * 90, decoder="greedy", max_tokens=40)
    assert len(server.generated) == 1
