"""The built-in word problems as a task, so that a benchmark can run with no data set."""

from dataclasses import replace

from semie.bench.tasks import gsm8k
from semie.bench.tasks.task import Task
from semie.bench.tasks.word_templates import word_problems
from semie.errors import SemieError
from semie.tables import TableFile

_COUNT = 1000


def task(file: TableFile | None) -> Task:
    if file:
        raise SemieError("word-problems is built in and takes no path; for your own questions use custom=PATH")
    return replace(gsm8k.task(None), name="word-problems", problems=lambda: word_problems(_COUNT))
