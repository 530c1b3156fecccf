"""Gradio's fields, and how their values reach the page's scripts and the server."""

import json
from collections.abc import Mapping
from typing import Any

import gradio as gr
from pydantic import BaseModel

from semie.app.server.host import Host
from semie.search.decoders import DECODER_PARTS
from semie.settings import SPECS, Settings, check_prompt, settings_from

Fields = dict[str, Any]  # Gradio components by name

_GROUPS = {
    "Search": ("decoder", "budget", "rollouts", "lookahead", "max_tokens", "alpha", "seed"),
    "Meaning": ("judge", "rule", "view", "checks", "similarity", "judge_model"),
    "Weights and limits": ("weights", "estimator", "temperature", "length_penalty", "max_width", "cap"),
}


class Form(BaseModel):
    """The form as the browser sends it."""

    model_config = {"extra": "allow"}

    prompt: str = ""
    model: str | None = ""

    def settings(self, **overrides: Any) -> Settings:
        values = dict(self.model_extra or {})
        for optional in ("max_width", "judge_model"):
            values[optional] = values.get(optional) or None  # an empty field
        return settings_from(values | overrides)

    def checked_prompt(self) -> str:
        check_prompt(self.prompt)
        return self.prompt


def settings_fields(host: Host) -> Fields:
    fields = {}
    with gr.Tabs(elem_classes="s-settings-tabs"):
        for title, names in _GROUPS.items():
            with gr.Tab(title), gr.Row():
                if title == "Search":
                    fields["model"] = gr.Dropdown(
                        [("Automatic: fits the device", ""), *host.listed_models],
                        value=host.model or "",
                        label="Model",
                        info="From the list." if host.public else "From the list, or type a Hub name or a folder.",
                        allow_custom_value=not host.public,
                        min_width=280,
                        interactive=True,
                    )
                fields |= {name: _field(name, host) for name in names}
    return fields


def view_of(tab: str) -> Any:
    """The element that a tab's script draws in. The script fires its `submit` event to have the tab's fields filled."""
    return gr.HTML(
        html_template="<div class='semie'></div>",
        js_on_load=f"Semie.mount('{tab}', element.querySelector('.semie'), () => trigger('submit'))",
        apply_default_css=False,
        padding=False,
    )


def race_buttons(name: str) -> tuple[Any, Any]:
    size = {"size": "md", "scale": 1, "min_width": 70}
    start = gr.Button("Race", variant="primary", elem_id=f"{name}-start", **size)
    return start, gr.Button("Stop", elem_id=f"{name}-stop", **size)


def on(event: Any, function: str, fields: Mapping[str, Any]) -> None:
    """Hands the fields' values, by name, to a function of the page's script. The server is not involved."""
    values = f"Object.fromEntries({json.dumps(list(fields))}.map((name, i) => [name, values[i]]))"
    event(fn=None, inputs=list(fields.values()), js=f"(...values) => {{ Semie.{function}({values}); }}")


def fills(event: Any, function: str, fields: Mapping[str, Any]) -> None:
    """Sets the fields to what a function of the page's script makes of their present values."""
    names = json.dumps(list(fields))
    form = f"Semie.{function}(Object.fromEntries({names}.map((name, i) => [name, values[i]])))"
    script = f"(...values) => {{ const form = {form}; return {names}.map((name) => form[name]); }}"
    event(fn=None, inputs=list(fields.values()), outputs=list(fields.values()), js=script)


def _field(name: str, host: Host) -> Any:
    spec, default = SPECS[name], getattr(Settings(), name)
    common = {"label": spec.label, "info": spec.help, "min_width": 150, "interactive": True}
    if name == "decoder":
        return gr.Dropdown([(parts.label, key) for key, parts in DECODER_PARTS.items()], value=default, **common)
    if spec.choices:
        own = (host.judge,) if name == "judge" and host.judge else ()
        return gr.Dropdown(list(dict.fromkeys(spec.choices + own)), value=default, **common)
    if spec.kind is bool:
        return gr.Checkbox(default, **common)
    if spec.kind is str:
        return gr.Textbox("", placeholder="default", max_lines=1, **common)
    # No bounds here: the server checks them, and says which one was passed.
    return gr.Number(default, step=1 if spec.kind is int else 0.05, **common)
