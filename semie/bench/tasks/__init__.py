"""The benchmarks, chosen by NAME or NAME=PATH."""

import os
from collections.abc import Callable
from pathlib import Path

from semie.bench.tasks import custom, gsm8k, humaneval, math500, scibench, word_problems
from semie.bench.tasks.custom import custom_task
from semie.bench.tasks.task import Task
from semie.errors import SemieError

__all__ = ["TASK_NAMES", "Task", "custom_task", "open_task"]

_TASKS: dict[str, Callable[[Path | None], Task]] = {
    "word-problems": word_problems.task,
    "gsm8k": gsm8k.task,
    "math500": math500.task,
    "scibench": scibench.task,
    "humaneval": humaneval.task,
    "custom": custom.task,
}
TASK_NAMES = tuple(_TASKS)


def open_task(spec: str, sandboxed: bool = True) -> Task:
    """The task for "gsm8k" (from the hub) or "gsm8k=test.jsonl". Nothing is read until its problems are asked for."""
    name, _, location = spec.partition("=")
    if name not in _TASKS:
        raise SemieError(f"unknown data set {name!r}; choose from {', '.join(TASK_NAMES)}, as NAME or NAME=PATH")
    path = Path(os.path.expanduser(location)) if location else None
    if path and not os.path.exists(path):
        raise SemieError(f"cannot read {path}: no such file or folder")
    return humaneval.task(path, sandboxed) if name == "humaneval" else _TASKS[name](path)
