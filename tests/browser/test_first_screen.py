"""The tour, the switch and presenting, on a run small enough to work out on paper."""

import threading

import pytest
from playwright.sync_api import expect

from semie.app.server.recordings import Recording, recorded_key
from semie.engine.table import TableEngine
from semie.trace.file import save_trace, trace_to_json
from tests.browser.helpers import (
    about,
    click,
    expect_step,
    expect_tidy_picture,
    open_details,
    press,
    saved_trace,
    set_settings,
    upload,
)
from tests.browser.test_viewer import ENGINE, PROMPT, VOTE
from tests.support import finish


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    folder, server = tmp_path_factory.mktemp("runs"), serve(ENGINE, decoder="semie-plus")
    save_trace(VOTE, folder / "vote.json")
    save_trace(finish(ENGINE, prompt=PROMPT), folder / "tokens.json")
    server.recordings.runs = {
        "vote": Recording("vote", recorded_key("vote"), "A vote"),
        "tokens": Recording("tokens", recorded_key("tokens"), "Its twin"),
    }
    server.recordings._paths |= {name: folder / f"{name}.json" for name in server.recordings.runs}
    return server


def test_the_details_stay_open_after_a_reload(server, visit):
    page = visit(server.url)
    open_details(page)
    page.reload()
    expect(page.locator(".s-inspector")).to_be_visible()


def test_the_tour_by_keyboard_lights_what_it_speaks_of(server, visit):
    page = visit(server.url + "#tour", width=390, height=800, dark=True, first=".s-tour-note")
    note = page.locator(".s-tour-note")
    stops = [
        ("next sentence 64 times", "text:has-text('Three and six make 9.')"),
        ("these 4 wordings say the same", "text:text-is('=')"),
        ("Their entropy is the solid bar", f"text:text-is('{VOTE.steps[0].semantic_entropy:.2f}')"),
        ("⌉ = 2", "text:has-text('Three and six')"),
        ("Why 14 won", "text:has-text('Chosen')"),
    ]
    for words, part in stops:
        expect(note).to_contain_text(words)
        lit, light, beside = (
            each.first.bounding_box() for each in (page.locator(part), page.locator(".s-tour-light"), note)
        )
        assert light["x"] <= lit["x"] and lit["x"] + lit["width"] <= light["x"] + light["width"] <= 390
        assert light["y"] <= lit["y"] and lit["y"] + lit["height"] <= light["y"] + light["height"]
        assert beside["y"] >= light["y"] + light["height"] or beside["y"] + beside["height"] <= light["y"]
        page.keyboard.press("Enter")
    expect(note).to_be_hidden()

    click(page, "Take the tour")
    expect_step(page, 1, len(VOTE.steps))
    page.keyboard.press("Escape")
    expect(note).to_be_hidden()
    expect_step(page, len(VOTE.steps), len(VOTE.steps))


def test_the_switch_sets_the_papers_own_steps_for_the_next_run(server, visit):
    page = visit(server.url)
    tokens = page.locator(".s-steps").get_by_role("button", name="SEMIE the paper's")
    set_settings(page, **{"Judge/Meaning": "exact"})
    tokens.click()
    expect(tokens).to_have_attribute("aria-pressed", "true")
    expect(about(page)).to_contain_text("Recorded run SEMIE+ (our extension)")
    press(page, "step")
    expect(about(page)).to_contain_text("Live run SEMIE · table")
    expect(page.locator(".s-position")).to_contain_text("Step 1")
    ran = saved_trace(page)
    assert (ran.prompt, ran.settings.unit, ran.settings.lookahead, ran.settings.temperature) == (PROMPT, "tokens", 5, 1)


def test_a_typed_prompt_gets_the_chosen_ending_and_shows_its_samples_as_they_are_written(serve, visit):
    engine, go_on = TableEngine.from_texts({("It", " is", " just", " seven", "."): 1}), threading.Event()
    table = engine._table
    engine._table = lambda before: (len(before) < 3 or go_on.wait(60)) and table(before)
    page = visit(serve(engine, decoder="semie-plus").url, unfolded=False)
    expect(page.locator(".s-added")).to_have_text("adds “Answer in one brief sentence.”")
    page.locator("#prompt").fill("How many?")
    page.keyboard.press("Enter")
    try:
        expect(page.locator(".s-tree")).to_contain_text("It is just ×5")
        expect(page.locator(".s-run-verdict")).to_have_text("")
    finally:
        go_on.set()
    expect(page.locator(".s-run-verdict")).to_contain_text("The samples agree")
    assert saved_trace(page).prompt == "How many? Answer in one brief sentence."

    click(page, "As typed")
    page.locator("#prompt").press("Enter")
    expect(page.locator(".s-prompt")).to_have_text("How many?")


def test_choices_that_are_not_in_view_survive_the_switch_and_defaults(server, visit):
    page = visit(server.url)
    set_settings(page, **{"Temperature/Weights and limits": 0.9, "Budget G": 3})
    page.locator(".s-steps").get_by_role("button", name="SEMIE+").click()
    press(page, "settings")
    click(page, "Defaults")
    expect(page.get_by_label("Budget G", exact=True).first).to_have_value("5")
    page.locator("#settings").get_by_role("tab", name="Weights and limits").click()
    expect(page.get_by_label("Temperature", exact=True)).to_have_value("0.9")


def test_presenting_has_large_type_and_goes_a_beat_at_a_time(server, visit):
    page = visit(server.url, width=1280, height=720)
    click(page, "Present")
    expect(page.locator("#prompt")).to_be_hidden()
    sizes = page.locator(".s-tree text").evaluate_all("(all) => all.map((t) => parseFloat(t.style.fontSize))")
    beats = page.locator(".s-beats").bounding_box()
    assert sorted(sizes)[len(sizes) // 2] >= 16 and beats["y"] + beats["height"] <= 720
    expect_tidy_picture(page)
    for key in ("Home", "PageDown", "PageDown", "PageDown", "PageDown"):
        page.keyboard.press(key)
    expect(page.locator(".s-step h3")).to_have_text("Step 2: 2 wordings")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".s-step h3")).to_have_text("Step 2: 2 wordings, 2 meanings")
    page.keyboard.press("Escape")
    expect(page.locator("#prompt")).to_be_visible()
    page.keyboard.press("p")
    page.evaluate("location.hash = 'lesson=3'")
    expect(page.locator(".s-lesson:visible")).to_have_count(1)


def test_long_and_odd_texts_stay_in_their_lanes(server, visit):
    odd = (
        "W" * 900,
        "word " * 400,
        "長い文章" * 60,
        "👩‍👩‍👧‍👦" * 40,
        "e" + "\u0301" * 300,
        "\u202eשלום עולם " * 30,
        "\n" * 50,
    )
    engine = TableEngine.from_texts({(first, second): 1 for first in odd for second in odd[:2]})
    trace = finish(engine, prompt="long " * 3000, rollouts=64, lookahead=1, estimator="frequency", budget=4)
    page = visit(server.url)
    upload(page, "Open a saved run", "odd.json", trace_to_json(trace).encode())
    expect(about(page)).to_contain_text("Opened file")
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 720})
        for key in ("End", "Home", "ArrowDown", "ArrowDown"):
            page.keyboard.press(key)
            expect_tidy_picture(page)
        page.get_by_text("1. Sample").click()
        expect_tidy_picture(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
