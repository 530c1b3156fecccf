"""Times one forward pass against native llama.cpp's."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import torch

from benchmarks.gguf_file import write_gguf
from benchmarks.speed.rig import Rig, timed
from benchmarks.table import Row
from semie.engine.base import Engine, Query
from semie.engine.hub import model_folder
from semie.engine.loading import load_engine

_ROWS, _PROMPT_TOKENS, _PASSES, _TURNS = (1, 3, 6, 16), 96, 16, 3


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
