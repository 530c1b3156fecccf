"""The Compare tab: SEMIE beside the usual decoders."""

import gradio as gr

from semie.app.compare import problem_set, race
from semie.app.form import Fields
from semie.search.decoders import DECODER_PARTS
from semie.settings import DECODERS


def build(settings: Fields) -> None:
    decoders = gr.CheckboxGroup(
        [(parts.label, name) for name, parts in DECODER_PARTS.items()],
        value=list(DECODERS),
        label="Decoders",
        info="The model, m, L, T and the judge are those under Settings in Explore.",
        elem_id="compare-decoders",
    )
    shared = settings | {"decoders": decoders}
    with gr.Tabs(elem_id="compare-modes"):
        with gr.Tab("One prompt", id="one-prompt", render_children=True):
            race.build(shared)
        with gr.Tab("A set of problems", id="problem-set", render_children=True):
            problem_set.build(shared)
