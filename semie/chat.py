"""The input to a model: a single prompt, or a list of chat messages that ends with the user's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from semie.errors import SemieError
from semie.settings import MAX_PROMPT_CHARACTERS, Settings, check_prompt, check_text

MAX_MESSAGES = 1000

Role = Literal["system", "user", "assistant"]
_ROLES: dict[str, Role] = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}
# Messages with these keys are refused. A chat template would render them, so dropping them would change the prompt.
_NOT_TEXT = ("tool_calls", "function_call", "images", "audio")


@dataclass(frozen=True)
class Message:
    role: Role
    content: str


# A prompt in the forms that callers may pass: a string, or a list of messages.
Prompt = str | Sequence[Message | Mapping[str, Any]]


@dataclass(frozen=True)
class Chat:
    """Everything that a chat template needs: the messages, the system prompt, and whether the model should think."""

    prompt: str  # the user's last message
    earlier: tuple[Message, ...] = ()
    system: str | None = None  # None leaves the template's default system prompt
    think: str | None = None  # "on" or "off"; None leaves the template's default

    @staticmethod
    def of(prompt: str | Chat) -> Chat:
        return Chat(prompt) if isinstance(prompt, str) else prompt

    @property
    def messages(self) -> list[dict[str, str]]:
        system = () if self.system is None else (Message("system", self.system),)
        return [dict(vars(message)) for message in (*system, *self.earlier, Message("user", self.prompt))]

    @property
    def switches(self) -> dict[str, bool]:
        """The template variables that turn thinking on or off.

        Both are set, because Qwen, SmolLM and GLM read `enable_thinking`, and Granite and DeepSeek read `thinking`.
        """
        return {} if self.think is None else dict.fromkeys(("enable_thinking", "thinking"), self.think == "on")


def chat_from(prompt: Prompt, settings: Settings) -> Chat:
    """Validates a caller's prompt and returns it as a Chat. A leading system message becomes the system prompt."""
    if not isinstance(prompt, list | tuple):
        if prompt is not None and not isinstance(prompt, str):
            raise SemieError(f"The prompt must be text or a list of messages, not a {type(prompt).__name__}.")
        check_prompt(prompt)
        return Chat(prompt, (), settings.system, settings.think)
    *earlier, last = checked_messages(prompt)
    chat = Chat(last.content, tuple(earlier), settings.system, settings.think)
    if not earlier or earlier[0].role != "system":
        return chat
    if settings.system not in (None, earlier[0].content):
        raise SemieError("There are two system prompts: one in the messages, and one beside them. Drop one.")
    return replace(chat, earlier=chat.earlier[1:], system=earlier[0].content)


def checked_messages(items: Sequence[Any]) -> list[Message]:
    """Converts `items` to Messages.

    Raises a SemieError if they are malformed, too long, or do not end with the user's.
    """
    if not 0 < len(items) <= MAX_MESSAGES:
        raise SemieError(f"A chat must have from 1 to {MAX_MESSAGES:,} messages, not {len(items):,}.")
    messages = [_message(item, f"Message {number}") for number, item in enumerate(items, 1)]
    if (length := sum(len(message.content) for message in messages)) > MAX_PROMPT_CHARACTERS:
        raise SemieError(f"The messages have {length:,} characters; the limit is {MAX_PROMPT_CHARACTERS:,}.")
    if messages[-1].role != "user":
        raise SemieError(
            f"The last message is the {messages[-1].role}'s. End with the user's, which the model answers."
        )
    check_prompt(messages[-1].content)
    return messages


def _message(item: Any, name: str) -> Message:
    if isinstance(item, Message):
        item = vars(item)
    if not isinstance(item, Mapping):
        raise SemieError(f'{name} must be like {{"role": "user", "content": "…"}}, not {item!r:.40}.')
    for key in filter(item.get, _NOT_TEXT):
        raise SemieError(f"{name} has {key}. Only text can be given to the model.")
    for key in ("role", "content"):
        if item.get(key) is None:
            raise SemieError(f'{name} has no "{key}".')
    if (role := _ROLES.get(str(item["role"]).strip().lower())) is None:
        raise SemieError(f"{name} has the role {item['role']!r:.40}. The roles are system, user and assistant.")
    parts = item["content"] if isinstance(item["content"], list | tuple) else [item["content"]]
    content = "\n".join(_text(part, name) for part in parts)
    check_text(content, name)
    return Message(role, content)


def _text(part: Any, name: str) -> str:
    text = part.get("text") if isinstance(part, Mapping) else part
    if not isinstance(text, str):
        kind = part.get("type", part) if isinstance(part, Mapping) else part
        raise SemieError(f"{name} holds {kind!r:.40}. Only text can be given to the model.")
    return text
