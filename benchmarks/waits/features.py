"""Runs each feature in every way that offers it. Each function takes the size of its input, and times the wait."""

from collections.abc import Callable
from pathlib import Path

import semie
from benchmarks.waits import inputs
from benchmarks.waits.ways import Ways


def decode(ways: Ways, is_large: bool) -> None:
    prompt = inputs.prompt(is_large)
    with ways.page() as page:
        page.tab.locator(".s-steps [data-key=semie]").click()
        page.click("As typed")
        page.click("More")
        page.tab.get_by_label("Speed").select_option(label="fast")
        page.tab.locator("#prompt").fill(prompt)
        with ways.timing("page"):
            page.tab.keyboard.press("Enter")
            page.see(".s-about:has-text('Live run')")
            page.see(".s-run-verdict:has-text('sample')")
    ways.command("run", prompt)
    with ways.timing("python"):
        semie.decode(ways.model, None, prompt)


def race(ways: Ways, is_large: bool) -> None:
    prompt = f"Question: {inputs.prompt(is_large)}"  # not decode's prompt, whose pairs the judge would remember
    with ways.page("tab=compare") as page:
        page.tab.get_by_text("Decoders and settings").click()
        page.click("8 decoders")
        for box in page.tab.locator("#compare-decoders input").all():
            box.set_checked(box.get_attribute("aria-label") in ("SEMIE", "Beam search"))
        page.click("2 decoders")
        page.fill("Prompt to race on", prompt)
        with ways.timing("page"):
            page.tab.locator("#race-start").click()
            page.finish("race")
            page.see(".s-afterwards:has-text('afterwards')")
    with ways.timing("python"):
        semie.race(ways.model, None, prompt, cap=True)


def find_deciding_sentence(ways: Ways, sentences: int) -> None:
    question, answer = inputs.solution(sentences)
    with ways.page() as page:
        page.click("More")
        page.tab.locator("#explore-more summary").click()
        page.click("Your own answer")
        page.fill("Its question", question)
        page.fill("Your answer", answer)
        with ways.timing("page"):
            page.click("Find the deciding sentence")
            page.finish("endings")
    ways.command("forks", question, "--answer", answer)
    with ways.timing("python"):
        semie.forks(ways.model, None, question, answer)


def ask(ways: Ways, count: int) -> None:
    questions = [{"question": each["question"]} for each in inputs.responses(1000)[count::40][:count]]
    file = inputs.written(ways.folder / "questions.jsonl", questions)
    with ways.page("tab=questions") as page:
        page.click("Bring your own")
        with ways.timing("page"):
            page.upload("Upload questions", file)
            page.finish("samples")
    ways.command("ask", file, "--out", f"asked-{count}.jsonl")
    asking = ways.seconds["command"]
    ways.command("cluster", f"asked-{count}.jsonl")
    ways.seconds["command"] += asking
    with ways.timing("python"):
        for each in questions:
            semie.ask(ways.model, None, each["question"])


def check_samples(ways: Ways, count: int) -> None:
    questions = inputs.answered(count)
    _check_file(ways, inputs.written(ways.folder / "samples.jsonl", questions))
    with ways.timing("python"):
        for each in questions:
            semie.cluster(each["samples"], question=each["question"])


def check_against_source(ways: Ways, sentences: int) -> None:
    answer, source = inputs.sourced(sentences)
    _check_file(ways, inputs.written(ways.folder / "sourced.jsonl", [{"text": answer, "context": source}]))
    with ways.timing("python"):
        semie.cluster([answer], context=source)


def _check_file(ways: Ways, file: Path) -> None:
    with ways.page("tab=questions") as page:
        page.click("Bring your own")
        with ways.timing("page"):
            page.upload("Upload answered questions", file)
            page.finish("samples")
    ways.command("cluster", file)


def score_judge(ways: Ways, count: int) -> None:
    file = inputs.written(ways.folder / "pairs.jsonl", inputs.pairs(count))
    with ways.page("tab=clusters&of=questions:paragraphs&step=1") as page:
        page.see(".s-member")
        page.tab.get_by_text("Beyond this step").click()
        with ways.timing("page"):
            page.upload("On your labelled pairs", file)
            page.see("text=on pairs.jsonl")
    ways.command("score", file)


def teach_judge(ways: Ways, count: int) -> None:
    ways.command("fit", inputs.written(ways.folder / "pairs.jsonl", inputs.pairs(count)), "--out", f"{count}.json")


def rejudge(ways: Ways, recording: str) -> None:
    with ways.page(f"tab=clusters&of={recording}&step=1") as page:
        page.see(".s-member")
        page.tab.get_by_text("What if the judging were different?").click()
        page.tab.locator(".s-what-if").get_by_label("Rule").select_option("loose")
        page.tab.get_by_text("Beyond this step").click()
        with ways.timing("page"):
            page.click("Re-judge with the what-if settings")
            page.finish("survey")
    ways.command("rejudge", _file_of(recording), "--rule", "loose")


def open_run(ways: Ways, recording: str) -> None:
    with ways.page("run=slip") as page:
        page.see(".s-tree:has-text('decided here')")
        with ways.timing("page"):
            page.upload("Open a saved run", _file_of(recording))
            page.see(".s-tree:not(:has-text('decided here')) text")
    ways.command("export", _file_of(recording), "--svg", f"{recording}.svg")
    with ways.timing("python"):
        semie.load_trace(_file_of(recording))._repr_html_()  # type: ignore[attr-defined]


def _file_of(recording: str) -> Path:
    return inputs.ASSETS / "recordings" / f"{recording}.json.gz"


def benchmark(ways: Ways, count: int) -> None:
    lines = [f"{problem.prompt.splitlines()[0]} | {problem.answer}" for problem in inputs.problems(count + 1)[1:]]
    (file := ways.folder / "problems.txt").write_text("\n".join(lines), encoding="utf-8")
    with ways.page("tab=compare") as page:
        page.tab.get_by_text("Decoders and settings").click()
        page.click("Race on a set…")
        page.fill("Your problems, one a line", "\n".join(lines))
        with ways.timing("page"):
            page.click("Race on this set")
            page.finish("benchmark")
    ways.command("bench", "--dataset", f"custom={file}", "--budgets", 3, "--out", f"bench-{count}")


def report(ways: Ways, name: str) -> None:
    folder = inputs.ASSETS / "results" / name
    with ways.page("tab=compare") as page:
        page.tab.get_by_text("Decoders and settings").click()
        page.click("Open results…")
        with ways.timing("page"):
            with page.tab.expect_response(lambda reply: '"benchmarks.view"' in (reply.request.post_data or "")):
                page.upload("Upload a table of results", folder / "results.jsonl")
            page.see(".s-bench-main .point")
    ways.command("report", folder)


def grade(ways: Ways, count: int) -> None:
    ways.command("grade", inputs.written(ways.folder / "graded.jsonl", inputs.responses(count)), "--dataset", "custom")


def write_site(ways: Ways, _: None) -> None:
    ways.command("site", "site")


# By the name that selects it: the feature, its function, and its inputs, each with the argument that makes it.
FEATURES: dict[str, tuple[str, Callable[..., None], dict[str, object]]] = {
    "decode": ("Decode with SEMIE", decode, {"a short answer": False, "a word problem": True}),
    "race": ("Race SEMIE and beam search", race, {"a short answer": False, "a word problem": True}),
    "forks": ("Find the deciding sentence", find_deciding_sentence, {"2 sentences": 2, "6 sentences": 6}),
    "ask": ("Ask, and check the answers", ask, {"1 question": 1, "10 questions": 10}),
    "cluster": ("Check answers by their samples", check_samples, {"1 question": 1, "100 questions": 100}),
    "source": ("Check an answer by its source", check_against_source, {"3 sentences": 3, "60 sentences": 60}),
    "score": ("Score the judge", score_judge, {"10 pairs": 10, "1,000 pairs": 1000}),
    "fit": ("Teach the judge", teach_judge, {"10 pairs": 10, "1,000 pairs": 1000}),
    "rejudge": ("Judge a run by another rule", rejudge, {"a short run": "marbles", "a long run": "long-search"}),
    "open": ("Draw a saved run", open_run, {"a short run": "marbles", "a long run": "long-search"}),
    "bench": ("Benchmark eight decoders", benchmark, {"1 problem": 1, "4 problems": 4}),
    "report": ("Report on results", report, {"80 problems": "gsm8k", "300 problems": "decoders"}),
    "grade": ("Grade responses", grade, {"10 responses": 10, "1,000 responses": 1000}),
    "site": ("Write the static site", write_site, {"all recordings": None}),
}
