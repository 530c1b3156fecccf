"""Separates a reasoning model's answer from its thinking."""

import re

_OPENS = re.compile(r"<(?:think|thinking|thought|reasoning)>|\[think\]", re.IGNORECASE)
_CLOSES = re.compile(r"</(?:think|thinking|thought|reasoning)>|\[/think\]", re.IGNORECASE)


def without_thinking(response: str) -> str:
    """Empty if the thinking never ends. A chat template may write the opening tag, so the closing one is enough."""
    *closed, rest = _CLOSES.split(response)
    before = [_OPENS.split(piece)[0] for piece in closed if _OPENS.search(piece)]
    return "".join([*before, _OPENS.split(rest)[0]]).strip()


def opening_tag(prompt: str) -> str:
    """The tag, and the space after it, if the prompt ends by opening a block of thinking."""
    last = [match for match in _OPENS.finditer(prompt) if not prompt[match.end() :].strip()]
    return prompt[last[0].start() :] if last else ""
