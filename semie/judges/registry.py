"""Every judge: the settings that it heeds, the model that it needs, and how to build it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from semie.engine.catalogue import EMBEDDING_MODEL, default_model
from semie.judges.base import Judge
from semie.judges.controls import NO_CLUSTERING, Control, drawn_labels
from semie.judges.entailment import ByNoConflict, ByRule, ByWeights
from semie.judges.final_answers import by_final_answer
from semie.judges.fitted import kind_of, weights_for
from semie.judges.language_model import ByLanguageModel
from semie.judges.meaning import MeaningJudge, by_exact_text
from semie.judges.plugin import by_function
from semie.judges.reader import LoadPairModel, Reader, adapter_for, plain_model_for
from semie.judges.similarity import by_similarity
from semie.judges.whole_answers import AnswerJudge, ByShortenedAnswers
from semie.settings import Settings, is_plugin


@dataclass(frozen=True)
class JudgeKind:
    build: Callable[[Settings, Any], Judge]  # from the settings and the loaded model
    settings: tuple[str, ...] = ()  # which of rule, view, checks and similarity it heeds
    model: Literal["nli", "embedder", "engine", "function"] | None = None


def reader_for(settings: Settings, load: LoadPairModel) -> Reader:
    return Reader(load, kind_of(settings), settings.judge_model)


def _by_nli(settings: Settings, load: LoadPairModel) -> Judge:
    """Picks the judge for the kind of text."""
    reader, is_extended = reader_for(settings, load), settings.checks != "off"
    compare = ByWeights(reader, weights_for(settings)) if is_fitted(settings) else ByRule(reader, settings.rule)
    if reader.kind == "answers":
        return AnswerJudge(ByShortenedAnswers(compare, reads_marks=is_extended))
    return MeaningJudge(compare, settings.view, ByNoConflict(reader) if is_extended else None)


JUDGE_KINDS = {
    "nli": JudgeKind(_by_nli, ("rule", "view", "checks"), "nli"),
    "embedding": JudgeKind(
        lambda settings, load: MeaningJudge(
            by_similarity(load, settings.judge_model, settings.similarity), settings.view
        ),
        ("view", "similarity"),
        "embedder",
    ),
    "exact": JudgeKind(lambda settings, _: MeaningJudge(by_exact_text, settings.view), ("view",)),
    "none": JudgeKind(lambda *_: NO_CLUSTERING),
    "random": JudgeKind(lambda settings, _: Control(partial(drawn_labels, settings.seed))),
    "answer": JudgeKind(lambda *_: AnswerJudge(by_final_answer)),
    "llm": JudgeKind(lambda _, engine: AnswerJudge(ByLanguageModel(engine)), (), "engine"),
    "all": JudgeKind(lambda *_: Control(lambda samples: [0] * len(samples))),
}
_OWN = JudgeKind(lambda settings, own: MeaningJudge(by_function(own), settings.view), ("view",), "function")


def judge_kind(judge: str) -> JudgeKind:
    return _OWN if is_plugin(judge) else JUDGE_KINDS[judge]


def is_fitted(settings: Settings) -> bool:
    return (settings.judge, settings.rule) == ("nli", "fitted")


def reads_whole_answers(settings: Settings) -> bool:
    return settings.judge in ("answer", "llm") or (settings.judge == "nli" and settings.view == "answer")


def model_name(settings: Settings) -> str | None:
    """The model or adapter that the judge loads for English. For the llm judge's default, this imports torch."""
    match judge_kind(settings.judge).model:
        case "nli":
            if is_fitted(settings) and weights_for(settings).uses("trained"):
                return adapter_for(kind_of(settings))
            return settings.judge_model or plain_model_for(kind_of(settings))
        case "embedder":
            return settings.judge_model or EMBEDDING_MODEL
        case "engine":
            return settings.judge_model or default_model()
        case "function":
            return settings.judge
    return None
