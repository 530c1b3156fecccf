"""Turns tokens into pieces of text that join to exactly the decoded whole."""

from collections.abc import Callable

from semie.trace import Tokens

Decode = Callable[[Tokens], str]

_BROKEN = "\ufffd"
_CONTEXT_TOKENS = 12
_BYTES_IN_A_CHARACTER = 4


def piece(decode: Decode, before: Tokens, new: Tokens) -> str:
    """Returns the text that `new` adds to `before`.

    It is decoded after some context, because many tokenizers drop a piece's leading space. The context is short so that
    the cost does not grow with the run.
    """
    context = _context(decode, before)
    return _whole_characters(decode, context + new)[len(_whole_characters(decode, context)) :]


def _context(decode: Decode, before: Tokens) -> Tokens:
    """Returns the last few tokens of `before`, starting at a character boundary."""
    for extra in range(_BYTES_IN_A_CHARACTER):
        window = before[-(_CONTEXT_TOKENS + extra) :]
        if _whole_characters(decode, window)[:1] not in ("", _BROKEN):
            return window
    return before


def _whole_characters(decode: Decode, tokens: Tokens) -> str:
    text = decode(tokens)
    if not text.endswith(_BROKEN):
        return text
    # One unfinished character makes a byte-fallback tokenizer garble the whole run of bytes before it.
    shorter = (decode(tokens[:-dropped]) for dropped in range(1, _BYTES_IN_A_CHARACTER))
    return max((version.rstrip(_BROKEN) for version in (text, *shorter)), key=lambda v: len(v.replace(_BROKEN, "")))
