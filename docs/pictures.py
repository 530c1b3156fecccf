"""Takes the manual's pictures from the page: python -m docs.pictures [run] [figure] [turn] [sentences] [frontier]"""

import sys
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.server import chromium, serving
from semie.app.server.recordings import Recordings
from semie.engine.catalogue import SMALLEST_MODEL
from semie.view.export import export_svg

FOLDER = Path(__file__).parents[1] / "assets" / "pictures"

_VIEWER = "(await import('./scripts/app/explore/tab.js')).viewer"
_BEAT_MS = (1300, 1300, 1300, 1100)  # sample, merge, measure, branch
_END_MS = 4500


def run(page: Any) -> None:
    """The opening run, beat by beat. It starts on its answers, because some viewers show only the first frame."""
    last = page.evaluate(f"async () => {_VIEWER}.last")
    *growing, end = [(step, beat) for step in range(last + 1) for beat in range(len(_BEAT_MS))]
    shots = []
    for step, beat in (end, *growing):
        page.evaluate(f"async () => {_VIEWER}.goTo({step}, {beat})")
        shots.append(np.asarray(Image.open(BytesIO(page.screenshot(animations="disabled"))).convert("RGB")))
    # One palette for all, or the background would flicker. The default method drops the colours of small marks.
    strip = Image.fromarray(np.vstack(shots)).quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    height = len(shots[0])
    frames = [strip.crop((0, top, strip.width, top + height)) for top in range(0, strip.height, height)]
    durations = [_END_MS, *(_BEAT_MS[beat] for _, beat in growing)]
    frames[0].save(FOLDER / "run.gif", save_all=True, append_images=frames[1:], duration=durations, loop=0)


def figure(page: Any) -> None:
    """The saved figure of the opening run, which needs no page."""
    (FOLDER / "figure.svg").write_text(export_svg(Recordings(None).trace("marbles")), encoding="utf-8")


def turn(page: Any) -> None:
    page.set_viewport_size({"width": 760, "height": 820})
    page.get_by_label("Recorded runs").select_option("slip")
    page.wait_for_selector("text=decided here")
    page.locator(".s-tree").screenshot(path=FOLDER / "turn.png")


def sentences(page: Any) -> None:
    page.set_viewport_size({"width": 900, "height": 820})
    page.get_by_role("tab", name="Questions").click()
    page.locator(".s-question-table").get_by_text("My Halden K2 kettle").click()
    page.locator(".s-answer", has_text="My Halden K2 kettle").locator(".s-sentence").nth(3).click()
    page.locator(".s-answer").screenshot(path=FOLDER / "sentences.png")


def frontier(page: Any) -> None:
    page.set_viewport_size({"width": 1000, "height": 820})
    page.get_by_role("tab", name="Compare").click()
    page.locator("figure:visible", has=page.locator(".point")).first.screenshot(path=FOLDER / "frontier.png")


def main(names: list[str]) -> None:
    with chromium() as browser, serving("--model", SMALLEST_MODEL) as (url, _):
        page = browser.new_context(viewport={"width": 1360, "height": 820}).new_page()
        page.goto(url)
        page.add_style_tag(content=".s-status { visibility: hidden }")  # the pictures use no live model
        page.wait_for_selector(".s-tree text", timeout=300_000)
        for take in (run, figure, turn, sentences, frontier):
            if take.__name__ in names or not names:
                take(page)


if __name__ == "__main__":
    main(sys.argv[1:])
