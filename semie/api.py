"""The documented ways to decode and to cluster from Python."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from semie.answers.thinking import TAG_TOKEN
from semie.chat import Prompt, chat_from
from semie.engine.base import Engine, missing_members
from semie.engine.served.server import TIMEOUT_SECONDS, ModelServer
from semie.engine.text import piece
from semie.errors import SemieError
from semie.forking.along_answer import FORKING, Forking
from semie.forking.edits import with_answer
from semie.forking.endings import answer_judge
from semie.forking.turns import Turns
from semie.judges.base import Judge
from semie.judges.fitted import with_judge_file
from semie.judges.meaning import MeaningJudge
from semie.judges.plugin import SameMeaning, by_function, load_function
from semie.judges.registry import asks_language_model, judge_kind
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.models import Models
from semie.questions.asking import ASKING, INSTRUCTION, QuestionAsker, with_samples
from semie.questions.doubt import check_limits
from semie.questions.judged import completed, judge_questions
from semie.questions.one_question import Clustered, Context, clustered, joined, question_of
from semie.questions.question import Question, questions_of, settings_for
from semie.questions.samples_file import ASKING_SETTINGS
from semie.questions.summary import unread
from semie.search.afterwards import Afterwards, meanings_afterwards
from semie.search.decoders import uses_judge
from semie.search.own_width import WidthFunction
from semie.search.run import Batch, Run, new_trace
from semie.search.scorer import Scorer
from semie.settings import CHAT_SETTINGS, OWN_CODE_SETTINGS, Settings, check_prompt, is_plugin, settings_from
from semie.tables.questions import QuestionRow
from semie.trace import Trace

# The name that a trace records for a judge, scorer or width rule that was passed as a Python function.
_FUNCTION = "<caller>.py:function"

_models = Models()


def _notebook_html(trace: Trace) -> str:
    from semie.view.export import notebook_run  # networkx is slow to import, and most programs never draw

    return notebook_run(trace)


# Lets a notebook draw a Trace. It is attached here because semie.view imports semie.trace, so Trace cannot import it.
Trace._repr_html_ = _notebook_html  # type: ignore[attr-defined]


class Race(tuple[Trace, ...]):
    """The traces of several decoders on one prompt. A notebook draws any two of them side by side."""

    # For each trace, its branches grouped by meaning; None if its decoder has a judge.
    afterwards: list[Afterwards | None]

    def _repr_html_(self) -> str:
        from semie.view.export import notebook_race

        return notebook_race(self, self.afterwards)


def load(name: str | None = None, *, dtype: str | None = None) -> Engine:
    """Loads a language model as the page and the commands do, on the best device. Pass None as its tokenizer.

    On a CPU it runs faster than a model that the caller loaded, because its layers may be fused and its weights packed.
    """
    return Models().engine(name, Settings(dtype=dtype).dtype)


def connect(url: str, model: str | None = None, *, timeout: float = TIMEOUT_SECONDS) -> Engine:
    """Returns an Engine for a model on an OpenAI-compatible server.

    Pass it as `model`, with None as the tokenizer, or as `judge_model`.
    """
    return ModelServer(url, timeout).engine(model)


def stream(model: Any, tokenizer: Any, prompt: Prompt, **settings: Any) -> Run:
    """Starts a search with a transformers model or an Engine. Iterate over it for the steps, then read `trace`."""
    chosen = _settings(settings)
    chat_from(prompt, chosen)  # checks the prompt first, so that its errors are reported before the model's
    engine = _engine(model, tokenizer)
    return _run(new_trace(engine, prompt, chosen), engine, settings)


def decode(model: Any, tokenizer: Any, prompt: Prompt, **settings: Any) -> Trace:
    """Runs a search to its end and returns the trace. The answer's text is in `trace.answer.text`."""
    return stream(model, tokenizer, prompt, **settings).finish()


def race(
    model: Any, tokenizer: Any, prompt: Prompt, decoders: Iterable[str] | str = ("semie", "beam"), **settings: Any
) -> Race:
    """Runs each decoder to its end, in shared forward passes, and returns their traces in the same order."""
    names = [name.strip() for name in decoders.split(",")] if isinstance(decoders, str) else list(decoders)
    if not names or "decoder" in settings:
        raise SemieError('Name a race\'s decoders as a list, such as decoders=["semie", "beam"].')
    chosen = [_settings(settings | {"decoder": name}) for name in names]
    engine = _engine(model, tokenizer)
    runs = [_run(new_trace(engine, prompt, each), engine, settings) for each in chosen]
    Batch(engine, runs).finish()

    def afterwards(trace: Trace) -> Afterwards | None:
        if uses_judge(trace.settings):
            return None
        return meanings_afterwards(trace, _judge(_settings(settings), settings, engine))

    traces = Race(run.trace for run in runs)
    traces.afterwards = [afterwards(trace) for trace in traces]
    return traces


def resume(
    model: Any,
    tokenizer: Any,
    trace: Trace,
    *,
    steps: int | None = None,
    judge: SameMeaning | None = None,
    scorer: Scorer | str | None = None,
    width: WidthFunction | str | None = None,
) -> Run:
    """Returns a Run that continues from the end of `trace`, or from its first `steps` steps.

    If the run used your own judge, scorer or width rule, pass that function again.
    """
    if steps is not None and not 0 <= steps <= len(trace.steps):
        raise SemieError(f"steps must be from 0 to {len(trace.steps)}, not {steps}.")
    if is_plugin(trace.settings.judge) and judge is None:
        # A trace may come from anyone, so the code that it names is never imported.
        raise SemieError(f"This run used its own judge, {trace.settings.judge}. Pass that function as judge=.")
    engine = _engine(model, tokenizer)
    first = [candidate for step in trace.steps[:1] for candidate in step.candidates if not candidate.finished]
    # Check that this tokenizer decodes the first step to the recorded text. Thinking tags are ignored, because some
    # stored traces omit those that are special tokens.
    has_tokens = not trace.served or trace.served.continues
    if has_tokens and any(
        TAG_TOKEN.sub("", c.text) != TAG_TOKEN.sub("", piece(engine.decode, (), c.token_ids)) for c in first
    ):
        raise SemieError(
            "This tokenizer is not the run's: it turns the same tokens into different text. "
            f"The run was made with {trace.model}."
        )
    return _run(replace(trace, steps=trace.steps[:steps]), engine, {"judge": judge, "scorer": scorer, "width": width})


def forks(model: Any, tokenizer: Any, prompt: Prompt, answer: str | None = None, **settings: Any) -> Turns:
    """Finds the points along an answer at which the likely final answer changes, by sampling endings from them.

    The answer is `answer` if that is given, and otherwise the one that the model generates.
    """
    settings = {"decoder": FORKING.decoder, "temperature": FORKING.temperature} | settings
    run, engine = stream(model, tokenizer, prompt, **settings), _engine(model, tokenizer)
    trace = run.finish() if answer is None else with_answer(run.trace, answer, engine)
    forking = Forking(trace, engine, lambda _: _judge(answer_judge(_settings(settings)), settings, engine))
    forking.finish()
    return forking.turns


def custom_generate(tokenizer: Any, **settings: Any) -> Callable[..., Any]:
    """Returns a decoding loop to pass as `model.generate(**inputs, custom_generate=...)`."""
    from semie.generate import decoding_loop

    chosen = _settings(settings)
    for name in (*CHAT_SETTINGS, "prefix"):
        if getattr(chosen, name) is not None:
            raise SemieError(
                f"{name} has no effect here, because generate gets a prompt that is already tokenized. "
                "Set it in apply_chat_template."
            )
    return decoding_loop(tokenizer, chosen, partial(_run, given=settings))


def cluster(
    texts: Iterable[str],
    question: str | None = None,
    logprobs: Iterable[float] | None = None,
    *,
    context: Context = None,
    **settings: Any,
) -> Clustered:
    """Groups `texts` by meaning.

    The first text is taken as the answer, and is checked against the rest and `context`.
    """
    defaults = WHOLE_ANSWERS if logprobs is None else replace(WHOLE_ANSWERS, estimator="distinct")
    return _checked(question_of(texts, question, logprobs, context), defaults, settings)


def ask(
    model: Any,
    tokenizer: Any,
    question: str,
    *,
    context: Context = None,
    gold: str | Iterable[str] = (),
    samples: int = ASKING.budget,
    instruction: str = INSTRUCTION,
    **settings: Any,
) -> Clustered:
    """Generates an answer to `question` and `samples` further samples, then groups and checks them as `cluster` does.

    If `context` is given, the model answers from it.
    """
    check_prompt(question)
    _settings(settings)  # validates the settings before any text is generated
    drawing = {name: settings.pop(name) for name in (*ASKING_SETTINGS, "seed") if name in settings}
    golds = (gold,) if isinstance(gold, str) else tuple(gold)
    row = QuestionRow(question, golds, context=joined(context))
    [rows] = QuestionAsker(
        [row], _engine(model, tokenizer), with_samples(replace(ASKING, **drawing), samples), instruction
    )
    return _checked(questions_of(rows)[0], settings_for(rows), settings)


def _checked(question: Question, defaults: Settings, settings: dict[str, Any]) -> Clustered:
    """Groups one question's samples by meaning and checks its answer, with `settings` overriding `defaults`."""
    chosen = _settings(asdict(defaults) | settings)
    check_limits(question, chosen)
    [judged] = judge_questions([question], chosen, _judge(chosen, settings))
    for warning in unread([judged]):
        warnings.warn(warning, stacklevel=3)
    return clustered(completed(judged, _models))


def _settings(values: dict[str, Any]) -> Settings:
    """Turns the caller's keywords into validated Settings, in which functions and engines are replaced by names."""
    values = with_judge_file(values)
    if isinstance(model := values.get("judge_model"), Engine):
        values = values | {"judge_model": model.name}
    return settings_from(values | {name: _FUNCTION for name in OWN_CODE_SETTINGS if callable(values.get(name))})


def _run(trace: Trace, engine: Engine, given: dict[str, Any]) -> Run:
    """Builds the Run for `trace`.

    Its own functions come from `given`, the caller's keywords, and never from the trace.
    """
    scorer, width = given.get("scorer"), given.get("width")
    if isinstance(width, str):  # reload the file for each run, so that an open notebook picks up edits to it
        width = load_function(width) if is_plugin(width) else None
    return Run.of(
        trace,
        engine,
        partial(_judge, given=given, model=engine),
        scorer if callable(scorer) else _models.own_function(scorer),
        width,
    )


def _judge(settings: Settings, given: dict[str, Any], model: Engine | None = None) -> Judge:
    """Returns the judge for these settings: the caller's function, an LLM judge on the caller's engine, or a local one.

    A server is used only if the caller passed an Engine for it. A model name in a trace never opens a connection.
    """
    if callable(given.get("judge")) and is_plugin(settings.judge):
        return MeaningJudge(by_function(given["judge"]), settings.view)
    for engine in (given.get("judge_model"), model if model is not None and model.served else None):
        if isinstance(engine, Engine) and asks_language_model(settings) and settings.judge_model == engine.name:
            return judge_kind(settings.judge).build(settings, engine)
    return _models.judge(settings)


def _engine(model: Any, tokenizer: Any) -> Engine:
    """Returns `model` if it is an Engine, and otherwise wraps the transformers model in one."""
    if isinstance(model, Engine):
        return model
    if not hasattr(model, "generation_config"):
        kind = type(model).__name__
        if hasattr(model, "open"):
            raise SemieError(f"To be an Engine, {kind} also needs {', '.join(missing_members(model))}.")
        raise SemieError(f"The model must be a loaded causal language model or an Engine, not a {kind}.")
    from semie.engine.transformer import TransformerEngine

    return TransformerEngine(model, tokenizer)
