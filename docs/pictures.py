"""Takes the README's pictures from the real page: python -m docs.pictures"""

from io import BytesIO
from pathlib import Path

from PIL import Image

from benchmarks.server import chromium, serving

FOLDER = Path(__file__).parents[1] / "assets" / "pictures"


def main() -> None:
    with chromium() as browser, serving() as (url, _):
        page = browser.new_context(viewport={"width": 1360, "height": 820}).new_page()
        page.goto(url)
        page.wait_for_selector("text=is ready", timeout=300_000)
        frames = []
        for step in range(10):
            page.evaluate("(step) => import('./scripts/app/explore/tab.js').then((tab) => tab.viewer.goTo(step))", step)
            shot = Image.open(BytesIO(page.screenshot())).convert("RGB")
            # The default method would drop the colours of the small markers.
            frames.append(shot.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE))
        # It starts on a full tree, because some viewers show only the first frame.
        frames = frames[3:] + frames[:3]
        frames[0].save(FOLDER / "run.gif", save_all=True, append_images=frames[1:], duration=1400, loop=0)

        page.get_by_role("tab", name="Benchmarks").click()
        plot = page.locator("figure:visible", has=page.locator(".point")).first
        plot.screenshot(path=FOLDER / "frontier.png")


if __name__ == "__main__":
    main()
