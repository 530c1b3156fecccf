"""Prints the type of every action's reply as TypeScript, so that it is written only once, in Python."""

import dataclasses
import json
import typing
from collections.abc import Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, Literal, NotRequired, get_args, get_origin, get_type_hints

from pydantic import BaseModel
from typing_extensions import is_typeddict

import semie.app.tabs  # noqa: F401  (importing registers the actions)
from semie.app.form import FormSpec
from semie.app.server.actions import ACTIONS, Upload
from semie.explain.rejudge import Change
from semie.view.frame_types import AllFrames, Flow, NewFrames

PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null", Any: "any"}
classes: dict[str, type] = {}
interfaces: list[str] = []


def spelled(hint: Any) -> str:
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Literal:
        return " | ".join(map(json.dumps, parts))
    if origin in (typing.Annotated, NotRequired):
        return spelled(parts[0])
    if origin in (UnionType, typing.Union):
        return " | ".join(map(spelled, parts))
    if origin in (dict, Mapping):
        return f"Record<string, {spelled(parts[1])}>"
    if origin in (list, Sequence) or (origin is tuple and parts[-1] is ...):
        return f"({spelled(parts[0])})[]"
    if origin is tuple:
        return f"[{', '.join(map(spelled, parts))}]"
    return PLAIN.get(hint) or declared(hint)


def declared(record: type) -> str:
    assert is_typeddict(record) or dataclasses.is_dataclass(record) or issubclass(record, BaseModel), record
    if record.__name__ not in classes:
        classes[record.__name__] = record
        hints = get_type_hints(record, include_extras=True)
        optional = {name for name, hint in hints.items() if get_origin(hint) is NotRequired}
        if fields := getattr(record, "model_fields", None):  # the browser sends these, and may leave out a default
            hints = {name: hints[name] for name in fields}
            optional = {name for name, field in fields.items() if not field.is_required()}
        members = [f"  {name}{'?' * (name in optional)}: {spelled(hint)};\n" for name, hint in hints.items()]
        interfaces.append(f"interface {record.__name__} {{\n{''.join(members)}}}")
    assert classes[record.__name__] is record, f"two replies are named {record.__name__}"
    return record.__name__


if __name__ == "__main__":
    replies = [f'  "{name}": {spelled(get_type_hints(each)["return"])};' for name, each in ACTIONS.items()]
    for record in (FormSpec, Upload, Change, AllFrames, NewFrames):
        declared(record)
    print(*interfaces, f"type Flow = {spelled(Flow)};", "interface Replies {", *replies, "}", sep="\n")
