"""The page in front of a server with only a chat route."""

from playwright.sync_api import expect

import semie
from semie.engine.served.server import ModelServer
from tests.browser.helpers import about, error_of, open_details, open_tab, press, set_settings, type_prompt
from tests.served.mock_server import ANSWERS, MockServer


def test_it_offers_what_the_server_can_do_and_goes_on_after_a_fault(serve, visit, request):
    mock = MockServer("chat", *ANSWERS)
    request.addfinalizer(mock.close)
    served = semie.connect(mock.url)
    page = visit(serve(model=served.name, server=ModelServer(mock.url), served=served.served).url)
    type_prompt(page, "What is 2 + 2?")
    set_settings(page, **{"Judge/Meaning": "answer"})
    mock.faults += [400] * 20
    press(page, "play")
    expect(error_of(page)).to_contain_text("The model server refused (HTTP 400)")
    mock.faults.clear()
    press(page, "play")
    expect(page.locator(".s-text-panel strong")).to_contain_text("Answer")
    expect(about(page)).to_contain_text("Adaptive consistency")
    details = open_details(page)
    expect(details).to_contain_text("each has the same weight")
    assert not {"probability", "score"} & set(details.inner_text().split())

    open_tab(page, "Compare")
    expect(page.locator("#compare-decoders input:checked")).to_have_count(3)
