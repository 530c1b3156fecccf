"""The page's server, through the requests that the browser makes."""

import base64
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx
import pytest

from benchmarks.server import free_port
from semie.app.page import launch
from semie.app.server.actions import Server
from semie.app.server.host import Host
from semie.trace.file import save_trace, trace_to_json
from tests.support import finish, random_engine

FORM = {"prompt": "prompt", "judge": "exact", "max_tokens": 20}


@pytest.fixture
def server(monkeypatch):
    """Makes servers on which every model name is a table model of its own."""

    def load(name, *unused):
        engine = random_engine(name, ends=False)
        engine.name = name
        return engine

    monkeypatch.setattr("semie.engine.loading.load_engine", load)
    monkeypatch.setattr("semie.models.model_folder", lambda *arguments, **options: None)
    return lambda **options: Server(Host(model="a", **options))


def ask(server, action, visitor="visitor-1", **args):
    reply = server.call({"visitor": visitor, "action": action, "args": args})
    return reply.get("result", reply.get("error"))


def job(have, kind="run"):
    """By run, the steps that the browser has."""
    return {"job": {"kind": kind, "id": next(iter(have)), "have": have}}


def news(reply):
    """Of the one run that was moved on, or the error."""
    return next(iter(reply["runs"].values())) if isinstance(reply, dict) else reply


def upload(name, text):
    return {"name": name, "base64": base64.b64encode(text.encode()).decode()}


def texts(frames):
    return [sorted(node["text"] for node in frame["nodes"]) for frame in frames]


def expected(model, **settings):
    trace = finish(random_engine(model, ends=False), max_tokens=20, **settings)
    return [sorted(c.text for c in step.candidates) for step in trace.steps]


def test_twenty_visitors_on_two_models_each_get_their_own_run(server):
    shared = server()

    def visit(number):
        visitor = f"visitor-{number}"
        run = ask(shared, "explore.start", visitor, form=FORM | {"seed": number, "model": "ab"[number % 2]})["id"]
        return [news(ask(shared, "jobs.advance", visitor, **job({run: have})))["steps"][0] for have in range(4)]

    with ThreadPoolExecutor(20) as pool:
        for number, frames in enumerate(pool.map(visit, range(20))):
            assert texts(frames) == expected("ab"[number % 2], seed=number)


def test_a_run_belongs_to_its_visitor(server):
    shared = server()
    run = ask(shared, "explore.start", form=FORM)["id"]
    assert "no longer has" in news(ask(shared, "jobs.advance", "visitor-2", **job({run: 0})))


def test_pieces_that_overlap_restore_a_run_up_to_the_first_gap(server):
    first = server()
    run = ask(first, "explore.start", form=FORM)["id"]
    pieces = {have: news(ask(first, "jobs.advance", **job({run: have})))["piece"] for have in range(4)}
    overlapping = pieces | {0: ask(first, "runs.whole", run=run)["piece"]}
    for kept, steps in ((overlapping, 4), ({at: pieces[at] for at in (0, 1, 3)}, 2)):
        restarted = server()
        assert restarted.call({"visitor": "visitor-1", "action": "runs.whole", "args": {"run": run}})["lost"] == run
        ask(restarted, "runs.restore", key=run, pieces=[{"first": at, "text": text} for at, text in kept.items()])
        assert texts(ask(restarted, "runs.whole", run=run)["steps"]) == expected("a")[:steps]


def test_a_race_never_takes_back_steps_that_explore_added_to_a_lane(server, monkeypatch):
    monkeypatch.setattr("semie.app.server.jobs.SLICE_SECONDS", 0)
    shared = server()
    [lane] = [run["id"] for run in ask(shared, "race.start", form=FORM, decoders=["semie"], expected="")["runs"]]
    for kind, have in [("race", 0), ("run", 1), ("run", 2)]:
        ask(shared, "jobs.advance", **job({lane: have}, kind))
        assert len(ask(shared, "runs.whole", run=lane)["steps"]) == have + 1
    ask(shared, "jobs.advance", **job({lane: 3}, "race"))
    assert texts(ask(shared, "runs.whole", run=lane)["steps"]) == expected("a")


@pytest.mark.parametrize(
    "options", [{"share": True}, {"address": "0.0.0.0"}, {"address": "class.example"}, {"auth": "sesame"}]
)
def test_strangers_get_only_what_the_host_listed(server, options, tmp_path):
    shared = server(offered=("b",), **options)  # never launched, so no port or tunnel opens
    assert ask(shared, "explore.start", form=FORM | {"model": "b"})["header"]["model"] == "b"
    assert "does not offer" in ask(shared, "explore.start", form=FORM | {"model": str(tmp_path)})
    assert "default judge models" in ask(
        shared, "explore.start", form=FORM | {"judge": "nli", "judge_model": str(tmp_path)}
    )


@pytest.mark.parametrize("share", [False, True])
def test_neither_a_form_nor_a_file_can_run_a_judge_that_the_host_did_not_pass(server, share, tmp_path):
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nsame = lambda a, b: True")
    judge, shared = f"{tmp_path}/mine.py:same", server(share=share)
    assert "is not loaded" in ask(shared, "explore.start", form=FORM | {"judge": judge})

    document = json.loads(trace_to_json(finish(random_engine("a", ends=False), max_tokens=20)))
    document |= {
        "model": "a",
        "steps": document["steps"][:1],
        "status": "unfinished",
        "answer": None,
        "final_beams": [],
    }
    document["settings"]["judge"] = judge
    run = ask(
        shared,
        "explore.open_file",
        file=upload("x.json", json.dumps(document)),
    )[0]["id"]
    assert "is not loaded" in news(ask(shared, "jobs.advance", **job({run: 1})))
    assert "is not loaded" in ask(shared, "clusters.view", what_if={"subject": run, "index": 0}, judge_all=True)
    assert "is not loaded" in ask(shared, "clusters.score", judge={"judge": judge})
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("action", "args", "message"),
    [
        ("explore.start", {"form": FORM | {"prompt": "x" * 100_001}}, "limit is 100,000"),
        ("explore.start", {"form": FORM | {"max_tokens": 4097}}, "from 1 to 4,096"),
        ("explore.start", {"form": FORM | {"budget": 33}}, "from 1 to 32"),
        ("explore.start", {"form": FORM | {"prompt": "\ud83d"}}, "Unicode"),
        ("jobs.advance", {"job": {"kind": "run", "id": "x"}}, "Bad value for have"),
        ("jobs.advance", {"job": {"kind": "other"}}, "no kind of work"),
        ("explore.open_recording", {"name": "../index"}, "no recorded run"),
        ("race.start", {"form": FORM, "decoders": [], "expected": ""}, "at least one decoder"),
        (
            "bench_run.start",
            {"form": FORM, "decoders": ["eden"], "budgets": [3, 5, 7], "count": 801},
            "2,403 runs",
        ),
        ("questions.start", {"source": {"file": upload("s.txt", "\n".join(map(str, range(101))))}}, "limit is 100"),
        ("runs.restore", {"key": "k", "pieces": [{"first": 0, "text": "{"}]}, "copy of this run is damaged"),
        ("runs.restore", {"key": "k", "pieces": []}, "not a SEMIE trace"),
        ("os.system", {}, "no action"),
    ],
)
def test_limits_and_mistakes_are_refused_by_name(server, action, args, message):
    assert message in ask(server(), action, **args)


def test_the_hosts_recordings_are_listed_and_a_damaged_one_is_left_out(server, tmp_path, capsys):
    save_trace(finish(random_engine(0)), tmp_path / "Week 3.json")
    (tmp_path / "broken.json").write_text("{")
    shared = server(recordings=tmp_path)
    listed = [each for each in ask(shared, "explore.recordings") if each["listed"]]
    assert listed[-1].items() >= {"name": "host/Week 3.json", "title": "Week 3"}.items()
    assert ask(shared, "explore.open_recording", name="host/Week 3.json")[0]["steps"]
    assert "broken.json" in capsys.readouterr().err


def test_a_password_guards_every_action(server):
    port = free_port()
    page = launch(server(port=port, auth="open sesame"))
    component = next(key for key, block in page.blocks.items() if getattr(block, "server_fns", None))
    data = {"visitor": "visitor-1", "action": "explore.recordings"}
    body = {"data": data, "component_id": component, "fn_name": "call", "session_hash": "s"}
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
            assert client.post("/login", data={"username": "any", "password": "guess"}).is_client_error
            assert client.post("/gradio_api/component_server/", json=body).status_code == 401
            assert client.post("/login", data={"username": "any", "password": "open sesame"}).is_success
            assert client.post("/gradio_api/component_server/", json=body).json()["result"]
    finally:
        page.close()


def test_a_password_keeps_visitors_out_of_the_hosts_folders(server, tmp_path):
    assert "switched off" in ask(server(auth="sesame"), "benchmarks.view", sources=[str(tmp_path)])


def test_the_default_server_obeys_only_its_own_page(server):
    port = free_port()
    page = launch(server(port=port))
    component = next(key for key, block in page.blocks.items() if getattr(block, "server_fns", None))
    data = {"visitor": "visitor-1", "action": "explore.recordings"}
    body = {"data": data, "component_id": component, "fn_name": "call", "session_hash": "s"}
    strangers = [
        {"Host": f"site.example:{port}", "Origin": f"http://site.example:{port}"},
        {"Host": "127.0.0.1.site.example"},
        {"Origin": "https://site.example"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
        {"X-Forwarded-For": "127.0.0.1"},
        {"X-Forwarded-Host": "site.example"},
        {"Forwarded": "for=unknown"},
        {"X-Real-IP": "127.0.0.1"},
        {"Via": "1.1 proxy"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"},
    ]
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
            for headers in strangers:
                reply = client.post("/gradio_api/component_server/", json=body, headers=headers)
                assert (reply.status_code, "SEMIE_AUTH" in reply.text) == (403, True), headers
            for name in (f"127.0.0.1:{port}", f"localhost:{port}", f"[::1]:{port}"):
                headers = {"Host": name, "Origin": f"http://{name}", "Sec-Fetch-Site": "same-origin"}
                assert client.post("/gradio_api/component_server/", json=body, headers=headers).json()["result"]
            assert client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).is_success
        with socket.create_connection(("127.0.0.1", port)) as bare_nginx:
            bare_nginx.sendall(b"GET /config HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
            assert b" 403 " in bare_nginx.recv(20)
    finally:
        page.close()


@pytest.mark.parametrize(
    ("user", "password", "admitted"), [("ada", "x:y", True), ("any", "ada:x:y", True), ("bob", "x:y", False)]
)
def test_a_colon_may_end_the_user_name_or_belong_to_the_password(user, password, admitted):
    assert Host(auth="ada:x:y").admits(user, password) == admitted


def test_the_server_fetches_no_address_for_a_visitor(server, monkeypatch):
    fetched = []

    async def fetch(url, request):
        fetched.append(url)

    monkeypatch.setattr("gradio.routes.secure_url_stream_response", fetch)
    port = free_port()
    page, own = launch(server(port=port)), f"http://127.0.0.1:{port}/"
    try:
        with httpx.Client(base_url=own, trust_env=False) as client:
            for route in ("file=", "file%3D", "file/", "proxy="):
                for method in ("GET", "HEAD"):
                    assert client.request(method, f"gradio_api/{route}{own}").status_code == 404
    finally:
        page.close()
    assert fetched == []


def test_only_scripts_are_served_from_the_package(server):
    port = free_port()
    page = launch(server(port=port))
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}/scripts/", trust_env=False) as client:
            script = client.get("app/shell/store.js")
            assert script.headers["Content-Type"].startswith("text/javascript")
            assert (
                client.get("app/shell/store.js", headers={"If-None-Match": script.headers["ETag"]}).status_code == 304
            )
            assert client.get("app/page.py").status_code == 404
    finally:
        page.close()


def test_only_a_model_that_nobody_chose_and_that_is_not_here_counts_as_a_download(server, tmp_path, monkeypatch):
    monkeypatch.setattr("semie.app.server.shared_models.cached_folder", lambda name: name == "cached" and tmp_path)
    own = server()

    def to_download(model):
        file = upload("run.json", trace_to_json(replace(finish(random_engine(0)), model=model)))
        return ask(own, "runs.model_to_download", run=ask(own, "explore.open_file", file=file)[0]["id"])

    assert [to_download(model) for model in ("a", "cached", str(tmp_path), "b")] == [None, None, None, "b"]
    ask(own, "explore.start", form=FORM | {"model": "b"})
    assert to_download("b") is None
