"""Looking at a run never changes the visitor's settings."""

from playwright.sync_api import expect

from tests.browser.helpers import about, click, expect_step, open_tab, press, saved_trace, set_settings, type_prompt
from tests.support import random_engine


def test_a_lane_a_recording_and_a_reload_leave_the_settings_alone(serve, visit):
    page = visit(serve(random_engine(0, ends=False)).url)
    set_settings(page, **{"Seed": 7, "Length T": 10, "Judge/Meaning": "exact"})
    open_tab(page, "Compare")
    page.locator(".s-lane[data-decoder=eden]").get_by_role("button", name="Open in Explore").click()
    expect(about(page)).to_contain_text("EDEN")
    type_prompt(page, "mine")
    press(page, "step")
    expect_step(page, 1, 1)
    ran = saved_trace(page).settings
    assert (ran.decoder, ran.seed, ran.max_tokens, ran.budget, ran.cap) == ("semie", 7, 10, 5, False)

    page.get_by_label("Recorded runs").select_option("made-up-year")
    expect(about(page)).to_contain_text("Recorded run")
    page.reload()
    expect(page.locator("#prompt")).to_have_value("mine")
    for tab in ("Explore", "Compare"):
        open_tab(page, tab)
        expect(page.locator(".s-uses:visible")).to_contain_text("table")
        expect(page.locator(".s-uses:visible")).to_contain_text("random seed 7 · up to 10 tokens")


def test_play_goes_on_with_the_run_on_show_until_the_form_changes(serve, visit):
    server = serve(random_engine(0, ends=False))
    page = visit(server.url)
    type_prompt(page, "mine")
    expect(page.locator(".s-next")).to_contain_text("starts a new run")
    page.get_by_label("Recorded runs").select_option("made-up-year")
    expect(page.locator(".s-next")).to_contain_text("Run your prompt")
    press(page, "step")
    expect(about(page)).to_contain_text("Recorded run")

    press(page, "settings")
    click(page, "Copy from the open run")
    recorded = server.recordings.trace("made-up-year").settings
    expect(page.locator(".s-next")).to_contain_text(f"SmolLM2-360M-Instruct · SEMIE · random seed {recorded.seed}")
    expect(page.get_by_label("Length T")).to_have_value(str(recorded.max_tokens))


def test_compare_shows_only_settings_that_it_heeds_and_one_that_is_put_back_is_unchanged(serve, visit):
    page = visit(serve(random_engine(0), decoder="semie-plus").url)
    for unit in ("tokens", "sentence"):
        set_settings(page, Unit=unit)
    open_tab(page, "Compare")
    click(page, "Settings")
    panel = page.locator("#settings")
    expect(panel.get_by_label("Unit").locator(":checked")).to_have_text("each decoder's own")
    expect(panel.get_by_label("Decoder", exact=True).or_(panel.get_by_label("Budget G", exact=True))).to_have_count(0)
    panel.get_by_label("Unit").select_option("sentence")
    panel.get_by_label("Unit").select_option("")
    with page.expect_request(lambda request: '"race.start"' in (request.post_data or "")) as asked:
        page.locator("#race-start").click()
    assert "unit" not in asked.value.post_data_json["data"]["args"]["form"]
