"""Turns a JSON source into readable statements, with each value labelled by its keys."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from semie.questions.statements import Statement, sentence_spans

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[\[\]{}]|[^\s\[\]{},:"]+')
_LITERALS = {"true": "yes", "false": "no", "null": "unknown"}
_LONGEST_RECORD = 260  # an object or a list of up to this many characters becomes a single statement
_LONGEST_NAME = 50


@dataclass(frozen=True)
class _Value:
    """A parsed JSON value, with its position in the text."""

    key: str
    start: int  # the offset of its key, or of the value if it has no key
    end: int
    token: re.Match[str]  # the literal, or the opening bracket
    members: tuple["_Value", ...] = ()

    @property
    def words(self) -> str:
        is_nested = self.token[0] in "[{"
        return "; ".join(each.named for each in self.members) if is_nested else _in_words(self.token[0])

    @property
    def named(self) -> str:
        words = f"({self.words})" if self.members else self.words or "none"
        return f"{self.key}: {words}" if self.key else words


def json_statements(text: str) -> list[Statement] | None:
    """Returns the statements of a JSON object or list, or of several in a row. Returns None for any other text."""
    decoder, at = json.JSONDecoder(), 0
    try:
        while opening := re.compile(r"\S").search(text, at):
            if opening[0] not in "[{":
                return None
            at = decoder.raw_decode(text, opening.start())[1]
        return [each for value in _values(_TOKEN.finditer(text), False)[0] for each in _statements(value, ())]
    except (ValueError, RecursionError):
        return None


def _values(tokens: Iterator[re.Match[str]], have_keys: bool) -> tuple[tuple[_Value, ...], int]:
    """Parses the values up to the next closing bracket, and returns them with the offset just after that bracket."""
    values: list[_Value] = []
    for first in tokens:
        if first[0] in "]}":
            return tuple(values), first.end()
        token = next(tokens) if have_keys else first
        members, end = _values(tokens, token[0] == "{") if token[0] in "[{" else ((), token.end())
        key = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_", " ", _in_words(first[0])).lower() if have_keys else ""
        values.append(_Value(key[:_LONGEST_NAME], first.start(), end, token, members))
    return tuple(values), 0


def _statements(value: _Value, headings: tuple[str, ...]) -> Iterator[Statement]:
    """Yields one statement for a short value, one for each sentence of a long string, or else those of its members."""
    inner = (*headings, value.key)[-3:] if value.key else headings
    if value.end - value.start <= _LONGEST_RECORD:
        yield Statement(value.start, value.end, value.named if value.key else value.words, headings, value.start)
    elif value.token[0].startswith('"'):
        # Replace each two-character escape for whitespace with two spaces, so that offsets do not change.
        written = re.sub(r"\\.", lambda escape: "  " if escape[0][1] in "nrt" else escape[0], value.token[0][1:-1])
        offset = value.token.start() + 1
        for start, end in sentence_spans(written, offset):
            yield Statement(start, end, _in_words(f'"{written[start - offset : end - offset]}"'), inner, value.start)
    else:
        for at, member in enumerate(value.members):
            # A record in a list has no key, so its first field serves as the heading for its other fields.
            is_named = at and not value.key and value.start and len(name := value.members[0].named) <= _LONGEST_NAME
            yield from _statements(member, (*inner, name) if is_named else inner)


def _in_words(token: str) -> str:
    if not token.startswith('"'):
        return _LITERALS.get(token, token)
    try:
        return " ".join(json.loads(token).encode(errors="replace").decode().split())
    except ValueError:  # a long string was cut inside an escape
        return token[1:-1]
