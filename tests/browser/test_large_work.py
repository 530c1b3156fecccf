"""Steps that take long, and files that are large."""

import threading

import pytest
from playwright.sync_api import expect

from semie.engine.table import TableEngine
from semie.trace.file import trace_to_json
from tests.browser.helpers import (
    about,
    another_tab,
    error_of,
    expect_step,
    press,
    set_settings,
    type_prompt,
    wait_until,
)
from tests.support import WORDS, finish, random_engine


@pytest.fixture
def long_step(serve, visit):
    """A step of 4,000 tokens under way. They come slowly until `hurry` is set."""
    tokens, hurry = [], threading.Event()

    def table(before):
        tokens.append(len(before))
        hurry.wait(0.05)
        return {WORDS[0]: 1.0}

    server = serve(TableEngine(WORDS, table))
    page = visit(server.url)
    type_prompt(page, "prompt")
    set_settings(page, **{"Lookahead L": 4000, "Length T": 4000, "Judge/Meaning": "exact"})
    press(page, "play")
    wait_until(page, lambda: len(tokens) > 2)
    yield server, page, tokens, hurry
    hurry.set()


def test_stop_ends_a_long_step_and_play_goes_on_from_the_same_token(long_step):
    server, page, tokens, hurry = long_step
    with page.expect_response(lambda response: '"jobs.advance"' in (response.request.post_data or "")) as reply:
        press(page, "stop")
    assert reply.value.json()["result"]["done"] == 0 and not server.models.searches._going
    expect(error_of(page)).to_be_hidden()
    hurry.set()
    press(page, "play")
    expect_step(page, 1, 1)
    assert tokens == list(range(4000))


def test_play_straight_after_stop_keeps_playing(long_step):
    _, page, _, hurry = long_step
    with page.expect_response(lambda response: '"jobs.advance"' in (response.request.post_data or "")):
        press(page, "stop")
        press(page, "play")
    hurry.set()
    expect_step(page, 1, 1)


def test_closing_the_tab_ends_a_long_step(long_step):
    server, page, tokens, _ = long_step
    other = another_tab(page)
    page.close()
    wait_until(other, lambda: not server.models.searches)
    assert len(tokens) < 4000


def test_a_saved_run_above_the_limit_for_uploads_opens(serve, visit, tmp_path, monkeypatch):
    monkeypatch.setenv("SEMIE_MEMORY_GB", "2")
    page, trace = visit(serve(offline=True).url), finish(random_engine(0, ends=False), max_tokens=10)
    (file := tmp_path / "large.json").write_text(trace_to_json(trace) + " " * 72_000_000)
    page.locator('input[type=file][aria-label="Open a saved run"]').set_input_files(file)
    expect(about(page)).to_contain_text("table")
    expect_step(page, 2, 2)
