"""Every kind of long work survives a reload, a second tab and a restart of the server."""

import re

import pytest
from playwright.sync_api import expect

from semie.app.server.jobs import Job
from tests.browser.helpers import (
    another_tab,
    click,
    error_of,
    go_to_step,
    open_tab,
    play_fast,
    press,
    race_on,
    saved_trace,
    set_settings,
    type_prompt,
    wait_until,
)
from tests.support import finish, random_engine, shape

QUESTIONS = "\n".join(f"Question {n}? | {n}" for n in range(8))


def run(page):
    type_prompt(page, "prompt")
    press(page, "play")


def race(page):
    open_tab(page, "Compare")
    page.get_by_label("Prompt to race on").fill("prompt")
    page.locator("#race-start").click()


def samples(page):
    open_tab(page, "Questions")
    click(page, "Bring your own")
    page.get_by_label("Judge", exact=True).locator("visible=true").select_option("exact")
    page.get_by_label("Tokens each").fill("6")
    page.get_by_label("Your questions, one a line").fill(QUESTIONS)
    click(page, "Ask")


def endings(page):
    play_fast(page, "prompt")
    go_to_step(page, 1)
    click(page, "Why these meanings?")
    click(page, "Run each to its end 8 times")


def survey(page):
    play_fast(page, "prompt")
    click(page, "Why these meanings?")
    page.locator(".s-what-if").get_by_label("Judge").select_option("all")
    expect(page.locator(".s-outcome-column")).to_have_count(2)
    page.get_by_text("Beyond this step").click()
    click(page, "Re-judge with the what-if settings")


# How each starts, what Your work calls it, how it goes on, and what shows once it is finished.
KINDS = {
    "run": (run, "Run", "Play", "Step 6 of 6"),
    "race": (race, "Race", "Go on", "The answers took"),
    "benchmark": (lambda page: race_on(page, QUESTIONS), "Problems", "Resume", "64 of 64 runs, finished"),
    "samples": (samples, "Questions", "Resume", "8 of 8 questions, finished"),
    "endings": (endings, "Endings", "Resume", "Go on to 16 runs each"),
    "survey": (survey, "Survey", "Resume", re.compile(r"With judge = all, [1-6] of 6 steps would change")),
}


def test_no_kind_is_left_out():
    assert KINDS.keys() == Job.kinds.keys()


@pytest.mark.parametrize("kind", KINDS)
def test_a_job_survives_a_reload_a_restart_and_a_second_tab(serve, visit, monkeypatch, kind):
    start, name, go_on, finished = KINDS[kind]
    engine, progress = random_engine(0, ends=False), []
    server = serve(engine)
    page = visit(server.url, tolerated="Failed to load resource")
    set_settings(page, **{"Length T": 12, "Lookahead L": 2, "Judge/Meaning": "exact"})
    monkeypatch.setattr("semie.app.server.jobs.SLICE_SECONDS", 0)

    def hold_it_midway(route):
        job = route.request.post_data_json["data"]["args"].get("job") or {}
        has_begun = job.get("done") or any(job.get("have", {}).values()) or (kind == "endings" and len(progress))
        if job.get("kind") == kind:
            progress.append(bool(has_begun))
        if job.get("kind") != kind or not has_begun:
            route.continue_()

    page.route("**/component_server*/**", hold_it_midway)
    start(page)
    wait_until(page, lambda: any(progress))
    page.reload()
    expect(page.get_by_role("button", name="Your work (")).to_be_visible()
    page.wait_for_load_state("networkidle")
    server.restart()
    monkeypatch.setattr("semie.app.server.jobs.SLICE_SECONDS", 0.3)

    (second := another_tab(page)).goto(server.url)
    second.get_by_role("button", name="Your work").click()
    item = second.locator(".s-work-item", has=second.get_by_text(name, exact=True)).first
    expect(item).to_contain_text(re.compile("stopped|not finished"))
    item.locator(".s-link").click()
    if kind == "survey":
        second.get_by_text("Beyond this step").click()
    click(second, go_on)
    expect(second.get_by_text(finished).locator("visible=true")).to_be_visible()
    expect(error_of(second)).to_be_hidden()
    page.get_by_role("button", name="Your work").click()
    expect(page.locator(".s-work-item", has=page.get_by_text(name, exact=True)).first).not_to_contain_text(
        re.compile("stopped|not finished")
    )
    if kind == "run":
        assert shape(saved_trace(second)) == shape(finish(engine, max_tokens=12, lookahead=2))
