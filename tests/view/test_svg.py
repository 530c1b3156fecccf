"""The saved figure, made without a browser: it holds the whole run, and text stays text."""

import itertools
import re
from xml.etree import ElementTree

import pytest

from semie.app.server.recordings import Recordings
from semie.cli import main
from semie.engine.table import TableEngine
from semie.settings import DECODERS
from semie.trace.file import save_trace
from semie.view.export import export_svg
from tests.support import finish, random_engine


def texts_of(svg):
    return list(ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text"))


def words_of(svg):
    return " ".join(text.text for text in texts_of(svg))


def test_a_long_run_is_saved_whole_with_each_steps_entropy_and_width_over_it(tmp_path):
    trace = finish(random_engine(0, ends=False), max_tokens=150)
    save_trace(trace, tmp_path / "run.json")
    assert main(["export", str(tmp_path / "run.json"), "--svg", str(tmp_path / "run.svg")]) == 0
    texts = texts_of((tmp_path / "run.svg").read_text(encoding="utf-8"))
    for number, step in enumerate(trace.steps, 1):
        [title] = [text for text in texts if re.match(rf"Step {number}\b", text.text)]
        x, y = float(title.get("x")), float(title.get("y"))
        under = [
            text.text for text in texts if 0 <= float(text.get("x")) - x < 70 and 0 < float(text.get("y")) - y < 70
        ]
        assert f"{step.semantic_entropy:.2f}" in under and str(step.branching_factor) in under
    words = " ".join(text.text for text in texts)
    assert all(c.text.strip() in words for step in trace.steps for c in step.candidates if c.promoted)


@pytest.mark.parametrize(("decoder", "seed"), list(itertools.product(DECODERS, range(2))))
def test_every_decoder_has_a_figure_that_stays_on_its_paper(decoder, seed):
    trace = finish(random_engine(seed), decoder=decoder, seed=seed, max_tokens=20)
    svg = export_svg(trace)
    paper = ElementTree.fromstring(svg)
    assert "NaN" not in svg and "undefined" not in svg and trace.prompt in words_of(svg)
    for text in texts_of(svg):
        assert 0 <= float(text.get("x")) < float(paper.get("width")) and 0 < float(text.get("y")) < float(
            paper.get("height")
        )


def test_markup_from_a_model_stays_text():
    hostile = "</text><script>alert(1)</script> & \x00\ufffe"
    svg = export_svg(finish(TableEngine.from_texts({(hostile,): 1}), prompt="<b>Hi</b>"))
    assert (
        "<script" not in svg and "</text><script>alert(1)</script> &" in words_of(svg) and "<b>Hi</b>" in words_of(svg)
    )


def test_where_an_answer_was_decided_is_in_the_figure():
    trace = Recordings(None).trace("slip")
    words = words_of(export_svg(trace))
    assert "decided here" in words and all(sentence.strip() in words for sentence in trace.forks.sentences)
