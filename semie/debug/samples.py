"""A user's own samples to cluster, and labelled pairs to score a judge on."""

from dataclasses import dataclass
from pathlib import Path

from semie.tables import Row, Schema, read_file, read_table

_SCHEMA = Schema(
    required=("text",),
    optional=("logprob", "prefix", "question", "group", "same", "correct", "gold", "is_answer", "tokens", "cut"),
    aliases={
        **dict.fromkeys(["sample", "response", "completion"], "text"),
        **dict.fromkeys(["logprobs", "log probability", "logp", "log likelihood"], "logprob"),
        "prompt": "question",
    },
    plain="text",
    max_megabytes=100,
    max_rows=100_000,
)


@dataclass(frozen=True)
class SampleRow:
    text: str
    logprob: float | None = None
    prefix: str = ""  # what the model had written before `text`
    question: str = ""
    group: str = ""  # rows are clustered within their group
    same: bool | None = None  # in labelled pairs: whether the group's two rows mean the same
    line: int = 0
    correct: bool | None = None  # whether the question's answer is right; one row of the group is enough
    gold: tuple[str, ...] = ()  # the accepted answers
    is_answer: bool = False  # the response that is judged right or wrong; it also counts as a sample
    tokens: int | None = None  # how many tokens `logprob` covers
    cut: bool = False  # the text stopped at the length limit


@dataclass(frozen=True)
class SampleFile:
    rows: list[SampleRow]
    notes: list[str]  # for the user: which columns were taken for what
    warnings: list[str]  # for the user: what was left out, or looks wrong


def load_samples(data: bytes, name: str) -> SampleFile:
    rows = read_samples(data, name)
    lone = len(rows) > 1 and len({row.group for row in rows}) == len(rows)
    return SampleFile(rows, [], ["Every group has one sample, so every entropy is 0."] if lone else [])


def load_samples_file(path: str | Path) -> SampleFile:
    return load_samples(read_file(path, _SCHEMA), str(path))


def read_samples(data: bytes, name: str) -> list[SampleRow]:
    """Samples in file order. Without a group column, each question is a group."""
    rows = read_table(data, name, _SCHEMA)
    grouped = any(row.label("group", "") for row in rows)
    samples = [_sample(row, grouped) for row in rows]
    weighted = {sample.group: sample.line for sample in reversed(samples) if sample.logprob is not None}
    for row, sample in zip(rows, samples, strict=True):
        if sample.logprob is None and sample.group in weighted:
            raise row.error(f"no logprob, but line {weighted[sample.group]} of its group has one; give all or none")
    return samples


def read_samples_file(path: str | Path) -> list[SampleRow]:
    return read_samples(read_file(path, _SCHEMA), str(path))


def _sample(row: Row, grouped: bool) -> SampleRow:
    logprob = row.number("logprob")
    if logprob is not None and logprob > 0:
        raise row.error(f"logprob is {logprob:g}, but a log probability is at most 0; is it a probability or a loss?")
    question = row.label("question", "")
    return SampleRow(
        text=row.text("text"),
        logprob=logprob,
        prefix=row.text("prefix", ""),
        question=question,
        group=row.label("group") if grouped else question,
        same=row.flag("same"),
        line=row.line,
        correct=row.flag("correct"),
        gold=row.labels("gold"),
        cut=bool(row.flag("cut")),
        is_answer=bool(row.flag("is_answer")),
        tokens=None if (tokens := row.number("tokens")) is None else int(tokens),
    )
