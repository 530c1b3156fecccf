"""Reads a chat route's reply, in the shapes that hosted services give it."""

import json
from dataclasses import dataclass
from typing import Any

from semie.errors import SemieError

_NOT_LISTED = -9999  # what OpenAI writes for a token outside its twenty likeliest
_CUT = ("length", "model_length")  # finish reasons of a cut answer; the second is Mistral's, for a full context
_HIGHEST_LOGPROB = -1e-9  # the highest log probability reported, since 0 stands for unknown


@dataclass(frozen=True)
class ChatReply:
    text: str  # including any thinking that the server shows
    ended: bool = True  # true if the model ended it, false if it was cut at the limit
    thought: bool = False  # whether the model thought, visibly or not
    written: int | None = None  # tokens written, including thinking
    read: int | None = None  # tokens of the prompt that the server read
    logprob: float = 0.0  # of the text without its end token, or 0 if it is not known


# Worded as a refusal, which is how votes and grades count it.
FILTERED = ChatReply("I cannot answer: the server's content filter stopped this reply.")


def read_reply(reply: Any) -> ChatReply:
    """Turns a chat completion's JSON into a `ChatReply`. Thinking that came separately is put in <think> tags."""
    choice, usage = reply["choices"][0], reply.get("usage") or {}
    if (reason := choice["finish_reason"]) in (None, "abort", "error"):
        raise SemieError(f"The model server gave up in the middle of an answer (finish_reason {json.dumps(reason)}).")
    if reason.startswith(("content_filter", "refusal")):
        return FILTERED
    message, ended = choice.get("message") or {}, reason not in _CUT
    text = _text(content := message.get("content")) or message.get("refusal") or ""
    blocks = [_text(block.get("thinking")) for block in content] if isinstance(content, list) else []
    if thinking := message.get("reasoning_content") or message.get("reasoning") or "".join(blocks):
        text = "<think>" + thinking + ("</think>" + text if text or ended else "")

    read, shown, total = (int(usage.get(f"{part}_tokens") or 0) for part in ("prompt", "completion", "total"))
    written = max(shown, total - read if read else 0)  # Gemini counts its thinking only in the total
    hidden = written > shown or (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    thought = bool(hidden or text.lstrip().startswith("<think>") or not (text or ended))

    logprobs = [float(each["logprob"]) for each in (choice.get("logprobs") or {}).get("content") or ()]
    is_scored = logprobs and min(logprobs) > _NOT_LISTED and not thought  # no server scores hidden thinking
    logprob = min(sum(logprobs), _HIGHEST_LOGPROB) if is_scored else 0.0
    return ChatReply(text.encode(errors="replace").decode(), ended, thought, written or None, read or None, logprob)


def _text(content: Any) -> str:
    """Returns the text of a message's content, which Mistral sends as a list of blocks."""
    return "".join(block.get("text", "") for block in content) if isinstance(content, list) else content or ""
