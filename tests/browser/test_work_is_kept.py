"""Runs, branches, corrections and pasted text stay until they are removed."""

import gzip
import json

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import (
    about,
    another_tab,
    click,
    download,
    error_of,
    expect_step,
    go_to_step,
    in_your_work,
    many_problems,
    open_tab,
    open_unfinished,
    play_fast,
    press,
    saved_trace,
    set_settings,
    type_prompt,
)
from tests.support import FIXTURES, finish, random_engine, shape

SHORT = {"Length T": 15, "Judge/Meaning": "exact"}
SERVER_GONE = "Failed to load resource"


@pytest.fixture(scope="module")
def server(serve):
    return serve(random_engine(0, ends=False))


def open_work(page):
    page.get_by_role("button", name="Your work").click()
    return page.locator(".s-work")


def test_a_run_and_its_branch_outlast_a_link_a_reload_and_other_runs(server, visit):
    page = visit(server.url)
    go_to_step(page, 1)
    expect(page).to_have_url(f"{server.url}#tab=explore&run=marbles&step=1")
    play_fast(page, "mine", **SHORT)
    page.reload()
    expect(about(page)).to_contain_text("Live run")

    go_to_step(page, 1)
    click(page, "Continue from here")
    expect(page.locator(".s-outcome").nth(1)).to_contain_text("score")
    set_settings(page, Seed=1)
    press(page, "step")
    expect(about(page)).to_contain_text("seed 1")
    page.get_by_label("Recorded runs").select_option("made-up-year")
    expect(about(page)).to_contain_text("Recorded run")

    other = another_tab(page)
    other.goto(server.url)
    open_work(other).get_by_role("button", name="From step 1").click()
    expect(other.locator(".s-outcome")).to_have_count(2)
    assert len(saved_trace(other).branches) == 1

    listed = open_work(page)
    expect(listed.locator("li")).to_have_count(3)
    first_run = listed.locator("li", has_text="Branch").first
    first_run.get_by_role("button", name="Remove").first.dblclick()
    expect(listed.locator("li")).to_have_count(3)
    click(page, "Remove it and all that is listed under it?")
    expect(listed.locator("li")).to_have_count(1)
    expect(about(other)).to_contain_text("Recorded run")
    page.reload()
    expect(open_work(page).locator("li")).to_have_count(1)


def test_corrections_gather_over_a_run_and_a_what_if_ends_with_its_step(serve, visit):
    server = serve(offline=True)
    steps = server.recordings.trace("wordings").steps
    merged = [n for n, step in enumerate(steps, 1) if sum(c.cluster == 0 for c in step.candidates) > 1][:2]
    page = visit(f"{server.url}#run=wordings&step={merged[0]}")
    click(page, "Why these meanings?")
    what_if = page.locator(".s-outcome-column").nth(1)
    click(page, "Split meaning A")
    corrected = what_if.text_content()
    click(page, "Later step")
    expect(page.get_by_text(f"Step {merged[0] + 1} of").locator("visible=true")).to_be_visible()
    click(page, "Earlier step")
    expect(what_if).to_have_text(corrected)

    open_tab(page, "Explore")
    go_to_step(page, merged[1])
    open_tab(page, "Clusters")
    expect(what_if).to_have_count(0)
    click(page, "Split meaning A")
    expect(page.locator(".s-corrections .s-link")).to_have_count(2)
    page.locator(".s-what-if").get_by_label("Rule").select_option("strict")
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    page.get_by_text("Beyond this step").click()
    click(page, "Re-judge with the what-if settings")
    expect(page.get_by_text(f"of {len(steps)} steps would change")).not_to_contain_text("the first")
    page.locator(".s-tool td .s-link").first.click()
    page.reload()
    expect(page.locator(".s-what-if").get_by_label("Rule")).to_have_value("strict")
    click(page, "Later step")
    expect(page.locator(".s-what-if").get_by_label("Rule")).to_have_value("fitted")
    export = page.get_by_role("button", name="corrected pair")
    rows = [json.loads(line) for line in download(page, export.click).read_text().splitlines()]
    assert {int(row["group"].split("/")[-2]) for row in rows} == set(merged)
    sizes = [sum(c.cluster == 0 for c in steps[number - 1].candidates) for number in merged]
    assert f"Export {sum(size * (size - 1) // 2 for size in sizes)} " in export.text_content()
    assert len(rows) == sum(
        len(steps[number - 1].candidates) * (len(steps[number - 1].candidates) - 1) for number in merged
    )


def test_a_reload_keeps_pasted_text_ticks_the_tab_the_plot_and_the_step(server, visit):
    page = visit(server.url)
    go_to_step(page, 2)
    many_problems(page)
    open_tab(page, "Computed tokens")
    click(page, "Race on a set…")
    page.get_by_label("Your problems, one a line").fill("What is 7 times 8? | 56")
    click(page, "8 decoders")
    page.locator("#compare-decoders").get_by_label("EDEN").uncheck()

    page.reload()
    click(page, "Race on a set…")
    expect(page.get_by_label("Your problems, one a line")).to_have_value("What is 7 times 8? | 56")
    expect(page.locator("#compare-decoders").get_by_label("EDEN")).not_to_be_checked()
    expect(page.get_by_role("tab", name="Computed tokens")).to_have_attribute("aria-selected", "true")
    open_tab(page, "Explore")
    expect(page.locator(".s-position")).to_contain_text("Step 2 of")


def test_own_samples_stay_when_explore_moves(serve, visit):
    page = visit(serve(random_engine(0)).url)
    open_tab(page, "Clusters")
    page.get_by_text("Your own samples", exact=True).click()
    page.get_by_label("Samples, one a line").fill("Oslo\nOslo")
    click(page, "Cluster these lines")
    expect(page.locator(".s-reading")).to_have_text(["Oslo [×2]"])
    open_tab(page, "Explore")
    click(page, "Later step")
    open_tab(page, "Clusters")
    page.reload()
    expect(page.locator(".s-reading")).to_have_text(["Oslo [×2]"])


def test_the_run_on_screen_is_saved_and_continued_after_a_restart(serve, visit):
    server = serve(random_engine(0, ends=False))
    page = visit(server.url, tolerated=SERVER_GONE)
    type_prompt(page, "prompt")
    set_settings(page, **SHORT)
    for number in (1, 2):
        press(page, "step")
        expect_step(page, number, number)
    server = server.restart()
    assert len(saved_trace(page).steps) == 2
    server.restart()
    page.reload()
    expect_step(page, 2, 2)
    open_tab(page, "Learn")
    open_unfinished(page, "Run")
    press(page, "step")
    expect_step(page, 3, 3)
    assert shape(saved_trace(page)) == shape(finish(random_engine(0, ends=False), max_tokens=15))


def test_a_password_needs_no_user_name_and_a_restart_asks_for_it_again(serve, visit):
    def log_in():
        expect(page.get_by_text("SEMIE Explorer.")).to_be_visible()
        page.locator("input[type=password]").fill("open:sesame")
        page.keyboard.press("Enter")

    server = serve(random_engine(0, ends=False), auth="open:sesame")
    page = visit(server.url, first="input[type=password]", tolerated=SERVER_GONE)
    log_in()
    type_prompt(page, "prompt")
    set_settings(page, **SHORT)
    press(page, "step")
    expect_step(page, 1, 1)
    server.restart()
    press(page, "step")
    expect(error_of(page)).to_contain_text("log in again")
    page.reload()
    log_in()
    expect_step(page, 1, 1)


def test_undo_in_one_tab_leaves_the_correction_of_another(serve, visit):
    server = serve(offline=True)
    steps = server.recordings.trace("wordings").steps
    merged = [n for n, step in enumerate(steps, 1) if sum(c.cluster == 0 for c in step.candidates) > 1][:2]
    first = visit(f"{server.url}#run=wordings&step={merged[0]}")
    (second := another_tab(first)).goto(f"{server.url}#run=wordings&step={merged[1]}")
    for corrected, page in enumerate((first, second), 1):
        click(page, "Why these meanings?")
        click(page, "Split meaning A")
        expect(first.locator(".s-corrections .s-link")).to_have_count(corrected)
    click(first, "Undo")
    expect(second.locator(".s-corrections .s-link")).to_have_text([f"step {merged[1]}"])


BLOCKED = """for (const name of ["localStorage", "sessionStorage", "indexedDB"])
  Object.defineProperty(window, name, { get() { throw new DOMException("Access is denied.", "SecurityError"); } });"""
FULL = "IDBTransaction.prototype.commit = IDBTransaction.prototype.abort"


@pytest.mark.parametrize(
    ("fault", "said"), [(BLOCKED, "blocks storage"), (FULL, "latest work is gone")], ids=["blocked", "full"]
)
def test_work_that_the_browser_cannot_keep_goes_on_and_says_so(serve, visit, fault, said):
    server = serve(random_engine(0, ends=False))
    page = visit(server.url, tolerated=SERVER_GONE)
    page.add_init_script(fault)
    page.reload()
    if fault == BLOCKED:
        click(page, "More")
    play_fast(page, "mine", **SHORT)
    server.restart()
    assert saved_trace(page).answer
    expect(open_work(page).locator("li")).to_contain_text("not kept")
    page.reload()
    expect(error_of(page)).to_contain_text(said)


FILL_THE_STORE = """async ({ work, pieces }) => {
  const opening = indexedDB.open("semie");
  const database = await new Promise((done) => (opening.onsuccess = () => done(opening.result)));
  const transaction = database.transaction(["work", "pieces"], "readwrite");
  for (const item of work) transaction.objectStore("work").put(item);
  for (const [key, piece] of pieces) transaction.objectStore("pieces").put(piece, key);
  await new Promise((done) => (transaction.oncomplete = done));
}"""


def test_all_that_the_second_release_stored_opens(server, visit):
    page = visit(server.url)
    page.evaluate(FILL_THE_STORE, json.loads(gzip.decompress((FIXTURES / "version-2/your-work.json.gz").read_bytes())))
    page.reload()

    def open_item(kind):
        in_your_work(page, kind).locator(".s-link").first.click()

    open_item("Branch")
    expect(page.locator(".s-outcome")).to_have_count(2)
    assert len(saved_trace(page).branches) == 1
    open_item("Corrections")
    expect(page.locator(".s-what-if").get_by_label("Estimator")).to_have_value("frequency")
    expect(page.locator(".s-corrections .s-link")).to_have_text(["step 1"])
    open_item("Race")
    expect(page.locator(".s-lane[data-decoder=greedy]")).to_contain_text("✓ right4 tokens")
    open_item("Questions")
    expect(page.locator(".s-question-table td .s-link[title]")).to_have_text(["How many?", "How few?"])
    for title, shown in (("theirs.csv", "m on d · n = 2"), ("your 2 problems", "First? | 7")):
        open_work(page).get_by_role("button", name=title).click()
        expect(page.locator(".s-bench")).to_contain_text(shown)
    expect(page.locator(".s-bench td .s-right:visible")).not_to_have_count(0)
    expect(error_of(page)).to_be_hidden()
