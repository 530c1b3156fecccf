"""A chat in the page, with a model whose template opens its thinking."""

import json

from playwright.sync_api import expect

from semie.engine.table import TableEngine
from tests.browser.helpers import (
    click,
    error_of,
    expect_tidy_picture,
    open_tab,
    play_fast,
    press,
    saved_trace,
    upload,
)

CHAT = [
    {"role": "system", "content": "Be <b>brief</b>."},
    {"role": "user", "content": "I have 3 bags of 4 pears."},
    {"role": "assistant", "content": "Noted."},
    {"role": "user", "content": "How many pears?"},
]
THOUGHTS = ["Three bags hold four each.| So it is 3 x 4.", "I could add them up.| That would make 7."]


def thinker():
    texts = [f"{thought}|</think>|It is 12." for thought in THOUGHTS]
    engine = TableEngine.from_texts(
        {tuple(text.replace(" ", "| ").replace("||", "|").split("|")): 0.5 for text in texts}
    )
    engine.opening = lambda prompt: "<think>\n"
    return engine


def test_a_chat_is_opened_run_followed_up_and_raced(serve, visit):
    page = visit(serve(thinker()).url)
    expect(page.locator(".s-chat, .s-chat-fields")).to_have_count(0)

    press(page, "settings")
    panel = page.locator("#settings")
    panel.get_by_role("tab", name="Chat").click()
    upload(page, "Open a file of messages", "chat.json", json.dumps(CHAT[:3]).encode())
    expect(error_of(page)).to_contain_text("chat.json: The last message is the assistant's")
    upload(page, "Open a file of messages", "chat.json", json.dumps(CHAT).encode())
    expect(page.locator("#prompt")).to_have_value("How many pears?")
    panel.get_by_label("Thinking").select_option("on")
    click(page, "Add a turn")
    press(page, "step")
    expect(error_of(page)).to_contain_text("Earlier message 3 is empty")
    for number in (4, 3):
        click(page, f"Remove message {number}")

    page.reload()
    expect(page.locator(".s-next")).to_contain_text("system prompt · 2 earlier messages · thinking on")
    play_fast(page, "How many pears?", **{"Judge/Meaning": "exact"})
    trace = saved_trace(page)
    assert (trace.chat.messages, trace.chat.think) == (CHAT, "on")
    assert bytes(trace.prompt_token_ids).decode() == "\n".join(turn["content"] for turn in CHAT)
    page.locator(".s-chat summary").click()
    expect(page.locator(".s-chat dd")).to_have_text([turn["content"] for turn in CHAT[:3]])
    expect(page.locator(".s-tree text", has_text="thinking").first).to_be_visible()
    expect_tidy_picture(page)
    assert "".join(page.locator(".s-text .s-thinking").all_text_contents()) in [
        f"{thought.replace('|', '')}</think>" for thought in THOUGHTS
    ]

    press(page, "settings")
    panel.get_by_role("tab", name="Chat").click()
    click(page, "Continue the open run's chat")
    expect(panel.get_by_label("Message 4", exact=True)).to_have_value("It is 12.")
    expect(page.locator("#prompt")).to_have_value("")

    open_tab(page, "Compare")
    page.get_by_label("Prompt to race on").fill("Are you sure?")
    page.get_by_label("Expected answer").fill("12")
    page.locator("#race-start").click()
    expect(page.locator(".s-lane .s-thinking").first).to_be_visible()
    expect(page.locator(".s-lane:not(:has(.s-right))")).to_have_count(0)
    page.locator(".s-lane").get_by_role("button", name="Open in Explore").first.click()
    expect(page.locator(".s-chat summary")).to_have_text("Chat: system prompt · 4 earlier messages · thinking on")


def test_a_guess_at_an_uploaded_files_encoding_is_shown_in_the_page(serve, visit):
    page = visit(serve(offline=True).url)
    press(page, "settings")
    page.locator("#settings").get_by_role("tab", name="Chat").click()
    chat = json.dumps([{"role": "user", "content": "Who was Émile Zola?"}], ensure_ascii=False)
    upload(page, "Open a file of messages", "chat.json", chat.encode("cp1252"))
    expect(page.locator(".s-error")).to_contain_text("chat.json is not Unicode, so it was read as")
