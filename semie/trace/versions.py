"""Which format version a file needs. What the first release can read is still written as version 1."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from semie.errors import SemieError
from semie.settings import SPECS, Settings, is_plugin
from semie.trace.records import AnswerForm, Trace

NEWEST = 2

# The first release's settings, each with its choices if it had any.
_VERSION_1: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("budget", "max_width", "rollouts", "lookahead", "max_tokens", "alpha", "temperature"), ()),
    **dict.fromkeys(("seed", "length_penalty", "cap", "judge_model", "similarity"), ()),
    "decoder": ("semie", "greedy", "best-of-n", "self-consistency", "beam", "eden"),
    "weights": ("rollout", "path"),
    "estimator": ("weighted", "distinct", "frequency"),
    "judge": ("nli", "embedding", "exact", "none", "random"),
    "rule": ("strict", "loose", "consistent"),
    "view": ("sentence", "history", "full"),
    "checks": ("all", "literal", "off"),
}


def settings_version(settings: Settings) -> int:
    unset = Settings(decoder=settings.decoder)

    def is_released(name: str, value: Any) -> bool:
        if name not in _VERSION_1:
            return bool(value == getattr(unset, name))
        return not _VERSION_1[name] or value in _VERSION_1[name] or (name == "judge" and is_plugin(value))

    return 1 if all(is_released(name, value) for name, value in asdict(settings).items()) else NEWEST


def trace_version(trace: Trace) -> int:
    replies = any(verdict.reply is not None for step in trace.steps for verdict in step.verdicts)
    chat = trace.earlier or any(candidate.opening for step in trace.steps[:1] for candidate in step.candidates)
    endings = any(step.endings for step in trace.steps)
    ballots = any(candidate.ballot for step in trace.steps for candidate in step.candidates)
    is_new = replies or ballots or chat or endings or trace.served or trace.answer_form != AnswerForm()
    own = NEWEST if is_new else settings_version(trace.settings)
    return max([own, *map(trace_version, trace.branches)])


def settings_document(settings: Settings, version: int) -> dict[str, Any]:
    return {name: value for name, value in asdict(settings).items() if version > 1 or name in _VERSION_1}


def refuse_unknown_settings(settings: Any, file: str, known: Iterable[str] = SPECS) -> None:
    """Dropping one would show or resume another run than the file describes."""
    if isinstance(settings, Mapping) and (unknown := settings.keys() - known):
        raise SemieError(
            f"{file} has the setting {min(unknown)!r:.60}, which this release does not know. Update SEMIE Explorer."
        )
