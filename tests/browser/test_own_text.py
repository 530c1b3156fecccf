"""From a pasted paragraph to its invented sentence, and from a pasted solution to its slip."""

import csv
import re

from playwright.sync_api import expect

from tests.browser.helpers import (
    click,
    download,
    error_of,
    open_details,
    open_tab,
    play_fast,
    saved_trace,
)
from tests.forking.test_forks import BUNS, ENDS, QUESTION, RIGHT, SELL, START, WRONG

INVENTED = "We will also post you a free tablet."


def test_a_pasted_paragraph_leads_to_its_invented_sentence_and_the_evidence(serve, visit):
    server = serve(BUNS)
    page = visit(server.url, tolerated="Failed to load resource")
    open_tab(page, "Questions")
    click(page, "Bring your own")
    page.get_by_label("The answer", exact=True).fill(f"Thanks for asking! You can pause in your profile. {INVENTED}")
    click(page, "Check")
    expect(error_of(page)).to_contain_text("Give a source text or another sample")
    page.get_by_label("Its source text").fill("Members can pause in their profile. A pause lasts up to 3 months.")
    page.get_by_label("Another sample, 1").fill("Pausing is done in your profile.\n\nYou will not get a tablet.")
    expect(page.get_by_label("Another sample, 2")).to_be_visible()
    click(page, "Check")

    answer, row = page.locator(".s-answer"), page.locator(".s-question-table tbody tr")
    expect(answer.locator(".s-sentence.s-doubted")).to_have_text([INVENTED])
    expect(answer.locator(".s-sentence.s-muted")).to_have_text(["Thanks for asking!"])
    expect(answer.locator(".s-stance").first).to_contain_text("The source does not say it")
    expect(answer.locator(".s-contradicts")).to_contain_text("You will not get a tablet.")
    answer.locator(".s-sentence", has_text="You can pause").click()
    expect(answer.locator(".s-source mark")).to_have_text(["Members can pause in their profile."])
    expect(row).to_contain_text("flagged")

    answer.locator(".s-sentence", has_text=INVENTED).click()
    click(page, "Overrule: it is sound")
    expect(row).not_to_contain_text("flagged")
    server.restart()
    page.reload()
    expect(answer.locator(".s-sentence")).to_have_count(3)
    expect(answer.locator(".s-sentence.s-doubted")).to_have_count(0)
    [saved] = csv.DictReader(download(page, lambda: click(page, "Save CSV")).read_text("utf-8-sig").splitlines())
    assert (saved["flagged"].lower(), saved["corrected_by_hand"].lower()) == ("false", "true")

    click(page, "Where was it decided?")
    expect(page.get_by_label("Your answer")).to_have_value(
        f"Thanks for asking! You can pause in your profile. {INVENTED}"
    )


def test_a_pasted_solution_leads_to_its_slip_and_on_to_another_answer(serve, visit):
    server = serve(BUNS, decoder="semie-plus")
    page = visit(server.url, tolerated="Failed to load resource")
    page.locator("#explore-more summary").click()
    click(page, "Your own answer")
    page.get_by_label("Its question").fill(QUESTION)
    page.get_by_label("Your answer").fill(WRONG)
    click(page, "Find the deciding sentence")
    expect(page.locator(".s-tree")).to_contain_text("▲ decided hereThat makes 28.")
    expect(page.locator(".s-run-verdict")).to_contain_text("end on 15. After it, all 8 end on 19.")
    expect(page.locator(".s-viewer")).not_to_contain_text(re.compile("Chosen|No text states"))

    server.restart()
    page.reload()
    page.get_by_label("Edit sentence 2 and continue").click()
    expect(page.get_by_label("Your words")).to_have_value("That makes 28.")
    page.get_by_label("Your words").fill(RIGHT)
    click(page, "Continue from this text")
    expect(page.locator(".s-outcome")).to_contain_text([WRONG, START + RIGHT + SELL + ENDS[15]])
    expect(page.locator(".s-text .s-yours").last).to_have_text(RIGHT)
    trace = saved_trace(page)
    assert (len(trace.forks.sentences), trace.branches[0].forks) == (4, None)


def test_a_runs_answer_is_traced_and_a_box_is_rewritten(serve, visit):
    page = visit(serve(BUNS, decoder="semie-plus").url)
    play_fast(page, QUESTION)
    click(page, "Where was it decided?")
    expect(page.locator(".s-sentence-links > span")).to_have_count(4)
    expect(page.locator(".s-run-verdict")).not_to_contain_text("still finishing the text")
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    click(page, "Edit and continue")
    page.get_by_label("Your words").fill("That makes 28.")
    page.keyboard.press("Enter")
    expect(page.locator(".s-outcome").last).to_contain_text(WRONG)


def test_only_the_hosts_scorer_runs_and_the_inspector_shows_it(serve, visit, tmp_path):
    (file := tmp_path / "own.py").write_text("def score(question, text):\n    return -2 * ('trays' in text)\n")
    server = serve(BUNS, scorer=f"{file}:score")
    asked = {"form": {"prompt": QUESTION, "scorer": f"{file}:other"}}
    assert "is not loaded" in server.call({"visitor": "visitor-1", "action": "explore.start", "args": asked})["error"]
    page = visit(server.url)
    play_fast(page, QUESTION, **{"Scorer/Weights and limits": f"{file}:score", "Judge/Meaning": "exact"})
    expect(open_details(page)).to_contain_text("Your scorer gave -2.00")


def test_the_hosts_width_rule_is_chosen_under_settings_and_the_step_says_so(serve, visit, tmp_path):
    (file := tmp_path / "own.py").write_text("def one(weights, entropy):\n    return 1\n")
    page = visit(serve(BUNS, width=f"{file}:one").url)
    play_fast(page, QUESTION, **{"Width rule": f"{file}:one", "Judge/Meaning": "exact"})
    assert {(step.asked_width, step.branching_factor) for step in saved_trace(page).steps} == {(1, 1)}
    expect(page.get_by_text("your rule keeps 1").first).to_be_attached()
