"""Every lesson, as a newcomer with no model and no network would take it."""

from playwright.sync_api import expect

from semie.app.learn.lessons.sightings import SIGHTINGS


def open_learn(page):
    page.locator("[role=tab][data-tab-id=learn]").click()
    page.wait_for_selector(".s-lesson .s-readout p")


def press(name):
    return lambda lesson: lesson.locator(".s-try").get_by_text(name, exact=True).press("Enter")


def slide(label, key):
    return lambda lesson: lesson.get_by_role("slider", name=label).press(key)


def merge_by_keyboard(lesson):
    lesson.get_by_role("button", name="It is surely Canberra").focus()
    for key in ("Enter", "Tab", "Enter"):
        lesson.page.keyboard.press(key)
    expect(lesson.locator(".s-group:focus")).to_contain_text("29%")


def turn_to_eden(lesson):
    lesson.get_by_role("group", name="Lookahead L").get_by_role("button", name="1").click()
    lesson.get_by_role("group", name="Judge").get_by_role("button", name="off").click()


# The page, what to do and its readout, then the right guess, its answer and the readout that shows it.
WALK = [
    ("merging", merge_by_keyboard, "6 groups", "No, never", "1.793 to 1.491", "different cities"),
    ("pairs", press("Two years"), "They clash", "They mean the same", "follows from the other", "overlooks the digit"),
    ("width", slide("Canberra's weight", "End"), "⌉ = 1", "2", "only 1.07", "⌈1.07⌉ = 2"),
    ("estimates", slide("Samples m", "Home"), "ln 1 = 0.00", "Weighted", "0.98, not 1.24", "With 64 samples"),
    ("step", press("3 Measure"), "⌉ = 3", "Only the likeliest", "One sentence goes on for each", "3 branches go on"),
    ("gain", slide("Lookahead L", "End"), "= 1.237 nats", "Nothing", "stays at 0.79", "= 0.791 nats"),
    ("hallucination", press("An invented opera"), "no such opera", "Usually", "It stays low when", "model knows this"),
    ("sentences", press("A known fact"), "beside five other", "No", "is in doubt too", "beside five other"),
    (
        "voting",
        slide("Chance that one sample is right", "Home"),
        "surer to win",
        "Only if the mistakes scatter",
        "falls to 21%",
        "right 21%",
    ),
    ("regret", press("Every step alike"), "A tie", "Fixed", "does not guarantee less regret", "Adapting loses"),
    (
        "cost",
        slide("SEMIE's branches", "End"),
        "is never cheaper",
        "EDEN",
        "500 tokens and SEMIE 585",
        "from step 1 on",
    ),
    ("knobs", turn_to_eden, "entropy of the tokens", "Not always", "surely Canberra", "surely Canberra"),
    (
        "contest",
        slide("Weight on accuracy", "Home"),
        "Greedy 100%",
        "Over 10%",
        "cheapest decoder",
        "problems: Silence",
    ),
]


def test_a_newcomer_works_through_every_lesson_on_a_phone(serve, visit):
    page = visit(serve(offline=True).url, width=390, height=800)
    assert page.locator(".s-lesson").count() == 0
    open_learn(page)
    assert page.locator(".s-lesson math").evaluate("math => math instanceof MathMLElement")
    for key, try_it, readout, guess, answer, shown in WALK:
        lesson = page.locator(f".s-lesson[data-page={key}]")
        try_it(lesson)
        expect(lesson.locator(".s-readout")).to_contain_text(readout)
        expect(lesson.locator(".s-canvas:not(.js-plotly-plot)")).to_have_count(0)

        expect(lesson.locator(".s-reply")).to_be_empty()
        expect(lesson.locator(".s-closing span")).to_be_hidden()
        options = lesson.locator(".s-question .s-button")
        options.nth(options.all_inner_texts().index(guess) - 1).press("Enter")
        expect(lesson.locator(".s-reply")).to_contain_text("Not quite.")
        options.get_by_text(guess, exact=True).press("Enter")
        expect(lesson.locator(".s-reply")).to_contain_text("Right.")
        expect(lesson.locator(".s-reply")).to_contain_text(answer)
        expect(lesson.locator(".s-closing span")).to_be_visible()
        lesson.get_by_role("button", name="Show me").press("Enter")
        expect(lesson.locator(".s-readout")).to_contain_text(shown)
        assert page.locator(".s-lesson, .s-lesson .s-scroll").evaluate_all(
            "parts => parts.every(part => part.scrollWidth <= part.clientWidth)"
        )

        lesson.locator(".s-closing .s-link").press("Enter")
        if key in SIGHTINGS:
            expect(page.get_by_label("Recorded runs")).to_have_value(SIGHTINGS[key].recording)
            expect(page.locator(".s-step h3:visible")).to_contain_text(f"Step {SIGHTINGS[key].step}:")
        elif key == "sentences":
            expect(page.locator(".s-answer .s-sentence").first).to_be_visible()
        else:
            expect(page.get_by_text("Recorded race")).to_be_visible()
        open_learn(page)
        if key != WALK[-1][0]:
            lesson.get_by_role("button", name="Next").press("Enter")
            expect(page.locator(".s-lesson h2")).to_be_focused()


def test_a_link_opens_a_lesson_that_gradio_has_not_mounted_yet(serve, visit):
    page = visit(serve(offline=True).url + "#lesson=3", first=".s-lesson[data-page=width]")
    page.evaluate("location.hash = 'tab=questions'")
    expect(page.get_by_text("Is the model making it up?")).to_be_visible()
    page.evaluate("location.hash = 'lesson=99'")
    expect(page.locator(".s-error")).to_contain_text("There is no lesson named 99.")
