"""The search and the page through a real llama-server. They share one, and it is slow, so the texts are short."""

import json

import pytest
import torch
from playwright.sync_api import expect

import semie
from semie.engine.served.server import ModelServer
from semie.engine.served.session import TOP_TOKENS, CompletionRequest
from tests.browser.helpers import about, expect_step, open_details, press, saved_trace, set_settings, upload
from tests.served.llama_server import SLOTS, llama_server
from tests.support import paths, worst_logprob_error

# Each emoji is three tokens, and the model is unsure which to write.
CHAT = [
    {"role": "system", "content": "Reply in emoji."},
    {"role": "user", "content": "Hi"},
    {"role": "assistant", "content": "😘🎉"},
    {"role": "user", "content": "🐱"},
]
F16_ROUNDING = 0.03  # summed over a rollout of a few tokens


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with llama_server(tmp_path_factory.mktemp("llama")) as address:
        yield address


@pytest.fixture(scope="module")
def served(url):
    return semie.connect(url)


def test_log_probabilities_match_torch_with_emoji_and_fewer_slots_than_rollouts(served, plain):
    model, tokenizer = plain
    settings = {"rollouts": 2 * SLOTS, "budget": 1, "lookahead": 4, "max_tokens": 8, "temperature": 0.9, "seed": 1}
    trace = semie.decode(served, None, CHAT, judge="exact", **settings)
    assert (trace.served.kind, trace.served.tempered) == ("llama.cpp", False)
    assert list(trace.prompt_token_ids) == tokenizer.apply_chat_template(CHAT, add_generation_prompt=True)["input_ids"]
    assert any(tokenizer.decode(before).endswith("\ufffd") for before, _ in paths(trace))  # a step split an emoji
    assert min(candidate.logprob for _, candidate in paths(trace)) < -5
    assert worst_logprob_error(model, trace) < F16_ROUNDING
    assert trace.answer.text == tokenizer.decode(trace.answer.token_ids, skip_special_tokens=True).rstrip("\ufffd")


def test_an_unlikely_part_of_a_character_is_looked_up_beyond_the_top_tokens(served, plain):
    prompt = plain[1].apply_chat_template(CHAT, add_generation_prompt=True)["input_ids"]
    token = plain[1].convert_tokens_to_ids("Ç")  # the byte C7, which starts a rare letter
    with torch.no_grad():
        logprobs = plain[0](torch.tensor([prompt])).logits[0, -1].log_softmax(-1)
    assert (logprobs > logprobs[token]).sum() > TOP_TOKENS
    [drawn] = served._dialect.generate(CompletionRequest(tuple(prompt), (), limit=1), forced=token).drawn
    assert (drawn.token, drawn.logprob) == (token, pytest.approx(logprobs[token].item(), abs=F16_ROUNDING))


def test_greedy_equals_generate(served, plain):
    trace = semie.decode(served, None, CHAT, decoder="greedy", max_tokens=7)
    prompt = torch.tensor([trace.prompt_token_ids])
    generated = plain[0].generate(prompt, do_sample=False, max_new_tokens=7)[0, prompt.shape[1] :].tolist()
    assert (list(trace.answer.token_ids), trace.answer.finished) == (generated, generated[-1] == plain[1].eos_token_id)


def test_the_page_steps_a_served_chat(url, served, serve, visit):
    page = visit(serve(model=served.name, server=ModelServer(url), served=served.served).url)
    press(page, "settings")
    page.locator("#settings").get_by_role("tab", name="Chat").click()
    upload(page, "Open a file of messages", "chat.json", json.dumps(CHAT).encode())
    expect(page.locator("#prompt")).to_have_value("🐱")
    press(page, "settings")
    set_settings(page, **{"Lookahead L": 3, "Budget G": 1, "Judge/Meaning": "exact"})
    for number in (1, 2):
        press(page, "step")
        expect_step(page, number, number)
    expect(about(page)).to_contain_text("smol.gguf (served)")
    expect(open_details(page)).to_contain_text("Served by llama.cpp. Token entropies are lower bounds")
    trace = saved_trace(page)
    assert (trace.chat.messages, trace.prompt_token_ids) == (CHAT, served.encode(trace.chat))
    expect(page.locator(".s-tree")).to_contain_text(trace.steps[0].candidates[0].text)


def test_a_users_text_has_its_real_log_probabilities_and_its_turn_is_looked_for(served, plain):
    answer = "It is 3 + 4 = 9, said the zebra. So 9."
    trace = semie.decode(served, None, "What is 3 + 4?", prefix=answer, decoder="greedy", max_tokens=24)
    assert trace.answer.text.startswith(answer)
    assert min(candidate.logprob for _, candidate in paths(trace)) < -20  # far below the tokens that it lists
    assert worst_logprob_error(plain[0], trace) < 4 * F16_ROUNDING
    turns = semie.forks(served, None, "Reply with one word: is snow white?", "Yes.", judge="answer")
    assert (turns.sentences, turns.finished, [bool(own) for own in turns.outcomes]) == (["Yes."], True, [True, True])
