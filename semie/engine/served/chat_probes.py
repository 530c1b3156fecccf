"""Finds out which fields a chat route accepts and obeys, by trying them.

Error messages cannot tell this, because every service words them differently.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from semie.engine.served.chat_reply import ChatReply
from semie.engine.served.client import Declined
from semie.errors import SemieError

_OPTIONAL_FIELDS = ("temperature", "top_p", "seed", "logprobs")
# The ways to switch thinking on: OpenAI's, then Anthropic's newer and older. Each is (field, value, invalid value). A
# server that also accepts the invalid value is ignoring the field.
_THINKING_SWITCHES: tuple[tuple[str, Any, Any], ...] = (
    ("reasoning_effort", "medium", "no-such-effort"),
    ("thinking", {"type": "adaptive"}, {"type": "no-such-type"}),
    ("thinking", {"type": "enabled", "budget_tokens": 4000}, {"type": "no-such-type"}),
)


@dataclass(frozen=True)
class RequestForm:
    """What a request holds besides the model and the messages."""

    fields: tuple[str, ...]  # the first is the server's name for the limit on the length
    switch: Mapping[str, Any] = field(default_factory=dict)  # the fields that switch thinking on or off


SayHello = Callable[[RequestForm], ChatReply]  # raises Declined if the server does not take that form


def plain_form(say_hello: SayHello) -> tuple[RequestForm, ChatReply]:
    """Returns the form with every field that the model takes, and one of its replies."""
    form = RequestForm(("max_tokens", *_OPTIONAL_FIELDS))
    if reply := _reply_if_taken(say_hello, form):
        return form, reply
    form = RequestForm(("max_tokens",))
    if not (reply := _reply_if_taken(say_hello, form)):
        form = RequestForm(("max_completion_tokens",))
        reply = say_hello(form)
    return _with_optional_fields(say_hello, form, _OPTIONAL_FIELDS), reply


def thinking_form(say_hello: SayHello, plain: RequestForm, name: str) -> RequestForm:
    """Returns the form that makes the model think. Many models then take fewer fields than in `plain`."""
    refusals = []
    for switch, value, nonsense in _THINKING_SWITCHES:
        form = RequestForm(plain.fields[:1], {switch: value})
        try:
            reply = say_hello(form)
        except Declined as refusal:
            refusals.append(str(refusal))
            continue
        if reply.thought or not _reply_if_taken(say_hello, replace(form, switch={switch: nonsense})):
            return _with_optional_fields(say_hello, form, plain.fields[1:])
    why = refusals[0] if refusals else "The model server ignores the request to think."
    raise SemieError(f"{name} has no switch for thinking. Leave think unset. {why}")


def greedy_varies(answer_with_seed: Callable[[int], ChatReply]) -> bool:
    """Returns whether three answers at temperature 0 all differ, which means that the server ignores the temperature.

    Two are not enough, because they may differ on any server where tokens nearly tie.
    """
    texts = {answer_with_seed(seed).text for seed in (1, 2)}
    return len(texts) == 2 and answer_with_seed(3).text not in texts


def _with_optional_fields(say_hello: SayHello, form: RequestForm, names: tuple[str, ...]) -> RequestForm:
    for name in names:
        if _reply_if_taken(say_hello, larger := replace(form, fields=(*form.fields, name))):
            form = larger
    return form


def _reply_if_taken(say_hello: SayHello, form: RequestForm) -> ChatReply | None:
    try:
        return say_hello(form)
    except Declined:
        return None
