"""Every judge: the settings that it heeds, the model that it needs, and how to build it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from semie.engine.catalogue import ANSWER_NLI_MODEL, EMBEDDING_MODEL, NLI_MODEL, default_model
from semie.judges.base import Judge
from semie.judges.controls import NoClustering, OneCluster, RandomClustering
from semie.judges.entailment import ByEntailment, ByNoConflict, Scorer
from semie.judges.final_answers import by_final_answer
from semie.judges.fitted import weights_for
from semie.judges.language_model import ByLanguageModel
from semie.judges.meaning import MeaningJudge, by_exact_text
from semie.judges.plugin import by_function
from semie.judges.similarity import by_similarity
from semie.judges.whole_answers import AnswerJudge, ByAnswerEntailment
from semie.settings import Settings, is_plugin
from semie.trace import Verdict


@dataclass(frozen=True)
class JudgeKind:
    build: Callable[[Settings, Any], Judge]  # from the settings and the loaded model
    settings: tuple[str, ...] = ()  # which of rule, view, checks and similarity it heeds
    model: Literal["nli", "embedder", "engine", "function"] | None = None
    paid_for: Callable[[Verdict], bool] = lambda verdict: False  # whether this verdict took a call to its model


def _by_nli(settings: Settings, scorer: Scorer) -> Judge:
    rule = weights_for(settings) if settings.rule == "fitted" else settings.rule
    if settings.view == "answer":
        return AnswerJudge(ByAnswerEntailment(scorer, rule, settings.checks))
    histories = None if settings.checks == "off" else ByNoConflict(scorer)
    return MeaningJudge(ByEntailment(scorer, rule, settings.checks), settings.view, histories)


JUDGE_KINDS = {
    "nli": JudgeKind(
        _by_nli, ("rule", "view", "checks"), "nli", lambda verdict: bool(verdict.forward or verdict.backward)
    ),
    "embedding": JudgeKind(
        lambda settings, load: MeaningJudge(
            by_similarity(load, settings.judge_model, settings.similarity), settings.view
        ),
        ("view", "similarity"),
        "embedder",
        lambda verdict: verdict.similarity is not None,
    ),
    "exact": JudgeKind(lambda settings, _: MeaningJudge(by_exact_text, settings.view), ("view",)),
    "none": JudgeKind(lambda *_: NoClustering()),
    "random": JudgeKind(lambda settings, _: RandomClustering(settings.seed)),
    "answer": JudgeKind(lambda *_: AnswerJudge(by_final_answer)),
    "llm": JudgeKind(
        lambda _, engine: AnswerJudge(ByLanguageModel(engine)), (), "engine", lambda verdict: verdict.reply is not None
    ),
    "all": JudgeKind(lambda *_: OneCluster()),
}
_OWN = JudgeKind(
    lambda settings, function: MeaningJudge(by_function(function), settings.view),
    ("view",),
    "function",
    lambda verdict: verdict.reason == "function",
)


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


def model_pairs(verdict: Verdict) -> int:
    """How many pairs a model compared for this verdict, whether or not its cache already held them."""
    kinds = (*JUDGE_KINDS.values(), _OWN)
    return sum(any(kind.paid_for(part) for kind in kinds) for part in (verdict, verdict.history) if part)
