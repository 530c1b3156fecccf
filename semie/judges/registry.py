"""Lists every judge, with how to build it and what the rest of the program needs to know about it.

To add a judge, write its comparison in a new file of this folder, and add one `register` call below. The comparison
takes a list of `Compared` and returns a `Verdict` for each. Give each verdict a reason in words, such as "they start
with different letters": traces store it, and the debugger shows it after "Same meaning:" or "Different meanings:".
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from semie.engine.base import Engine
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
from semie.judges.similarity import Embedder, by_similarity
from semie.judges.whole_answers import AnswerJudge, ByShortenedAnswers
from semie.settings import DEFAULT_JUDGE, Settings, is_plugin, set_judge_choices


@dataclass(frozen=True)
class JudgeKind:
    """A judge's entry in the registry."""

    # Builds the judge from the settings and from what `model` asks for.
    build: Callable[[Settings, Any], Judge]
    # Which of rule, view, checks and similarity it uses. What if… shows a control for each.
    settings: tuple[str, ...] = ()
    # What `build` is given: a loader of NLI models, a loader of embedding models, a language model, the user's
    # function, or None.
    model: Literal["nli", "embedder", "engine", "function"] | None = None
    # "view" is the text that the `view` setting picks, as in a MeaningJudge. An AnswerJudge reads "whole answers".
    reads: Literal["view", "whole answers", "nothing"] = "view"
    # True if it compares wording rather than meaning. The default judge then groups endings in its place.
    by_wording: bool = False
    # Its name in the Questions tab's menu of judges. A judge that has none is left out of that menu.
    menu_label: str | None = None


JUDGE_KINDS: dict[str, JudgeKind] = {}


def register(name: str, kind: JudgeKind) -> None:
    """Makes a judge available under `name`, in Python, on the command line and in the page."""
    JUDGE_KINDS[name] = kind
    set_judge_choices(JUDGE_KINDS)


def reader_for(settings: Settings, load: LoadPairModel) -> Reader:
    """Returns the reader that prepares pairs for the NLI models under these settings."""
    return Reader(load, kind_of(settings), settings.judge_model)


def _by_nli(settings: Settings, load: LoadPairModel) -> Judge:
    """Builds the default judge, for whole answers or for samples in a search, as the settings say."""
    reader, is_extended = reader_for(settings, load), settings.checks != "off"
    compare = ByWeights(reader, weights_for(settings)) if is_fitted(settings) else ByRule(reader, settings.rule)
    if reader.kind == "answers":
        return AnswerJudge(ByShortenedAnswers(compare, reads_marks=is_extended))
    return MeaningJudge(compare, settings.view, ByNoConflict(reader) if is_extended else None)


def _by_embedding(settings: Settings, load: Callable[[str], Embedder]) -> Judge:
    return MeaningJudge(by_similarity(load, settings.judge_model, settings.similarity), settings.view)


def _by_exact_text(settings: Settings, _: None) -> Judge:
    return MeaningJudge(by_exact_text, settings.view)


def _by_final_answer(*_: Any) -> Judge:
    return AnswerJudge(by_final_answer)


def _by_language_model(_: Settings, engine: Engine) -> Judge:
    return AnswerJudge(ByLanguageModel(engine))


register(DEFAULT_JUDGE, JudgeKind(_by_nli, ("rule", "view", "checks"), "nli", menu_label="entailment (the default)"))
register("embedding", JudgeKind(_by_embedding, ("view", "similarity"), "embedder", by_wording=True))
register("exact", JudgeKind(_by_exact_text, ("view",), by_wording=True, menu_label="equal text"))
register("none", JudgeKind(lambda *_: NO_CLUSTERING, reads="nothing"))
register("random", JudgeKind(lambda settings, _: Control(partial(drawn_labels, settings.seed)), reads="nothing"))
register("answer", JudgeKind(_by_final_answer, reads="whole answers", menu_label="final answers match"))
register("llm", JudgeKind(_by_language_model, (), "engine", "whole answers", menu_label="a language model decides"))
register("all", JudgeKind(lambda *_: Control(lambda samples: [0] * len(samples)), reads="nothing"))

_USERS_FUNCTION = JudgeKind(lambda settings, own: MeaningJudge(by_function(own), settings.view), ("view",), "function")


def judge_kind(judge: str) -> JudgeKind:
    """Returns the registry's entry for a judge's name, or the entry for a user's function if it is file.py:name."""
    return _USERS_FUNCTION if is_plugin(judge) else JUDGE_KINDS[judge]


def is_fitted(settings: Settings) -> bool:
    """Returns whether the settings use the default judge's weights, rather than a plain rule or another judge."""
    return (settings.judge, settings.rule) == ("nli", "fitted")


def reads_whole_answers(settings: Settings) -> bool:
    """Returns whether the judge compares whole answers. The default judge does so under the view `answer`."""
    return judge_kind(settings.judge).reads == "whole answers" or (settings.judge, settings.view) == ("nli", "answer")


def asks_language_model(settings: Settings) -> bool:
    """Returns whether the judge needs a language model, which `judge_model` then names."""
    return judge_kind(settings.judge).model == "engine"


def model_name(settings: Settings) -> str | None:
    """Returns the name of the model, adapter or function that the judge loads for English, or None if it needs none.

    Finding the default language model imports torch.
    """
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
