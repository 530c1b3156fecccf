"""What a visitor does, in a line each."""

import itertools
import json
import re
import time
from contextlib import contextmanager

from playwright.sync_api import expect

from semie.trace.file import parse_trace

OPENED = {f"open {name}": True for name in ("controls", "results", "tables", "lanes", "bill", "what if", "map")}
OPENED["prompt ending"] = "As typed"
UNFOLD = f"""try {{
    for (const name of ["semie", `semie ${{new URL(".", location.href).pathname}}`])
        sessionStorage[`${{name}} view`] ??= JSON.stringify({json.dumps(OPENED)});
}} catch {{}}"""

UNFINISHED = re.compile("stopped|not finished")


def another_tab(page):
    tab = page.context.new_page()
    tab.add_init_script(UNFOLD)
    return tab


def press(page, name):
    """Play turns into Stop, and Reset is under “Start from”."""
    if name == "reset":
        page.locator("#explore-more summary").click()
    page.locator(".s-explore-controls").get_by_role("button", name=name.title()).click()


def type_prompt(page, prompt):
    page.locator("#prompt").fill(prompt)


def set_settings(page, **values):
    """By label, with the settings' tab after a slash where it is not the first."""
    press(page, "settings")
    panel = page.locator("#settings")
    for label, value in values.items():
        name, _, tab = label.partition("/")
        panel.get_by_role("tab", name=tab or "Search").click()
        field = panel.get_by_label(name, exact=True)
        if isinstance(value, str):
            field.select_option(label=value)
        else:
            field.fill(str(value))
    press(page, "settings")


def play_fast(page, prompt, **settings):
    """A run of one's own, to its end."""
    type_prompt(page, prompt)
    set_settings(page, **settings)
    page.get_by_label("Speed").select_option(label="fast")
    press(page, "play")
    expect(about(page)).to_contain_text("Live run")
    expect(page.locator(".s-text-panel strong")).to_contain_text("Answer")


def about(page):
    return page.locator(".s-about:visible")


def go_to_step(page, number):
    page.evaluate("(step) => import('./scripts/app/explore/tab.js').then((tab) => tab.viewer.jump(step))", number - 1)


def settle(page):
    """Whatever a change of size or tab will draw is drawn after two frames."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def saved_trace(page):
    return parse_trace(save(page, "Run as JSON").read_bytes(), "saved")


def open_tab(page, name):
    """Clicks a tab. The page notes a main tab a frame after it shows, so this waits until the address names it."""
    tab = page.get_by_role("tab", name=name, exact=True)
    main_tab = tab.get_attribute("data-tab-id")
    tab.click()
    if main_tab:
        expect(page).to_have_url(re.compile(f"#tab={main_tab}"))


def in_your_work(page, kind):
    """Opens Your work, and returns its first item of that kind."""
    page.get_by_role("button", name="Your work").click()
    return page.locator(".s-work-item", has=page.get_by_text(kind, exact=True)).first


def open_unfinished(page, kind):
    """Goes to a job by its link in Your work, which must say that it is not finished."""
    item = in_your_work(page, kind)
    expect(item).to_contain_text(UNFINISHED)
    item.locator(".s-link").click()


def many_problems(page):
    open_tab(page, "Compare")


def choose(page, *labels):
    """Opens Compare, and ticks only these decoders. Each one less makes a race quicker to draw."""
    open_tab(page, "Compare")
    expect(page.get_by_text("Recorded race")).to_be_visible()
    click(page, "8 decoders")
    for box in page.locator("#compare-decoders input").all():
        box.set_checked(box.get_attribute("aria-label") in labels)
    click(page, f"{len(labels)} decoders")


def race_on(page, pasted):
    many_problems(page)
    click(page, "Race on a set…")
    page.get_by_label("Your problems, one a line").fill(pasted)
    click(page, "Race on this set")


def click(page, name):
    page.get_by_role("button", name=name, exact=True).locator("visible=true").click()


def expect_step(page, number, of):
    expect(page.locator(".s-position")).to_have_text(f"Step {number} of {of}")


def open_details(page):
    click(page, "Details")
    return page.locator(".s-inspector")


def expect_tidy_picture(page):
    """No two lines of the tree overlap, and none leaves it."""
    boxes = page.locator(".s-tree text").evaluate_all(
        "(all) => all.map((t) => ({...t.getBoundingClientRect().toJSON(), text: t.textContent})).filter((b) => b.width)"
    )
    frame = page.locator(".s-tree").bounding_box()
    assert len(boxes) > 3
    assert [b for b in boxes if b["left"] < frame["x"] - 1 or b["right"] > frame["x"] + frame["width"] + 1] == []
    assert [
        (a["text"], b["text"])
        for a, b in itertools.combinations(boxes, 2)
        if min(a["right"], b["right"]) > max(a["left"], b["left"])
        and min(a["bottom"], b["bottom"]) > max(a["top"], b["top"]) + 1
    ] == []


def click_label(page, text):
    """A real click on the last label of the tree that holds `text`."""
    box = page.locator(".s-tree text", has_text=text).last.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def download(page, start):
    with page.expect_download() as started:
        start()
    return started.value.path()


def save(page, item):
    page.locator(".s-toolbar .s-menu summary").click()
    return download(page, lambda: click(page, item))


def upload(page, label, name, data):
    page.locator(f'input[type=file][aria-label="{label}"]').set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": data}
    )


def error_of(page):
    return page.locator(".s-error")


@contextmanager
def held_back(page, action):
    """Requests for `action` reach the server only after the block. It is given the list of them."""
    held, pattern = [], "**/component_server*/**"

    def hold(route):
        if f'"{action}"' in route.request.post_data:
            held.append(route)
        else:
            route.continue_()

    page.route(pattern, hold)
    yield held
    wait_until(page, lambda: held)
    for route in held:
        route.continue_()
    page.unroute(pattern)


def wait_until(page, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        settle(page)


def requests_for(page, action):
    """A list that gathers the arguments of every request for `action` from now on."""
    seen = []
    page.on("request", lambda r: f'"{action}"' in (r.post_data or "") and seen.append(r.post_data_json["data"]["args"]))
    return seen
