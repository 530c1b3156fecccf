"""A visitor who is quicker than the server. Replies are held back, so the order never depends on the machine."""

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import expect_step, held_back, open_tab, press, set_settings, settle, type_prompt
from tests.support import random_engine


@pytest.fixture(scope="module")
def server(serve):
    return serve(random_engine(0, ends=False))


def expect_tab(page, name):
    settle(page)
    expect(page.locator("#tabs").get_by_role("tab", selected=True).first).to_have_text(name, timeout=1000)


@pytest.mark.parametrize(
    ("tab", "content", "link"),
    [
        ("Compare", ".s-lane-head", ""),
        ("Clusters", ".s-candidates", ""),
        ("Questions", ".s-question-table td", ""),
        ("Learn", ".s-question", "#run=wordings&step=3"),
    ],
)
def test_a_tab_chosen_before_the_first_tree_arrives_stays_and_fills(server, visit, tab, content, link):
    page = visit(server.url)
    page.goto("about:blank")
    with held_back(page, "explore.recordings"):
        page.goto(server.url + link)
        open_tab(page, tab)
    page.wait_for_selector(".s-about .s-recorded:text-is('Recorded run')", state="attached")
    expect_tab(page, tab)
    expect(page.locator(content).first).to_be_visible()
    open_tab(page, "Explore")
    expect(page.locator(".s-tree text").first).to_be_visible()


def test_a_run_that_is_slow_to_start_leaves_the_reader_in_their_lesson(server, visit):
    page = visit(server.url)
    type_prompt(page, "prompt")
    set_settings(page, **{"Judge/Meaning": "exact"})
    with held_back(page, "explore.start"):
        press(page, "step")
        open_tab(page, "Learn")
    page.wait_for_selector(".s-about .s-live", state="attached")
    expect_tab(page, "Learn")
    open_tab(page, "Explore")
    expect_step(page, 1, 1)


def test_the_first_recording_never_replaces_a_run_that_the_visitor_started(server, visit):
    page = visit(server.url)
    page.evaluate("sessionStorage.clear()")
    first_load_over = page.expect_request(lambda request: "shell.warm_up" in (request.post_data or ""))
    with first_load_over, held_back(page, "explore.open_recording"):
        page.reload()
        page.wait_for_selector("#prompt")
        type_prompt(page, "prompt")
        set_settings(page, **{"Judge/Meaning": "exact"})
        press(page, "step")
        expect_step(page, 1, 1)
    expect(page.locator(".s-about:visible")).to_contain_text("Live run", timeout=1000)


def test_quick_what_ifs_add_up_and_a_pair_is_explained_under_them(server, visit):
    page = visit(f"{server.url}#tab=clusters&of=judge-mistake&step=13", first=".s-cell")
    with held_back(page, "clusters.view"):
        page.locator(".s-what-if").get_by_label("Rule").select_option("consistent")
        page.locator(".s-what-if").get_by_label("Checks").select_option("all")
        page.get_by_label("Pair 1 and 3: same").click()
    expect(page.locator(".s-what-if-banner")).to_contain_text("rule = consistent, checks = all")
    expect(page.locator(".s-verdict")).to_contain_text("earlier in their branches, their sentences conflict")
