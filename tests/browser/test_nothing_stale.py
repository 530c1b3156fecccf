"""A result names its inputs or clears when they change, and what is printed is true."""

import pytest
from playwright.sync_api import expect

from semie.engine.table import TableEngine
from tests.browser.helpers import (
    about,
    choose,
    click,
    error_of,
    expect_step,
    go_to_step,
    held_back,
    open_tab,
    play_fast,
    press,
    save,
    set_settings,
    upload,
)
from tests.support import random_engine


@pytest.fixture(scope="module")
def offline(serve):
    return serve(offline=True)


def test_a_saved_page_opens_on_the_branch_and_the_step_that_were_on_show(serve, visit, tmp_path):
    page = visit(serve(random_engine(0, ends=False)).url)
    play_fast(page, "prompt", **{"Length T": 15, "Judge/Meaning": "exact"})
    go_to_step(page, 1)
    click(page, "Why these meanings?")
    page.get_by_label("Move wording 2").select_option(index=1)
    expect(page.locator(".s-outcome-column")).to_have_count(2)
    click(page, "Continue from here")
    expect(page.locator(".s-outcome").nth(1)).to_contain_text("score")
    go_to_step(page, 1)
    (tmp_path / "run.html").write_bytes(save(page, "This run as a web page").read_bytes())
    exported = visit((tmp_path / "run.html").as_uri())
    expect(exported.get_by_label("Run")).to_have_value("1")
    expect_step(exported, 1, 3)
    click(page, "Why these meanings?")
    expect(page.locator(".s-outcome-column h3")).to_contain_text("This branch's edit (regrouped by hand)")


def test_a_baselines_step_is_told_in_its_own_words(offline, visit):
    page = visit(offline.url)
    open_tab(page, "Compare")
    page.locator(".s-lane[data-decoder=greedy]").get_by_role("button", name="Open in Explore").click()
    expect(about(page)).to_contain_text("Greedy")
    page.keyboard.press("Home")
    click(page, "Why these meanings?")
    expect(page.locator(".s-outcome-column h3")).to_contain_text("The likeliest token goes on")
    expect(page.locator(".s-outcome-column")).not_to_contain_text(" ln ")


def test_results_beyond_a_step_name_their_inputs_or_clear_with_them(offline, visit):
    page = visit(offline.url + "#run=made-up")
    click(page, "Why these meanings?")
    page.get_by_text("Beyond this step").click()
    judge, tools = page.locator(".s-what-if").get_by_label("Judge"), page.locator(".s-tool").last
    judge.select_option("exact")
    expect(page.locator(".s-outcome-column")).to_have_count(2)
    upload(page, "On your labelled pairs", "mine.csv", b"group,text,same\n1,9 eggs,yes\n1,nine eggs,yes\n")
    expect(tools).to_contain_text("judge exact, on mine.csv")
    expect(tools).not_to_contain_text("ms a pair")
    click(page, "Re-judge with the what-if settings")
    expect(tools).to_contain_text("With judge = exact")
    judge.select_option("none")
    expect(tools).to_contain_text("With judge = exact")  # it is kept work, and says what it was
    expect(tools).not_to_contain_text("mine.csv")

    click(page, "Re-judge with the what-if settings")
    expect(tools).to_contain_text("With judge = none")
    open_tab(page, "Explore")
    page.get_by_label("Recorded runs").select_option("two-senses")
    expect(about(page)).to_contain_text(offline.recordings.runs["two-senses"].note)
    open_tab(page, "Clusters")
    expect(tools).not_to_contain_text("With judge")


def test_a_lane_that_is_finished_in_explore_stays_finished_in_its_race(serve, visit):
    page = visit(serve(random_engine(0, ends=False)).url)
    set_settings(page, **{"Length T": 20, "Judge/Meaning": "exact"})
    page.get_by_label("Speed").select_option(label="fast")
    choose(page, "SEMIE", "Greedy")
    page.get_by_label("Prompt to race on").fill("prompt")
    page.get_by_label("Expected answer").fill("1,000")
    with held_back(page, "race.start"):
        page.locator("#race-start").click()
        page.locator("#race-stop").click()
    expect(about(page)).to_contain_text("Stopped")
    lane = page.locator(".s-lane[data-decoder=greedy]")
    lane.get_by_role("button", name="Open in Explore").click()
    press(page, "play")
    expect_step(page, 20, 20)
    answer = page.locator(".s-text").text_content()

    open_tab(page, "Compare")
    expect(page.locator(".s-race tr", has_text="Greedy").locator("td").nth(1)).to_have_text("20")
    expect(lane).to_contain_text("✗ wrong")
    click(page, "Go on")
    expect(about(page)).to_contain_text("Finished")
    page.reload()
    lane.get_by_role("button", name="Open in Explore").click()
    expect(page.locator(".s-text")).to_have_text(answer)
    expect(error_of(page)).to_be_hidden()


def test_two_members_that_differ_are_told_of_the_representative_that_joined_them(serve, visit, tmp_path):
    (tmp_path / "near.py").write_text("def same(a, b):\n    return abs(int(a) - int(b)) <= 1\n")
    engine = TableEngine.from_texts({("2",): 0.4, ("1",): 0.3, ("3",): 0.3})
    server = serve(engine, judge=f"{tmp_path}/near.py:same")
    page = visit(server.url)
    play_fast(page, "prompt", **{"Samples m": 32, "Judge/Meaning": server.host.judge})
    click(page, "Why these meanings?")
    page.locator(".s-cell.s-not").first.click()
    leader = page.locator(".s-member", has=page.locator(".s-reading", has_text="2 [end]")).locator("span").first
    expect(page.locator(".s-verdict")).to_contain_text("Different meanings")
    expect(page.locator(".s-verdict")).to_contain_text(f"both match its leading wording, {leader.text_content()[:2]}.")


def test_the_picker_of_a_missed_run_keeps_its_order_and_its_choice(offline, visit):
    page = visit(offline.url)
    open_tab(page, "Compare")
    page.get_by_role("button", name="Why did SEMIE miss this text?").first.click()
    page.get_by_text("Beyond this step").click()
    picker = page.get_by_label("Another run", exact=True)
    expect(page.locator(".s-miss")).to_be_visible()
    names = picker.locator("option").all_text_contents()
    for name in names[-1:0:-2]:
        picker.select_option(label=name)
        expect(page.locator(".s-miss")).to_contain_text(name)
        expect(picker.locator("option")).to_have_text(names)
        expect(picker.locator("option:checked")).to_have_text(name)
