"""What a visitor does, in a line each."""

from playwright.sync_api import expect


def press(page, name):
    page.locator(f"#explore-{name}").click()


def type_prompt(page, prompt):
    page.locator("#prompt textarea, #prompt input").fill(prompt)


def set_settings(page, **values):
    """By label, with the settings' tab after a slash where it is not the first."""
    press(page, "settings")
    panel = page.locator("#explore-settings-panel")
    for label, value in values.items():
        name, _, tab = label.partition("/")
        panel.get_by_role("tab", name=tab or "Search").click()
        field = panel.get_by_label(name, exact=True)
        if isinstance(value, str):
            field.click()
            page.get_by_role("option", name=value, exact=True).click()
        else:
            field.fill(str(value))
    press(page, "settings")


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def click(page, name):
    page.get_by_role("button", name=name, exact=True).locator("visible=true").click()


def expect_step(page, number, of):
    expect(page.locator(".s-position")).to_have_text(f"Step {number} of {of}")


def click_label(page, text):
    """A real click on the last label of the tree that holds `text`."""
    box = page.locator(".s-tree text", has_text=text).last.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def download(page, start):
    with page.expect_download() as started:
        start()
    return started.value.path()


def save(page, item):
    page.locator(".s-menu summary").click()
    return download(page, lambda: click(page, item))


def upload(page, label, name, data):
    page.locator(f'input[type=file][aria-label="{label}"]').set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": data}
    )


def error_of(page):
    return page.locator(".s-error")
