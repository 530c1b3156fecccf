"""An action cannot be started twice, a click is never missed, and a control shows its state."""

from io import BytesIO

import pytest
from PIL import Image, ImageChops
from playwright.sync_api import expect

from tests.browser.helpers import (
    about,
    choose,
    click,
    error_of,
    go_to_step,
    many_problems,
    play_fast,
    requests_for,
    set_settings,
)
from tests.support import random_engine


@pytest.fixture(scope="module")
def server(serve):
    return serve(random_engine(0, ends=False))


@pytest.mark.parametrize("dark", [False, True])
def test_a_ticked_box_looks_different(server, visit, dark):
    page = visit(server.url, dark=dark)
    many_problems(page)
    click(page, "Race on a set…")
    box, looks = page.locator(".s-bench").get_by_role("checkbox", name="3", exact=True), []
    for ticked in (True, False):
        box.set_checked(ticked)
        box.blur()
        page.mouse.move(0, 0)
        looks.append(Image.open(BytesIO(box.screenshot(animations="disabled"))).convert("L"))
    clearly_changed = sum(ImageChops.difference(*looks).histogram()[40:])
    assert clearly_changed > looks[0].width * looks[0].height / 10


@pytest.mark.parametrize("pause_ms", [0, 350])
def test_a_double_click_starts_one_branch_and_one_race(server, visit, pause_ms):
    """With a pause, the first click's work is done before the second comes."""

    def double_click(button):
        button.hover()
        for clicks in (1, 2):
            page.mouse.down(click_count=clicks)
            page.mouse.up(click_count=clicks)
            page.wait_for_timeout(pause_ms * (clicks == 1))

    page = visit(server.url)
    play_fast(page, "prompt", **{"Length T": 10, "Judge/Meaning": "exact"})
    branches, races = requests_for(page, "explore.continue_from"), requests_for(page, "race.start")
    go_to_step(page, 1)
    double_click(page.get_by_role("button", name="Continue from here"))
    expect(page.locator(".s-outcome").nth(1)).to_contain_text("score")
    assert len(branches) == 1

    choose(page, "SEMIE", "Best-of-n")
    double_click(page.locator("#race-start"))
    expect(about(page)).to_contain_text("Finished")
    expect(error_of(page)).to_be_hidden()
    assert len(races) == 1


def test_a_press_that_outlasts_a_redraw_is_still_a_click(server, visit):
    def slow_click(button, changing):
        # The figure above grows and moves the button, so the pointer follows it. A press that misses is made again.
        while not button.evaluate("(button) => button.matches(':active')"):
            page.mouse.move(0, 0)
            page.mouse.up()
            button.hover()
            page.mouse.down()
        expect(changing).not_to_have_text(changing.text_content())
        button.hover()
        page.mouse.up()

    page = visit(server.url)
    set_settings(page, **{"Length T": 4000, "Judge/Meaning": "exact"})
    choose(page, "SEMIE", "Beam search")
    page.locator("#race-start").click()
    expect(about(page)).to_contain_text("Racing")
    lane = page.locator(".s-lane[data-decoder=beam]")
    slow_click(lane.get_by_role("button", name="Open in Explore"), lane.locator(".s-lane-head"))
    expect(about(page)).to_contain_text("Live run Beam search")

    page.locator("#explore-play").click()
    slow_click(page.get_by_role("button", name="Why these meanings?"), page.locator(".s-position"))
    expect(page.locator(".s-candidates")).to_be_visible()


def test_a_press_that_follows_a_missed_one_at_once_still_puts_off_a_redraw(server, visit):
    kept = visit(server.url).evaluate("""async () => {
      const { fill, h } = await import("./scripts/semie/view/static/dom.js");
      const button = h("button");
      const holder = document.body.appendChild(h("div", button));
      for (const type of ["pointerdown", "pointerup", "pointerdown"]) button.dispatchEvent(new PointerEvent(type));
      await new Promise((resolve) => setTimeout(resolve, 200));
      fill(holder, "redrawn");
      return button.isConnected;
    }""")
    assert kept
