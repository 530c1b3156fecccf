"""Many visitors on one server. Order and sizes are checked, never times."""

import gc
import json
import socket
import threading
import time
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from benchmarks.server import free_port
from semie.app.page import launch
from semie.app.server.actions import Server
from semie.app.server.host import Host
from semie.app.server.scheduler import Caller, Scheduler
from semie.sharing import BatchedFunction, Stopped
from semie.trace.file import load_trace, save_trace, trace_to_json
from tests.app.test_server import ask, job, news, texts, upload
from tests.support import finish, random_engine
from tests.tiny_models import tiny_engine

FORM = {"prompt": "w10 w11 w12", "judge": "exact", "max_tokens": 12, "lookahead": 3, "budget": 3}
LONG_PROMPT = "w9 " * 200
ARCHITECTURES = {"a": "llama-3.2", "b": "qwen2", "hybrid": "lfm2"}


def model(name):
    engine = tiny_engine(ARCHITECTURES[name], eos_token_id=None, max_position_embeddings=8192)
    engine.name, engine.end_ids = name, frozenset()
    return engine


def alone(name="a", **form):
    trace = finish(model(name), **{key: value for key, value in (FORM | form).items() if key != "judge"})
    return [sorted(c.text for c in step.candidates) for step in trace.steps]


@pytest.fixture(autouse=True)
def smallest_slices(monkeypatch):
    monkeypatch.setattr("semie.app.server.scheduler.SLICE_SECONDS", 0)


@pytest.fixture
def lab(monkeypatch):
    """A server on tiny models. `passes` lists the tokens of each pass, and none begins while `gate` is closed."""
    seen = SimpleNamespace(loads=[], passes=[], gate=threading.Event(), engines={})
    seen.gate.set()

    def before_a_pass(module, arguments, options):
        seen.passes.append(options["input_ids"].numel())
        assert seen.gate.wait(60)

    def load(name, *unused):
        engine = model(name)
        engine.model.register_forward_pre_hook(before_a_pass, with_kwargs=True)
        seen.loads.append(name)
        seen.engines[name] = weakref.ref(engine)
        return engine

    def start(gigabytes=1, **options):
        monkeypatch.setenv("SEMIE_MEMORY_GB", str(gigabytes))
        return Server(Host(model="a", **options))

    monkeypatch.setattr("semie.engine.loading.load_engine", load)
    monkeypatch.setattr("semie.models.model_folder", lambda *arguments, **options: None)
    seen.start = start
    with ThreadPoolExecutor(100) as seen.pool:
        yield seen
        seen.gate.set()


def until(is_met):
    deadline = time.monotonic() + 60
    while not is_met():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def begin(server, visitor="visitor-1", **form):
    return ask(server, "explore.start", visitor, form=FORM | form)["id"]


def steps(server, run, visitor="visitor-1", count=4):
    return texts([news(ask(server, "jobs.advance", visitor, **job({run: have})))["steps"][0] for have in range(count)])


def waiting(server, count):
    return lambda: ask(server, "shell.status", "onlooker")["others"] == count


def test_visitors_share_passes_and_each_gets_the_run_that_they_would_get_alone(lab):
    server, forms = lab.start(), [{"seed": n, "prompt": f"w{10 + n} w9"} for n in range(8)]
    runs = [begin(server, f"visitor-{n}", **form) for n, form in enumerate(forms)]
    lab.gate.clear()
    coming = [lab.pool.submit(steps, server, run, f"visitor-{n}") for n, run in enumerate(runs)]
    until(waiting(server, 8))
    assert ask(server, "explore.open_recording", "onlooker", name="wordings")[0]["steps"]  # it needs no turn
    lab.gate.set()
    assert [each.result() for each in coming] == [alone(**form) for form in forms]
    assert len(lab.passes) < 8 * 12 / 2  # alone, each takes 12
    assert max(lab.passes) <= 32


@pytest.mark.parametrize("hog", [{"prompt": "w9 " * 3000}, {"rollouts": 64, "budget": 8, "lookahead": 12}])
def test_a_small_step_is_done_long_before_a_large_one_that_began_earlier(lab, hog):
    server = lab.start()
    large, small = begin(server, "the large", **hog), begin(server)
    lab.gate.clear()
    first = lab.pool.submit(steps, server, large, "the large", 1)
    until(lambda: lab.passes)
    second = lab.pool.submit(lambda: (steps(server, small, count=1), sum(lab.passes)))
    until(waiting(server, 2))
    lab.gate.set()
    got, tokens_by_then = second.result()
    assert (got, first.result()) == (alone()[:1], alone(**hog)[:1])
    assert tokens_by_then < sum(lab.passes) / 2


def test_a_stop_ends_a_long_prompt_within_a_slice_and_the_run_goes_on_unchanged(lab):
    server = lab.start()
    run = begin(server, prompt=LONG_PROMPT)
    lab.gate.clear()
    message = {"visitor": "visitor-1", "action": "jobs.advance", "args": job({run: 0}), "ticket": "mine"}
    reply = lab.pool.submit(server.call, message)
    until(lambda: lab.passes)
    ask(server, "shell.stop", tickets=["mine"])
    lab.gate.set()
    assert (news(reply.result()["result"])["steps"], lab.passes) == ([], [32])
    assert not news(server.call(message)["result"])["steps"]  # as when the stop overtakes its request
    assert steps(server, run) == alone(prompt=LONG_PROMPT)


def test_a_stop_between_tokens_or_in_the_judge_costs_no_pass(lab, monkeypatch):
    server, checks = lab.start(), iter(range(10**6))
    whole = steps(server, begin(server))
    passes, lab.passes[:] = list(lab.passes), []
    make_way = Scheduler.make_way

    def stop_often(scheduler, caller):
        if next(checks) % 13 == 12:
            raise Stopped
        make_way(scheduler, caller)

    monkeypatch.setattr(Scheduler, "make_way", stop_often)
    run, frames, stops = begin(server), [], 0
    while len(frames) < 4:
        reply = news(ask(server, "jobs.advance", **job({run: len(frames)})))
        frames, stops = frames + reply["steps"], stops + (not reply["steps"])
    assert stops > 2 and (texts(frames), lab.passes) == (whole, passes)


def test_a_closed_connection_ends_the_work_and_frees_its_cache(lab):
    server = lab.start(port=(port := free_port()))
    page = launch(server)
    try:
        component = next(key for key, block in page.blocks.items() if getattr(block, "server_fns", None))
        run = begin(server, prompt=LONG_PROMPT)
        held = server.memory.size
        data = {"visitor": "visitor-1", "action": "jobs.advance", "args": job({run: 0})}
        body = json.dumps({"data": data, "component_id": component, "fn_name": "call", "session_hash": "s"})
        head = f"POST /gradio_api/component_server/ HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n"
        lab.gate.clear()
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.sendall(f"{head}Content-Type: application/json\r\n\r\n{body}".encode())
            until(lambda: lab.passes)
            assert server.memory.size > held
        until(server._scheduler._calls[0].caller.is_stopped)
        lab.gate.set()
        until(lambda: not server.models.searches)
        assert (lab.passes, server.memory.size) == ([32], held)
    finally:
        page.close()


def test_long_steps_on_three_models_load_each_once(lab):
    server = lab.start()

    def visit(name):
        return steps(server, begin(server, f"visitor-{name}", model=name, prompt=LONG_PROMPT), f"visitor-{name}")

    assert list(lab.pool.map(visit, ARCHITECTURES)) == [alone(name, prompt=LONG_PROMPT) for name in ARCHITECTURES]
    assert sorted(lab.loads) == sorted(ARCHITECTURES)


def test_a_model_that_nobody_else_uses_makes_room_and_one_that_does_not_fit_is_refused(lab, monkeypatch, tmp_path):
    server = lab.start()
    steps(server, run := begin(server), count=1)
    begin(server, model="b")
    assert lab.engines["a"]() is None
    assert steps(server, run) == alone()
    assert lab.loads == ["a", "b", "a"]

    (tmp_path / "model.safetensors").write_bytes(bytes(600))
    monkeypatch.setattr("semie.models.model_folder", lambda *arguments, **options: tmp_path)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=1000))
    assert "does not fit beside a" in ask(server, "explore.start", "visitor-2", form=FORM | {"model": "b"})


def test_leaving_frees_the_cache_and_keeps_the_run(lab):
    server = lab.start()
    steps(server, run := begin(server), count=1)
    held = server.memory.size
    ask(server, "shell.leave")
    assert 0 < server.memory.size < held and not server.models.searches
    assert steps(server, run) == alone()


def test_a_run_that_cannot_fit_is_refused_before_any_pass(lab):
    huge = FORM | {"rollouts": 64, "budget": 8, "lookahead": 4096, "max_tokens": 4096}
    server = lab.start(0.5)
    for action, more in (("explore.start", {}), ("race.start", {"decoders": ["semie"], "expected": ""})):
        # 512 rows of 4,096 tokens, with a quarter to spare, at 256 bytes each
        assert "may need 672 MB of memory. One visitor may use 250 MB" in ask(server, action, form=huge, **more)
    assert lab.passes == []


def test_a_hundred_visitors_take_turns_in_a_budget_that_holds_a_few_caches(lab):
    server, sizes = lab.start(0.006), []
    form = {"prompt": LONG_PROMPT, "max_tokens": 3}
    runs = {
        (visitor := f"visitor-{n}"): ask(server, "explore.start", visitor, form=FORM | form | {"seed": n % 3})
        for n in range(100)
    }
    lab.engines["a"]().model.register_forward_hook(lambda *_: sizes.append(server.memory.size))

    def visit(visitor):
        return steps(server, runs[visitor]["id"], visitor, 1)

    expected = [alone(**form, seed=seed) for seed in range(3)]
    assert list(lab.pool.map(visit, runs)) == [expected[n % 3] for n in range(100)]
    # A visitor's work is measured when their request ends, a moment before the rest makes room for it.
    assert 4e6 < max(sizes) < 6.5e6 and server.memory.size <= 6e6


def large_trace():
    return finish(random_engine(0, ends=False), rollouts=16, max_width=4, alpha=100, max_tokens=40)


def test_uploads_push_out_their_own_visitors_oldest_first(lab):
    file = upload("large.json", text := trace_to_json(large_trace()))
    server = lab.start(30 * len(text) / 1e9)
    small = begin(server, "visitor-2")
    opened = [ask(server, "explore.open_file", file=file)[0]["id"] for _ in range(8)]
    assert server.memory.size <= server.memory.budget
    assert "no longer has" in ask(server, "runs.whole", run=opened[0])
    assert ask(server, "runs.whole", run=opened[-1])["steps"]
    assert steps(server, small, "visitor-2") == alone()
    assert "Raise SEMIE_MEMORY_GB" in ask(lab.start(10 * len(text) / 1e9), "explore.open_file", file=file)


@pytest.mark.parametrize("kind", ["verdicts", "recording", "samples", "rows"])
def test_the_memory_counted_for_an_upload_is_near_what_it_takes(lab, kind):
    server = lab.start()
    if kind == "samples":
        lines = "\n".join(f"Question {n // 10}?,Answer number {n} is this one." for n in range(3000))
        action, args = "questions.start", {"source": {"file": upload("s.csv", f"question,text\n{lines}")}}
    elif kind == "rows":
        lines = "\n".join(f"m,d,{n},greedy,3,true,{n}" for n in range(3000))
        head = "model,dataset,problem,decoder,budget,correct,generated_tokens"
        action, args = "benchmarks.upload", {"file": upload("r.csv", f"{head}\n{lines}")}
    else:
        trace = large_trace() if kind == "verdicts" else server.recordings.trace("wordings")
        action, args = "explore.open_file", {"file": upload("t.json", trace_to_json(trace))}
    ask(server, action, **args)  # so that whatever it imports is there
    counted = server.memory.size
    tracemalloc.start()
    ask(server, action, "visitor-2", **args)
    gc.collect()
    taken, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 0.9 < counted / taken < 4


def test_a_trace_above_the_first_releases_limit_opens(tmp_path, monkeypatch):
    monkeypatch.setenv("SEMIE_MEMORY_GB", "1")
    save_trace(trace := finish(random_engine(0)), path := tmp_path / "run.json")
    path.write_bytes(path.read_bytes() + b" " * 72_000_000)
    assert load_trace(path) == trace


def test_an_error_in_a_shared_slice_reaches_only_whoever_caused_it():
    scheduler, slices = Scheduler(), []
    inverse = BatchedFunction(lambda numbers: slices.append(list(numbers)) or [1 / number for number in numbers])

    def visit(number):
        with scheduler.running(caller := Caller(f"visitor-{number}", lambda: False)):
            return scheduler.call(caller, inverse, [number], [1])

    with ThreadPoolExecutor(3) as pool, scheduler.running(Caller("first", lambda: False)):
        coming = [pool.submit(visit, number) for number in (2, 0, 4)]
        until(lambda: len(scheduler.visitors) == 3)
    assert sorted(slices[0]) == [0, 2, 4]
    assert (coming[0].result(), coming[2].result()) == ([0.5], [0.25])
    assert isinstance(coming[1].exception(), ZeroDivisionError)
