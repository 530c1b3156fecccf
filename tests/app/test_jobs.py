"""Every kind of long work goes on after a restart of the server, and gives the result of an unbroken job."""

import re

import pytest

from semie.app.server.actions import Server
from semie.app.server.host import Host
from semie.app.server.jobs import Job
from tests.app.test_failures import UnsureModel
from tests.app.test_server import upload
from tests.support import random_engine

FORM = {"prompt": "prompt", "judge": "exact", "max_tokens": 12, "lookahead": 2, "decoder": "semie"}
QUESTIONS = upload("questions.txt", "\n".join(f"Question {n}? | {n}" for n in range(14)))
# Times differ, and after a restart the model reads the text so far once more.
COSTS = re.compile(r'(seconds|computed_tokens)": ?[-+.\de]+')


class Browser:
    """Does what shell/server.js and shell/jobs.js do: it keeps each slice's pieces, and sends back what is lost."""

    def __init__(self):
        self.pieces = {}  # by the id of a run or a job, and then by their place
        self.restored_by = {}
        self.restart_the_server()

    def restart_the_server(self):
        self.server = Server(Host(model="table"))
        self.server.models._models.nli = lambda name=None: UnsureModel()

    def ask(self, action, **args):
        reply = self.server.call({"visitor": "visitor-1", "action": action, "args": args})
        if lost := reply.get("lost"):
            pieces = [{"first": first, "text": text} for first, text in sorted(self.pieces[lost].items())]
            self.ask(self.restored_by[lost], key=lost, pieces=pieces)
            return self.ask(action, **args)
        assert "result" in reply, reply
        return reply["result"]

    def keep(self, started, restored_by):
        """Stores piece 0 of a new run or job, and returns its id."""
        key = started["id"]
        self.pieces[key], self.restored_by[key] = {0: started["piece"]}, restored_by
        return key

    def advance(self, job):
        """Asks for one slice, and notes the progress in `job`. Returns whether there is more to do."""
        progress = self.ask("jobs.advance", job=job)
        job.update(done=progress["done"], total=progress["total"])
        for piece in progress["pieces"]:
            self.pieces.setdefault(job["id"], {})[piece["first"]] = piece["text"]
        for key, news in progress["runs"].items():
            if news["first"] == 0:
                self.pieces[key] = {}
            if news["first"] == 0 or news["steps"]:
                self.pieces[key][news["first"]] = news["piece"]
            if "have" in job:
                job["have"][key] = news["first"] + len(news["steps"])
        return job["done"] < job["total"]

    def finish(self, job):
        while self.advance(job):
            pass

    def results(self):
        """Returns all that is stored, without what it cost. Rows are sorted, since they come as their runs end."""
        return [sorted(COSTS.sub("", text) for text in pieces.values()) for pieces in self.pieces.values()]


def run(browser):
    key = browser.keep(browser.ask("explore.start", form=FORM), "runs.restore")
    return {"kind": "run", "id": key, "have": {key: 0}}


def race(browser):
    started = browser.ask("race.start", form=FORM, decoders=["semie", "greedy", "beam"], expected="")
    return {"kind": "race", "id": "job", "have": {browser.keep(lane, "runs.restore"): 0 for lane in started["runs"]}}


def benchmark(browser):
    started = browser.ask("bench_run.start", form=FORM, decoders=["semie", "greedy"], budgets=[3], pasted=QUESTIONS)
    return {"kind": "benchmark", "id": browser.keep(started, "bench_run.restore")}


def samples(browser):
    asked = {"model": "table", "seed": 0, "samples": 10, "length": 3}
    started = browser.ask("questions.start", source={"file": QUESTIONS, "judge": "exact", "asked": asked})
    return {"kind": "samples", "id": browser.keep(started, "questions.restore")}


def finished_run(browser):
    browser.finish(job := run(browser))
    return job["id"]


def endings(browser):
    step = {"index": 0, "places": [0, 1, 2], "runs": 32}
    return {"kind": "endings", "id": "job", "parent": finished_run(browser), "total": 3 * 32, **step}


def survey(browser):
    return {"kind": "survey", "id": "job", "parent": finished_run(browser), "changes": {"judge": "all"}}


STARTS = {start.__name__: start for start in (run, race, benchmark, samples, endings, survey)}


def test_no_kind_is_left_out():
    assert STARTS.keys() == Job.kinds.keys()


@pytest.mark.parametrize("kind", STARTS)
def test_a_job_goes_on_after_a_restart_to_the_same_result(monkeypatch, kind):
    monkeypatch.setattr("semie.engine.loading.load_engine", lambda *_: random_engine(0, ends=False))
    monkeypatch.setattr("semie.models.model_folder", lambda *arguments, **options: None)
    monkeypatch.setattr("semie.app.server.jobs.SLICE_SECONDS", -1)  # so that every slice is the shortest possible
    unbroken, broken = Browser(), Browser()
    unbroken.finish(STARTS[kind](unbroken))

    job = STARTS[kind](broken)
    at_the_start = broken.results()
    while broken.results() == at_the_start:
        assert broken.advance(job), "The job ended before it could be interrupted."
    broken.restart_the_server()
    broken.finish(job)
    assert broken.results() == unbroken.results()
