"""The page as a newcomer meets it: few controls, plain words, and an address that follows the view."""

import json
import re
import time
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from semie.app import page as gradio_page
from semie.app.tabs import TABS
from tests.browser.helpers import (
    about,
    choose,
    click,
    error_of,
    go_to_step,
    held_back,
    open_details,
    open_tab,
    play_fast,
    press,
    set_settings,
    type_prompt,
    wait_until,
)
from tests.browser.other_browsers import PICTURES, expect_every_tab, firefox, webkit
from tests.forking.test_forks import BUNS, QUESTION
from tests.support import random_engine

IN_VIEW = """() => [...document.querySelectorAll("button, select, textarea, input, summary, a, [role=slider]")]
    .filter((each) => each.checkVisibility({ visibilityProperty: true }) && !each.closest("[aria-hidden=true]"))
    .filter((each) => { const box = each.getBoundingClientRect(); return box.width > 2 && box.top < innerHeight; })
    .map((each) => each.closest("[role=group]")?.ariaLabel || each.ariaLabel || each.textContent)"""
JARGON = r"\bT\b|G·T|nats|rollout|candidate|\bmass\b|\bcards?\b|\bnli\b|checks literal|↵↵"


@pytest.fixture(scope="module")
def recorded(serve):
    return serve(offline=True).url


@pytest.mark.parametrize("browser", [webkit, firefox])
def test_every_tab_draws_in_another_browser(browser, serve, tmp_path, monkeypatch):
    def serve_with(script):
        head = gradio_page.page_head()
        monkeypatch.setattr(gradio_page, "page_head", lambda: f"{head}<script>{script}</script>")
        return serve(offline=True).url

    expect_every_tab(browser, tmp_path, serve_with)


@pytest.mark.parametrize("width", [1440, 390])
def test_each_tab_opens_on_its_picture_in_plain_words(recorded, visit, width):
    page = visit(recorded, width=width, unfolded=False)
    assert len(controls := set(page.evaluate(IN_VIEW))) <= 20, controls  # a switch counts once
    for tab in TABS:
        open_tab(page, tab.title())
        expect(page.locator(f"{PICTURES[tab]} >> visible=true").first).to_be_visible()
        words = page.locator(".tabitem:visible").inner_text()
        assert tab == "learn" or not re.findall(JARGON, words), tab
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_back_a_reload_and_a_copied_link_come_to_the_same_place(recorded, visit):
    page = visit(recorded, unfolded=False)
    page.get_by_label("Recorded runs").select_option("long-search")
    expect(about(page)).to_contain_text("stickers")
    go_to_step(page, 3)
    expect(page).to_have_url(f"{recorded}#tab=explore&run=long-search&step=3")
    open_tab(page, "Learn")
    page.get_by_label("Lesson 3").click()
    expect(page).to_have_url(f"{recorded}#tab=learn&lesson=width")
    open_tab(page, "Questions")
    page.get_by_role("button", name="What is the Eiffel Tower?").click()
    expect(page).to_have_url(f"{recorded}#tab=questions&set=paragraphs&question=6")
    expect(visit(page.url, first=".s-sentence").locator(".s-answer h3").first).to_contain_text("Eiffel")

    page.go_back()
    expect(page.locator(".s-lesson:visible")).to_have_attribute("data-page", "width")
    page.go_back()
    expect(page.locator(".s-lesson:visible")).to_have_attribute("data-page", "merging")
    page.go_back()
    page.reload()
    expect(page.locator(".s-position:visible")).to_contain_text("Step 3 of")
    page.go_back()
    expect(about(page)).to_contain_text("marbles")
    page.go_forward()
    expect(about(page)).to_contain_text("stickers")


def test_a_bad_link_says_so_and_shows_a_run(recorded, visit):
    page = visit(f"{recorded}#run=nothing")
    expect(error_of(page)).to_contain_text("no recorded run named nothing")
    expect(about(page)).to_contain_text("marbles")


def test_a_meaning_has_one_weight_in_every_view(recorded, visit):
    page = visit(recorded)
    steps = page.evaluate("import('./scripts/app/explore/tab.js').then(({ viewer }) => viewer.run.steps)")
    at, step = next((at, s) for at, s in enumerate(steps) if sum(each["weight"] for each in s["clusters"]) < 0.95)
    weight = f"{step['clusters'][0]['weight']:.0%}"
    go_to_step(page, at + 1)
    expect(open_details(page).locator(".s-mass b").first).to_have_text(weight)
    expect(page.locator(".s-tree text", has_text=f"A {weight}").first).to_be_visible()
    open_tab(page, "Clusters")
    expect(page.locator(".s-cluster b").first).to_have_text(weight)


@pytest.mark.parametrize("order", ["prompt first", "switch first"])
def test_play_runs_the_typed_prompt_in_the_steps_that_the_switch_shows(serve, visit, order):
    page = visit(serve(BUNS, decoder="semie-plus").url)
    set_settings(page, **{"Judge/Meaning": "answer"})
    if order == "switch first":
        page.get_by_role("button", name="the paper's").click()
        page.get_by_label("Recorded runs").select_option("known-fact")
    type_prompt(page, QUESTION)
    page.get_by_role("button", name="SEMIE+" if order == "switch first" else "the paper's").click()
    press(page, "play")
    expect(about(page)).to_contain_text("Live run SEMIE+" if order == "switch first" else "Live run SEMIE ·")
    expect(page.locator(".s-prompt")).to_have_text(QUESTION)


def test_a_first_step_says_that_it_works_and_can_be_stopped(serve, visit):
    page = visit(serve(BUNS).url)
    type_prompt(page, QUESTION)
    with held_back(page, "jobs.advance") as held:
        press(page, "step")
        wait_until(page, lambda: held)
        expect(page.locator(".s-empty")).to_have_text("Working on the first step…")
        press(page, "stop")
    expect(page.locator("#explore-play")).to_have_text("Play")


def test_a_presenter_goes_beat_by_beat_and_keeps_the_recording(recorded, visit):
    page = visit(recorded, width=1280, height=720)
    type_prompt(page, "Another prompt")
    click(page, "Present")
    seen = []
    for key in ("Home", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
        seen.append((page.locator(".s-position").inner_text()[5], page.locator(".s-now b").inner_text()[0]))
    assert seen == [("1", "1"), ("1", "2"), ("1", "3"), ("1", "4"), ("2", "1"), ("1", "4"), ("1", "3")]
    page.keyboard.press("d")
    assert page.locator(".s-story").evaluate("(story) => story.scrollHeight <= story.clientHeight + 1")
    page.keyboard.press(" ")
    expect(page.locator(".s-position")).to_contain_text("Step 2")
    expect(error_of(page)).to_be_hidden()


def test_a_branch_is_offered_only_where_it_can_grow_and_leaves_its_original_on_show(serve, visit):
    page = visit(serve(random_engine(0, ends=False)).url)
    play_fast(page, "Go", **{"Length T": 4, "Lookahead L": 2, "Judge/Meaning": "exact"})
    expect(page.get_by_role("button", name="Continue from here")).to_be_hidden()
    go_to_step(page, 1)
    click(page, "Continue from here")
    expect(page.locator(".s-outcome").last).to_contain_text("token")
    expect(page.locator(".s-stage > .s-legend")).not_to_contain_text("too light")
    page.get_by_role("button", name="Your work").click()
    expect(page.locator(".s-work-item").first).to_contain_text("cut short")
    page.locator(".s-work ul ul").get_by_role("button", name="Remove").click()
    click(page, "Remove for good?")
    expect(page.locator(".s-position")).to_have_text("Step 2 of 2")


def test_the_tour_brings_the_entropy_into_view_on_a_phone(recorded, visit):
    page = visit(recorded, width=390, height=700, unfolded=False)
    click(page, "Take the tour")
    for _ in range(2):
        click(page, "Next")
    expect(page.locator(".s-tour-light")).to_be_in_viewport(ratio=0.9)


def test_compare_says_what_wins_and_races_semie_beside_beam_search(recorded, visit):
    page = visit(f"{recorded}#tab=compare", first=".s-bench-main .point", unfolded=False)
    totals = {}
    for row in map(json.loads, (files("semie.assets") / "results/decoders/results.jsonl").read_text().splitlines()):
        totals.setdefault((row["decoder"], row["budget"]), []).append(row["correct"])
    best = max(sum(own) / len(own) for own in totals.values())
    expect(page.locator(".s-bench-main .s-finding")).to_contain_text(
        re.compile(f"^Most accurate: [^%]+, {best:.0%} right")
    )
    expect(page.get_by_text("P(best)").first).to_be_hidden()
    expect(page.locator(".s-race .s-about")).to_contain_text("Picked as")
    expect(page.locator(".s-pair-figure")).to_contain_text(
        re.compile(r"SEMIE · .*Beam search · .*5 branches, \d meanings?\*")
    )
    expect(page.locator(".s-lane:visible")).to_have_count(8)


def test_a_what_if_is_marked_and_ends_with_the_visit(recorded, visit):
    page = visit(f"{recorded}#tab=clusters&of=vote&step=1", first=".s-cluster", unfolded=False)
    expect(page.get_by_label("Rule")).to_be_hidden()
    page.get_by_text("What if the judging were different?").click()
    page.get_by_label("Rule").select_option("strict")
    expect(page.locator(".s-what-if-banner")).to_contain_text("What if: rule = strict")
    open_tab(page, "Learn")
    expect(page.locator(".s-lesson")).to_be_visible()
    open_tab(page, "Clusters")
    expect(page.get_by_label("Rule")).to_have_value("fitted")
    expect(page.locator(".s-what-if-banner")).to_be_hidden()


def test_the_recorded_paragraphs_open_on_the_first_flagged_answer_and_stay_there(serve, visit):
    page = visit(f"{serve(BUNS).url}#tab=questions", first=".s-sentence")
    title = page.locator(".s-answer h3").first
    expect(title).to_contain_text("My Halden K2 kettle")
    expect(page.locator(".s-question-table tr", has=page.locator(".s-flag")).first).to_contain_text("My Halden K2")
    flags = page.locator(".s-question-table .s-flag")
    before = flags.count()
    click(page, "Overrule: it is sound")
    expect(flags).to_have_count(before - 1)
    expect(title).to_contain_text("My Halden K2 kettle")


def test_an_empty_number_is_named_as_the_form_names_it(serve, visit):
    page = visit(f"{serve(BUNS).url}#tab=questions", first=".s-sentence")
    click(page, "Bring your own")
    page.get_by_label("Your questions, one a line").fill("Why?")
    page.get_by_label("Samples", exact=True).fill("")
    click(page, "Ask")
    expect(error_of(page)).to_contain_text("Bad value for samples. It is empty.")


def test_no_recorded_view_waits_for_a_model(serve, visit, monkeypatch):
    server, loaded = serve(BUNS), []
    monkeypatch.setattr(server.models._models, "engine", lambda *_: wait_for(loaded) or BUNS)
    page = visit(server.url, unfolded=False)
    for tab in TABS:
        open_tab(page, tab.title())
        expect(page.locator(f"{PICTURES[tab]} >> visible=true").first).to_be_visible()
    loaded.append(True)


def wait_for(done):
    deadline = time.monotonic() + 300
    while not done and time.monotonic() < deadline:
        time.sleep(0.05)


def test_headings_have_no_line_marks_and_two_races_are_told_apart(serve, visit):
    page = visit(serve(BUNS).url)
    set_settings(page, **{"Judge/Meaning": "answer"})
    choose(page, "SEMIE", "Best-of-n")
    page.get_by_label("Prompt to race on").fill("One\n\nTwo")
    for budget in ("2", "3"):
        page.get_by_role("spinbutton", name="Budget G").last.fill(budget)
        page.locator("#race-start").click()
        expect(page.get_by_role("button", name="Your work")).to_have_text(f"Your work ({int(budget) - 1})")
        expect(about(page)).to_contain_text("Finished")
    expect(page.locator(".s-race .s-lead")).to_have_text("A race on one problem: One Two")
    page.get_by_role("button", name="Your work").click()
    expect(page.locator(".s-work-item", has_text="budget")).to_contain_text(["budget 3", "budget 2"])


def test_clusters_opens_on_a_reason_whose_words_stay_whole_on_a_phone(recorded, visit):
    page = visit(f"{recorded}#tab=clusters&of=vote&step=2", width=390, first=".s-verdict", unfolded=False)
    expect(page.locator(".s-verdict")).to_contain_text("Same meaning")
    lines = (
        """(cell) => { const all = new Range(); all.selectNodeContents(cell); return all.getClientRects().length; }"""
    )
    assert page.locator(".s-verdict th", has_text="Entailment").evaluate(lines) == 1


def test_the_last_lesson_names_no_control(recorded, visit):
    page = visit(f"{recorded}#lesson=10", first=".s-lesson")
    click(page, "part 2")
    expect(page.locator(".s-closing span")).to_have_text(
        "The Compare tab has this plot for a real model, and shows two decoders side by side on one problem."
    )
