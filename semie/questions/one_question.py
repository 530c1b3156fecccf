"""Validates the arguments of `semie.cluster`, and defines the result that it and `semie.ask` return."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from semie.errors import SemieError
from semie.questions.doubt import Sentence
from semie.questions.judged import Judged, Meaning
from semie.questions.question import Question, questions_of
from semie.questions.summary import warnings_of
from semie.tables.logprobs import NO_MASS
from semie.tables.responses import joined_passages
from semie.tables.samples import SampleRow

Context = str | Iterable[str] | None  # a source text, or passages of it


@dataclass(frozen=True)
class Clustered:
    """The result of `semie.cluster` and `semie.ask`: the samples' meanings, and the doubt in the answer."""

    clusters: list[int]  # each text's cluster, with clusters numbered in order of first appearance
    meanings: list[Meaning]  # indexed by cluster number
    semantic_entropy: float
    lexical_entropy: float
    branching_factor: int
    answer: str
    correct: bool | None
    support: float | None  # the share of the other samples that agree with the answer
    doubt: float | None  # `doubt` and `flagged` are None if the answer could not be checked
    flagged: bool | None
    warnings: list[str]
    sentences: list[Sentence]


def clustered(judged: Judged) -> Clustered:
    step, by_mass = judged.case.step, judged.meanings
    meanings = [by_mass[rank] for rank in dict.fromkeys(candidate.cluster for candidate in step.candidates)]
    return Clustered(
        judged.clusters,
        meanings,
        judged.semantic_entropy,
        judged.lexical_entropy,
        step.branching_factor,
        judged.question.answer,
        judged.question.correct,
        judged.support,
        judged.doubt,
        judged.flagged,
        warnings_of(judged),
        list(judged.sentences),
    )


def question_of(
    texts: Iterable[str], question: str | None, logprobs: Iterable[float] | None, context: Context
) -> Question:
    """Validates the arguments of `semie.cluster`, and returns them as a Question whose answer is the first text."""
    listed = _listed(texts, "texts")
    if not listed:
        raise SemieError("texts is empty. Give at least one sample.")
    if not isinstance(question, str | None):
        raise SemieError(f"question must be text, not {question!r:.60}.")
    weights = [None] * len(listed) if logprobs is None else _logprobs(logprobs)
    if len(weights) != len(listed):
        raise SemieError(f"There are {len(listed)} texts but {len(weights)} log probabilities.")
    for place, text in enumerate(listed):
        if not isinstance(text, str) or not text.strip():
            raise SemieError(f"texts[{place}] is {text!r:.60}, but a sample must be text that is not empty.")
    asked = _encodable(question or "").strip()
    rows = [SampleRow(_encodable(text), weight, question=asked) for text, weight in zip(listed, weights, strict=True)]
    return replace(questions_of(rows)[0], context=joined(context))


def joined(context: Context) -> str:
    """Validates a context, which may be a list of passages, and returns it as one text."""
    passages = [context or ""] if isinstance(context, str | None) else _listed(context, "context")
    if not all(isinstance(passage, str) for passage in passages):
        raise SemieError(f"context must be text, or a list of texts, not {context!r:.60}.")
    return _encodable(joined_passages(passages))


def _logprobs(given: Iterable[float]) -> list[float]:
    logprobs = []
    for place, value in enumerate(_listed(given, "logprobs")):
        try:
            logprob = float(value)
        except (TypeError, ValueError):
            logprob = math.nan
        if not logprob <= 0:
            raise SemieError(f"logprobs[{place}] is {value!r:.60}, but it must be one number of at most 0.")
        logprobs.append(max(logprob, NO_MASS))
    if logprobs and max(logprobs) == NO_MASS:
        raise SemieError("At least one log probability must be finite.")
    return logprobs


def _listed(values: object, name: str) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise SemieError(f"{name} must be a list, not {values!r:.60}.")
    return list(values)


def _encodable(text: str) -> str:
    """Replaces unpaired surrogates, which tokenizers cannot read, with "?"."""
    return text.encode(errors="replace").decode()
