"""The settings form: describes its fields for the page, and turns the values that come back into `Settings`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel

from semie.app.server.host import Host
from semie.chat import Message, checked_messages
from semie.errors import SemieError
from semie.judges.fitted import weights_for
from semie.judges.registry import JUDGE_KINDS, is_fitted, judge_kind
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.search.decoders import DECODER_PARTS
from semie.search.served import runnable
from semie.settings import (
    CHAT_SETTINGS,
    DEFAULT_JUDGE,
    JUDGE_SETTINGS,
    PAPERS_WIDTH,
    SPECS,
    Settings,
    check_prompt,
    settings_from,
)

FIRST_DECODER = "semie-plus"  # the page's default, because whole sentences are easier to follow than five tokens
# What Explore may add to a typed prompt, the default first. `python -m benchmarks.typed_prompts` measures them.
PROMPT_ENDINGS = {
    "Short answer": "Answer in one brief sentence.",
    "Work it out": "Work it out step by step.",
    "As typed": "",
}
WHAT_IF_SETTINGS = ("judge", "rule", "view", "checks", "similarity", "threshold", "judge_weights", "estimator", "alpha")

# Settings that the form leaves out. The host chooses the dtype, because visitors share the model.
_SET_ELSEWHERE = ("dtype", "judge_weights", *CHAT_SETTINGS)
_FIRST_GROUP = ("decoder", "budget", "rollouts", "unit", "lookahead", "max_tokens", "alpha", "width", "seed")
_KINDS = {bool: "flag", str: "text", int: "whole", float: "number"}


class Form(BaseModel):
    """The form as the browser sends it. It holds only the settings that the visitor changed."""

    model_config = {"extra": "allow"}

    prompt: str = ""
    earlier: list[Message] = []  # earlier chat messages, used only by actions that take a single prompt
    model: str | None = ""

    def settings(self, **overrides: Any) -> Settings:
        given = dict(self.model_extra or {})
        return settings_from(given | {"scorer": given.get("scorer") or None} | overrides)

    @property
    def changed(self) -> tuple[str, ...]:
        """Returns the names of the settings that the visitor changed, which override a decoder's own defaults."""
        return tuple(self.model_extra or {})

    def checked_prompt(self) -> list[Message]:
        check_prompt(self.prompt)
        for number, message in enumerate(self.earlier, 1):
            if not message.content.strip():
                raise SemieError(f"Earlier message {number} is empty. Fill it in or remove it, under Settings → Chat.")
        return checked_messages([*self.earlier, Message("user", self.prompt)])


@dataclass(frozen=True)
class FieldSpec:
    """What the page needs to draw the field for one setting."""

    name: str
    label: str
    help: str
    kind: str
    choices: tuple[str, ...]
    group: str


@dataclass(frozen=True)
class DecoderSpec:
    """What the page needs to offer one decoder: its label, its colour, and its default and fixed settings."""

    label: str
    colour: str
    defaults: Settings
    pinned: Settings
    runs: bool  # false if the model server cannot run this decoder


@dataclass(frozen=True)
class FormSpec:
    """All that the page needs to draw the settings form. It is embedded in the page, so it needs no request."""

    fields: list[FieldSpec]
    decoders: dict[str, DecoderSpec]
    decoder: str  # the one that Explore uses until the visitor chooses
    model: str
    models: tuple[str, ...]
    shared: bool
    lends_key: bool
    judge_weights: str | None  # the weights of the taught judge that the server was started with
    served: bool  # whether the models run on a model server
    endings: dict[str, str]
    judge_labels: dict[str, str]  # the judges that the Questions tab offers, by name


def describe_form(host: Host) -> FormSpec:
    choices = {
        "judge": tuple(dict.fromkeys([*JUDGE_KINDS, host.judge or DEFAULT_JUDGE])),
        "scorer": ("", host.scorer or ""),
        "width": (PAPERS_WIDTH, host.width or ""),
    }
    fields = [
        FieldSpec(name, spec.label, spec.help, _KINDS[spec.kind], choices.get(name, spec.choices), _group(name))
        for name, spec in SPECS.items()
        if name not in _SET_ELSEWHERE and (name not in ("scorer", "width") or name in host.own_code)
    ]
    decoders = {
        name: DecoderSpec(parts.label, parts.colour, own, parts.pin(own), bool(runnable([name], host.served)))
        for name, parts in DECODER_PARTS.items()
        for own in [Settings(decoder=name)]
    }
    first, *_ = runnable((FIRST_DECODER, "adaptive-consistency"), host.served)
    hosts = host.model or "", host.listed_models, host.public, host.lends_key, host.judge_weights, bool(host.server)
    judge_labels = {name: kind.menu_label for name, kind in JUDGE_KINDS.items() if kind.menu_label}
    return FormSpec(fields, decoders, first, *hosts, PROMPT_ENDINGS, judge_labels)


def changed(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """Returns `settings` with a what-if's changes applied. Refuses a setting that a what-if may not change."""
    if unknown := changes.keys() - set(WHAT_IF_SETTINGS):
        raise SemieError(f"{min(unknown):.40} cannot be changed here.")
    return replace(settings.with_judge(changes.get("judge", settings.judge)), **changes)


def describe_judge(settings: Settings) -> str:
    """Returns a short description of the judge to show beside a result.

    It names only the settings that this judge uses and that differ from the defaults.
    """
    usual = WHOLE_ANSWERS if settings.view == "answer" else Settings(decoder=settings.decoder)
    names = [*judge_kind(settings.judge).settings, *["threshold"] * is_fitted(settings)]
    own = [f"{name} {value}" for name in names if (value := getattr(settings, name)) != getattr(usual, name)]
    taught = "taught by you" if is_fitted(settings) and weights_for(settings).labels else ""
    judge = "the usual judge" if settings.judge == usual.judge else f"judge {settings.judge}"
    return ", ".join(filter(None, [judge, settings.judge_model, *own, taught]))


def _group(name: str) -> str:
    return "Search" if name in _FIRST_GROUP else "Meaning" if name in JUDGE_SETTINGS else "Weights and limits"
