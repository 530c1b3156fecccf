"""Every judge: the settings that it heeds, the model that it needs, and how to build it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from semie.engine.catalogue import ANSWER_NLI_MODEL, EMBEDDING_MODEL, NLI_MODEL, default_model
from semie.judges.base import Judge
from semie.judges.controls import NO_CLUSTERING, Control, drawn_labels
from semie.judges.entailment import ByEntailment, ByNoConflict
from semie.judges.final_answers import by_final_answer
from semie.judges.fitted import weights_for
from semie.judges.language_model import ByLanguageModel
from semie.judges.meaning import MeaningJudge, by_exact_text
from semie.judges.plugin import by_function
from semie.judges.similarity import by_similarity
from semie.judges.support import ClaimReader
from semie.judges.whole_answers import AnswerJudge, ByAnswerEntailment
from semie.settings import Settings, is_plugin


@dataclass(frozen=True)
class JudgeKind:
    build: Callable[[Settings, Any], Judge]  # from the settings and the loaded model
    settings: tuple[str, ...] = ()  # which of rule, view, checks and similarity it heeds
    model: Literal["nli", "embedder", "engine", "function"] | None = None


def _by_nli(settings: Settings, reader: ClaimReader) -> Judge:
    rule, scorer = weights_for(settings) if settings.rule == "fitted" else settings.rule, reader.scorer
    if settings.view == "answer":
        return AnswerJudge(ByAnswerEntailment(reader, rule, settings.checks))
    histories = None if settings.checks == "off" else ByNoConflict(scorer)
    return MeaningJudge(ByEntailment(scorer, rule, settings.checks), settings.view, histories)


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
    """What the judge loads. For the llm judge's default, this imports torch."""
    match judge_kind(settings.judge).model:
        case "nli":
            return settings.judge_model or (ANSWER_NLI_MODEL if settings.view == "answer" else NLI_MODEL)
        case "embedder":
            return settings.judge_model or EMBEDDING_MODEL
        case "engine":
            return settings.judge_model or default_model()
        case "function":
            return settings.judge
    return None
