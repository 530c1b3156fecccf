"""A system prompt, earlier turns and thinking, from the caller to the trace."""

import json

import pytest
import torch
from tokenizers import decoders

import semie
from semie.answers.thinking import thinking_parts, without_thinking
from semie.bench.tasks.custom import one_question
from semie.chat import Chat, Message
from semie.engine.table import TableEngine
from semie.engine.transformer import TransformerEngine
from semie.forking.edits import branch_from_node
from semie.trace import AnswerForm
from semie.trace.file import trace_to_dict
from tests.support import finish, shape
from tests.tiny_models import tiny_model, tiny_tokenizer

CHAT = [
    {"role": "system", "content": "You are a pirate. Keep it short."},
    {"role": "user", "content": "My parrot is called Biscuit."},
    {"role": "assistant", "content": "A fine name, matey!"},
    {"role": "user", "content": "What is my parrot called?"},
]
TURNS = "{% for m in messages %}{{ dict(system='w5', user='w6', assistant='w7')[m.role] }} {{ m.content }} {% endfor %}"


def engine_with(template):
    tokenizer = tiny_tokenizer()
    tokenizer.chat_template = template
    return TransformerEngine(tiny_model(), tokenizer, "tiny")


def test_greedy_decoding_of_a_chat_equals_generate(plain):
    model, tokenizer = plain
    inputs = tokenizer.apply_chat_template(CHAT, add_generation_prompt=True, return_tensors="pt", return_dict=True)
    with torch.no_grad():
        expected = model.generate(**inputs, max_new_tokens=12, do_sample=False)[0].tolist()
    trace = semie.decode(model, tokenizer, CHAT, decoder="greedy", max_tokens=12)
    assert [*trace.prompt_token_ids, *trace.answer.token_ids] == expected
    beside = semie.stream(model, tokenizer, CHAT[1:], system=CHAT[0]["content"], decoder="greedy", max_tokens=12).trace
    assert (beside.prompt_token_ids, beside.settings) == (trace.prompt_token_ids, trace.settings)


def test_a_chat_is_kept_in_the_trace_and_goes_on_in_a_resumed_run_and_a_branch(tmp_path):
    engine = engine_with(TURNS + "w7 {{ 'w8' if enable_thinking else 'w9' }}")
    chat = [{"role": turn["role"], "content": f"w{10 + place}"} for place, turn in enumerate(CHAT)]
    whole = semie.decode(engine.model, engine.tokenizer, chat, think=True, judge="exact", max_tokens=10)
    assert whole.prompt_token_ids == (5, 10, 6, 11, 7, 12, 6, 13, 7, 8)
    semie.save_trace(whole, tmp_path / "chat.json")
    assert json.loads((tmp_path / "chat.json").read_text())["version"] == 2
    opened = semie.load_trace(tmp_path / "chat.json")
    assert opened == whole
    assert (opened.chat.messages, opened.chat.think) == (chat, "on")
    assert shape(semie.resume(engine.model, engine.tokenizer, opened, steps=1).finish()) == shape(whole)
    branch = semie.resume(engine.model, engine.tokenizer, branch_from_node(opened, 1)).finish()
    assert (branch.chat, branch.prompt_token_ids) == (whole.chat, whole.prompt_token_ids)


def test_a_chat_of_one_message_is_a_plain_prompt():
    engine = engine_with(TURNS)

    def document(prompt, **settings):
        return trace_to_dict(
            semie.stream(engine.model, engine.tokenizer, prompt, judge="exact", max_tokens=5, **settings).trace
        )

    assert document(CHAT[-1:]) == document(CHAT[-1]["content"])


@pytest.mark.parametrize("variable", ["enable_thinking", "thinking"])
def test_thinking_is_switched_or_left_to_the_template(variable):
    engine = engine_with(f"{{{{ 'w7' if {variable} is undefined else 'w8' if {variable} else 'w9' }}}}")
    assert [engine.encode(Chat("w10", think=think)) for think in (None, "on", "off")] == [(7,), (8,), (9,)]


def test_a_template_that_writes_the_date_writes_the_same_one_every_day():
    assert engine_with("w{{ strftime_now('%d') }} w{{ strftime_now('%y') }}").encode("w10") == (26, 24)


@pytest.mark.parametrize(
    ("template", "chat", "message"),
    [
        (TURNS, Chat("w10", think="off"), "of tiny has no switch for thinking"),
        (None, Chat("w10", system="w11"), "tiny has no chat template"),
        ("{{ messages[-1].content }}", Chat("w10", system="w11"), "leaves out a system prompt"),
        ("{{ messages[-1].content }}", Chat("w10", (Message("assistant", "w11"),)), "the earlier assistant messages"),
        ("{{ raise_exception('System role not supported') }}", Chat("w10"), "failed: System role not supported"),
        ("{% if %}", Chat("w10"), "The chat template of tiny failed"),
    ],
)
def test_what_the_model_would_not_be_shown_is_refused_by_name(template, chat, message):
    with pytest.raises(semie.SemieError, match=message):
        engine_with(template).encode(chat)


@pytest.mark.parametrize(
    ("prompt", "settings", "message"),
    [
        ([], {}, "from 1 to 1,000 messages"),
        (CHAT[-1], {}, "text or a list of messages, not a dict"),
        (["one", "two"], {}, "Message 1 must be like"),
        (CHAT[:3], {}, "The last message is the assistant's"),
        ([{"role": "tool", "content": "4"}, *CHAT], {}, "Message 1 has the role 'tool'"),
        ([*CHAT, {"role": "user"}], {}, 'Message 5 has no "content"'),
        ([{"role": "assistant", "content": "", "tool_calls": [{}]}, *CHAT], {}, "Message 1 has tool_calls"),
        ([{"role": "user", "content": [{"type": "image_url"}]}], {}, "holds 'image_url'"),
        ([{"role": "user", "content": "a" * 60_000}] * 2, {}, "120,000 characters"),
        ([{"role": "user", "content": " "}], {}, "The prompt is empty"),
        (CHAT, {"system": "Another."}, "two system prompts"),
        ("Hello", {"system": "\ud83d"}, "system prompt is not valid Unicode"),
        ("Hello", {"think": "high"}, "one of on, off"),
    ],
)
def test_a_bad_chat_is_named(prompt, settings, message):
    with pytest.raises(semie.SemieError, match=message):
        semie.stream(None, None, prompt, **settings)


@pytest.mark.parametrize(
    ("before", "text", "parts"),
    [
        ("", "Hm <think>so</think> 4", [("Hm ", False), ("<think>so</think>", True), (" 4", False)]),
        ("<think>\nOne,", " two", [(" two", True)]),
        ("<think>One</th", "ink> 4", [("ink>", True), (" 4", False)]),
        ("[THINK]a[/THINK]", " 4", [(" 4", False)]),
        ("", "so</think>4", [("so</think>", True), ("4", False)]),
    ],
)
def test_a_rollout_is_cut_where_the_thinking_ends(before, text, parts):
    assert thinking_parts(text, before) == parts


@pytest.mark.parametrize(
    "pieces",
    [
        ["[THINK]", "w20", "[/THINK]", "w21"],
        ["<|channel>", "thought", "w20", "<channel|>", "w21"],
        ["<|channel|>", "analysis", "<|message|>", "w20", "<|end|>", "<|channel|>", "final", "<|message|>", "w21"],
    ],
)
def test_thinking_is_found_where_its_tags_are_special_tokens(pieces):
    tokenizer = tiny_tokenizer()
    tokenizer.backend_tokenizer.decoder = decoders.Fuse()
    tokenizer.add_tokens([piece for piece in pieces if piece.isalpha()])
    tokenizer.add_tokens([piece for piece in pieces if not piece.isalnum()], special_tokens=True)
    text = TransformerEngine(tiny_model(), tokenizer).decode(tokenizer.convert_tokens_to_ids([*pieces, "<end>"]))
    assert "w20" in text and without_thinking(text) == "w21"


@pytest.mark.parametrize("decoder", ["self-consistency", "adaptive-consistency", "semie-plus"])
def test_thinking_that_never_ends_has_no_vote_and_is_never_right(decoder):
    engine = TableEngine.from_texts({("So", " it is 7."): 0.7, ("7?", "</think>", "It is 12."): 0.3})
    engine.opening = lambda prompt: "<think>\n"
    trace = finish(engine, decoder=decoder, budget=9, rollouts=9, seed=1, answer_form=AnswerForm("number"))
    assert {beam.text for beam in trace.final_beams} == {"<think>\nSo it is 7.", "<think>\n7?</think>It is 12."}
    assert trace.answer.text.endswith("12.")
    task, problem = one_question("7")
    assert not any(task.grade(problem, beam.text).right for beam in trace.final_beams)


def test_a_template_that_opens_the_thinking_changes_no_token_and_marks_the_whole_reply(tmp_path):
    engine = engine_with("{{ messages[0].content }} <think>\n\n")
    engine.tokenizer.add_tokens(["<think>"])
    engine.model.resize_token_embeddings(len(engine.tokenizer), mean_resizing=False)
    read = []
    search = {"judge": lambda a, b: read.extend([a, b]) or False, "view": "full", "max_tokens": 10}
    trace = semie.decode(engine.model, engine.tokenizer, "w10", **search)
    assert trace.answer.text == "<think>" + engine.decode(trace.answer.token_ids)
    assert without_thinking(trace.answer.text) == ""
    assert read and not any("<think>" in text for text in read)
    semie.save_trace(trace, tmp_path / "run.json")
    assert semie.load_trace(tmp_path / "run.json") == trace and trace_to_dict(trace)["version"] == 2
    again = semie.resume(engine.model, engine.tokenizer, trace, steps=1, judge=search["judge"]).finish()
    assert again.answer.text == trace.answer.text
