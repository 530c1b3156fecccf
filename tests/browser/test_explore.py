import json
import re

import pytest
from playwright.sync_api import expect

from semie.engine.runtime import loading
from semie.engine.table import TableEngine
from tests.app.test_server import news
from tests.browser.helpers import (
    click,
    click_label,
    error_of,
    expect_step,
    expect_tidy_picture,
    go_to_step,
    open_details,
    open_tab,
    play_fast,
    press,
    requests_for,
    save,
    saved_trace,
    set_settings,
    settle,
    type_prompt,
    upload,
    wait_until,
)
from tests.support import SMALL_MODEL, finish, random_engine, shape

EXACT = {"Judge/Meaning": "exact"}


@pytest.fixture(scope="module")
def endless(serve):
    return serve(random_engine(0, ends=False))


@pytest.fixture(scope="module")
def offline(serve):
    return serve(offline=True)


def test_type_a_prompt_step_click_a_node_and_read_the_inspector(serve, visit):
    page = visit(serve(model=SMALL_MODEL).url)
    expect(page.locator(".s-about:visible")).to_contain_text("Recorded run")
    type_prompt(page, "Describe the sea.")
    set_settings(page, **{"Budget G": 2, "Samples m": 5})  # so that some meaning is dropped
    for number in (1, 2):
        press(page, "step")
        expect_step(page, number, number)
    expect(page.locator(".s-about:visible")).to_contain_text("Live run SEMIE · SmolLM2-135M-Instruct")

    step = saved_trace(page).steps[1]
    alone = (c for c in step.candidates if sum(other.cluster == c.cluster for other in step.candidates) == 1)
    chosen = next(c for c in alone if not c.promoted and re.fullmatch(r"[\w ,.]+", c.text))
    expect(page.locator(".s-step h3")).to_contain_text("branch")  # its last beat
    click_label(page, chosen.text.strip()[:14])
    inspector = open_details(page)
    expect(inspector.locator(".s-quote b")).to_have_text(chosen.text)
    expect(inspector).to_contain_text("This sample was dropped")
    expect(inspector.locator("dd").first).to_contain_text(f"= {step.semantic_entropy:.2f}")
    expect(inspector.locator("dd").last).to_contain_text(f"= {step.branching_factor}")

    type_prompt(page, "word " * 9000)
    press(page, "step")
    expect(error_of(page)).to_contain_text("The prompt is too long")
    press(page, "settings")
    page.get_by_label("Model", exact=True).fill("no such model")
    press(page, "step")
    expect(error_of(page)).to_contain_text("neither a folder nor a model name")
    expect_step(page, 2, 2)


def test_play_stop_reload_and_go_on_give_the_unbroken_run(endless, visit):
    page = visit(endless.url)
    type_prompt(page, "prompt")
    set_settings(page, **EXACT, **{"Length T": 60})
    sizes, asked = [], requests_for(page, "jobs.advance")
    page.on(
        "response",
        lambda r: (
            "jobs.advance" in (r.request.post_data or "") and sizes.append(len(news(r.json()["result"])["steps"]))
        ),
    )
    press(page, "play")
    expect(page.locator(".s-prompt")).to_have_text("prompt")  # the opening run is short enough to match the next line
    expect(page.locator(".s-position")).to_have_text(re.compile(r"Step [2-9] of \d$"))
    press(page, "stop")
    wait_until(page, lambda: len(sizes) == len(asked))
    stopped_at = len(asked)
    assert len(saved_trace(page).steps) == stopped_at
    assert 2 <= stopped_at < 12

    page.reload()
    expect(page.locator(".s-position")).to_contain_text(f"of {stopped_at}")
    page.get_by_label("Speed").select_option(label="fast")
    press(page, "play")
    expect(page.locator(".s-text-panel")).to_contain_text("Answer, cut at the length limit")
    assert shape(saved_trace(page)) == shape(finish(random_engine(0, ends=False), max_tokens=60))
    assert sizes == [1] * 12
    press(page, "reset")
    expect(page.locator(".s-empty")).to_contain_text("Press Step")


def test_two_visitors_keep_their_own_runs(endless, visit):
    pages = {prompt: visit(endless.url) for prompt in ("first", "second")}
    for prompt, page in pages.items():
        type_prompt(page, prompt)
        set_settings(page, **EXACT, **{"Length T": 15})
        page.get_by_label("Speed").select_option(label="fast")
    for number in (1, 2, 3):  # in turns, so that each step follows one of the other visitor's
        for page in pages.values():
            press(page, "step")
            expect_step(page, number, number)
    for prompt, page in pages.items():
        assert shape(saved_trace(page)) == shape(finish(random_engine(0, ends=False), prompt=prompt, max_tokens=15))


def test_mistakes_get_one_message_and_the_run_stays(offline, visit):
    page = visit(offline.url)
    before = page.locator(".s-position").text_content()
    for change, message in [
        (lambda: type_prompt(page, " "), "The prompt is empty"),
        (lambda: type_prompt(page, "Hello"), "no network"),
        (
            lambda: set_settings(page, **{"Samples m": 900}),
            "Samples m (rollouts) must be a whole number from 1 to 64",
        ),
    ]:
        change()
        press(page, "step")
        expect(error_of(page)).to_contain_text(message)
    upload(page, "Open a saved run", "notes.json", json.dumps({"format": "semie-trace", "version": 9}).encode())
    expect(error_of(page)).to_contain_text("notes.json has format version 9")
    expect(page.locator(".s-position")).to_have_text(before)


def test_keys_the_scrubber_and_links_move_through_a_recording(offline, visit):
    page = visit(offline.url + "#run=wordings&step=3")
    recorded = offline.recordings.trace("wordings").steps
    steps = len(recorded)
    fork = next(
        number
        for number, step in enumerate(recorded, 1)
        if number > 3 and sum(c.promoted for c in step.candidates) > len({c.parent for c in step.candidates})
    )
    expect_step(page, 3, steps)
    for key, number in [("ArrowRight", 4), ("ArrowLeft", 3), ("f", fork), ("End", steps), ("Home", 1)]:
        page.keyboard.press(key)
        expect_step(page, number, steps)
    page.get_by_role("slider", name="Step").fill("5")
    expect_step(page, 5, steps)
    page.get_by_label("Speed").select_option(label="fast")
    click(page, "Later step")
    expect(page.locator("button:focus")).to_have_count(0)
    page.keyboard.press("Space")
    expect_step(page, steps, steps)


@pytest.mark.parametrize(("width", "height"), [(1440, 900), (1280, 720), (390, 800)])
def test_the_page_fits_and_no_labels_overlap(offline, visit, width, height):
    page = visit(offline.url + "#run=long-search", width, height, dark=width == 1280)
    for step in (1, 5, 9, 10, 18):
        go_to_step(page, step)
        expect_tidy_picture(page)
    if width > 390:
        expect(page.locator(".s-beats")).to_be_in_viewport(ratio=0.9)
    tabs = {"Compare": ".s-lane", "Clusters": ".s-cluster", "Questions": ".s-meanings", "Explore": ".s-step"}
    for tab, drawn in tabs.items():
        open_tab(page, tab)
        expect(page.locator(drawn).first).to_be_visible()
        settle(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_run_travels_as_a_file_a_page_a_notebook_cell_and_a_figure(offline, visit, tmp_path):
    page = visit(offline.url + "#run=made-up-year")
    trace = offline.recordings.trace("made-up-year")
    assert saved_trace(page) == trace
    assert save(page, "Figure as PNG").read_bytes().startswith(b"\x89PNG")
    figure = save(page, "Figure as SVG").read_text(encoding="utf-8")
    assert all(words in figure for words in ("1900.", trace.prompt, "seed", "dropped", "Step 1", "entropy"))
    (tmp_path / "run.html").write_bytes(save(page, "This run as a web page").read_bytes())
    upload(page, "Open a saved run", "mine.json", save(page, "Run as JSON").read_bytes())
    expect(page.locator(".s-about:visible")).to_contain_text("Opened file")

    exported = visit((tmp_path / "run.html").as_uri())
    expect_step(exported, offline.recordings.runs["made-up-year"].step, len(trace.steps))
    exported.keyboard.press("Home")
    click_label(exported, "In 184")
    expect(open_details(exported)).to_contain_text("This sample was dropped")
    exported.goto("about:blank")
    exported.set_content(trace._repr_html_())
    expect(exported.frame_locator("iframe").locator(".s-text")).to_have_text(trace.answer.text)
    expect(exported.frame_locator("iframe").locator(".s-tree svg")).to_contain_text("1900.")


@pytest.mark.parametrize("decoder", ["SEMIE+", "Adaptive consistency"])
def test_a_voting_decoder_runs_and_says_why_its_answer_won(serve, visit, decoder):
    texts = {("So", " it", " is", " 7", "."): 0.8, ("I", " think", " it", " is", " 9", "."): 0.2}
    page = visit(serve(TableEngine.from_texts(texts)).url)
    play_fast(page, "How many?", **{"Decoder": decoder, "Judge/Meaning": "exact"})
    assert saved_trace(page).settings.temperature == 0.6
    expect(page.locator(".s-text")).to_have_text("So it is 7.")
    expect(page.locator(".s-run-verdict")).to_contain_text("agree")
    click(page, "Why these meanings?")
    expect(page.locator(".s-candidates")).to_contain_text("it is 7")


def test_a_model_that_does_not_fit_is_an_error_that_says_what_to_do(serve, visit):
    def too_large(name, dtype=None):
        with loading(name, "a causal language model"):
            raise RuntimeError("CUDA out of memory")

    server = serve(random_engine(0))
    server.models._models.engine = too_large
    page = visit(server.url)
    expect(error_of(page)).to_contain_text(re.compile("did not load.*GPU's free memory.*--device cpu.*Recorded runs"))
