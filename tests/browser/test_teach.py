"""Teaching the judge, with the real NLI model."""

import gzip
import json

import numpy as np
import pytest
from playwright.sync_api import expect

from semie.app.server.host import Host
from semie.app.server.recordings import Recordings
from semie.engine.table import TableEngine
from semie.explain.teaching import Example, held_out_errors, taught
from semie.judges.fitted import parse_weights, weights_for
from semie.judges.inputs import INPUTS, MODEL_INPUTS
from semie.settings import Settings
from tests.browser.helpers import click, download, error_of, open_tab, play_fast, saved_trace, upload
from tests.browser.test_questions import questions
from tests.browser.test_work_is_kept import FILL_THE_STORE
from tests.support import FIXTURES

# To this visitor, a text that names a place means something else than one that names none.
HALLS = [("The firm", "Lisbon"), ("The choir", "Geneva"), ("The school", "Boston"), ("The club", "Cairo")]


def halls(who, place):
    endings = (" opened a new hall", f" opened a new hall in {place}", " also opened a new hall")
    return dict(zip([(who + ending,) for ending in endings], (0.4, 0.3, 0.3), strict=True))


def open_teaching(page):
    page.get_by_text("Teach the judge", exact=True).click()
    expect(page.locator(".s-teach .s-quote")).to_have_count(2)
    return page.locator(".s-teach")


def test_from_a_wrong_merge_through_teaching_to_a_run_that_splits_such_pairs(serve, visit):
    engines = [TableEngine.from_texts(halls(*each)) for each in HALLS]
    server = serve(engines[0])
    page = visit(server.url)

    def meanings(number):
        server.models._loaded.clear()
        server.models._models.engine = lambda name, dtype=None: engines[number]
        open_tab(page, "Explore")
        play_fast(page, f"What happened? ({number})", **{"Samples m": 32})
        expect(page.locator(".s-text-panel")).to_contain_text(HALLS[number][0])
        step = saved_trace(page).steps[0]
        return sorted(sum(c.cluster == cluster for c in step.candidates) for cluster in range(len(step.masses)))

    for number, (_, place) in enumerate(HALLS[:3]):
        assert meanings(number) == [3]
        click(page, "Why these meanings?")
        panel = page.locator(".s-teach") if number else open_teaching(page)
        for answered in (1, 2):
            expect(panel.locator(".s-quote").first).to_contain_text(HALLS[number][0])
            page.keyboard.press("d" if place in "".join(panel.locator(".s-quote").all_inner_texts()) else "s")
            expect(panel).to_contain_text(f"Of your {2 * number + answered} label")
    expect(panel).to_contain_text("1 of 1 step would regroup")
    expect(panel).to_contain_text("it got 3 wrong before")
    click(page, "Take back (U)")
    expect(panel).to_contain_text("Of your 5 labels")
    click(page, "Different (D)" if place in "".join(panel.locator(".s-quote").all_inner_texts()) else "Same (S)")

    click(page, "Apply to this run")
    expect(page.locator(".s-outcome-column").nth(1)).to_contain_text("2 meanings")
    page.reload()
    saved = parse_weights(download(page, lambda: click(page, "Save")).read_bytes())
    click(page, "Use for new runs")
    assert meanings(3) == [1, 2]
    assert parse_weights(saved_trace(page).settings.judge_weights) == saved and saved.labels == 6
    expect(page.locator(".s-about:visible")).to_contain_text("a judge that a user taught")


def test_the_page_learns_the_weights_that_semie_fit_does(serve, visit):
    page = visit(serve(offline=True).url + "#run=wordings&step=2")
    click(page, "Why these meanings?")
    panel = open_teaching(page)
    expect(panel).to_contain_text("step ")
    for key in "sdksddsddddd":
        page.keyboard.press(key)
        page.wait_for_function("!document.querySelector('.s-teach').textContent.includes('Reading more')")
    kept = "import('./scripts/app/shell/store.js').then(({work}) => work.find('judge of fragments').answers)"
    start = weights_for(Recordings(None).trace("wordings").settings)
    unused = [name for model, names in MODEL_INPUTS.items() if not start.uses(model) for name in names]
    answers = [each for each in page.evaluate(kept) if each["same"] is not None]
    heeded = np.array([name not in unused for name in INPUTS])
    examples = [Example(list(heeded * each["inputs"]), each["same"]) for each in answers]
    saved = json.loads(download(page, lambda: click(page, "Save")).read_text())
    assert len(examples) == 11 and saved["weights"] == pytest.approx(taught(start, examples).weights, abs=2e-3)
    expect(panel).to_contain_text(f"gets {held_out_errors(start, examples)} wrong now")
    upload(page, "Open", "run.json", b'{"format": "semie-trace"}')
    expect(error_of(page)).to_contain_text("run.json is not a judge's file")


def test_a_correction_teaches_with_the_pairs_left_alone_and_the_slider_regroups(serve, visit):
    page = visit(serve(offline=True).url + "#run=wordings&step=2")
    click(page, "Why these meanings?")
    page.locator(".s-cell.s-same.s-odds").first.click()
    expect(page.locator(".s-pairs")).to_contain_text("The trained model")
    expect(page.locator(".s-pairs")).to_contain_text("A plain NLI model")
    panel = open_teaching(page)
    page.get_by_label("Move wording 1").select_option(label="B")
    expect(panel).to_contain_text("Of your 4 labels, it got 1 wrong before")
    click(page, "Undo")
    expect(panel).not_to_contain_text("Of your")
    page.get_by_label("Threshold").fill("0.95")
    expect(page.locator(".s-what-if")).to_contain_text("Merge above 95%")
    expect(page.locator(".s-outcome-column").nth(1)).not_to_contain_text("2 meanings")


def test_a_saved_judge_opens_for_a_stranger_and_judges_a_whole_set_again(serve, visit, monkeypatch):
    monkeypatch.setattr(Host, "public", True)
    shipped = json.loads(weights_for(Settings(view="answer")).text)
    wary = shipped | {"labels": 3, "weights": shipped["weights"] | {"starting point": -20}}
    server = serve(TableEngine.from_texts({("Hm",): 1}))
    page = visit(server.url, tolerated="Failed to load resource")
    rows = questions(page, own=True)
    page.get_by_label("Judge").select_option("nli")
    lines = [
        "question,text",
        *(
            f"Capital of {land}?,{text}"
            for land, city in (("Peru", "Lima"), ("Norway", "Oslo"))
            for text in (city, f"It is {city}.")
        ),
    ]
    upload(page, "Upload answered questions", "mine.csv", "\n".join(lines).encode())
    expect(rows.locator(".s-entropy")).to_have_text(["0.00", "0.00"])
    click(page, "Capital of Peru?")
    expect(page.locator(".s-answer")).to_contain_text("Peru")
    click(page, "Why these meanings?")
    panel = open_teaching(page)
    upload(page, "Open", "judge.json", json.dumps(wary).encode())
    expect(panel).to_contain_text("2 of 2 questions would regroup")
    click(page, "Apply to these samples")
    expect(rows.locator(".s-entropy")).to_have_text(["0.69", "0.69"])
    server.restart()
    page.reload()
    expect(rows.locator(".s-entropy")).to_have_text(["0.69", "0.69"])
    expect(page.locator(".s-about:visible")).to_contain_text("taught")


def test_labels_given_to_a_judge_of_version_1_still_teach_it(serve, visit):
    stored = FIXTURES / "40127de"
    page = visit(serve(offline=True).url + "#run=wordings&step=2")
    page.evaluate(FILL_THE_STORE, json.loads(gzip.decompress((stored / "your-work.json.gz").read_bytes())))
    page.reload()
    click(page, "Why these meanings?")
    panel = open_teaching(page)
    expect(panel).to_contain_text("Of your 7 labels")
    saved = parse_weights(download(page, lambda: click(page, "Save")).read_bytes())
    assert saved == parse_weights((stored / "judge.json").read_bytes())
    page.keyboard.press("s")
    expect(panel).to_contain_text("Of your 8 labels")
    assert not parse_weights(download(page, lambda: click(page, "Save")).read_bytes()).uses("trained")
