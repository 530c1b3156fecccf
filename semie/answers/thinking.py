"""Separates a reasoning model's answer from its thinking."""

import re

_NAMES = "(?:think|thinking|thought|reasoning|seed:think)"
# The usual tags, then those of Magistral, Command, Gemma and gpt-oss.
_OPENS = re.compile(
    rf"<{_NAMES}>|\[think\]|<\|start_thinking\|>|<\|channel>thought|<\|channel\|>analysis<\|message\|>", re.IGNORECASE
)
_CLOSES = re.compile(
    rf"</{_NAMES}>|\[/think\]|<\|end_thinking\|>|<channel\|>|<\|channel\|>final<\|message\|>", re.IGNORECASE
)
# The tokens that make up those tags. A tokenizer may treat them as special tokens, and omit them when decoding.
TAG_TOKEN = re.compile(
    rf"</?{_NAMES}>|\[/?think\]|<\|(?:start|end)_thinking\|>|<\|channel\|?>|<channel\|>|<\|message\|>", re.IGNORECASE
)


def without_thinking(response: str) -> str:
    """Returns the response with its thinking removed. A block of thinking that is never closed runs to the end."""
    return "".join(text for text, is_thinking in thinking_parts(response) if not is_thinking).strip()


def thinking_parts(text: str, before: str = "") -> list[tuple[str, bool]]:
    """Splits `text` into (piece, whether it is thinking) pairs. `before` is the part of the response that precedes it.

    A closing tag alone also marks thinking, because an imported response may lack the opening tag that its chat
    template wrote.
    """
    whole, start = before + text, 0
    spans: list[tuple[int, int, bool]] = []
    for closing in (*_CLOSES.finditer(whole), None):
        end = closing.end() if closing else len(whole)
        opening = _OPENS.search(whole, start, end)
        thinking_from = opening.start() if opening else start if closing else end
        spans += [(start, thinking_from, False), (thinking_from, end, True)]
        start = end
    return [(piece, is_thinking) for low, high, is_thinking in spans if (piece := whole[max(low, len(before)) : high])]


def opening_tag(prompt: str) -> str:
    """Returns the opening tag of thinking that the prompt ends with, and any whitespace after it, or else ""."""
    last = [match for match in _OPENS.finditer(prompt) if not prompt[match.end() :].strip()]
    return prompt[last[0].start() :] if last else ""
