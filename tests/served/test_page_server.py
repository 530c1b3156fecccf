"""The page's server in front of a model server, through the requests that the browser makes."""

import base64

import pytest

import semie
import semie.app.page  # registers the actions
from semie.app.form import describe_form
from semie.app.server.actions import Server
from semie.app.server.host import Host
from semie.engine.served.server import ModelServer
from semie.trace.file import trace_to_json
from tests.app.test_server import job, news
from tests.support import finish, random_engine, start

FORM = {"prompt": "prompt", "judge": "exact", "max_tokens": 10}


def page(mock_server=None, **options):
    """What a visitor can ask of it."""
    served = {"server": ModelServer(mock_server.url), "model": "colours (served)"} if mock_server else {}
    server = Server(Host(**served | options))

    def ask(action, visitor="visitor-1", **args):
        reply = server.call({"visitor": visitor, "action": action, "args": args})
        return reply.get("result", reply.get("error"))

    return ask


def opened(ask, trace):
    file = {"name": "run.json", "base64": base64.b64encode(trace_to_json(trace).encode()).decode()}
    return ask("explore.open_file", file=file)[0]["id"]


def test_a_race_runs_on_the_server_and_outlives_a_fault(mock):
    server = mock()
    ask, decoders = page(server), ["semie", "greedy", "self-consistency", "beam"]
    assert ask("race.start", form=FORM, decoders=["semie", "eden"], expected="").startswith("EDEN needs")
    have = {run["id"]: 0 for run in ask("race.start", form=FORM, decoders=decoders, expected="")["runs"]}
    server.faults.append(400)
    assert ask("jobs.advance", **job(have, "race")).startswith("The model server refused")
    for _ in range(40):
        lanes = ask("jobs.advance", **job(have, "race"))["runs"]
        have = {run: lane["first"] + len(lane["steps"]) for run, lane in lanes.items()}
    alone = [finish(semie.connect(server.url), decoder=name, max_tokens=10).answer.text for name in decoders]
    assert [lane["answer"]["text"] for lane in lanes.values()] == alone


def test_the_command_hands_the_page_the_servers_own_names(mock, command, monkeypatch):
    hosts = []
    monkeypatch.setattr("semie.app.page.serve", hosts.append)
    monkeypatch.setattr("gc.freeze", lambda: None)
    assert command("--server", mock("chat", models=("a", "b", "c")).url, "--model", "b", "--offer", "c")[0] == 0
    form = describe_form(hosts[0])
    assert (form.model, form.decoder) == ("b (served)", "adaptive-consistency")
    assert form.models == ("b (served)", "c (served)", "a (served)")


def test_neither_a_visitor_nor_a_file_can_name_a_server(mock):
    hosts, other = mock(models=("colours", "secret")), mock()
    elsewhere = start(semie.connect(other.url)).trace
    other.requests.clear()
    shared, local = page(hosts, address="0.0.0.0"), page()  # neither listens: the address only makes it a shared one
    assert "no setting 'server'" in shared("explore.start", form=FORM | {"server": other.url})
    for model in (other.url, "secret (served)"):
        assert "does not offer" in shared("explore.start", form=FORM | {"model": model})
        judged = FORM | {"judge": "llm", "judge_model": model}
        assert "only its default judge" in shared("explore.start", form=judged)
    assert "is a model on a server" in news(local("jobs.advance", **job({opened(local, elsewhere): 0})))
    assert other.requests == []
    assert news(shared("jobs.advance", **job({shared("explore.start", form=FORM | {"judge": "llm"})["id"]: 0})))[
        "steps"
    ]


@pytest.mark.parametrize("flags", [("--host", "0.0.0.0"), ("--share",)])
def test_a_page_that_others_can_reach_needs_a_password_to_spend_a_key(mock, command, monkeypatch, flags):
    server, hosts = mock("chat"), []
    monkeypatch.setattr("semie.app.page.serve", hosts.append)  # so no port or tunnel opens
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setenv("SEMIE_API_KEY", "made-up")
    monkeypatch.delenv("SEMIE_AUTH", raising=False)
    code, _, error = command("--server", server.url, *flags)
    assert (code, "SEMIE_AUTH" in error, hosts, server.requests) == (2, True, [], [])
    assert command("--server", server.url, *flags, "--auth", "sesame", "--allowance", 7)[0] == 0
    assert hosts[0].allowance == 7


@pytest.mark.parametrize("kind", ["chat", "vLLM"])
def test_visitors_share_one_allowance_of_the_key_and_the_owner_has_no_limit(mock, monkeypatch, kind):
    def answer(ask, visitor, **form):
        run = ask("explore.start", visitor, form=FORM | {"decoder": "greedy"} | form)["id"]
        return news(ask("jobs.advance", visitor, **job({run: 0})))

    now = [7200.0]
    monkeypatch.setattr("time.time", lambda: now[0])
    monkeypatch.setenv("SEMIE_API_KEY", "made-up")
    server = mock(kind, models=("colours", "dear"))
    shared, own = page(server, auth="sesame", allowance=8), page(server, allowance=8)
    assert "does not offer" in shared("explore.start", form=FORM | {"model": "dear (served)"})
    replies = [answer(shared, f"visitor-{number}") for number in range(9)]
    assert "steps" in replies[0] and "allowance of 8 requests an hour" in replies[-1]
    assert shared("shell.status")["requests_left"] == 0
    server.requests.clear()
    assert "allowance" in answer(shared, "newcomer") and server.generated == []
    assert all(answer(own, "the-owner")["steps"] for _ in range(9))
    now[0] += 3600
    assert answer(shared, "newcomer")["steps"]
    if kind == "chat":
        assert "allowance" in answer(shared, "newcomer", prompt="word " * 8000)


def test_a_run_that_names_a_dtype_gets_it_loaded_and_the_next_gets_the_default_back(monkeypatch):
    loaded = []

    def load(name, progress, trusted, dtype):
        loaded.append(dtype)
        engine = random_engine(1)
        engine.name, engine.dtype = name, dtype or "float32"
        return engine

    monkeypatch.setattr("semie.engine.loading.load_engine", load)
    monkeypatch.setattr("semie.models.model_folder", lambda *arguments, **options: None)
    ask, made = page(model="a"), []
    for dtype in (None, "float32", "bfloat16", "bfloat16", None):
        run = ask("explore.start", form=FORM | {"dtype": dtype})
        made.append(run)
        assert run["header"]["dtype"] == (dtype or "float32")
    assert loaded == [None, "bfloat16", None]
    assert news(ask("jobs.advance", **job({made[2]["id"]: 0})))["steps"]
    assert loaded[3:] == ["bfloat16"]
