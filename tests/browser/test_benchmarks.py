import csv
import io
import json
import shutil
import time

import pytest
from playwright.sync_api import expect

from tests.bench.harness import TableModels, arguments, numbers_engine, questions, rows
from tests.browser.helpers import (
    click,
    download,
    error_of,
    many_problems,
    open_tab,
    open_unfinished,
    set_settings,
    upload,
)
from tests.browser.test_work_is_kept import FILL_THE_STORE

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The server's folder, with two runs of the user's and four that stand in for the package's own."""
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
        "shipped/one-budget": (own, "--budgets", 5, "--decoders", "greedy,semie,eden,beam,best-of-n"),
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
    open_tab(page, "Computed tokens")
    expect(tab.locator(".s-finding")).to_contain_text("computed tokens")
    assert drawn(page, "SEMIE")[0] == pytest.approx([mean(each, "computed_tokens") for each in ours])
    for text in ("Table 4, as reported", "Table 5, as reported", "Semantic clusters", "n = 3"):
        expect(tab).to_contain_text(text)

    saved = download(page, lambda: click(page, "Save CSV")).read_text(encoding="utf-8-sig")
    lines = list(csv.DictReader(io.StringIO(saved)))
    assert len(lines) == 16 + 4 + 5 + 9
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
    expect(lanes.filter(has_text="differs from the saved result")).to_have_count(2)


def test_own_folders_are_filtered_and_opened_in_compare(server, visit, home):
    page = visit(server.url, width=390)
    tab = benchmarks(page)
    click(page, "Open results…")
    for path in ("nowhere", str(home / "results/a")):
        tab.get_by_label("Folder on the server").fill(path)
        page.keyboard.press("Enter")
        expect(error_of(page) if path == "nowhere" else tab).to_contain_text(
            "nowhere is not a folder" if path == "nowhere" else "table on custom · n = 12"
        )

    ours, theirs = of(home / "results/a", "semie"), of(home / "results/a", "beam")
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


def test_a_race_that_is_stopped_and_restarted_gives_the_commands_figures(serve, visit, home, engine, monkeypatch):
    from semie.cli import main

    server = serve(engine)
    page = visit(server.url, tolerated="Failed to load resource")
    set_settings(page, **{"Length T": 8, "Lookahead L": 2, "Judge/Meaning": "exact"})
    tab = benchmarks(page)
    progress, ask = page.locator(".s-bench .s-progress"), engine.ask
    with monkeypatch.context() as slow:
        slow.setattr(engine, "ask", lambda queries: time.sleep(0.1) or ask(queries))
        click(page, "Race on a set…")
        tab.get_by_role("button", name="Race on this set").dblclick()
        expect(tab.get_by_label("Results", exact=True).locator("option:checked")).to_contain_text("10 problems of")
        page.wait_for_selector(".s-bench-main:not([hidden]) .point")
        progress.get_by_role("button", name="Stop").click()
        expect(progress).to_contain_text("stopped")
        page.reload()
        expect(progress).to_contain_text("of 80 runs, stopped")
    server.restart()
    open_tab(page, "Explore")
    open_unfinished(page, "Problems")
    progress.get_by_role("button", name="Resume").click()
    expect(progress).to_contain_text("80 of 80 runs, finished")
    tab.get_by_label("Problems of SEMIE, G=3").click()
    expect(page.locator(".s-bench-problems")).to_contain_text("All (10)")
    expect(tab.locator("td[data-label=n]")).to_have_text(["10"] * 8)
    expect(error_of(page)).to_be_hidden()

    assert main(arguments("word-problems", home / "plain", "--limit", 10, "--budgets", 3)) == 0
    commands = of(home / "plain", "semie")
    tokens, accuracy = drawn(page, "SEMIE")
    assert tokens + accuracy == pytest.approx([mean(commands, "generated_tokens"), 100 * mean(commands, "correct")])


def test_a_stored_race_that_wrote_to_a_folder_opens_that_folder(server, visit):
    stored = {"kind": "benchmark", "id": "benchmark:old", "made": 1, "title": "results/a", "source": "results/a"}
    page = visit(server.url)
    page.evaluate(FILL_THE_STORE, {"work": [stored | {"done": 9, "total": 96, "about": "table"}], "pieces": []})
    page.reload()
    click(page, "Your work (1)")
    click(page, "results/a")
    expect(page.locator(".s-bench-main figure")).to_contain_text("table on custom")
    expect(page.locator(".s-bench").get_by_role("button", name="Resume")).to_be_hidden()


def test_a_link_to_results_that_the_browser_lacks_says_so(server, visit):
    page = visit(f"{server.url}#tab=compare&results=benchmark:elsewhere", first=".s-bench-main .point")
    expect(error_of(page)).to_contain_text("results that this browser does not hold")


LABELS = """(canvas) => [".annotation-text", ".point"].map((selector) => [...canvas.querySelectorAll(selector)]
    .map((each) => ({ ...each.getBoundingClientRect().toJSON(), text: each.textContent })))"""


def overlap(a, b):
    return min(a["right"], b["right"]) > max(a["left"], b["left"]) and min(a["bottom"], b["bottom"]) > max(
        a["top"], b["top"]
    )


@pytest.mark.parametrize("width", [1440, 390])
def test_the_plot_opens_on_six_named_lines_and_another_is_one_click_away(server, visit, home, width):
    page = visit(server.url, width=width, unfolded=False)
    main = benchmarks(page).locator(".s-bench-main")
    always = {"SEMIE", "EDEN", "Beam search", "Best-of-n", "Greedy"}

    def names():
        """No name covers another or a point, and none leaves the plot."""
        labels, points = main.locator(".s-canvas").evaluate(LABELS)
        assert [(a["text"], b["text"]) for a in labels for b in labels + points if a is not b and overlap(a, b)] == []
        assert all(0 < label["left"] < label["right"] < width for label in labels)
        return {label["text"] for label in labels}

    rest = {
        "Self-consistency": "self-consistency",
        "SEMIE+ (ours)": "semie-plus",
        "Adaptive consistency": "adaptive-consistency",
    }
    best = {name: max(mean(of(home / "shipped/decoders", rest[name], g), "correct") for g in (3, 5)) for name in rest}
    [sixth] = names() - always
    assert best[sixth] == max(best.values())
    expect(main.locator(".legend")).to_have_count(0)
    expect(main.get_by_role("tab", name="Computed tokens")).to_be_visible()
    click(page, "Show all 8 decoders")
    expect(main.locator(".annotation-text")).to_have_count(8)

    open_tab(page, "table on custom")
    expect(main.locator(".point")).to_have_count(5)
    assert names() == always
    expect(main).to_contain_text("A point is one decoder, which may spend the tokens of 5 full-length answers")
    expect(main).not_to_contain_text("Show ")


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
    open_tab(page, "m on d")
    expect(tab.get_by_label("Problems of Beam search, judge=none, G=1")).to_be_visible()
    server.restart()
    page.reload()
    expect(tab.locator("figure").first).to_contain_text("m on d")
    markers = tab.locator(".s-canvas").first.evaluate("(c) => c.data.slice(0, 2).map(({marker}) => marker)")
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
    table = benchmarks(page).locator(".s-scroll", has_text="Nearest to the paper").first
    click(page, "Open results…")
    upload(page, "Upload a table of results", "long.csv", "\n".join(lines).encode())
    assert table.evaluate("(box) => box.scrollWidth - box.clientWidth") == 0


def test_a_sweep_is_a_line_and_wrong_answers_are_split_by_cause(server, visit, home):
    tab = benchmarks(visit(server.url))
    tab.get_by_label("Results", exact=True).select_option("results/swept")
    chart = tab.locator("figure", has_text="Accuracy and cost as one setting changes")
    expect(chart).to_contain_text("alpha=0.5")
    swept = [{r["problem"]: r for r in rows(home / "results/swept") if r["alpha"] == alpha} for alpha in (0.5, 2)]
    expect(tab.get_by_role("button", name="Save CSV")).to_be_enabled()
    drawn_tokens = chart.locator(".s-canvas").evaluate("(canvas) => canvas.data.map((line) => line.x)")
    assert drawn_tokens == [pytest.approx([mean(each, "generated_tokens") for each in swept])]
    tab.get_by_text("Where the right answer was lost").locator("visible=true").click()
    wrong, *causes = map(int, tab.locator(".s-misses:visible tbody tr").first.locator("td").all_text_contents()[1:6])
    assert wrong == sum(causes) == sum(not row["correct"] for row in swept[0].values())


def test_ones_own_data_set_is_not_offered_from_the_hub(server, visit):
    page = visit(server.url)
    placeholders = page.evaluate(
        """import('./scripts/app/compare/bench_again.js')
          .then(({ offer, element }) => ["custom", "gsm8k"].map((dataset) => {
            offer([{ dataset }], "0", { model: "m", needs_data: true, refusal: null });
            return element.querySelector("input").placeholder;
        }))"""
    )
    assert ["download" in each for each in placeholders] == [False, True]
