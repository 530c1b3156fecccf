"""The visitor's settings: what the page needs to draw their fields, and how their values come back."""

from dataclasses import asdict
from typing import Any

from pydantic import BaseModel

from semie.app.server.host import Host
from semie.chat import Message, checked_messages
from semie.errors import SemieError
from semie.judges.fitted import weights_for
from semie.judges.registry import is_fitted, judge_kind
from semie.search.decoders import DECODER_PARTS
from semie.search.served import runnable
from semie.settings import CHAT_SETTINGS, JUDGE_SETTINGS, SPECS, USUAL_DECODERS, Settings, check_prompt, settings_from
from semie.view.frames import Json

FIRST_DECODER = "semie-plus"  # the page's, since a reader can follow sentences

_FIRST_GROUP = ("decoder", "budget", "rollouts", "unit", "lookahead", "max_tokens", "alpha", "seed")
_KINDS = {bool: "flag", str: "text", int: "whole", float: "number"}


class Form(BaseModel):
    """As the browser sends it: only the settings that the visitor changed."""

    model_config = {"extra": "allow"}

    prompt: str = ""
    earlier: list[Message] = []  # only a form that takes one prompt heeds them
    model: str | None = ""

    def settings(self, **overrides: Any) -> Settings:
        return settings_from(dict(self.model_extra or {}) | overrides)

    @property
    def changed(self) -> tuple[str, ...]:
        """These override a decoder's own defaults."""
        return tuple(self.model_extra or {})

    def checked_prompt(self) -> list[Message]:
        check_prompt(self.prompt)
        for number, message in enumerate(self.earlier, 1):
            if not message.content.strip():
                raise SemieError(f"Earlier message {number} is empty. Fill it in or remove it, under Settings → Chat.")
        return checked_messages([*self.earlier, Message("user", self.prompt)])


def describe_form(host: Host) -> Json:
    own_judge = (host.judge,) if host.judge else ()
    fields = [
        {
            "name": name,
            "label": spec.label,
            "help": spec.help,
            "kind": _KINDS[spec.kind],
            "choices": list(dict.fromkeys(spec.choices + (own_judge if name == "judge" else ()))),
            "group": _group(name),
        }
        for name, spec in SPECS.items()
        if name
        not in ("dtype", "judge_weights", *CHAT_SETTINGS)  # visitors share the model; the rest are set elsewhere
    ]
    decoders = {name: _decoder(name) | {"runs": bool(runnable([name], host.served))} for name in DECODER_PARTS}
    models = {
        "model": host.model or "",
        "models": host.listed_models,
        "shared": host.public,
        "lendsKey": host.lends_key,
        "judgeWeights": host.judge_weights,
    }
    first, *_ = runnable((FIRST_DECODER, "adaptive-consistency"), host.served)
    offered = {"decoder": first, "usual": runnable(USUAL_DECODERS, host.served), "served": host.server is not None}
    return {"fields": fields, "decoders": decoders} | offered | models


def describe_judge(settings: Settings) -> str:
    """For a result to name its judge: only the settings that this judge heeds."""
    heeded = [f"{name} {getattr(settings, name)}" for name in judge_kind(settings.judge).settings]
    if is_fitted(settings):
        weights = weights_for(settings)
        heeded += [f"threshold {weights.threshold}"] * (settings.threshold is not None) + ["taught"] * bool(
            weights.labels
        )
    return ", ".join(filter(None, [f"judge {settings.judge}", settings.judge_model, *heeded]))


def _decoder(name: str) -> Json:
    parts, defaults = DECODER_PARTS[name], Settings(decoder=name)
    return {
        "label": parts.label,
        "colour": parts.colour,
        "defaults": asdict(defaults),
        "pinned": asdict(parts.pin(defaults)),
    }


def _group(name: str) -> str:
    return "Search" if name in _FIRST_GROUP else "Meaning" if name in JUDGE_SETTINGS else "Weights and limits"
