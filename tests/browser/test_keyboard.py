"""Explore, Compare and Clusters with no pointer, in dark mode and at 390 px. The other tabs' tests cover their own."""

from playwright.sync_api import expect

from semie.engine.table import TableEngine

ENGINE = TableEngine.from_texts({("It is 7",): 0.5, ("It is seven",): 0.3, ("It is 9",): 0.2})
_NAME = "(e) => e.getAttribute('aria-label') || e.labels?.[0]?.textContent || e.textContent"


def tab_to(page, name, key="Tab"):
    for _ in range(120):
        page.keyboard.press(key)
        if page.evaluate(f"({_NAME})(document.activeElement)").strip().startswith(name):
            return
    raise AssertionError(f"the keyboard cannot reach {name}")


def use(page, name, key="Tab"):
    tab_to(page, name, key)
    page.keyboard.press("Enter")


def test_a_run_its_clusters_and_a_race_by_keyboard(serve, visit):
    page = visit(serve(ENGINE).url, width=390, height=800, dark=True)
    tab_to(page, "Prompt")
    page.keyboard.press("Control+A")
    page.keyboard.type("How many?")
    page.keyboard.press("Enter")
    expect(page.locator(".s-text")).to_contain_text("It is")

    use(page, "Why these meanings?")
    expect(page.locator(".s-title")).to_have_text("How many?")
    tab_to(page, "Move wording")
    page.keyboard.press("ArrowDown")
    expect(page.locator(".s-outcome-column")).to_have_count(2)
    use(page, "Pair ")
    expect(page.locator(".s-verdict")).to_be_visible()

    use(page, "Compare", "Shift+Tab")
    expect(page.locator(".s-about:visible")).to_contain_text("Recorded race")
    tab_to(page, "Prompt to race on")
    page.keyboard.press("Enter")
    expect(page.locator(".s-about:visible")).to_contain_text("Finished")
    use(page, "Open in Explore")
    expect(page.locator(".s-step")).to_be_visible()
