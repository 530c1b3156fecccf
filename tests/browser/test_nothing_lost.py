"""What a visitor typed, corrected or taught is neither lost nor counted twice, and no failed request leaves a part."""

import json

import pytest
from playwright.sync_api import expect

from semie.engine.table import TableEngine
from semie.errors import SemieError
from semie.judges.fitted import weights_for
from semie.settings import Settings
from semie.trace.file import save_trace
from tests.app.test_failures import UnsureModel
from tests.browser.helpers import (
    click,
    download,
    error_of,
    go_to_step,
    held_back,
    in_your_work,
    open_tab,
    play_fast,
    requests_for,
    saved_trace,
    upload,
    wait_until,
)
from tests.browser.test_questions import SAMPLES
from tests.forking.test_forks import BUNS, QUESTION, RIGHT, START
from tests.support import finish

STORE = "import('./scripts/app/shell/store.js')"
NO_MODEL = "That model is not downloaded yet."


def kinds_of_work(page):
    return page.evaluate(f"{STORE}.then(({{ work }}) => work.all().map((item) => item.kind))")


def bring_samples(page, judge):
    open_tab(page, "Questions")
    click(page, "Bring your own")
    page.get_by_label("Judge", exact=True).locator("visible=true").select_option(judge)
    lines = [f"{question};{text};{right}" for (question, right), texts in SAMPLES.items() for text in texts]
    upload(page, "Upload answered questions", "mine.csv", "\n".join(["Prompt;Output;Correct", *lines]).encode())
    expect(page.locator(".s-progress:visible")).to_contain_text("3 of 3 questions")
    rows = page.locator(".s-question-table tbody tr")
    expect(rows).to_have_count(3)
    return rows


def open_question(page, question):
    click(page, question)
    expect(page.locator(".s-answer h3").first).to_contain_text(question)
    click(page, "Why these meanings?")
    expect(page.locator(".s-debugger .s-title")).to_have_text(question)


@pytest.fixture
def recorded(serve, tmp_path):
    """A server with a recording, in the host's folder, of a model that it can be told to lose."""
    save_trace(finish(BUNS, prompt=QUESTION, decoder="semie-plus"), tmp_path / "buns.json")
    server = serve(BUNS, recordings=tmp_path)
    server.url += "#run=host/buns.json&step=1"
    load = server.models.engine

    def engine(*arguments):
        if not server.has_model:
            raise SemieError(NO_MODEL)
        return load(*arguments)

    server.has_model, server.models.engine = True, engine
    return server


def test_typed_words_outlast_a_failed_request_and_cancel_makes_no_branch(recorded, visit):
    page, words = visit(recorded.url), START + RIGHT  # a table model knows only its own words
    editor = page.get_by_role("dialog", name="Edit and continue")
    recorded.has_model = False
    click(page, "Edit and continue")
    editor.get_by_label("Your words").fill(words)
    click(page, "Continue from this text")
    expect(editor).to_contain_text(NO_MODEL)
    page.keyboard.press("Escape")
    click(page, "Edit and continue")
    expect(editor.get_by_label("Your words")).to_have_value(words)

    recorded.has_model, forgotten = True, requests_for(page, "shell.forget")
    with held_back(page, "explore.rewrite") as held:
        click(page, "Continue from this text")
        wait_until(page, lambda: held)
        click(page, "Cancel")
    wait_until(page, lambda: forgotten)
    assert kinds_of_work(page) == []


def test_a_continue_that_fails_leaves_no_branch(recorded, visit):
    page, recorded.has_model = visit(recorded.url), False
    click(page, "Continue from here")
    expect(error_of(page)).to_contain_text(NO_MODEL)
    click(page, "Why these meanings?")
    click(page, "Dismiss")
    page.locator(".s-outcomes").get_by_role("button", name="Continue from here").click()
    expect(error_of(page)).to_contain_text(NO_MODEL)
    assert kinds_of_work(page) == []


def test_a_recordings_model_is_named_and_downloaded_only_if_the_visitor_agrees(recorded, visit):
    recorded.models.must_download = lambda name: True
    page = visit(recorded.url)
    question = page.get_by_role("dialog", name="Download the model?")
    click(page, "Continue from here")
    expect(question).to_contain_text("This run was made with table")
    question.get_by_role("button", name="Cancel").click()
    click(page, "Edit and continue")
    click(page, "Continue from this text")
    expect(question).to_be_visible()
    assert kinds_of_work(page) == []
    click(page, "Download and go on")
    wait_until(page, lambda: kinds_of_work(page) == ["run"])


def test_a_recording_is_copied_once(recorded, visit):
    page = visit(recorded.url)
    for _ in range(2):
        page.get_by_label("Recorded runs").select_option("host/buns.json")
        page.locator("body").press("End")
        click(page, "Where was it decided?")
        expect(page.locator(".s-tree")).to_contain_text("Where was this answer decided?")
    page.get_by_label("Recorded runs").select_option("host/buns.json")
    expect(page.locator(".s-tree")).not_to_contain_text("Where was this answer decided?")
    go_to_step(page, 1)
    click(page, "Why these meanings?")
    click(page, "Run each to its end 8 times")
    wait_until(page, lambda: len(kinds_of_work(page)) > 2)
    assert kinds_of_work(page) == ["run", "endings", "endings"]


def test_a_run_that_moves_on_in_explore_leaves_the_step_that_is_open_in_clusters(recorded, visit):
    page = visit(recorded.url)
    click(page, "Why these meanings?")
    expect(page.locator(".s-cluster").first).to_be_visible()
    go_to_step(page, 2)
    places = "({ view }) => [view.get('explore').step, view.get('clusters').index]"
    assert page.evaluate(f"{STORE}.then({places})") == [1, 0]


def test_judging_a_set_again_keeps_its_corrections_grades_and_threshold(serve, visit):
    page = visit(serve(BUNS).url)
    rows = bring_samples(page, "exact")
    rows.nth(1).get_by_role("button", name="mark wrong").dblclick()
    expect(rows.nth(1)).to_contain_text("✗ wrong")
    page.get_by_label("Threshold").locator("visible=true").fill("0.2")
    open_question(page, "Capital of Norway?")
    page.get_by_label("Move wording 2").select_option(label="A")
    page.locator(".s-what-if").get_by_label("Judge").select_option("none")
    click(page, "Apply to the whole set")
    expect(page.locator(".s-about:visible")).to_contain_text("3 questions · mine.csv, with judge = none")
    expect(rows.first).to_contain_text("corrected")
    expect(rows.first.locator(".s-entropy")).to_have_text("0.00")
    expect(rows.nth(1)).to_contain_text("✗ wrong")
    expect(page.get_by_label("Threshold").locator("visible=true")).to_have_value("0.2")


def test_pasted_samples_have_boxes_of_their_own_and_never_pass_for_a_source(serve, visit):
    page = visit(serve(BUNS).url)
    open_tab(page, "Questions")
    click(page, "Bring your own")
    assert "sample" not in page.get_by_label("Its source text").get_attribute("placeholder")
    page.get_by_label("Judge", exact=True).locator("visible=true").select_option("exact")
    page.get_by_label("The answer", exact=True).fill("Oslo")
    page.get_by_label("Another sample, 1").fill("Oslo")
    page.get_by_label("Another sample, 2").fill("Bergen")
    click(page, "Check")
    expect(page.locator(".s-answer")).to_contain_text("1 of 2 other samples means something else")
    expect(page.locator(".s-answer .s-source")).to_have_count(0)


@pytest.fixture
def teaching(serve, visit):
    """The page, with "Teach the judge" open on a set of three questions."""
    server = serve(TableEngine.from_texts({("Oslo",): 0.5, ("Lima",): 0.5}))
    server.models._models.nli = lambda name=None: UnsureModel()
    page = visit(server.url)
    open_tab(page, "Questions")
    click(page, "Bring your own")
    lines = [f"Question {n}?,{text} {n}" for n in "ABC" for text in ("Red door", "Blue gate", "Green wall")]
    upload(page, "Upload answered questions", "mine.csv", "\n".join(["question,text", *lines]).encode())
    expect(page.locator(".s-progress:visible")).to_contain_text("3 of 3 questions")
    open_question(page, "Question A?")
    page.get_by_text("Teach the judge", exact=True).click()
    expect(page.locator(".s-teach .s-quote")).to_have_count(2)
    return page


def saved_judge(page):
    return download(page, page.locator(".s-teach").get_by_role("button", name="Save").first.click).read_bytes()


def remove_judge(page):
    in_your_work(page, "Judge").get_by_text("Remove").click()
    click(page, "Remove for good?")
    page.keyboard.press("Escape")


def test_a_double_click_labels_one_pair_and_capitals_work(teaching):
    page, panel = teaching, teaching.locator(".s-teach")
    page.get_by_role("button", name="Same (S)").dblclick(delay=60)
    expect(panel).to_contain_text("Of your 1 label,")
    page.keyboard.press("Shift+D")
    expect(panel).to_contain_text("Of your 2 labels")
    page.keyboard.press("Shift+U")
    expect(panel).to_contain_text("Of your 1 label,")


def test_a_saved_judge_opens_as_it_was_saved_and_replaces_no_other(teaching):
    page, panel = teaching, teaching.locator(".s-teach")
    page.get_by_label("Move wording 1").select_option(index=1)
    expect(panel).to_contain_text("Of your")
    page.locator("body").press("s")
    saved = saved_judge(page)
    with page.expect_response(lambda response: "open_judge" in (response.request.post_data or "")):
        upload(page, "Open", "judge.json", saved)
    assert saved_judge(page) == saved and kinds_of_work(page).count("judge") == 1
    expect(error_of(page)).to_be_hidden()

    page.locator("body").press("d")
    later = saved_judge(page)
    upload(page, "Open", "judge.json", saved)
    expect(panel).to_contain_text("Teaching starts from judge.json")
    assert saved_judge(page) == saved != later  # the correction, which is still there, is not learned again
    click(page, "Teach this one")
    expect(panel).not_to_contain_text("Teaching starts from")
    assert saved_judge(page) == later


def test_a_judge_taught_on_a_set_serves_runs_until_it_is_removed(teaching):
    page = teaching
    page.get_by_label("Move wording 1").select_option(index=1)
    expect(page.locator(".s-teach")).to_contain_text("Of your")
    saved = saved_judge(page)
    click(page, "Use for new questions")
    click(page, "Use for new runs")
    open_tab(page, "Explore")
    play_fast(page, "Which city?")
    assert json.loads(saved_trace(page).settings.judge_weights) == json.loads(saved)

    remove_judge(page)
    assert "judge" not in kinds_of_work(page)
    in_use = "({ view }) => [view.get('settings').judge_weights ?? null, view.get('answer weights')]"
    assert page.evaluate(f"{STORE}.then({in_use})") == [None, None]

    go_to_step(page, 1)
    click(page, "Why these meanings?")
    page.get_by_text("Teach the judge", exact=True).click()
    expect(page.locator(".s-teach")).to_contain_text("The judge asks about the fragments")
    other = json.loads(weights_for(Settings(view="answer")).text) | {"labels": 3}
    upload(page, "Open", "answers.json", json.dumps(other).encode())
    page.locator(".s-other-judge").get_by_role("button", name="Use for new runs").click()
    assert json.loads(page.evaluate(f"{STORE}.then({in_use})")[0]) == other
