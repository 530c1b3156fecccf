"""How long a visitor waits for a typed question, in Chromium: until its first words, and until its verdict."""

import json
from collections.abc import Iterator
from statistics import median

from benchmarks.server import chromium, serving
from benchmarks.speed.rig import Rig
from benchmarks.table import Row
from benchmarks.typed_prompts import PROMPTS

# Presses Enter in the prompt's box, and returns the seconds until a sample's first word and until the verdict.
_WAITS = """async () => {
  const { viewer } = await import("./scripts/app/explore/tab.js");
  const [before, started] = [viewer.run, performance.now()];
  const secondsUntil = async (condition) => {
    while (viewer.run === before || !condition()) await new Promise((resolve) => setTimeout(resolve, 25));
    await new Promise((resolve) => requestAnimationFrame(resolve));
    return (performance.now() - started) / 1000;
  };
  document.querySelector("#prompt").dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  return [await secondsUntil(() => viewer.painted), await secondsUntil(() => viewer.verdict.textContent.trim())];
}"""


def measure(rig: Rig) -> Iterator[Row]:
    """On the first 15 of the typed prompts, under the page's defaults, once the models are loaded."""
    prompts = [json.loads(line)["prompt"] for line in PROMPTS.read_text(encoding="utf-8").splitlines()[:15]]
    with chromium() as browser, serving("--model", rig.name) as (url, _):
        page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
        page.goto(url)
        page.wait_for_selector("text=/is ready/", timeout=300_000)
        waits = []
        for prompt in prompts:
            page.locator("#prompt").fill(prompt)
            waits.append(page.evaluate(_WAITS))
    for work, seconds, target in zip(("first words", "verdict"), zip(*waits, strict=True), (1, 5), strict=True):
        within = sum(each <= target for each in seconds)
        measured = f"median {median(seconds):.1f} s, at most {max(seconds):.1f} s; {within} of {len(seconds)} in time"
        yield Row(f"A typed question's {work}", "", measured, f"≤ {target} s", median(seconds) <= target)
