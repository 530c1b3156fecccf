"""“Did this merge matter?” in the page, on a table model whose true outcomes are known."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from semie.engine.table import TableEngine
from semie.trace.file import parse_trace, save_trace
from tests.browser.helpers import click, go_to_step, held_back, open_tab, open_unfinished, save, upload, wait_until
from tests.support import finish, judge_by

HOSTILE = "<img/src=x/onerror=alert(1)>" * 8
CITIES = TableEngine.from_texts(
    {("Also", " Oslo"): 4, ("Again", *[" hm"] * 20, f" {HOSTILE}"): 3, ("But", " surely", " Oslo"): 3}
)


@pytest.fixture
def server(serve, tmp_path, monkeypatch):
    """It has a recording in which the judge went by the first letter. Its answers are told apart by their last word."""
    monkeypatch.setattr("semie.app.server.jobs.SLICE_SECONDS", 0)
    (tmp_path / "mine.py").write_text("def same(a, b):\n    return a.split()[-1] == b.split()[-1]\n")
    judge = f"{tmp_path / 'mine.py'}:same"
    trace = finish(CITIES, judge_by(lambda text: text[:1]), "Which city?", rollouts=64, lookahead=1, max_tokens=30)
    steps = tuple(replace(step, map=((0, 0),) * len(step.candidates)) for step in trace.steps)
    save_trace(replace(trace, steps=steps, settings=replace(trace.settings, judge=judge)), tmp_path / "run.json")
    return serve(CITIES, judge=judge, recordings=tmp_path)


def test_endings_survive_a_stop_a_restart_a_reload_and_a_file(server, visit):
    page = visit(server.url + "#run=host/run.json&step=1", tolerated="ERR_CONNECTION")
    open_tab(page, "Clusters")
    panel, findings = page.locator(".s-endings"), page.locator(".s-findings li")
    with held_back(page, "jobs.advance") as held:
        panel.get_by_role("button", name="Run each to its end 8 times").dblclick()
        wait_until(page, lambda: held)
        click(page, "Stop")
    expect(panel.get_by_role("status")).to_contain_text("0 of 24 endings, stopped")
    expect(page.get_by_role("button", name="Your work (1)")).to_be_visible()

    server = server.restart()
    open_tab(page, "Explore")
    open_unfinished(page, "Endings")
    click(page, "Resume")
    expect(findings).to_contain_text(["were merged, but", "were split, but they lead to the same answer, “Also Oslo”."])
    expect(panel.get_by_role("status")).to_be_hidden()
    findings.first.get_by_role("button").click()
    expect(panel.get_by_role("rowheader")).to_have_count(2)
    click(page, "Run more, up to 16 times each")
    expect(panel.get_by_text("16 of 16")).to_have_count(2)
    panel.get_by_role("button", name="onerror").and_(page.locator(":enabled")).press("Enter")
    expect(panel.locator(".s-quote")).to_contain_text(f"{HOSTILE} [×16]")
    page.set_viewport_size({"width": 390, "height": 800})
    assert panel.evaluate("panel => panel.scrollWidth <= panel.clientWidth")
    page.set_viewport_size({"width": 1440, "height": 900})

    server.restart()
    page.goto("about:blank")
    page.goto(server.url + "#run=host/run.json&step=1")
    click(page, "Why these meanings?")
    click(page, "Open your copy of this run, which has more results for these wordings")
    expect(panel.get_by_text("16 of 16")).to_have_count(2)
    click(page, "Your work (1)")
    page.locator(".s-work-item .s-link").first.click()
    data = save(page, "Run as JSON").read_bytes()
    assert len(parse_trace(data, "saved").steps[0].endings) == 16 + 16 + 8

    other = visit(server.url)
    upload(other, "Open a saved run", "run.json", data)
    expect(other.get_by_text("Opened file")).to_be_visible()
    go_to_step(other, 1)
    open_tab(other, "Clusters")
    expect(other.locator(".s-findings li").first).to_contain_text("were merged, but")
