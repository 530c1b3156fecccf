"""Markup, templates, formulas and image links stay text. The fixture fails on any request, dialog or script error."""

from playwright.sync_api import expect

from semie.engine.table import TableEngine
from semie.trace.file import trace_to_json
from tests.browser.helpers import (
    click,
    error_of,
    go_to_step,
    open_tab,
    press,
    race_on,
    save,
    set_settings,
    type_prompt,
    upload,
)
from tests.support import finish

PIECES = ("<b>x</b>", "$a$ %{x}", "{{7*7}}${7*7}", "<img src=x onerror=alert(1)>", "</script>![](x)&amp;")
HOSTILE = "".join(PIECES)
ENGINE = TableEngine.from_texts({PIECES: 0.6, PIECES[::-1]: 0.4}, name="<i>model")


def expect_inert(page):
    assert page.locator(".semie img, .semie i, .semie script").count() == 0


def test_hostile_text_in_every_field_and_file(serve, visit, tmp_path):
    page = visit(serve(ENGINE).url)
    type_prompt(page, HOSTILE)
    set_settings(page, **{"Lookahead L": 1, "Samples m": 16, "Judge/Meaning": "exact"})
    page.get_by_label("Speed").select_option(label="fast")
    press(page, "play")
    expect(page.locator(".s-text")).to_have_text(HOSTILE)
    go_to_step(page, 3)
    for piece in PIECES[:3]:
        expect(page.locator(".s-tree")).to_contain_text(piece)
    (tmp_path / "run.html").write_bytes(save(page, "This run as a web page").read_bytes())
    exported = visit((tmp_path / "run.html").as_uri())
    expect(exported.locator(".s-prompt")).to_have_text(HOSTILE)
    expect_inert(exported)

    upload(page, "Open a saved run", "<img src=x>.json", b"{")
    expect(error_of(page)).to_contain_text("<img src=x>.json")
    upload(page, "Open a saved run", "run.json", trace_to_json(finish(ENGINE, prompt=HOSTILE, rollouts=16)).encode())
    expect(page.locator(".s-about:visible")).to_contain_text("Opened file SEMIE · <i>model")
    click(page, "Earlier step")
    click(page, "Why these meanings?")
    expect(page.locator(".s-candidates")).to_contain_text(HOSTILE)
    page.get_by_text("Your own samples", exact=True).click()
    page.get_by_label("Samples, one a line").fill(f"{HOSTILE} 1\n{HOSTILE} 2")
    click(page, "Cluster these lines")
    expect(page.locator(".s-candidates")).to_contain_text(f"{HOSTILE} 2")

    open_tab(page, "Compare")
    expect(page.get_by_text("Recorded race")).to_be_visible()
    page.get_by_label("Prompt to race on").fill(HOSTILE)
    page.get_by_label("Expected answer").fill(HOSTILE)
    page.locator("#race-start").click()
    expect(page.locator(".s-lane[data-decoder=greedy] .s-lane-text")).to_have_text(HOSTILE)
    race_on(page, f"{HOSTILE} | 1")
    expect(page.locator(".s-bench td[data-label=n]")).to_have_text(["1"] * 8)
    page.get_by_label("Problems of Greedy, G=3").click()
    expect(page.locator(".s-table").get_by_role("button", name=HOSTILE)).to_be_visible()

    open_tab(page, "Questions")
    click(page, "Bring your own")
    page.get_by_label("Your questions, one a line").fill(f"{HOSTILE} | {HOSTILE}")
    page.get_by_label("Judge", exact=True).locator("visible=true").select_option("exact")
    click(page, "Ask")
    expect(page.locator(".s-question-table td").nth(2)).to_contain_text(HOSTILE)
    page.get_by_role("button", name="Your work").click()
    expect(page.locator(".s-work")).to_contain_text(PIECES[3])
    expect_inert(page)
