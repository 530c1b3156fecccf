"""Separates a reasoning model's answer from its thinking."""

import re

_NAMES = "(?:think|thinking|thought|reasoning|seed:think)"
# After the usual tags come Magistral's, Command's, Gemma's and gpt-oss's.
_OPENS = re.compile(
    rf"<{_NAMES}>|\[think\]|<\|start_thinking\|>|<\|channel>thought|<\|channel\|>analysis<\|message\|>", re.IGNORECASE
)
_CLOSES = re.compile(
    rf"</{_NAMES}>|\[/think\]|<\|end_thinking\|>|<channel\|>|<\|channel\|>final<\|message\|>", re.IGNORECASE
)
# The tokens of those tags. A tokenizer may count them as special, and hide them.
TAG_TOKEN = re.compile(
    rf"</?{_NAMES}>|\[/?think\]|<\|(?:start|end)_thinking\|>|<\|channel\|?>|<channel\|>|<\|message\|>", re.IGNORECASE
)


def without_thinking(response: str) -> str:
    """Empty if the thinking never ends."""
    return "".join(text for text, is_thinking in thinking_parts(response) if not is_thinking).strip()


def thinking_parts(text: str, before: str = "") -> list[tuple[str, bool]]:
    """`text` in pieces, each with whether it is thinking. `before` is the response so far.

    A response from elsewhere may lack the opening tag that its chat template wrote, so the closing one is enough.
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
    """The tag, and the space after it, if the prompt ends by opening a block of thinking."""
    last = [match for match in _OPENS.finditer(prompt) if not prompt[match.end() :].strip()]
    return prompt[last[0].start() :] if last else ""
