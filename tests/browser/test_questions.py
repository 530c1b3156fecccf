import csv
import io
import json
import time
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from semie.engine.table import TableEngine
from semie.questions.asking import ASKING, QuestionAsker
from semie.questions.recording import load_recording
from semie.questions.summary import summarize
from semie.tables import TableFile
from semie.tables.questions import read_questions
from tests.browser.helpers import (
    click,
    download,
    error_of,
    open_tab,
    open_unfinished,
    requests_for,
    set_settings,
    upload,
)

# Under the exact judge, the two spellings of Oslo make its right answer look the most doubtful.
SAMPLES = {
    ("Capital of Norway?", "yes"): ["Oslo", "Oslo", "oslo", "oslo"],
    ("Capital of Peru?", "yes"): ["Lima"] * 4,
    ("Capital of Vellmarsh?", "no"): ["Tarn", "Tarn", "Tarn", "Brill"],
}
GUESSER = TableEngine.from_texts({("It", " is", " 7"): 0.6, ("It", " is", " 9"): 0.4})


def questions(page, own=False):
    open_tab(page, "Questions")
    open_tab(page, "Short answers")
    expect(page.locator(".s-auroc")).to_be_visible()
    if own:
        click(page, "Bring your own")
        page.get_by_label("Judge", exact=True).locator("visible=true").select_option("exact")
    return page.locator(".s-question-table tbody tr")


def auroc(page):
    return page.locator(".s-auroc tr", has_text="Semantic entropy").locator("b")


def saved_rows(page):
    text = download(page, lambda: click(page, "Save CSV")).read_text(encoding="utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_from_an_uploaded_file_to_a_correction_that_changes_the_figures(serve, visit):
    server = serve(GUESSER)
    page = visit(server.url, tolerated="Failed to load resource")
    rows = questions(page, own=True)
    lines = [f"{question};{text};{right}" for (question, right), texts in SAMPLES.items() for text in texts]
    upload(page, "Upload answered questions", "mine.csv", "\n".join(["Prompt;Output;Correct", *lines]).encode())
    # ln 2 = 0.69, and −¾ ln ¾ − ¼ ln ¼ = 0.56. The wrong answer is above one right one of two.
    expect(rows.locator(".s-entropy")).to_have_text(["0.69", "0.00", "0.56"])
    expect(auroc(page)).to_have_text("0.50")
    expect(page.get_by_text("Output").locator("visible=true").first).to_be_visible()

    click(page, "Capital of Norway?")
    expect(page.locator(".s-answer")).to_contain_text("2 of 3 other samples mean something else")
    click(page, "Why these meanings?")
    page.get_by_label("Merge meaning B").or_(page.get_by_label("Move wording 2")).select_option(label="A")
    expect(page.locator(".s-outcome-column").nth(1)).to_contain_text("4 samples, 1 meaning")
    click(page, "Back to Questions")
    expect(rows.locator(".s-entropy")).to_have_text(["0.00", "0.00", "0.56"])
    expect(auroc(page)).to_have_text("1.00")
    expect(rows.first).to_contain_text("corrected")

    server.restart()
    page.reload()
    expect(auroc(page)).to_have_text("1.00")
    assert [float(row["semantic_entropy"]) for row in saved_rows(page)] == pytest.approx([0, 0, 0.5623], abs=1e-4)
    assert [row["corrected_by_hand"] for row in saved_rows(page)] == ["True", "False", "False"]

    click(page, "Capital of Vellmarsh?")
    expect(page.locator(".s-answer")).to_contain_text("Vellmarsh")
    click(page, "Why these meanings?")
    page.locator(".s-what-if").get_by_label("Judge").select_option("all")
    click(page, "Apply to the whole set")
    expect(rows.locator(".s-entropy")).to_have_text(["0.00"] * 3)


def test_a_refused_table_is_read_again_with_chosen_columns(serve, visit):
    page = visit(serve(GUESSER).url)
    rows = questions(page, own=True)
    lines = [json.dumps({"asked": "Where?", "got": {"said": text}}) for text in ("Oslo", "Lima")]
    upload(page, "Upload answered questions", "log.jsonl", "\n".join(lines).encode())
    expect(error_of(page)).to_contain_text("'asked' or 'got.said'")
    page.get_by_label("Columns").locator("visible=true").fill("text=got.said, question=asked")
    click(page, "Read again")
    expect(rows).to_contain_text(["Where?"])
    expect(rows.locator(".s-entropy")).to_have_text(["0.69"])


def test_a_grade_says_why_and_one_click_overrules_it(serve, visit):
    server = serve(GUESSER)
    server.models._models.read = lambda question, response, gold: 0.6  # a model that is unsure
    page = visit(server.url)
    rows = questions(page, own=True)
    lines = [
        "question;text;gold",
        "Capital of Peru?;Lima;Lima",
        "Capital of Norway?;It isn't Oslo.;Oslo",
        "Capital of Norway?;Bergen;Oslo",
    ]
    upload(page, "Upload answered questions", "mine.csv", "\n".join(lines).encode())
    expect(rows).to_have_count(2)
    expect(rows.first.get_by_title("It gives the expected answer.")).to_have_text("✓ right")
    expect(rows.last).to_contain_text("cannot tell")
    expect(auroc(page)).to_have_count(0)
    rows.last.get_by_role("button", name="mark wrong").click()
    expect(auroc(page)).to_have_text("1.00")
    page.reload()
    expect(rows.last).to_contain_text("✗ wrong")
    assert [row["why"] for row in saved_rows(page)] == ["It gives the expected answer.", "Graded by hand."]
    click(page, "undo")
    expect(rows.last).to_contain_text("cannot tell")


@pytest.mark.parametrize("width", [1440, 390])
def test_the_recording_sorts_follows_its_threshold_and_opens_with_no_model(serve, visit, width):
    judged = load_recording().judged
    page = visit(serve(offline=True).url, width=width)
    rows = questions(page)
    expect(rows).to_have_count(len(judged))
    expect(auroc(page)).to_have_text(f"{summarize(judged).detection['semantic'].auroc:.2f}")
    page.get_by_label("Sort by Ĥ_sem").click()
    falling = sorted((each.semantic_entropy for each in judged), reverse=True)
    expect(rows.locator(".s-entropy")).to_have_text([f"{entropy:.2f}" for entropy in falling])

    before = page.get_by_label("Threshold").input_value()
    page.locator(".s-draggable").scroll_into_view_if_needed()
    box = page.locator(".s-draggable").bounding_box()
    page.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.4 * box["width"], box["y"] + 10)
    page.mouse.up()
    expect(page.get_by_label("Threshold")).not_to_have_value(before)
    flagged = [each for each in judged if each.doubt >= float(page.get_by_label("Threshold").input_value())]
    wrong = sum(not each.question.correct for each in flagged)
    expect(page.locator(".s-outcome-of-threshold")).to_contain_text(
        f"{len(flagged)} of {len(judged)} answers: {wrong} of"
    )
    expect(page.locator(".s-flag")).to_have_count(len(flagged))

    rows.first.get_by_title("Show its answer").click()
    click(page, "Why these meanings?")
    page.locator(".s-cell.s-different").first.click()
    expect(page.locator(".s-verdict")).to_contain_text("Different meanings")
    expect(error_of(page)).to_be_hidden()


def test_asking_that_is_stopped_and_restarted_gives_the_commands_samples(serve, visit, monkeypatch):
    pasted = "\n".join(f"Question {n}? | {7 if n % 3 else 9}" for n in range(30))
    server, ask = serve(GUESSER), GUESSER.ask
    page = visit(server.url, tolerated="Failed to load resource")
    set_settings(page, Seed=3)
    rows, progress = questions(page, own=True), page.locator(".s-progress:visible")
    page.get_by_label("Your questions, one a line").fill(pasted)
    page.get_by_label("Samples", exact=True).fill("99")
    click(page, "Ask")
    expect(error_of(page)).to_contain_text("The number of samples must be from 0 to 32, not 99")
    page.get_by_label("Samples", exact=True).fill("10")
    starts = requests_for(page, "questions.start")
    with monkeypatch.context() as slow:
        slow.setattr(GUESSER, "ask", lambda queries: time.sleep(0.2) or ask(queries))
        page.get_by_role("button", name="Ask", exact=True).dblclick()
        expect(rows.first).to_contain_text("Question 0?")
        progress.get_by_role("button", name="Stop").click()
        expect(progress).to_contain_text("of 30 questions, stopped")
    done = progress.text_content()
    server.restart()
    page.reload()
    expect(progress).to_have_text(done)
    expect(rows).to_have_count(int(done.split()[0]))
    open_tab(page, "Explore")
    open_unfinished(page, "Questions")
    click(page, "Resume")
    expect(rows).to_have_count(30)
    expect(page.locator(".s-about:visible")).to_contain_text("table · seed 3")

    expected = list(QuestionAsker(read_questions(TableFile("pasted", pasted)), GUESSER, replace(ASKING, seed=3)))
    sevens = [sum(row.text == "It is 7" for row in asked) / 11 for asked in expected]
    assert [float(row["heaviest_mass"]) for row in saved_rows(page)] == pytest.approx([max(s, 1 - s) for s in sevens])
    assert len(starts) == 1


def test_an_answer_is_drawn_as_markdown_beside_its_whole_source_and_an_unchecked_one_says_so(serve, visit):
    page = visit(serve(GUESSER).url)
    rows = questions(page, own=True)
    passages = ["Kayaks are red. " + "The lake is calm on most days. " * 60, "Rafts seat six. Oars are included."]
    answer = "## Boats\n- **Rafts** seat six [2].\n- Kayaks are made of bamboo <img src=x onerror=alert(1)>."
    records = [
        {"question": "Boats?", "context": passages, "text": answer},
        {"question": "Shop?", "text": "By the pier."},
    ]
    upload(page, "Upload answered questions", "bot.jsonl", "\n".join(map(json.dumps, records)).encode())

    shown = page.locator(".s-answer")
    expect(shown.locator(".s-answer-verdict")).to_contain_text("1 of 3 sentences may not be backed by the source")
    expect(shown.locator(".s-answer-text h4")).to_have_text("Boats")
    expect(shown.locator("li strong")).to_have_text("Rafts")
    expect(shown.locator(".s-doubted u", has_text="bamboo")).to_have_count(1)
    expect(shown.locator("img")).to_have_count(0)
    shown.locator(".s-sentence", has_text="seat six").click()
    expect(shown.locator(".s-source")).to_contain_text("The cited passage [2] agrees")
    expect(shown.locator("mark")).to_have_text("Rafts seat six.")
    expect(shown.locator("mark")).to_be_in_viewport()
    expect(shown.locator(".s-source-text")).to_have_text(" ".join(passages))

    expect(rows.last).to_contain_text("not checked")
    click(page, "Shop?")
    expect(shown.locator(".s-answer-verdict")).to_contain_text("Not checked. The answer has no other sample")
    expect(shown.locator(".s-sentence.s-backed")).to_have_count(0)
    assert [row["flagged"] for row in saved_rows(page)] == ["True", "not checked"]
