"""`semie bench` on a table of probabilities. As a script, it is the command in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

from semie import cli
from semie.engine.table import END, TableEngine
from semie.models import Models
from tests.support import random_table

ROOT = Path(__file__).parents[2]
NUMBERS = (" 4", " 6", " 8", " 12")


def numbers_engine(name="table", dtype=None):
    """Writes a few numbers, so that some answers are right."""
    words, table = random_table(0)
    renamed = dict(zip(words, (*NUMBERS, END), strict=True))
    return TableEngine((*NUMBERS, END), lambda before: {renamed[word]: p for word, p in table(before).items()}, name)


class TableModels(Models):
    def engine(self, name=None, dtype=None):
        return numbers_engine(name)


def questions(folder, count=12):
    lines = [json.dumps({"question": f"Question q{n}?", "answer": NUMBERS[n % 4].strip()}) for n in range(count)]
    (folder / "questions.jsonl").write_text("\n".join(lines))
    return f"custom={folder / 'questions.jsonl'}"


def arguments(dataset, out, *more):
    """Later flags win, so `more` can change any of these."""
    words = ["--model", "table", "--judge", "exact", "--max-tokens", 8, "--lookahead", 2, "--parallel", 4, *more]
    return [str(word) for word in ("bench", "--dataset", dataset, "--out", out, *words)]


def command(*words):
    return [sys.executable, "-c", "from tests.bench.harness import main; main()", *words]


def in_a_process(words, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | options.pop("env", {})
    return subprocess.run(words, env=environment, capture_output=True, text=True, timeout=240, **options)


def rows(folder):
    """In a fixed order and without their timings. A doubled row stays doubled."""
    lines = (folder / "results.jsonl").read_text().splitlines()
    return sorted((json.loads(line) | {"seconds": 0} for line in lines), key=lambda row: row["trace"])


def main():
    from semie.cli import options

    options.Models = TableModels
    sys.exit(cli.main())
