"""The engine for a server with only a chat route: whole answers, with no token ids and no log probabilities.

Some such servers do list log probabilities, but never the end token's, nor those of hidden thinking. So none is used.

The search still counts tokens, so it gets stand-ins. A prompt is its chat's JSON, byte by byte. An answer is one id for
its whole text, blanks up to the server's count of its tokens, and the end.
"""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from cachetools import LRUCache
from pydantic import TypeAdapter

from semie.chat import Chat
from semie.engine.base import Extent
from semie.engine.served.client import Client, Declined, together
from semie.engine.served.session import Drawn, Request, ServedSession
from semie.errors import SemieError
from semie.trace import Served, Tokens

_END, _BLANK = 0, 1
_AT_ONCE = 16
_KEPT_TEXTS = 2**14
_CHARACTERS_IN_A_TOKEN = 4
_CHAT = TypeAdapter(Chat)


class ChatEngine:
    dtype: str | None = None
    context_length: int | None = None
    end_ids = frozenset({_END})

    def __init__(self, client: Client, model: str, name: str) -> None:
        self.name = name
        self._client, self._model = client, model
        self._texts: LRUCache[int, str] = LRUCache(_KEPT_TEXTS)
        self._limit_field, self._takes_seed = "max_tokens", True
        self.served = Served("chat", continues=False, counts_tokens=self._probe())

    def encode(self, prompt: str | Chat) -> Tokens:
        return tuple(_CHAT.dump_json(Chat.of(prompt), exclude_defaults=True))

    def opening(self, prompt: Tokens) -> str:
        return ""

    def decode(self, tokens: Tokens) -> str:
        return "".join(self._texts.get(token, "") for token in tokens)

    def open(self) -> ServedSession:
        return ServedSession(self._generate)

    def memory_for(self, extent: Extent) -> int:
        return 0

    def _probe(self) -> bool:
        """Whether it counts tokens. Hosted servers disagree on two fields, and name the one that they refuse."""
        try:
            return self._answer(Request(self.encode("Hi"), (), limit=16))[1] is not None
        except Declined as error:
            if "max_completion_tokens" in str(error) and self._limit_field == "max_tokens":
                self._limit_field = "max_completion_tokens"
            elif "seed" in str(error) and self._takes_seed:
                self._takes_seed = False
            else:
                raise
        return self._probe()

    def _generate(self, requests: Sequence[Request]) -> list[Sequence[Drawn]]:
        if any(request.tokens for request in requests):
            raise SemieError(f"{self.name} has only a chat route, so it cannot go on from the middle of an answer.")
        answers = together(self._answer, requests, _AT_ONCE)
        return [self._stand_ins(request.limit, *answer) for request, answer in zip(requests, answers, strict=True)]

    def _stand_ins(self, limit: int, text: str, count: int | None, ended: bool) -> list[Drawn]:
        whole = 2 + int.from_bytes(hashlib.sha256(text.encode()).digest()[:6])
        self._texts[whole] = text
        if count is None:
            count = len(text) // _CHARACTERS_IN_A_TOKEN if ended else limit
        elif not ended and count < limit - 1:
            raise SemieError(f"The model server cut an answer at {count} of {limit} tokens. Lower T to that.")
        tokens = [whole, *[_BLANK] * (min(count, limit) - 2), _END] if ended else [whole, *[_BLANK] * limit]
        return [Drawn(token, 0.0, [(token, 0.0)]) for token in tokens[:limit]]

    def _answer(self, request: Request) -> tuple[str, int | None, bool]:
        """Its text, its count of tokens, and whether the model ended it."""
        try:  # these ids may come from anyone's file, and only plain messages may reach the server
            chat = _CHAT.validate_json(bytes(request.prompt))
        except ValueError:
            raise SemieError("This run's prompt was not written for a chat route.") from None
        body: dict[str, Any] = {"model": self._model, "messages": chat.messages, self._limit_field: request.limit}
        body |= {"temperature": request.temperature, "top_p": 1} | ({"seed": request.seed} if self._takes_seed else {})
        if chat.think:
            body["reasoning_effort"] = "medium" if chat.think == "on" else "none"
        self._client.spend(len(request.prompt) // _CHARACTERS_IN_A_TOKEN + request.limit)
        text, count, ended, thought = self._client.call(f"{self._client.base}/chat/completions", body, _read)
        if thought and chat.think == "off":
            raise SemieError(f"{self.name} thinks though it is told not to. Leave think unset.")
        return text, count, ended


def _read(reply: Any) -> tuple[str, int | None, bool, bool]:
    choice, count = reply["choices"][0], (reply.get("usage") or {}).get("completion_tokens")
    message, reason = choice["message"], choice["finish_reason"]
    if reason in (None, "abort", "error", "content_filter"):
        raise SemieError(f"The model server gave up in the middle of an answer (finish_reason {json.dumps(reason)}).")
    text = message["content"] or message.get("refusal") or ""
    if thought := message.get("reasoning_content") or message.get("reasoning"):
        text = "<think>" + thought + ("</think>" + text if text or reason != "length" else "")
    return text.encode(errors="replace").decode(), int(count) if count else None, reason != "length", bool(thought)
