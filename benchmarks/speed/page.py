"""The page in Chromium: how fast it starts, and how fast it paints a step."""

import base64
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from statistics import median
from typing import Any

from benchmarks.server import chromium, serving
from benchmarks.speed.rig import Rig, timed
from benchmarks.table import Row
from semie.engine.table import TableEngine
from semie.judges.controls import NO_CLUSTERING
from semie.search.run import Run, concluded, new_trace
from semie.settings import Settings
from semie.trace.file import trace_to_json
from semie.trace.state import State

# From asking the server for the last step until the browser has painted it.
_PAINT = """async (file) => {
  const { ask } = await import("./scripts/app/shell/server.js");
  const { viewer } = await import("./scripts/app/explore/tab.js");
  const { Run } = await import("./scripts/semie/view/static/run.js");
  const [whole] = await ask("explore.open_file", { file });
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const times = [];
  for (let turn = 0; turn < 15; turn++) {
    const run = new Run({ ...whole, steps: whole.steps.slice(0, -1), answer: null });
    viewer.show(run);
    await new Promise((resolve) => setTimeout(resolve, 100));
    const started = performance.now();
    const job = { kind: "run", id: whole.id, have: { [whole.id]: run.steps.length } };
    run.add((await ask("jobs.advance", { job })).runs[whole.id]);
    viewer.goTo(run.last);
    await painted();
    times.push(performance.now() - started);
  }
  return times;
}"""


def measure_paint(rig: Rig) -> Iterator[Row]:
    """On a table model that keeps every step at its widest, 15 rollouts, so that both steps draw as much."""
    words = [f" word{letter}" for letter in "abcdefghij"]
    engine = TableEngine(words, lambda before: dict.fromkeys(words, 1.0))
    trace = Run(new_trace(engine, "prompt", Settings(judge="none", max_tokens=2000)), engine, NO_CLUSTERING).finish()
    with chromium() as browser, serving() as (url, _):
        page = _first_tree(browser, url)
        page.wait_for_selector("text=/is ready|recorded runs still work/", timeout=300_000)
        medians = []
        for steps in (trace.steps[:10], trace.steps):
            data = trace_to_json(concluded(replace(trace, steps=steps), State.replay(steps))).encode()
            medians.append(
                median(page.evaluate(_PAINT, {"name": "run.json", "base64": base64.b64encode(data).decode()}))
            )
    early, late = medians
    measured = f"{late / early:.2f}× the time ({late:.0f} ms against {early:.0f} ms)"
    yield Row(
        "Step 400, record to painted tree", "step 10", measured, "≤ 1.5×, < 250 ms", late <= 1.5 * early and late < 250
    )


def measure_start(rig: Rig) -> Iterator[Row]:
    def start() -> float:
        started = time.perf_counter()
        with serving() as (url, _):
            page = _first_tree(browser, url)
            seconds = time.perf_counter() - started
            page.context.close()
        return seconds

    def import_gradio() -> None:
        # Without Python's clean-up at exit, which the page does not wait for either.
        subprocess.run([sys.executable, "-c", "import gradio, os; os._exit(0)"], check=True)

    with chromium() as browser:
        ours, theirs = map(median, zip(*((start(), timed(import_gradio)) for _ in range(3)), strict=True))
    measured = f"{ours / theirs:.2f}× the time ({ours:.1f} s against {theirs:.1f} s)"
    yield Row("`semie` to the first painted tree", "importing gradio", measured, "≤ 2×", ours <= 2 * theirs)


def _first_tree(browser: Any, url: str) -> Any:
    page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
    page.goto(url, wait_until="commit")
    page.wait_for_function("document.querySelector('.s-step')")
    return page
