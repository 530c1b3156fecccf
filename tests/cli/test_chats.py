import json

import pytest

from semie.chat import Message
from semie.errors import SemieError
from semie.models import Models
from semie.tables.messages import read_messages
from semie.trace.file import load_trace
from tests.tiny_models import tiny_model, tiny_tokenizer

CHAT = [
    {"role": "system", "content": "w10"},
    {"role": "user", "content": " é\n"},
    {"role": "assistant", "content": "w12"},
    {"role": "user", "content": "w13"},
]
PARTS = [{"role": turn["role"], "content": [{"type": "text", "text": turn["content"]}]} for turn in CHAT]


@pytest.fixture
def model(tmp_path, monkeypatch, semie_cli):
    """The template writes w8 to think and w9 not to, then each message."""
    monkeypatch.setattr("semie.cli.options.Models", Models)  # the shared ones keep the 135M
    tokenizer = tiny_tokenizer()
    tokenizer.chat_template = "{{ 'w8' if enable_thinking else 'w9' }} {{ messages | join(' ', 'content') }}"
    tokenizer.save_pretrained(tmp_path / "model")
    tiny_model().save_pretrained(tmp_path / "model")
    return "--model", tmp_path / "model", "--max-tokens", 5


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(CHAT, indent=2, ensure_ascii=False).replace("\n", "\r\n").encode("utf-16"),
        f"```json\n{json.dumps(CHAT)}\n```\n".encode(),
        "\n".join(map(json.dumps, CHAT)).encode(),
        json.dumps({"model": "m", "messages": PARTS, "stop": ["x"]}).encode(),
        json.dumps({"system": "w10", "messages": CHAT[1:]}).encode(),
        json.dumps([CHAT[0] | {"role": "Developer"}, *(turn | {"tool_calls": None} for turn in CHAT[1:])]).encode(),
    ],
)
def test_a_chat_is_read_as_clients_and_editors_save_it(tmp_path, data):
    (tmp_path / "chat.json").write_bytes(data)
    assert read_messages(tmp_path / "chat.json") == [Message(**turn) for turn in CHAT]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(CHAT)[:-9], "line 1: not valid JSON"),
        (json.dumps({"messages": CHAT}) * 2, "several chats"),
        (json.dumps(CHAT) * 2, "several chats"),
        (json.dumps({"messages": CHAT, "tools": [{}]}), "has tools"),
        ('[{"from": "human", "value": "Hi"}]', 'chat.json: Message 1 has no "role"'),
        (" " * 2_000_001, "limit of 2 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_is_not_one_chat_is_refused(tmp_path, text, message):
    (tmp_path / "chat.json").write_text(text)
    with pytest.raises(SemieError, match=message):
        read_messages(tmp_path / "chat.json")


def test_run_takes_a_file_of_messages_in_place_of_the_prompt(semie_cli, model, tmp_path):
    file = tmp_path / "chat.json"
    file.write_text(json.dumps(CHAT))
    code, out, _ = semie_cli("run", "--messages", file, "--think", "on", "--judge", "exact", "--json", *model)
    assert code == 0 and json.loads(out)["prompt_token_ids"] == [8, 10, 4, 12, 13]
    for words, message in [
        (["w10", "--messages", file], "not allowed with"),
        ([], "PROMPT --messages"),
        (["--messages", file, "--out", file], "overwrite an input"),
        (["--messages", file, "--system", "w11"], "two system prompts"),
    ]:
        code, _, error = semie_cli("run", *words, *model)
        assert code == 2 and message in error


def test_ask_uses_the_system_prompt_and_does_not_mix_two(semie_cli, model, tmp_path):
    (tmp_path / "questions.txt").write_text("w20\n")

    def ask(name, system):
        return semie_cli("ask", tmp_path / "questions.txt", "--out", tmp_path / name, "--system", system, *model)

    assert ask("one.jsonl", "w10")[0] == ask("two.jsonl", "w11")[0] == 0
    one, two = (json.loads((tmp_path / name).read_text().splitlines()[0]) for name in ("one.jsonl", "two.jsonl"))
    assert one["settings"]["system"] == "w10" and one["logprob"] != two["logprob"]
    assert "system w10 (now w11)" in ask("one.jsonl", "w11")[2]


def test_a_benchmark_has_a_system_prompt_and_can_vary_the_thinking(semie_cli, model, tmp_path):
    (tmp_path / "problems.csv").write_text("question,answer\nw20,7\n")
    plan = "--dataset", f"custom={tmp_path / 'problems.csv'}", "--decoders", "greedy", "--budgets", 1
    code, *_ = semie_cli("bench", *plan, "--system", "w10", "--vary", "think=on,off", "--out", tmp_path / "out", *model)
    starts = sorted(load_trace(file).prompt_token_ids[:3] for file in (tmp_path / "out/traces").iterdir())
    assert (code, starts) == (0, [(8, 10, 20), (9, 10, 20)])
    assert json.loads((tmp_path / "out/plan.json").read_text())["version"] == 2
