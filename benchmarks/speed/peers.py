"""A pass against native llama.cpp's, and a run in the page against the last release's."""

import io
import json
import shutil
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import torch

from benchmarks.gguf_file import write_gguf
from benchmarks.server import Visitor, serving
from benchmarks.speed.rig import Rig, faster, timed
from benchmarks.table import Row
from semie.engine.base import Engine, Query
from semie.engine.hub import model_folder
from semie.engine.loading import load_engine

_ROWS, _PROMPT_TOKENS, _PASSES, _TURNS = (1, 3, 6, 16), 96, 16, 3
_RELEASE = "443f813"
_PROMPTS = (
    "Mia has 3 packs of 6 stickers and gives away 4. How many does she have left?",
    "Leo has 4 bags of 5 marbles and loses 3. How many does he have now?",
    "What is a crane? Answer in one sentence.",
)


def measure_native(rig: Rig) -> Iterator[Row]:
    """Both take turns, and the median counts. Our pass includes its sampling, and theirs has none."""
    if not (program := shutil.which("llama-batched-bench")):
        yield Row("A pass", "llama.cpp", "not measured: llama-batched-bench is not on the PATH")
        return
    engines: list[Engine] = [rig.engine]
    if rig.engine.dtype == "float32" and torch.ops.mkldnn._is_mkldnn_bf16_supported():
        engines.append(load_engine(rig.name, dtype="bfloat16"))
    with tempfile.TemporaryDirectory() as folder:
        write_gguf(model_folder(rig.name), file := Path(folder) / "model.gguf")
        for rows in _ROWS:
            turns = [[_native(program, file, rows), *(_ours(each, rows) for each in engines)] for _ in range(_TURNS)]
            theirs, *ours = map(median, zip(*turns, strict=True))
            for engine, own in zip(engines, ours, strict=True):
                measured = f"{own / theirs:.2f}× the time ({1000 * own:.0f} ms against {1000 * theirs:.0f} ms)"
                target = ("≤ 1×", own <= theirs) if rows == 6 else ("", None)
                yield Row(f"A {rows}-row pass in {engine.dtype}", "llama.cpp in f16", measured, *target)


def _native(program: str, file: Path, rows: int) -> float:
    sizes = f"-npp {_PROMPT_TOKENS} -ntg {_PASSES} -npl {rows} -c 2048 -t {torch.get_num_threads()}"
    command = [program, "-m", str(file), *sizes.split(), "-pps", "-kvu", "--output-format", "jsonl"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return json.loads(printed[printed.index("{") :].splitlines()[0])["t_tg"] / _PASSES


def _ours(engine: Engine, rows: int) -> float:
    session, prompt = engine.open(), tuple(range(100, 100 + _PROMPT_TOKENS))
    session.ask([Query(prompt, (), (0,))])
    calls = [[Query(prompt, (500 + row,) * length, (0,)) for row in range(rows)] for length in range(1, _PASSES + 1)]
    return sum(timed(partial(session.ask, queries)) for queries in calls) / _PASSES


def measure_release(rig: Rig) -> Iterator[Row]:
    """The release comes from this clone's history. Each prompt runs on one server and then on the other."""
    archive = subprocess.run(["git", "archive", _RELEASE, "semie", "app", "assets"], capture_output=True, check=True)
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder)
        for part in ("app", "assets"):  # as they are installed
            shutil.move(Path(folder, part), Path(folder, "semie"))
        with serving("--model", rig.name) as (new, _), serving("--model", rig.name, source=folder) as (old, _):
            sides = [partial(_run, Visitor(url), url == old) for url in (new, old)]
            _, *turns = [[side(prompt) for side in sides] for prompt in ("Say hello.", *_PROMPTS)]
    ours, theirs = (sum(seconds for seconds, _ in runs) for runs in zip(*turns, strict=True))
    steps = "; {} steps against {}".format(*(sum(steps for _, steps in runs) for runs in zip(*turns, strict=True)))
    yield faster("SEMIE with its defaults, in the page", f"release {_RELEASE}", ours, theirs, 1, steps)


def _run(visitor: Visitor, is_release: bool, prompt: str) -> tuple[float, int]:
    run, steps = visitor.ask("explore.start", form={"prompt": prompt})["id"], 0
    started = time.perf_counter()
    while True:
        news = (
            visitor.ask("runs.step", run=run, have=steps)
            if is_release
            else visitor.step(run, steps)["result"]["runs"][run]
        )
        steps += len(news["steps"])
        if news["answer"]:
            return time.perf_counter() - started, steps
