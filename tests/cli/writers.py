"""Every command that writes a file, on a table of probabilities, and a way to stop one at any of its writes.

As a script, it reads orders from standard input and carries out each in a forked process, which saves the imports.
"""

import json
import os
import signal
import sys
import tempfile
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from semie import cli, save_trace
from semie.cli import options
from semie.engine.table import TableEngine
from semie.models import Models
from semie.trace import Scores
from tests.support import finish, random_engine

SUM = "What is 4 times 6, less 9?"
SLIP = "That makes 28. So 19."
MODEL = ("--model", "table", "--judge", "exact")
RUN = ("run", "Hi", *MODEL, "--max-tokens", "8", "--lookahead", "2")
FORKS = ("forks", SUM, "--model", "sums")
BENCH = ("bench", "--dataset", "word-problems", "--limit", "2", "--decoders", "greedy", "--budgets", "1", *MODEL)
BENCH = (*BENCH, "--max-tokens", "3")


@dataclass(frozen=True)
class Writer:
    words: tuple[str, ...]
    output: str  # the file that holds its result
    other: tuple[str, ...]  # the same command for other work; empty if its file can hold any


def _writer(words, output, *other_flags, other=None):
    return Writer(words, output, (*words, *other_flags) if other is None else other)


WRITERS = {
    "run": _writer((*RUN, "--out", "out.json"), "out.json", "--seed", "1"),
    "run gzipped": _writer((*RUN, "--out", "out.json.gz"), "out.json.gz", "--alpha", "2"),
    "forks": _writer((*FORKS, "--answer", SLIP, "--out", "out.json"), "out.json", "--answer", "That makes 24. So 15."),
    "forks of its own answer": _writer((*FORKS, "--out", "out.json"), "out.json", "--seed", "1"),
    "ask": _writer(
        ("ask", "questions.txt", "--model", "table", "--samples", "2", "--max-tokens", "3", "--out", "out.jsonl"),
        "out.jsonl",
        "--seed",
        "1",
    ),
    "bench": _writer((*BENCH, "--out", "out"), "out/results.jsonl", "--seed", "1"),
    "cluster": _writer(
        ("cluster", "samples.csv", "--judge", "exact", "--csv", "out.csv"), "out.csv", "--estimator", "frequency"
    ),
    "verdicts": _writer(("cluster", "samples.csv", "--verdicts", "out.jsonl"), "out.jsonl", other=()),
    "fit": _writer(
        ("fit", "pairs.csv", "--out", "out.json"), "out.json", other=("fit", "more.csv", "--out", "out.json")
    ),
    "report": _writer(
        ("report", "rows.csv", "--csv", "out.csv"), "out.csv", other=("report", "other.csv", "--csv", "out.csv")
    ),
    "export": _writer(
        ("export", "a.json", "--html", "out.html"), "out.html", other=("export", "b.json", "--html", "out.html")
    ),
    "export --svg": _writer(
        ("export", "a.json", "--svg", "out.svg"), "out.svg", other=("export", "b.json", "--svg", "out.svg")
    ),
    "site": _writer(("site", "out"), "out/index.html", "--recordings", "."),
}


class _Undecided:
    """Stands in for an NLI model."""

    def fits(self, pair):
        return True

    def scores(self, pairs):
        return [Scores(0.5, 0.3, 0.2)] * len(pairs)


class TableModels(Models):
    def engine(self, name=None, dtype=None):
        if name == "sums":
            texts = {("That makes 24.", " So 15."): 0.9, ("That makes 28.", " So 19."): 0.1}
            return TableEngine.from_texts(texts, name)
        return random_engine(0, ends=False)

    def nli(self, name=None):
        return _Undecided()


def small_site(recordings=None, results=None):
    """Stands in for the build, which takes a minute."""
    return {"scripts/page.js": b"start()", "replies/a.bin": b"a", "index.html": f"<p>{recordings}".encode()}


def write_inputs(folder):
    header = "model,dataset,problem,decoder,budget,correct,generated_tokens\n"
    texts = {
        "questions.txt": "Why?\nHow?\n",
        "samples.csv": "question,text\nWhere?,Oslo\nWhere?,Bergen\n",
        "pairs.csv": "first,second,same\nIt is big,It is large,1\nIt is big,It is red,0\n",
        "more.csv": "first,second,same\nIt is hot,It is warm,1\nIt is hot,It is old,0\n",
        "rows.csv": header + "m,d,1,semie,3,true,10\n",
        "other.csv": header + "m,d,1,semie,3,false,10\n",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    for seed, name in enumerate(("a.json", "b.json")):
        save_trace(finish(random_engine(seed), max_tokens=4), folder / name)


def _stop_at_a_write(number, stop):
    """Every write ends in fsync. For a file that is swapped in, that comes just before the swap."""
    sync, calls = os.fsync, iter(range(1, sys.maxsize))

    def sync_then_stop(descriptor):
        sync(descriptor)
        if next(calls) == number:
            stop()

    os.fsync = sync_then_stop


def _in_a_fork(words, prepare=lambda: None):
    """Returns the command's exit status, or minus the signal that ended it."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        sys.stdout = sys.stderr
        prepare()
        os._exit(cli.main(words))
    except BaseException:
        sys.excepthook(*sys.exc_info())
        os._exit(1)


def _carry_out(order):
    """Returns the exit status of a command that meets its `fate` at the write with the number `at`."""
    os.chdir(order["folder"])
    sync = os.fsync

    def double():
        def undisturbed():
            os.fsync = sync

        Path("second").write_text(str(_in_a_fork(order["words"], undisturbed)))

    fates = {
        "killed": lambda: signal.raise_signal(signal.SIGKILL),
        "interrupted": lambda: signal.raise_signal(signal.SIGINT),
        "doubled": double,
    }
    return _in_a_fork(order["words"], lambda: _stop_at_a_write(order["at"], fates[order["fate"]]))


def main():
    from semie.app.site import build

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
    options.Models, build.site_files = TableModels, small_site
    # These load what each fork would otherwise load again.
    with tempfile.TemporaryDirectory() as folder, chdir(folder), redirect_stdout(sys.stderr):
        write_inputs(Path(folder))
        for name in ("fit", "report", "export"):
            cli.main(WRITERS[name].words)
        cli.main(RUN)
    for line in sys.stdin:
        print(_carry_out(json.loads(line)), flush=True)


if __name__ == "__main__":
    main()
