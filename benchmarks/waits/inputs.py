"""Makes a small and a large input for each feature. No part of the product was made faster on any of them."""

import itertools
import json
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

from semie.answers.sentences import sentences_of
from semie.bench.tasks.problem import Problem
from semie.bench.tasks.word_templates import word_problems

ASSETS = Path(str(files("semie.assets")))
_TRAINING = Path(__file__).parents[1] / "training"
_UNUSED_SEED = 39


def records(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (_TRAINING / name).read_text(encoding="utf-8").splitlines()]


def written(file: Path, rows: Iterable[dict[str, Any]]) -> Path:
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return file


def problems(count: int) -> list[Problem]:
    """Returns word problems that no result uses. Different counts give different problems."""
    return word_problems(count, seed=_UNUSED_SEED + count)


def prompt(is_large: bool) -> str:
    return problems(1)[0].prompt if is_large else "Which planet has the most moons? Answer in one brief sentence."


def solution(sentences: int) -> tuple[str, str]:
    """Returns a word problem, and a model's solution to it with this many sentences."""
    return next(
        (record["question"], text)
        for record in records("solutions.jsonl")
        for text in itertools.chain(*record["solutions"].values())
        if len(sentences_of(text)) == sentences
    )


def answered(count: int) -> list[dict[str, Any]]:
    """Returns questions, each with several sampled answers. The small and the large set share none."""
    steps = {step["question"]: step for step in records("steps.jsonl") if step["kind"] == "answers"}
    chosen = list(steps.values())[count : 2 * count]
    return [{"question": step["question"], "samples": [text for _, text in step["samples"]]} for step in chosen]


def sourced(sentences: int) -> tuple[str, str]:
    """Returns an answer of this many sentences, and a source ten times as long that holds half of them."""
    steps = (step for step in records("steps.jsonl") if step["kind"] == "sentences")
    pool = list(dict.fromkeys(text.strip() for step in steps for _, text in step["samples"] if text.endswith(".")))
    source = pool[sentences : 11 * sentences]
    return " ".join([*source[::20], *pool[::-1]][:sentences]), " ".join(source)


def pairs(count: int) -> list[dict[str, Any]]:
    """Returns labelled pairs of whole answers, half of which mean the same."""
    found = []
    for record in records("near_misses.jsonl"):
        own, *others = record["meanings"]
        if len(own) > 1 and others:
            pair = {"question": record["question"], "first": own[0]}
            found += [pair | {"second": own[1], "same": True}, pair | {"second": others[0][0], "same": False}]
    return found[count : 2 * count]


def responses(count: int) -> list[dict[str, Any]]:
    """Returns responses in prose, each with its question and the right answer."""
    graded = [
        {"question": record["question"], "answer": record["gold"], "response": text}
        for record in records("grades.jsonl")
        for text in (*record["right"], *record["wrong"])
    ]
    return graded[:count]
