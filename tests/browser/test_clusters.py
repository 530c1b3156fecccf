import json

import pytest
from playwright.sync_api import expect

from semie.engine.table import TableEngine
from semie.trace.file import parse_trace
from tests.browser.helpers import (
    click,
    download,
    error_of,
    expect_step,
    open_tab,
    press,
    save,
    set_settings,
    type_prompt,
    upload,
)

# The long answer wins on its length, but only if its first word keeps a branch.
CITIES = TableEngine.from_texts({("Lyon",): 0.6, ("lyon", *[" yes"] * 6): 0.3, ("Oslo",): 0.1})


@pytest.fixture(scope="module")
def cities(serve, tmp_path_factory):
    judge = tmp_path_factory.mktemp("judge") / "mine.py"
    judge.write_text("def same(a, b):\n    return a.lower() == b.lower()\n")
    return serve(CITIES, judge=f"{judge}:same")


def test_split_a_cluster_continue_and_find_both_branches(cities, visit):
    page = visit(cities.url)
    type_prompt(page, "Which city?")
    settings = {
        "Samples m": 64,
        "Lookahead L": 1,
        "Judge/Meaning": cities.host.judge,
        "Estimator/Weights and limits": "distinct",
    }
    set_settings(page, **settings)
    page.get_by_label("Speed").select_option(label="fast")
    press(page, "play")
    expect(page.locator(".s-prompt")).to_have_text("Which city?")  # the opening run has two steps too
    expect_step(page, 2, 2)
    click(page, "Earlier step")
    click(page, "Why these meanings?")

    original, what_if = (page.locator(".s-outcome-column").nth(side).locator("dd") for side in (0, 1))
    # −0.9 ln 0.9 − 0.1 ln 0.1 = 0.325, and −0.6 ln 0.6 − 0.3 ln 0.3 − 0.1 ln 0.1 = 0.898.
    expect(original).to_have_text(
        ["Ĥsem = −0.90 ln 0.90 − 0.10 ln 0.10 = 0.325", "Neff = exp(0.325) = 1.38", "Bt = ⌈1.38⌉ = 2"]
    )
    click(page, "Split meaning A")
    expect(what_if).to_have_text(
        ["Ĥsem = −0.60 ln 0.60 − 0.30 ln 0.30 − 0.10 ln 0.10 = 0.898", "Neff = exp(0.898) = 2.45", "Bt = ⌈2.45⌉ = 3"]
    )
    click(page, "Undo")
    expect(what_if).to_have_count(0)
    click(page, "Split meaning A")
    rows = download(page, lambda: click(page, "Export 1 corrected pair")).read_text().splitlines()
    assert sorted(row["text"] for row in map(json.loads, rows) if not row["same"]) == sorted(
        ["Lyon", "lyon", "Oslo"] * 2
    )

    click(page, "Continue from here")
    outcomes = page.locator(".s-outcome")
    expect(outcomes.nth(1)).to_contain_text("Branch 1 from step 1, regrouped by handlyon yes yes yes yes yes yes")
    expect(outcomes.nth(0)).to_contain_text("OriginalLyon")
    data = save(page, "Run as JSON").read_bytes()
    saved = parse_trace(data, "saved")
    assert (saved.answer.text, saved.branches[0].steps[0].edit.description) == ("Lyon", "regrouped by hand")
    press(page, "reset")
    upload(page, "Open a saved run", "run.json", data)
    expect(outcomes).to_have_count(2)

    # The branch's answer is one that the original missed.
    open_tab(page, "Clusters")
    page.get_by_text("Beyond this step").click()
    page.get_by_label("Another run", exact=True).select_option(index=2)
    expect(page.locator(".s-miss")).to_contain_text("following the other run's answer here: merged")
    page.locator(".s-what-if").get_by_label("Judge").select_option("exact")
    expect(what_if).to_have_count(3)
    click(page, "Re-judge with the what-if settings")
    expect(page.get_by_text("With judge = exact, 1 of 2 steps would change.")).to_be_visible()


def test_a_recording_is_debugged_with_no_model(serve, visit):
    page = visit(serve(offline=True).url + "#run=judge-mistake")
    click(page, "Why these meanings?")
    expect(page.locator(".s-candidates")).to_contain_text("histories disagree")
    expect(page.locator(".js-plotly-plot:visible .point").first).to_be_visible()
    click(page, "Earlier step")
    page.locator(".s-cell.s-different").first.click()
    expect(page.locator(".s-verdict")).to_contain_text("Different meanings")
    expect(page.locator(".s-verdict .s-score")).to_have_count(9)  # the trained model, and a plain one both ways
    click(page, "Later step")
    expect(page.locator(".s-candidates")).to_contain_text("histories disagree")
    click(page, "Split meaning A")
    expect(page.locator(".s-outcome-column")).to_have_count(2)
    page.locator(".s-what-if").get_by_label("Rule").select_option("consistent")
    expect(page.locator(".s-what-if-banner")).to_contain_text("rule = consistent")
    page.get_by_label("Pair 1 and 3: same").click()
    expect(page.locator(".s-verdict")).to_contain_text("the parts that the judge compares are identical")
    expect(error_of(page)).to_be_hidden()
    click(page, "Continue from here")
    expect(error_of(page)).to_contain_text("no network")


def test_ones_own_samples_and_labelled_pairs(cities, visit):
    page = visit(cities.url)
    open_tab(page, "Clusters")
    page.get_by_text("Your own samples", exact=True).click()
    headline = page.locator(".s-outcome-column h3").first
    page.get_by_label("Samples, one a line").fill("It is Paris.\nParis\n\nIt is Madrid.\nParis")
    click(page, "Cluster these lines")
    expect(headline).to_contain_text("4 samples, 2 meanings")
    page.get_by_label("Pair 1 and 3").click()
    expect(page.locator(".s-verdict")).to_contain_text("Different meanings")

    upload(page, "Upload samples", "bad.csv", b"text;logprob\nyes;-0,5\nno;0,5\n")
    expect(error_of(page)).to_contain_text("line 3")
    expect(headline).to_contain_text("4 samples")
    for word in ("rollout", "pruned", "branch", "Budget"):
        expect(page.locator(".s-debugger")).not_to_contain_text(word, use_inner_text=True)

    page.get_by_text("Beyond this step").click()
    upload(page, "On your labelled pairs", "pairs.csv", b"group,text,same\n1,9 eggs,yes\n1,11 eggs,yes\n")
    expect(page.get_by_text("0 wrong merges in 0 pairs that differ, 1 wrong split in 1")).to_be_visible()
