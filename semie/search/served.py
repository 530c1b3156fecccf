"""Checks which decoders and settings a model server supports, and describes what it cannot report."""

from collections.abc import Iterable
from dataclasses import replace

from semie.engine.base import ChangedByThinking, Engine
from semie.errors import SemieError
from semie.judges.registry import asks_language_model
from semie.search.decoders import DECODER_PARTS
from semie.settings import Settings
from semie.trace import Served

_NEEDS_EXACT_ENTROPY = ("eden",)
_NEEDS_ONLY_ANSWERS = ("greedy", "self-consistency", "adaptive-consistency")
_NEVER_SAMPLES = ("greedy", "beam", "eden")


def runnable(decoders: Iterable[str], served: Served | None) -> tuple[str, ...]:
    """Returns those of `decoders` that the server can run. A local model (`served` is None) can run them all."""
    if served is None:
        return tuple(decoders)
    if served.continues:
        return tuple(name for name in decoders if name not in _NEEDS_EXACT_ENTROPY)
    return tuple(name for name in decoders if name in _NEEDS_ONLY_ANSWERS)


def check_runnable(settings: Settings, served: Served | None) -> None:
    """Raises a SemieError if the server cannot run this decoder, or would give wrong weights at this temperature."""
    if served is None:
        return
    label = DECODER_PARTS[settings.decoder].label
    if not runnable([settings.decoder], served):
        raise SemieError(
            f"{label} needs the exact entropy of the next token, and a server lists only the likeliest tokens."
            if served.continues
            else f"{label} needs a server that can continue a partial answer and gives log probabilities. "
            "This one has only a chat route, which writes whole answers. "
            f"It can run the decoders {', '.join(_NEEDS_ONLY_ANSWERS)}."
        )
    if served.tempered and settings.temperature != 1 and settings.decoder not in _NEVER_SAMPLES:
        mend = "with SGLANG_RETURN_ORIGINAL_LOGPROB=1" if served.kind == "SGLang" else "with raw log probabilities"
        raise SemieError(
            f"{label} at temperature {settings.temperature:g} would get wrong weights: this server scales its log "
            f"probabilities by the temperature. Use temperature 1, or start it {mend}."
        )


def served_for(engine: Engine, settings: Settings) -> Served | None:
    """Returns the capabilities of the engine's server under these settings, since thinking can change them."""
    if settings.think == "on" and isinstance(engine, ChangedByThinking):
        return engine.served_with_thinking()
    return engine.served


def adapted_to_server(settings: Settings, engine: Engine) -> Settings:
    """Returns the settings adapted to the engine's server.

    A served model is the default model for the llm judge. A chat route returns only whole answers without
    probabilities, so each rollout runs to T and is weighed by frequency.
    """
    served = served_for(engine, settings)
    if served and asks_language_model(settings) and not settings.judge_model:
        settings = replace(settings, judge_model=engine.name)
    if served is None or served.continues:
        return settings
    temperature = 1.0 if served.one_temperature else settings.temperature
    return replace(settings, lookahead=settings.max_tokens, estimator="frequency", temperature=temperature)


def caveat(served: Served | None) -> str:
    """Returns a note for the user on what the server cannot report exactly, or "" for a local model."""
    if served is None:
        return ""
    if served.continues:
        return f"Served by {served.kind}. Token entropies are lower bounds, estimated from the likeliest tokens."
    counts = "" if served.counts_tokens else " Token counts are estimated from the texts' lengths."
    greedy = ""
    if served.one_temperature:
        greedy = " The model takes no temperature, so its first sample stands in for the greedy answer."
    elif served.greedy_varies:
        greedy = (
            " Its answers at temperature 0 differ, so it may ignore the temperature. "
            "What is shown as its greedy answer may be a random sample."
        )
    return f"The server gives whole answers with no probabilities, so each has the same weight.{counts}{greedy}"
