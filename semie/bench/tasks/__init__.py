"""The benchmarks, chosen by NAME or NAME=PATH."""

import os
from collections.abc import Callable, Mapping

from semie.bench.tasks import custom, gsm8k, humaneval, math500, scibench, word_problems
from semie.bench.tasks.task import Task
from semie.errors import SemieError
from semie.tables import TableFile

__all__ = ["BUILT_IN", "TASK_NAMES", "Task", "custom", "open_task"]

_TASKS: dict[str, Callable[[TableFile | None], Task]] = {
    "word-problems": word_problems.task,
    "gsm8k": gsm8k.task,
    "math500": math500.task,
    "scibench": scibench.task,
    "humaneval": humaneval.task,
    "custom": custom.task,
}
TASK_NAMES = tuple(_TASKS)
BUILT_IN = "word-problems"


def open_task(spec: str, sandboxed: bool = True, columns: Mapping[str, str] | None = None) -> Task:
    """Returns the task for "gsm8k" (from the hub) or "gsm8k=test.jsonl". Its problems are read only when asked for."""
    name, _, location = spec.partition("=")
    if name not in _TASKS:
        raise SemieError(f"unknown data set {name!r}; choose from {', '.join(TASK_NAMES)}, as NAME or NAME=PATH")
    file = TableFile(os.path.expanduser(location), None, columns or {}) if location else None
    if file and not os.path.exists(file.name):
        raise SemieError(f"cannot read {file.name}: no such file or folder")
    if columns and not file:
        raise SemieError("--column is for a data set in a file, as NAME=PATH")
    return humaneval.task(file, sandboxed) if name == "humaneval" else _TASKS[name](file)
