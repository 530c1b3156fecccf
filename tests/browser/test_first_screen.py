"""The picture, its beats, the tour, the switch and presenting, on a run small enough to work out on paper."""

import math

import pytest
from playwright.sync_api import expect

from semie.app.server.recordings import Recording, recorded_key
from semie.engine.table import TableEngine
from semie.trace import AnswerForm
from semie.trace.file import save_trace, trace_to_json
from tests.browser.helpers import (
    about,
    click,
    click_label,
    expect_step,
    expect_tidy_picture,
    open_details,
    press,
    saved_trace,
    set_settings,
    upload,
)
from tests.support import finish, judge_by

PROMPT = "Three packs of 6, less 4?"
ENGINE = TableEngine.from_texts(
    {
        ("The packs hold 18.", " That leaves her 14."): 0.3,
        ("Three sixes make 18.", " That leaves her 14."): 0.25,
        ("In all there are 18.", " That leaves her 14."): 0.1,
        ("Altogether she has 18.", " That leaves her 14."): 0.1,
        ("Three and six make 9.", " That leaves her 5."): 0.25,
    }
)
BY_LAST_WORD = judge_by(lambda text: text.split()[-1:])
VOTE = finish(ENGINE, BY_LAST_WORD, PROMPT, answer_form=AnswerForm("number"), decoder="semie-plus", rollouts=64)
FIRST = VOTE.steps[0].candidates
EIGHTEENS = [candidate.text for candidate in FIRST if "18" in candidate.text]
SHARE = sum(candidate.count for candidate in FIRST if "18" in candidate.text) / sum(c.count for c in FIRST)

# How tall each filled shape is on an upright line just right of the prompt.
BANDS = """(tree) => {
  const prompt = [...tree.querySelectorAll("text")].find((text) => text.textContent === "Prompt");
  const x = prompt.getBoundingClientRect().x - tree.getBoundingClientRect().x + 53;
  const heights = Array.from({ length: 10 * tree.clientHeight }, (_, y) => new DOMPoint(x, y / 10));
  const shapes = [...tree.querySelectorAll(".js-fill")];
  return shapes.map((shape) => heights.filter((at) => shape.isPointInFill(at)).length / 10);
}"""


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


def words_in(page):
    return " ".join(page.locator(".s-tree text").all_text_contents())


def test_the_picture_says_what_merged_why_it_branched_and_why_the_answer_won(server, visit):
    page = visit(server.url)
    words = words_in(page)
    ours, theirs = (f"{math.floor(100 * share + 0.5)}%" for share in (SHARE, 1 - SHARE))
    assert "5 wordings, 2 meanings, so 2 branches" in words and f"B {theirs} Three and six make 9." in words
    assert f"★ Winner · {ours} 14" in words and f"{ours} against {theirs}" in words
    thin, thick = sorted(filter(None, page.locator(".s-tree").evaluate(BANDS)))
    assert thick / (thin + thick) == pytest.approx(SHARE, abs=0.02)

    assert sum(text in words for text in EIGHTEENS) == 3 and "1 more" in words
    click_label(page, "1 more")
    assert all(text in words_in(page) for text in EIGHTEENS)
    page.keyboard.press("ArrowDown")
    expect(page.locator(".s-unseen")).to_contain_text(f"meaning A, {ours}, merged")

    expect(page.locator(".s-viewer")).not_to_contain_text("G·T")
    expect(open_details(page)).to_contain_text("This sample was merged")
    page.reload()
    expect(page.locator(".s-inspector")).to_contain_text("G·T, which is not enforced")


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_a_step_plays_in_three_beats(server, visit, motion):
    page = visit(server.url)
    page.emulate_media(reduced_motion=motion)
    # Noted as they happen, so that no beat can slip by on a slow machine.
    page.evaluate(
        """() => {
          window.beats = [];
          const [title, tree] = [".s-step h3", ".s-tree"].map((part) => document.querySelector(part));
          const note = () => beats.push([title.textContent, tree.getAnimations({ subtree: true }).length > 0]);
          new MutationObserver(note).observe(title, { childList: true });
        }"""
    )
    press(page, "play")
    page.wait_for_function("beats.some(([title]) => title.includes('branches'))")
    press(page, "stop")
    beats = page.evaluate("beats")
    assert [title for title in dict(beats) if title.startswith("Step 1")] == [
        "Step 1: 5 wordings",
        "Step 1: 5 wordings, 2 meanings",
        "Step 1: 5 wordings, 2 meanings, so 2 branches",
    ]
    assert any(moving for _, moving in beats) == (motion != "reduce")


def test_the_tour_by_keyboard_lights_what_it_speaks_of(server, visit):
    page = visit(server.url + "#tour", width=390, height=800, dark=True, first=".s-tour-note")
    note = page.locator(".s-tour-note")
    stops = [
        ("next sentence 64 times", "text:text-is('Three and six make 9.')"),
        ("these 4 wordings say the same", "text:has-text('Same meaning')"),
        ("2 meanings, so 2 branches", "text:text-is('Three and six make 9.')"),
        ("hallucination", ".s-chart"),
        ("Why 14 won", "text:has-text('Winner')"),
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
    tokens = page.locator(".s-steps").get_by_role("button", name="5 tokens")
    set_settings(page, **{"Judge/Meaning": "exact"})
    tokens.click()
    expect(tokens).to_have_attribute("aria-pressed", "true")
    expect(about(page)).to_contain_text("Recorded run SEMIE+ (our extension)")
    press(page, "step")
    expect(about(page)).to_contain_text("Live run SEMIE · table")
    expect(page.locator(".s-position")).to_contain_text("Step 1")
    ran = saved_trace(page)
    assert (ran.prompt, ran.settings.unit, ran.settings.lookahead, ran.settings.temperature) == (PROMPT, "tokens", 5, 1)


def test_presenting_has_large_type_and_goes_a_beat_at_a_time(server, visit):
    page = visit(server.url, width=1280, height=720)
    click(page, "Present")
    expect(page.locator("#prompt")).to_be_hidden()
    sizes = page.locator(".s-tree text").evaluate_all("(all) => all.map((t) => parseFloat(t.style.fontSize))")
    chart = page.locator(".s-chart").bounding_box()
    assert min(sizes) >= 16 and chart["y"] + chart["height"] <= 720
    expect_tidy_picture(page)
    for key in ("Home", "PageDown", "PageDown", "PageDown"):
        page.keyboard.press(key)
    expect(page.locator(".s-step h3")).to_have_text("Step 2: 2 wordings")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".s-step h3")).to_have_text("Step 2: 2 wordings, 2 meanings")
    page.keyboard.press("Escape")
    expect(page.locator("#prompt")).to_be_visible()
    page.keyboard.press("p")
    page.evaluate("location.hash = 'lesson=3'")
    expect(page.locator(".s-lesson:visible")).to_have_count(1)


def test_long_and_odd_texts_stay_in_their_cards(server, visit):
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
