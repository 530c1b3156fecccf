import csv
import io
import json
import shutil
import time

import pytest
from playwright.sync_api import expect

from semie.bench.running.folder import read_plan
from tests.bench.harness import TableModels, arguments, numbers_engine, questions, rows
from tests.browser.helpers import click, download, error_of, many_problems, set_settings, upload

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The server's folder, with three runs of the user's and three that stand in for the package's own."""
    from semie.cli import main

    home = tmp_path_factory.mktemp("home")
    own = questions(home)
    (home / "questions.jsonl").write_text((home / "questions.jsonl").read_text().replace("Question", MARKUP))
    runs = {
        "shipped/decoders": ("word-problems", "--limit", 12, "--budgets", "3,5"),
        "shipped/judges": ("word-problems", "--limit", 5, "--ablation", "judges"),
        "shipped/rollouts": ("word-problems", "--limit", 3, "--ablation", "rollouts", "--max-tokens", 20),
        "results/a": (own, "--budgets", 3, "--temperature", 10),  # so that SEMIE misses some that beam search gets
        "results/swept": (own, "--budgets", 3, "--decoders", "semie", "--vary", "alpha=0.5,2"),
        "results/b": (own, "--budgets", 3, "--temperature", 10, "--seed", 1),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("semie.cli.options.Models", TableModels)
        for name, (dataset, *flags) in runs.items():
            assert main(arguments(dataset, home / name, *flags)) == 0
        for folder in (home / "shipped").iterdir():
            shutil.rmtree(folder / "traces")
            (folder / "request.json").unlink()
        patch.setattr("semie.app.compare.folders.SHIPPED", home / "shipped")
        patch.chdir(home)
        yield home


@pytest.fixture(scope="module")
def engine():
    return numbers_engine()


@pytest.fixture(scope="module")
def server(serve, home, engine):
    return serve(engine)


def benchmarks(page):
    many_problems(page)
    page.wait_for_selector(".s-bench-main .point")
    return page.locator(".s-bench")


def drawn(page, decoder):
    """The x and y of a decoder's points on the main plot."""
    script = "(canvas, name) => canvas.data.filter((line) => line.name === name).map(({x, y}) => [x, y])[0]"
    return page.locator(".s-bench-main .s-canvas").first.evaluate(script, decoder)


def of(folder, decoder, budget=3):
    return {row["problem"]: row for row in rows(folder) if (row["decoder"], row["budget"]) == (decoder, budget)}


def mean(results, key):
    return sum(row[key] for row in results.values()) / len(results)


def test_recorded_results_from_the_plot_to_a_run_decoded_again(server, visit, home):
    page = visit(server.url)
    assert page.locator(".s-bench select, .s-bench table").count() == 0
    tab = benchmarks(page)
    box = tab.locator("figure").first.bounding_box()
    assert box["y"] + box["height"] < 900
    expect(tab.locator("figure").first).to_contain_text("table on word-problems · n = 12 · random seed 0")
    ours = [of(home / "shipped/decoders", "semie", budget) for budget in (3, 5)]
    assert drawn(page, "SEMIE")[0] == pytest.approx([mean(each, "generated_tokens") for each in ours])
    tab.get_by_label("Cost", exact=True).select_option("mean_computed_tokens")
    assert drawn(page, "SEMIE")[0] == pytest.approx([mean(each, "computed_tokens") for each in ours])
    for text in ("Table 4, as reported", "Table 5, as reported", "Semantic clusters", "n = 3"):
        expect(tab).to_contain_text(text)

    saved = download(page, lambda: click(page, "Save CSV")).read_text(encoding="utf-8-sig")
    lines = list(csv.DictReader(io.StringIO(saved)))
    assert len(lines) == 16 + 4 + 9
    assert (lines[0]["source"], lines[0]["seed"], lines[0]["n"]) == ("recorded:decoders", "0", "12")
    assert "n = 12" in download(page, tab.get_by_role("button", name="SVG").first.click).read_text(encoding="utf-8")

    tab.locator(".s-bench-main .point").last.click(force=True)
    problems = page.locator(".s-bench-problems")
    expect(problems.locator("tbody tr")).to_have_count(12)
    tab.get_by_label("Problems of No clustering, G=5").press("Enter")
    expect(problems).to_contain_text("A: No clustering, G=5")
    problems.locator("tbody button").first.press("Enter")
    expect(problems).to_contain_text("That loads table")
    page.keyboard.press("Enter")
    lanes = page.locator(".s-lane-head")
    expect(lanes).to_have_count(2)
    [row] = [row for row in rows(home / "shipped/judges") if (row["problem"], row["variant"]) == ("0", "judge=none")]
    expect(lanes.filter(has_text="No clustering")).to_contain_text(f"{row['generated_tokens']} tokens")
    expect(lanes.locator(".s-decoder")).to_contain_text(["A: No clustering", "B: "])
    expect(lanes.locator(".s-right, .s-warning")).to_have_count(2)
    expect(lanes.filter(has_text="differs")).to_have_count(0)
    page.reload()
    expect(lanes.filter(has_text="No clustering")).to_have_count(1)

    expect(tab.get_by_label("Problems of No clustering, G=5")).to_be_attached()  # the page has read the file
    file = home / "shipped/judges/results.jsonl"
    file.write_text("".join(json.dumps(each | {"generated_tokens": 999}) + "\n" for each in rows(file.parent)))
    many_problems(page)
    tab.get_by_label("Problems of No clustering, G=5").click()
    problems.locator("tbody button").first.click()
    click(page, "Decode again")
    expect(lanes.filter(has_text="differs from its row")).to_have_count(2)


def test_own_folders_are_filtered_compared_and_opened_in_compare(server, visit, home):
    page = visit(server.url, width=390)
    tab = benchmarks(page)
    click(page, "Open results…")
    for path in ("nowhere", str(home / "results/a")):
        tab.get_by_label("Folder on the server").fill(path)
        page.keyboard.press("Enter")
        expect(error_of(page) if path == "nowhere" else tab).to_contain_text(
            "nowhere is not a folder" if path == "nowhere" else "table on custom"
        )

    ours, theirs, later = (
        of(home / "results/a", "semie"),
        of(home / "results/a", "beam"),
        of(home / "results/b", "semie"),
    )
    tab.get_by_label("Problems of SEMIE, G=3").click()
    problems = page.locator(".s-bench-problems")
    problems.get_by_label("against B").select_option(label="Beam search, G=3")
    problems.get_by_label("Show", exact=True).select_option("A wrong, B right")
    lost = sorted((key for key in ours if theirs[key]["correct"] and not ours[key]["correct"]), key=int)
    assert lost
    expect(problems.locator("tbody button")).to_contain_text([f"{key}. {MARKUP} q{key}?" for key in lost])
    expect(problems.locator("tbody tr")).to_have_count(len(lost))
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    problems.locator("tbody button").first.click()
    expect(page.locator(".s-lane[data-decoder=beam]")).to_contain_text("✓ right")
    expect(page.locator(".s-lane[data-decoder=semie]")).to_contain_text(f"✗ wrong{ours[lost[0]]['generated_tokens']} ")

    many_problems(page)
    click(page, "Compare two folders…")
    tab.get_by_label("Before", exact=True).select_option("results/a")
    tab.get_by_label("After", exact=True).select_option("results/b")
    tab.get_by_role("button", name="Compare", exact=True).click()
    expect(tab).to_contain_text("Settings that differ: seed 0 → 1.")
    fixed = sorted((key for key in ours if later[key]["correct"] and not ours[key]["correct"]), key=int)
    tab.get_by_role("row", name="SEMIE, G=3").get_by_role("button", name=f"{len(fixed)} fixed").click()
    expect(problems).to_contain_text("SEMIE, G=3, before")
    expect(problems.locator("tbody button")).to_contain_text([f"{key}. " for key in fixed])


def test_a_run_that_is_stopped_restarted_and_extended_gives_the_commands_rows(serve, visit, home, engine, monkeypatch):
    from semie.cli import main

    server = serve(engine)
    page = visit(server.url, tolerated="Failed to load resource")
    set_settings(page, **{"Length T": 8, "Lookahead L": 2, "Judge/Meaning": "exact"})
    tab = benchmarks(page)
    progress, ask = page.locator(".s-bench .s-progress"), engine.ask
    with monkeypatch.context() as slow:
        slow.setattr(engine, "ask", lambda queries: time.sleep(0.1) or ask(queries))
        click(page, "Race on a set…")
        tab.get_by_text("Other data sets").click()
        tab.get_by_label("Save in the folder").fill("results/run-1")
        tab.get_by_role("button", name="Race on this set").dblclick()
        expect(tab.get_by_label("Results", exact=True)).to_have_value("results/run-1")
        page.wait_for_selector(".s-bench-main:not([hidden]) .point")
        progress.get_by_role("button", name="Stop").click()
        expect(progress).to_contain_text("stopped")
        page.reload()
        expect(progress).to_contain_text("of 80 runs, stopped")
    server.restart()
    progress.get_by_role("button", name="Resume").click()
    expect(progress).to_contain_text("80 of 80 runs, finished")
    tab.get_by_label("Problems of SEMIE, G=3").click()
    expect(page.locator(".s-bench-problems")).to_contain_text("All (10)")
    click(page, "Race on a set…")
    tab.get_by_label("Problems in all").fill("11")
    click(page, "Resume this folder")
    expect(page.locator(".s-bench-problems")).to_contain_text("All (11)")
    expect(tab.locator("figure").first).to_contain_text("n = 11 ·")

    expect(error_of(page)).to_be_hidden()
    tab.get_by_label("Results", exact=True).select_option("results/a")
    expect(tab.locator("figure").first).to_contain_text("table on custom")
    click(page, "Race on a set…")
    expect(tab).to_contain_text("Or go on with results/a")

    assert main(arguments("word-problems", home / "plain", "--limit", 11, "--budgets", 3)) == 0
    assert rows(home / "results/run-1") == rows(home / "plain")
    assert read_plan(home / "results/run-1").plan.flat() == read_plan(home / "plain").plan.flat()


def test_figures_say_who_is_not_ranked_and_when_the_problems_differ(server, visit):
    tab = benchmarks(visit(server.url))
    ranking = tab.locator("figure", has_text="P(best): the paper's ranking")
    expect(ranking.locator("tbody tr")).to_have_count(8)
    expect(ranking).not_to_contain_text("as reported")
    ranking.get_by_label("Rank", exact=True).select_option(label="The paper's four")
    expect(ranking).to_contain_text("Not ranked: Adaptive consistency, Greedy, Self-consistency")
    expect(ranking).to_contain_text("as reported")
    judges = tab.locator(".s-panel", has_text="Random clusters").first
    expect(judges).to_contain_text("problems 0–4")
    expect(judges).to_contain_text("These are not the problems of the plot above")


def test_an_uploaded_table_keeps_its_own_decoders_and_variants_apart(serve, visit, home, engine):
    lines = ["model,dataset,problem,decoder,budget,correct,generated_tokens,variant"]
    lines += [f"m,d,{n},{name},1,{n % 2},{10 * at + n}," for at, name in enumerate(("mcts", "dbs")) for n in range(4)]
    lines += [f"m,d,{n},beam,1,1,9,judge=none" for n in range(4)]
    lines += [f"m,larger,{n},beam,1,1,9," for n in range(20)]
    server = serve(engine)
    page = visit(server.url, width=390, tolerated="Failed to load resource")
    tab = benchmarks(page)
    click(page, "Open results…")
    upload(page, "Upload a table of results", "theirs.csv", "\n".join(lines).encode())
    expect(tab.locator("figure").first).to_contain_text("m on larger")
    tab.get_by_label("Plot", exact=True).select_option(label="m on d")
    expect(tab.get_by_label("Problems of Beam search, judge=none, G=1")).to_be_visible()
    server.restart()
    page.reload()
    expect(tab.locator("figure").first).to_contain_text("m on d")
    markers = tab.locator(".s-canvas").first.evaluate("(c) => c.data.slice(1).map(({marker}) => marker)")
    assert len({marker["color"] for marker in markers}) == len({marker["symbol"] for marker in markers}) == 2
    for cell in tab.locator("td[data-label=Seconds]").all():
        assert (box := cell.bounding_box())["x"] + box["width"] <= 390
    assert tab.get_by_text("PNG").first.bounding_box()["height"] < 30  # one line


def test_the_accuracy_axis_closes_in_on_the_intervals(server, visit):
    """Wilson's intervals for 180 and 210 of 300 are 54–65% and 65–75%."""
    lines = ["model,dataset,problem,decoder,budget,correct,generated_tokens"]
    lines += [f"m,d,{n},d{right},1,{int(n < right)},{right}" for right in (180, 210) for n in range(300)]
    page = visit(server.url)
    figure = benchmarks(page).locator("figure").first
    click(page, "Open results…")
    upload(page, "Upload a table of results", "large.csv", "\n".join(lines).encode())
    expect(figure).to_contain_text("n = 300")
    ticks = figure.locator(".ytick").all_text_contents()
    assert (ticks[0], ticks[-1]) == ("50%", "80%")


def test_a_long_variant_name_pushes_no_column_out_of_sight(server, visit):
    lines = ["model,dataset,problem,decoder,variant,budget,correct,generated_tokens"]
    lines += [f"m,d,{n},semie,judge=nearest-to-paper,5,{n % 2},1000" for n in range(20)]
    page = visit(server.url, width=1200)
    table = benchmarks(page).locator(".s-scroll", has_text="nearest to the paper").first
    click(page, "Open results…")
    upload(page, "Upload a table of results", "long.csv", "\n".join(lines).encode())
    assert table.evaluate("(box) => box.scrollWidth - box.clientWidth") == 0


def test_a_sweep_is_a_line_and_wrong_answers_are_split_by_cause(server, visit, home):
    tab = benchmarks(visit(server.url))
    tab.get_by_label("Results", exact=True).select_option("results/swept")
    chart = tab.locator("figure", has_text="A line for each sweep")
    expect(chart).to_contain_text("alpha=0.5")
    swept = [{r["problem"]: r for r in rows(home / "results/swept") if r["alpha"] == alpha} for alpha in (0.5, 2)]
    drawn_tokens = chart.locator(".s-canvas").evaluate("(canvas) => canvas.data.map((line) => line.x)")
    assert drawn_tokens == [pytest.approx([mean(each, "generated_tokens") for each in swept])]
    tab.get_by_text("Where the right answer was lost").locator("visible=true").click()
    wrong, *causes = map(int, tab.locator(".s-misses:visible tbody tr").first.locator("td").all_text_contents()[1:6])
    assert wrong == sum(causes) == sum(not row["correct"] for row in swept[0].values())


def test_a_race_on_variants_alone_can_be_saved(server, visit):
    page = visit(server.url)
    set_settings(page, **{"Length T": 4, "Judge/Meaning": "exact"})
    tab = benchmarks(page)
    click(page, "Race on a set…")
    tab.get_by_text("Other data sets").click()
    tab.get_by_label("Vary").select_option("rollouts")
    click(page, "Race on this set")
    expect(page.locator(".s-bench .s-progress")).to_contain_text("finished")
    expect(tab.get_by_role("button", name="Save CSV")).to_be_enabled()


def test_ones_own_data_set_is_not_offered_from_the_hub(server, visit):
    page = visit(server.url)
    placeholders = page.evaluate(
        """import('./scripts/app/compare/bench_again.js')
          .then(({ offer, element }) => ["custom", "gsm8k"].map((dataset) => {
            offer([{ dataset }], "0", { model: "m", needs_data: true, refusal: null });
            return element.querySelector("input").placeholder;
        }))"""
    )
    assert ["hub" in each for each in placeholders] == [False, True]
