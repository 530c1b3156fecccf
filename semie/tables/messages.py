"""Reads a chat from a file: a JSON list of messages, a request's body that holds one, or one message a line."""

from pathlib import Path
from typing import Any

from semie.chat import Message, checked_messages
from semie.errors import SemieError
from semie.files import read_bytes
from semie.tables.json_records import json_values
from semie.tables.reader import log_warnings
from semie.tables.text import cleaned, decode

_MAX_MEGABYTES = 2


def read_messages(path: Path) -> list[Message]:
    return parse_messages(read_bytes(path, _MAX_MEGABYTES * 10**6), str(path))


def parse_messages(data: bytes, name: str) -> list[Message]:
    if len(data) > _MAX_MEGABYTES * 10**6:
        raise SemieError(f"{name} is over the limit of {_MAX_MEGABYTES} MB for a chat.")
    text, warnings = decode(data, name)
    log_warnings(warnings)
    items = [value for _, value in json_values(cleaned(text, name), name)]
    try:
        return checked_messages(_unwrapped(items))
    except SemieError as error:
        raise SemieError(f"{name}: {error}") from None


def _unwrapped(items: list[Any]) -> list[Any]:
    if not any(isinstance(item, list) or (isinstance(item, dict) and "messages" in item) for item in items):
        return items
    if len(items) > 1:
        raise SemieError("It holds several chats. Give one.")
    [body] = items
    if isinstance(body, list):
        return _unwrapped(body)
    if not isinstance(body["messages"], list):
        raise SemieError('Its "messages" are not a list.')
    if body.get("tools"):
        raise SemieError("It has tools. Only text can be given to the model.")
    system = [{"role": "system", "content": body["system"]}] if body.get("system") else []
    return system + body["messages"]
