"""Measures the server under load from simulated visitors: python -m benchmarks.load

The script starts a server on loopback, and makes the page's own requests. Every run has a new seed, so none of its
pairs is in the judge's cache. A run in a crowd must equal the same run alone.
"""

import argparse
import base64
import itertools
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from statistics import median
from typing import Any

import psutil

from benchmarks.server import Visitor, serving
from benchmarks.table import Row, print_table
from semie.engine.catalogue import CPU_MODEL, SMALLEST_MODEL
from semie.engine.table import TableEngine
from semie.memory import VARIABLE, in_words
from semie.models import Models
from semie.search.run import Run, new_trace
from semie.settings import Settings
from semie.trace.file import trace_to_json

_BUDGET = 0.5e9  # bytes; less than a hundred caches take, so that the server must enforce it
_SMALL_RUNS = 6
_WIDE: dict[str, Any] = {"rollouts": 64, "budget": 8, "alpha": 100}
_LARGE: dict[str, dict[str, Any]] = {
    "m=64 and G=8": _WIDE,
    "a prompt of 3,000 tokens": {"prompt": "Count the words. " + "one two three " * 1000},
    "m=64 on the 360M model": _WIDE | {"model": CPU_MODEL},
}
_numbers = itertools.count()


class Student(Visitor):
    """A visitor who makes small runs, and records how long each step took."""

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.waits: list[float] = []

    def run(self, seed: int) -> list[Any]:
        """Runs two steps of SEMIE with its defaults, and returns their nodes. The first step also reads the prompt."""
        form = {"prompt": f"Tell me about the number {seed}.", "seed": seed, "max_tokens": 10}
        whole, steps = self.ask("explore.start", form=form), []
        pieces = [{"first": 0, "text": whole["piece"]}]
        for have in range(2):
            started = time.perf_counter()
            while "lost" in (reply := self.step(whole["id"], have)):
                self.ask("runs.restore", key=whole["id"], pieces=pieces)
            self.waits.append(time.perf_counter() - started)
            news = reply["result"]["runs"][whole["id"]]
            [step] = news["steps"]
            pieces.append({"first": have, "text": news["piece"]})
            steps.append([(node["id"], node["text"], node["cluster"], node["fate"]) for node in step["nodes"]])
        return steps


Visit = Callable[[], Student]


def small_step(visit: Visit, seeds: range) -> list[float]:
    """Makes a small run for each seed as one visitor, and returns the seconds that each step took."""
    visitor = visit()
    for seed in seeds:
        visitor.run(seed)
        time.sleep(0.2)  # so that its requests arrive at varied points of the other visitor's work
    return visitor.waits


def beside_one(visit: Visit, alone: float) -> Iterator[Row]:
    """Measures a small visitor's steps while one other visitor does large work."""
    stops: list[float] = []
    for number, (name, form) in enumerate(_LARGE.items(), 1):
        with _stepping(visit(), form, stops):
            yield _ratio(f"A small visitor's step beside {name}", small_step(visit, _seeds(number)), alone, 4)
    with _uploading(visit()) as size:
        waits = small_step(visit, _seeds(len(_LARGE) + 1))
    yield _ratio(f"The same beside uploads of {in_words(size)}, one after another", waits, alone, 4)
    yield Row("From Stop to the end of that large work", "", f"{max(stops):.2f} s at most")


def crowd(visit: Visit, count: int, rounds: int) -> tuple[list[float], str, bool]:
    """Lets `count` visitors run at once, and checks that each one's first run is the same as when run alone.

    Returns every step's wait, the check's result in words, and whether it passed.
    """
    visitors, seeds = (
        [visit() for _ in range(count)],
        [range(1000 * count + n, 2000 * count, count)[:rounds] for n in range(count)],
    )
    with ThreadPoolExecutor(count) as pool:
        runs = list(pool.map(lambda visitor, own: [visitor.run(seed) for seed in own], visitors, seeds))
    differ = sum(visit().run(own[0]) != made[0] for own, made in zip(seeds, runs, strict=True))
    return (
        [wait for visitor in visitors for wait in visitor.waits],
        f"{differ} of {count} runs differ from alone",
        not differ,
    )


def twenty(visit: Visit, alone: float) -> Iterator[Row]:
    """Measures a step while 20 visitors run at once."""
    waits, words, equal = crowd(visit, 20, 3)
    row = _ratio("A step with 20 visitors", waits, alone, 7)
    yield Row(row.work, row.against, f"{row.measured}; {words}", row.target, row.met and equal)


def hundred(visit: Visit, process: psutil.Process) -> Iterator[Row]:
    """Measures the waits and the server's memory while 100 visitors run at once."""
    onlooker, held, resident, recordings = visit(), [0], [process.memory_info().rss], list[float]()

    def look() -> None:
        held.append(onlooker.ask("shell.status")["held"])
        resident.append(process.memory_info().rss)
        started = time.perf_counter()
        onlooker.ask("explore.open_recording", name="five-tokens")
        recordings.append(time.perf_counter() - started)
        time.sleep(0.5)

    with _repeating(look):
        waits, words, equal = crowd(visit, 100, 1)
    measured = f"median {median(waits):.1f} s, longest {max(waits):.1f} s; {words}"
    yield Row(
        "A step with 100 visitors", "", measured, "none starved or mixed up", equal and max(waits) < 3 * median(waits)
    )
    budget = f"a budget of {in_words(_BUDGET)}"
    yield Row("Their caches and runs", budget, f"{in_words(max(held))} at most", "within it", max(held) <= _BUDGET)
    yield Row("The whole process's growth", "", f"{in_words(max(resident) - resident[0])} at most")
    yield Row("Opening a recording meanwhile", "", f"{1000 * median(recordings):.0f} ms")


def _ratio(work: str, waits: list[float], alone: float, most: int) -> Row:
    measured = f"{median(waits) / alone:.1f}× ({median(waits):.2f} s, longest {max(waits):.1f} s)"
    return Row(work, f"alone, {alone:.2f} s", measured, f"≤ {most}×", median(waits) <= most * alone)


def _seeds(number: int) -> range:
    return range(100 * number, 100 * number + _SMALL_RUNS)


@contextmanager
def _repeating(work: Callable[[], object], interrupt: Callable[[], object] = lambda: None) -> Iterator[None]:
    over = threading.Event()

    def repeat() -> None:
        while not over.is_set():
            work()

    with ThreadPoolExecutor(1) as pool:
        going = pool.submit(repeat)
        try:
            yield
        finally:
            over.set()
            interrupt()
            going.result()


@contextmanager
def _stepping(visitor: Visitor, form: dict[str, Any], stops: list[float]) -> Iterator[None]:
    """Keeps a visitor stepping through large runs in the background.

    On exit it stops them, and adds the seconds that this took to `stops`.
    """

    def two_steps() -> None:
        run = visitor.ask(
            "explore.start", form={"prompt": "Write a story.", "max_tokens": 10, "seed": next(_numbers)} | form
        )
        began.set()
        for have in range(2):
            visitor.step(run["id"], have, "large")

    began = threading.Event()
    with _repeating(two_steps, lambda: visitor.ask("shell.stop", tickets=["large"])):
        began.wait(600)
        time.sleep(1)
        yield
        stopped = time.perf_counter()
    stops.append(time.perf_counter() - stopped)
    visitor.ask("shell.leave")


@contextmanager
def _uploading(visitor: Visitor) -> Iterator[int]:
    words = [f" word{letter}" for letter in "abcdefghij"]
    engine = TableEngine(words, lambda before: dict.fromkeys(words, 1.0))
    trace = new_trace(engine, "prompt", Settings(judge="exact", rollouts=16, alpha=100, max_tokens=160))
    data = trace_to_json(Run.of(trace, engine, Models().judge).finish()).encode()
    file = {"name": "run.json", "base64": base64.b64encode(data).decode()}
    with _repeating(lambda: visitor.ask("explore.open_file", file=file)):
        yield len(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help="any of one, twenty, hundred (default: all)")
    parts = parser.parse_args().parts or ["one", "twenty", "hundred"]

    @contextmanager
    def fresh_server() -> Iterator[tuple[Visit, psutil.Process]]:
        with serving("--model", SMALLEST_MODEL) as (url, pid):
            Student(url).run(99)
            yield partial(Student, url), psutil.Process(pid)

    def rows() -> Iterator[Row]:
        if {"one", "twenty"} & set(parts):
            with fresh_server() as (visit, _):
                alone = median(small_step(visit, range(2 * _SMALL_RUNS)))
                yield from twenty(visit, alone) if "twenty" in parts else ()
                yield from beside_one(visit, alone) if "one" in parts else ()
        if "hundred" in parts:
            os.environ[VARIABLE] = str(_BUDGET / 1e9)
            with fresh_server() as (visit, process):
                yield from hundred(visit, process)

    print(f"{SMALLEST_MODEL} on {os.cpu_count()} cores\n")
    print_table(rows())


if __name__ == "__main__":
    main()
