"""`semie site`, served from a sub-folder by a server that only hands out files."""

import gzip
import json
import random
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from semie.app.clusters import precompute as clusters
from semie.app.server.actions import ACTIONS
from semie.app.server.recordings import FOLDER
from semie.cli import main
from tests.browser.helpers import click, download, error_of, many_problems, open_tab
from tests.browser.other_browsers import expect_every_tab, firefox, webkit
from tests.support import FIXTURES

# No reply to these can be made beforehand. Any other action must be asked in its tab's precompute.py.
NEED_A_SERVER = """
    shell.status shell.stop shell.warm_up shell.leave shell.forget shell.read_chat jobs.advance
    runs.whole runs.drafts runs.restore runs.model_to_download
    explore.start explore.open_file explore.continue_from explore.rewrite explore.export
    race.start race.grade
    clusters.positions clusters.continue_from clusters.export_corrections clusters.score
    clusters.open_judge
    endings.own_copy questions.start questions.restore
    benchmarks.upload benchmarks.restore bench_run.start bench_run.restore
    bench_problems.open_runs bench_problems.decode_again
""".split()

INDEX = json.loads((FOLDER / "index.json").read_text(encoding="utf-8"))
HOSTILE = "<img src=x onerror=alert(1)> é #1"

# For each lesson, the requests that some position of its controls would make and the site cannot answer.
UNANSWERED = """async () => {
    const { pages } = await import("./scripts/app/learn/pages.js");
    const { canAsk } = await import("./scripts/app/site/replies.js");
    const found = {};
    for (const page of pages) {
        let states = [page.start];
        for (const make of page.controls ?? []) {
            const changes = [];
            const { element } = make((change) => changes.push(change));
            for (const button of element.querySelectorAll("button")) button.click();
            for (const slider of element.querySelectorAll("input")) {
                slider.value = slider.min;
                for (let last; slider.value !== last; slider.stepUp()) {
                    last = slider.value;
                    slider.dispatchEvent(new Event("input"));
                }
            }
            if (changes.length < 2) throw new Error(`A control of ${page.key} is of a kind that this cannot move.`);
            states = states.flatMap((state) => changes.map((change) => ({ ...state, ...change })));
        }
        found[page.key] = [];
        for (const [name, state] of states.map(page.request))
            if (!(await canAsk("learn.picture", { name, state }))) found[page.key].push(state);
    }
    return found;
}"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Holds the site in course/week 3, and beside it what the host brought."""
    root = tmp_path_factory.mktemp("site")
    (root / "runs").mkdir()
    shutil.copy(FIXTURES / "version-1/trace.json", root / "runs" / f"{HOSTILE}.json")
    for name, solved in (("before", 1), ("after", 3)):
        (folder := root / "results" / name).mkdir(parents=True)
        rows = [
            {"model": "mine", "dataset": "sums", "problem": str(problem), "decoder": decoder, "budget": 3}
            | {"correct": problem < right, "generated_tokens": 10}
            for decoder, right in (("semie", solved), ("greedy", 2))
            for problem in range(4)
        ]
        (folder / "results.jsonl").write_text("\n".join(map(json.dumps, rows)))
        (folder / "request.json").write_text(json.dumps({"dataset": f"custom={root}/sums.csv"}))
    own = ["--recordings", root / "runs", "--results", root / "results"]
    with pytest.MonkeyPatch.context() as patch:
        # What-ifs take most of a build's time, and are made alike for every step.
        case = clusters._case
        patch.setattr(clusters, "_case", lambda site, subject, at, what_ifs: case(site, subject, at, at == 0))
        assert main(["site", *map(str, (root / "course" / "week 3", *own))]) == 0
    return root


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def url(root):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=root))
    threading.Thread(target=server.serve_forever).start()
    yield f"http://127.0.0.1:{server.server_port}/course/week%203/"
    server.shutdown()
    server.server_close()


def follow(page, link):
    page.evaluate("link => { location.hash = link }", link)


def test_every_action_is_made_ahead_or_known_to_need_a_server(root):
    site = root / "course" / "week 3"
    about = json.loads((site / "index.html").read_text().split('id="semie-site">')[1].split("</script>")[0])
    assert set(ACTIONS) - set(about["indexes"]) == set(NEED_A_SERVER)
    assert sum(file.stat().st_size for file in site.rglob("*")) < 15e6  # the other what-ifs add about 1 MB
    replies = [gzip.decompress(file.read_bytes()) for file in site.glob("replies/*")]
    assert any(b"published:after" in reply for reply in replies)
    assert not any(str(root).encode() in reply for reply in replies)


@pytest.mark.parametrize("browser", [webkit, firefox])
def test_every_tab_draws_in_another_browser(browser, root, tmp_path):
    def copy_with(script):
        shutil.copytree(root / "course" / "week 3", site := tmp_path / "site")
        (site / "walk.js").write_text(script)
        (page := site / "index.html").write_text(
            page.read_text().replace("<head>", "<head><script src=walk.js></script>")
        )
        return "site/"

    expect_every_tab(browser, tmp_path, copy_with)


def test_a_paragraph_shows_its_evidence_and_an_answer_its_turn(url, visit):
    page = visit(f"{url}#tab=questions&set=paragraphs&question=1", first=".s-sentence")
    page.locator(".s-sentence", has_text="cars must be booked").click()
    expect(page.locator(".s-source mark").last).to_have_text("Cars must be booked a day ahead.")
    follow(page, "run=slip")
    expect(page.locator(".s-tree:visible")).to_contain_text("decided here")


def test_every_lesson_opens_by_its_link_and_its_controls_work(url, visit):
    page = visit(f"{url}#lesson=3", first=".s-lesson[data-page=width]")
    unanswered = page.evaluate(UNANSWERED)
    assert len(unanswered) >= 10 and not any(unanswered.values()), unanswered
    dice = random.Random(0)
    for key in unanswered:
        follow(page, f"lesson={key}")
        lesson = page.locator(f".s-lesson[data-page={key}]")
        settled = lesson.locator(".s-try[aria-busy=false] .s-readout p").first
        buttons = lesson.locator(".s-lesson-picture button")
        settled.wait_for()
        for _ in range(6 if buttons.count() else 0):
            buttons.nth(dice.randrange(buttons.count())).press("Enter")
            settled.wait_for()
            assert error_of(page).is_hidden()
        lesson.locator(".s-question .s-button").first.press("Enter")
        lesson.get_by_role("button", name="Show me").press("Enter")
        settled.wait_for()
        assert error_of(page).is_hidden()
    expect(page).to_have_url(f"{url}#tab=learn&lesson={key}")
    follow(page, "lesson=99")
    expect(error_of(page)).to_contain_text("There is no lesson named 99.")


def test_the_tour_runs_and_what_needs_the_app_says_how_to_get_it(url, visit):
    page = visit(f"{url}#tour", width=390, height=800, dark=True, first=".s-tour-note")
    for stop in range(1, 6):
        expect(page.locator(".s-tour-note")).to_contain_text(f"{stop} of 5")
        click(page, "Next" if stop < 5 else "Done")
    how = page.get_by_role("dialog", name="Run it yourself")
    page.locator("#prompt").press("a")
    expect(how).to_contain_text("python3 start.py")
    page.keyboard.press("Escape")
    expect(page.locator("#prompt")).to_have_value("")
    follow(page, "tab=questions")
    click(page, "Bring your own")
    expect(how).to_be_visible()
    assert page.evaluate("document.body.matches('.dark') && document.documentElement.scrollWidth <= innerWidth")
    assert error_of(page).is_hidden()


def test_a_link_opens_a_step_and_every_tab_shows_what_is_recorded(url, visit):
    name = "five-tokens"
    page = visit(f"{url}#run={name}&step=2", first=".s-position")
    expect(page.locator(".s-position:visible")).to_contain_text("Step 2 of")
    page.keyboard.press("Home")
    expect(page.locator(".s-position:visible")).to_contain_text("Step 1 of")

    open_tab(page, "Clusters")
    page.locator(".s-cell").first.click()
    expect(page.locator(".s-verdict")).to_be_visible()
    judge = page.locator(".s-what-if").get_by_label("Judge")
    expect(judge.locator("[value=embedding]")).to_have_attribute("disabled", "")
    judge.select_option("none")
    expect(page.locator(".s-outcome-column")).to_have_count(2)

    page.get_by_text("Teach the judge", exact=True).click()
    expect(page.locator(".s-teach .s-quote")).to_have_count(2)
    page.keyboard.press("d")
    expect(page.locator(".s-teach")).to_contain_text("Of your 1 label")
    assert json.loads(download(page, lambda: click(page, "Save")).read_text())["labels"] == 1
    page.get_by_text("Teach the judge", exact=True).click()

    finished = next(run for run in INDEX["runs"] if "endings" in run)
    follow(page, f"run={finished['name']}&step={finished['endings']['step']}")
    click(page, "Why these meanings?")
    page.locator(".s-share:enabled").first.click()
    expect(page.locator(".s-ending-texts")).to_be_visible()

    open_tab(page, "Compare")
    expect(page.locator(".s-lane")).to_have_count(len(list(FOLDER.glob("lane-*.gz"))))
    page.locator(".s-lane").get_by_role("button", name="miss").locator("visible=true").first.click()
    expect(page.locator(".s-miss")).to_be_visible()

    open_tab(page, "Questions")
    open_tab(page, "Short answers")
    assert download(page, lambda: click(page, "Save CSV")).read_text().count("\n") > 60
    expect(page.locator(".s-auroc")).to_be_visible()
    page.locator(".s-question-table td .s-link").first.click()
    click(page, "Why these meanings?")
    expect(page.get_by_role("button", name="Back to Questions")).to_be_visible()

    many_problems(page)
    page.get_by_role("button", name="Problems of SEMIE").first.click()
    expect(page.locator(".s-bench-problems")).to_contain_text("that both ran")
    page.get_by_label("Results", exact=True).select_option(label="after")
    page.reload()
    expect(page.get_by_label("Results", exact=True)).to_have_value("published:after")
    page.get_by_role("button", name="Problems of Greedy").click()
    expect(page.locator(".s-bench-problems")).to_contain_text(
        "4 problems that both ran, B's accuracy minus A's is +25.0"
    )

    open_tab(page, "Explore")
    page.get_by_label("Recorded runs").select_option(label=HOSTILE)
    expect(page.get_by_label("Recorded runs")).to_have_value(f"host/{HOSTILE}.json")
    assert error_of(page).is_hidden()
