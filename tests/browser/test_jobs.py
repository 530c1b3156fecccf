"""Long work survives a reload, a second tab and a restart of the server.

One loop in the browser advances every kind of job, so one kind stands for all. tests/app/test_jobs.py has the others.
"""

import re

from playwright.sync_api import expect

from tests.browser.helpers import (
    UNFINISHED,
    another_tab,
    click,
    error_of,
    in_your_work,
    open_unfinished,
    play_fast,
    wait_until,
)
from tests.support import random_engine


def test_a_job_survives_a_reload_a_restart_and_a_second_tab(serve, visit, monkeypatch):
    server, held = serve(random_engine(0, ends=False)), []
    page = visit(server.url, tolerated="Failed to load resource")
    play_fast(page, "prompt", **{"Length T": 12, "Lookahead L": 2, "Judge/Meaning": "exact"})
    click(page, "Why these meanings?")
    page.locator(".s-what-if").get_by_label("Judge").select_option("all")
    expect(page.locator(".s-outcome-column")).to_have_count(2)
    page.get_by_text("Beyond this step").click()

    def hold_it_midway(route):
        job = route.request.post_data_json["data"]["args"].get("job") or {}
        if job.get("done"):
            held.append(route)
        else:
            route.continue_()

    monkeypatch.setattr("semie.app.server.jobs.SLICE_SECONDS", 0)
    page.route("**/component_server*/**", hold_it_midway)
    click(page, "Re-judge with the what-if settings")
    wait_until(page, lambda: held)
    page.reload()
    expect(page.get_by_role("button", name="Your work (")).to_be_visible()
    page.wait_for_load_state("networkidle")
    server.restart()

    (second := another_tab(page)).goto(server.url)
    open_unfinished(second, "Survey")
    second.get_by_text("Beyond this step").click()
    click(second, "Resume")
    finished = re.compile(r"With judge = all, [1-6] of 6 steps would change")
    expect(second.get_by_text(finished).locator("visible=true")).to_be_visible()
    expect(error_of(second)).to_be_hidden()
    expect(in_your_work(page, "Survey")).not_to_contain_text(UNFINISHED)
