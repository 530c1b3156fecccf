"""Writes a chat in a model's own format, and refuses what its template would leave out."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

from semie.answers.thinking import TAG_TOKEN
from semie.chat import Chat, Message
from semie.errors import SemieError
from semie.trace import Tokens

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

# Some templates write today's date, so the same seed would give another run tomorrow. They get this date instead, which
# is the default in Llama 3's template.
_TODAY = datetime(2024, 7, 26)
_READS_THE_CLOCK = re.compile(r"""strftime_now\(\s*(['"])(.*?)\1\s*\)""")


def chat_tokens(tokenizer: "PreTrainedTokenizerBase", chat: Chat, model: str) -> Tokens:
    """Returns a chat's tokens under the model's template. A model with no template takes only a bare prompt."""
    if not tokenizer.chat_template:
        if chat != Chat(chat.prompt):
            raise SemieError(
                f"{model} has no chat template, so you cannot give it a system prompt, earlier messages or the "
                "setting think."
            )
        return tuple(tokenizer.encode(chat.prompt, verbose=False))

    def write(chat: Chat) -> str:
        try:
            template = _READS_THE_CLOCK.sub(lambda call: repr(_TODAY.strftime(call[2])), tokenizer.get_chat_template())
            variables: dict[str, Any] = {"chat_template": template, **chat.switches}
            text = tokenizer.apply_chat_template(chat.messages, add_generation_prompt=True, tokenize=False, **variables)
        except Exception as error:  # a template is a program, and can fail in any way
            raise SemieError(f"The chat template of {model} failed: {error}") from None
        return str(text)

    # The template writes its own start token.
    return tuple(tokenizer.encode(written_whole(chat, write, model), add_special_tokens=False, verbose=False))


def hidden_tokens(tokenizer: "PreTrainedTokenizerBase") -> frozenset[int]:
    """Returns the special tokens to leave out when decoding, for a tokenizer whose thinking tags are special too.

    Those tags must stay visible. For any other tokenizer the set is empty, and it skips its special tokens itself.
    """
    try:
        special = {token: added.content for token, added in tokenizer.added_tokens_decoder.items() if added.special}
    except NotImplementedError:  # mistral-common's tokenizer has no such mapping
        special = {token: tokenizer.convert_ids_to_tokens(token) for token in tokenizer.all_special_ids}
    others = frozenset(token for token, text in special.items() if not TAG_TOKEN.fullmatch(text))
    return others if len(others) < len(special) else frozenset()


def written_whole(chat: Chat, write: Callable[[Chat], str], model: str) -> str:
    """Returns `write(chat)`, or raises if the template leaves out a part of the chat.

    A template silently ignores what it does not know, so each part is changed in turn to see that the text changes.
    """
    text = write(chat)
    if chat.think and write(replace(chat, think="off" if chat.think == "on" else "on")) == text:
        raise SemieError(f"The chat template of {model} has no switch for thinking. Leave think unset.")
    if chat.system and write(replace(chat, system=f"{chat.system} Changed.")) == text:
        raise SemieError(f"The chat template of {model} leaves out a system prompt. Put its text in the prompt.")
    for role in dict.fromkeys(message.role for message in chat.earlier):
        changed = tuple(Message(role, f"{m.content} Changed.") if m.role == role else m for m in chat.earlier)
        if write(replace(chat, earlier=changed)) == text:
            raise SemieError(f"The chat template of {model} leaves out the earlier {role} messages.")
    return text
