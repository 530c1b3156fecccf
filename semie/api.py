"""The documented ways to decode and to cluster from Python."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from functools import partial
from typing import Any, TypeGuard

from semie.answers.thinking import TAG_TOKEN
from semie.chat import Prompt, chat_from
from semie.engine.base import Engine
from semie.engine.served.server import TIMEOUT_SECONDS, ModelServer
from semie.engine.text import piece
from semie.errors import SemieError
from semie.judges.base import Judge
from semie.judges.fitted import with_judge_file
from semie.judges.meaning import MeaningJudge
from semie.judges.plugin import SameMeaning, by_function
from semie.judges.registry import judge_kind
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.models import Models
from semie.questions.judged import judge_questions
from semie.questions.one_question import Clustered, clustered, question_of
from semie.questions.summary import unread
from semie.search.run import Run, new_trace
from semie.settings import CHAT_SETTINGS, Settings, is_plugin, settings_from
from semie.trace import Served, Trace

# Recorded in a trace whose judge was a Python function, which no file can name.
_FUNCTION_JUDGE = "<caller>.py:function"

_models = Models()


def _notebook_html(trace: Trace) -> str:
    from semie.view.export import notebook_html  # networkx is slow to import, and most programs never draw

    return notebook_html(trace)


# Given here, above both, because the view is built on the records.
Trace._repr_html_ = _notebook_html  # type: ignore[attr-defined]


def connect(url: str, model: str | None = None, *, timeout: float = TIMEOUT_SECONDS) -> Engine:
    """A model on an OpenAI-style server. Pass it as `model`, with None as the tokenizer, or as `judge_model`."""
    return ModelServer(url, timeout).engine(model)


def stream(model: Any, tokenizer: Any, prompt: Prompt, **settings: Any) -> Run:
    """Starts a search with a transformers or served model. Iterate over the result for its steps, then read `trace`."""
    chosen, function = _settings(settings)
    chat_from(prompt, chosen)  # a fault in it is named before any in the model
    engine = _engine(model, tokenizer)
    trace = new_trace(engine, prompt, chosen)
    return Run.of(trace, engine, partial(_judge, function=function, served=(settings.get("judge_model"), model)))


def decode(model: Any, tokenizer: Any, prompt: Prompt, **settings: Any) -> Trace:
    """Runs a search to its end. The text is in `answer.text`."""
    return stream(model, tokenizer, prompt, **settings).finish()


def resume(
    model: Any, tokenizer: Any, trace: Trace, *, steps: int | None = None, judge: SameMeaning | None = None
) -> Run:
    """Goes on from the end of `trace`, or from its first `steps` steps."""
    if steps is not None and not 0 <= steps <= len(trace.steps):
        raise SemieError(f"steps must be from 0 to {len(trace.steps)}, not {steps}.")
    if is_plugin(trace.settings.judge) and judge is None:
        # A trace may come from anyone, so it never decides which code runs.
        raise SemieError(f"This run used its own judge, {trace.settings.judge}. Pass that function as judge=.")
    engine = _engine(model, tokenizer)
    first = [candidate for step in trace.steps[:1] for candidate in step.candidates if not candidate.finished]
    # The first release hid the thinking tags that are special tokens.
    has_tokens = not trace.served or trace.served.continues
    if has_tokens and any(
        TAG_TOKEN.sub("", c.text) != TAG_TOKEN.sub("", piece(engine.decode, (), c.token_ids)) for c in first
    ):
        raise SemieError(f"This tokenizer reads the run's tokens as other text. The run was made with {trace.model}.")
    return Run.of(replace(trace, steps=trace.steps[:steps]), engine, partial(_judge, function=judge, served=(model,)))


def custom_generate(tokenizer: Any, **settings: Any) -> Callable[..., Any]:
    """A decoding loop for `model.generate(**inputs, custom_generate=...)`."""
    from semie.generate import decoding_loop

    chosen, function = _settings(settings)
    for name in CHAT_SETTINGS:
        if getattr(chosen, name) is not None:
            raise SemieError(f"generate is given tokens, so {name} comes too late. Set it in apply_chat_template.")
    return decoding_loop(tokenizer, chosen, partial(_judge, function=function, served=(settings.get("judge_model"),)))


def cluster(
    texts: Iterable[str], question: str | None = None, logprobs: Iterable[float] | None = None, **settings: Any
) -> Clustered:
    """Groups sampled answers to one question by meaning, as `semie cluster` does."""
    asked = question_of(texts, question, logprobs)
    chosen, function = _settings(
        asdict(WHOLE_ANSWERS) | ({} if logprobs is None else {"estimator": "distinct"}) | settings
    )
    [judged] = judge_questions([asked], chosen, _judge(chosen, function, (settings.get("judge_model"),)))
    for warning in unread([judged]):
        warnings.warn(warning, stacklevel=2)
    return clustered(judged)


def _settings(values: dict[str, Any]) -> tuple[Settings, SameMeaning | None]:
    values = with_judge_file(values)
    function = values["judge"] if callable(values.get("judge")) else None
    if _is_served(model := values.get("judge_model")):
        values = values | {"judge_model": model.name}
    return settings_from(values | {"judge": _FUNCTION_JUDGE} if function else values), function


def _judge(settings: Settings, function: SameMeaning | None, served: Iterable[Any]) -> Judge:
    """Only a model that the caller connected to judges through a server. A trace's name for it does not."""
    if function and is_plugin(settings.judge):
        return MeaningJudge(by_function(function), settings.view)
    for model in filter(_is_served, served):
        if settings.judge == "llm" and settings.judge_model == model.name:
            return judge_kind("llm").build(settings, model)
    return _models.judge(settings)


def _is_served(model: Any) -> TypeGuard[Engine]:
    return isinstance(getattr(model, "served", None), Served)


def _engine(model: Any, tokenizer: Any) -> Engine:
    if _is_served(model):
        return model
    from semie.engine.transformer import TransformerEngine

    if not hasattr(model, "generation_config"):
        raise SemieError(f"The model must be a loaded causal language model, not a {type(model).__name__}.")
    return TransformerEngine(model, tokenizer)
