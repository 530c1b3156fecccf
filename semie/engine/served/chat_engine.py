"""The engine for a server with only a chat route, which gives whole answers and no token ids.

The search still needs tokens, so it gets stand-ins. A prompt's tokens are the bytes of its chat's JSON. An answer's
tokens are one id for its whole text, then blanks up to the server's count of its tokens, then the end token.
"""

import hashlib
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from cachetools import LRUCache
from pydantic import TypeAdapter

from semie.chat import Chat
from semie.engine.base import CANNOT_CONTINUE, Extent
from semie.engine.served.chat_probes import RequestForm, greedy_varies, plain_form, thinking_form
from semie.engine.served.chat_reply import FILTERED, ChatReply, read_reply
from semie.engine.served.client import Client, Declined, Filtered, together
from semie.engine.served.session import CompletionRequest, Drawn, ServedSession
from semie.errors import SemieError
from semie.trace import Served, Tokens

_END, _BLANK = 0, 1
_AT_ONCE = 16
_KEPT_TEXTS = 2**14
_CHARACTERS_IN_A_TOKEN = 4
_THINKING_TOKENS = 8000  # allowed for thinking, on top of T
_SURELY_READ = 1000  # a prompt of up to this many bytes fits any server's context
_PROBE_TOKENS = 16
_OPEN_ENDED = "Make up one odd sentence."  # a prompt whose samples are seldom equal
# How OpenAI refuses a request whose limit was used up by thinking. It is the only refusal that a higher limit mends.
_LIMIT_USED_UP = re.compile("could not finish the message|output limit was reached", re.IGNORECASE)
_CHAT = TypeAdapter(Chat)


class ChatEngine:
    dtype: str | None = None
    context_length: int | None = None
    device_memory = math.inf
    end_ids = frozenset({_END})

    def __init__(self, client: Client, model: str, name: str) -> None:
        self.name = name
        self._client, self._model = client, model
        self._texts: LRUCache[int, str] = LRUCache(_KEPT_TEXTS)
        self._thinks = False
        hello = CompletionRequest(self.encode("Hi"), (), limit=_PROBE_TOKENS)
        self._plain_form, reply = plain_form(partial(self._answer, hello))
        takes_temperature = "temperature" in self._plain_form.fields
        self.served = Served(
            "chat",
            False,
            counts_tokens=reply.written is not None,
            one_temperature=not takes_temperature,
            greedy_varies=takes_temperature and greedy_varies(self._open_ended_answer),
        )

    def encode(self, prompt: str | Chat) -> Tokens:
        return tuple(_CHAT.dump_json(Chat.of(prompt), exclude_defaults=True))

    def opening(self, prompt: Tokens) -> str:
        return ""

    def decode(self, tokens: Tokens) -> str:
        return "".join(self._texts.get(token, "") for token in tokens)

    def tokenize(self, text: str) -> Tokens:
        raise SemieError(CANNOT_CONTINUE)

    def score(self, prompt: Tokens, asked: Sequence[tuple[Tokens, int]]) -> list[tuple[float, float]]:
        raise SemieError(CANNOT_CONTINUE)

    def open(self) -> ServedSession:
        return ServedSession(self._generate)

    def memory_for(self, extent: Extent) -> int:
        return 0

    def served_with_thinking(self) -> Served:
        """Returns what the server can do when the model is told to think. Raises if the model has no such switch."""
        if "temperature" in self._thinking_form.fields:
            return self.served
        return replace(self.served, one_temperature=True)

    @cached_property
    def _thinking_form(self) -> RequestForm:
        """Finds the form of request that makes the model think.

        It waits until needed, since each try costs thinking.
        """
        hello = CompletionRequest(self.encode(Chat("Hi", think="on")), (), limit=_PROBE_TOKENS)
        return thinking_form(partial(self._answer, hello), self._plain_form, self.name)

    def _form_for(self, prompt: Tokens) -> RequestForm:
        match _chat_of(prompt).think:
            case "on":
                return self._thinking_form
            case "off":
                return replace(self._plain_form, switch={"reasoning_effort": "none"})
        return self._plain_form

    def _open_ended_answer(self, seed: int) -> ChatReply:
        request = CompletionRequest(self.encode(_OPEN_ENDED), (), limit=2 * _PROBE_TOKENS, seed=seed)
        return self._answer(request, self._plain_form)

    def _generate(self, requests: Sequence[CompletionRequest]) -> list[Sequence[Drawn]]:
        if any(request.tokens for request in requests):
            raise SemieError(f"{self.name} has only a chat route, so it cannot go on from the middle of an answer.")
        forms = {prompt: self._form_for(prompt) for prompt in {request.prompt for request in requests}}
        replies = together(lambda request: self._answer(request, forms[request.prompt]), requests, _AT_ONCE)
        answered = list(zip(requests, replies, strict=True))
        long = {each.prompt: reply.read for each, reply in answered if reply.read and len(each.prompt) > _SURELY_READ}
        together(lambda each: self._check_read_whole(*each), list(long.items()), _AT_ONCE)
        return [self._stand_ins(request.limit, reply) for request, reply in answered]

    def _check_read_whole(self, prompt: Tokens, read: int) -> None:
        """Raises if the server read only part of the prompt, as Ollama silently does with a long one.

        It sends the chat again with a longer first message. If the count of tokens read does not grow, the prompt was
        cut.
        """
        chat, more = _chat_of(prompt), " and so on" * 3
        first = [replace(message, content=message.content + more) for message in chat.earlier[:1]]
        longer = replace(chat, earlier=(*first, *chat.earlier[1:]), prompt=chat.prompt + more * (not first))
        with suppress(Declined):  # a server that refuses the longer chat does not cut silently
            if (self._ask(longer, CompletionRequest(prompt, (), limit=1), self._plain_form).read or read + 1) <= read:
                raise SemieError(
                    f"The model server read only {read:,} tokens of a longer prompt. Shorten the prompt, or raise the "
                    "server's context (for Ollama, OLLAMA_CONTEXT_LENGTH)."
                )

    def _stand_ins(self, limit: int, reply: ChatReply) -> list[Drawn]:
        """Returns the stand-in tokens for a reply, as the module's docstring describes them."""
        whole = 2 + int.from_bytes(hashlib.sha256(reply.text.encode()).digest()[:6])
        self._texts[whole] = reply.text
        count = reply.written or (min(limit, len(reply.text) // _CHARACTERS_IN_A_TOKEN) if reply.ended else limit)
        if not reply.ended and not reply.thought and count < limit - 1:
            raise SemieError(
                f"The model server cut an answer at {count} of {limit} tokens. Set the length T to {count} or less."
            )
        rest = [*[_BLANK] * (min(count, limit) - 2), _END] if reply.ended else [_BLANK] * limit
        first = Drawn(whole, reply.logprob, (), extra_tokens=max(0, count - limit))
        return [first, *(Drawn(token, 0.0, ()) for token in rest)][:limit]

    def _answer(self, request: CompletionRequest, form: RequestForm) -> ChatReply:
        """Asks for one answer, and raises the limit if the model needs room to think.

        It needs room if it is told to think, or once its thinking has used up a limit.
        """
        chat = _chat_of(request.prompt)
        if chat.think == "off":
            if (reply := self._ask(chat, request, form)).thought:
                raise SemieError(
                    f"{self.name} still thinks when its thinking is turned off. Leave the setting think unset."
                )
            return reply
        with_room = replace(request, limit=request.limit + _THINKING_TOKENS)
        if chat.think == "on":
            return self._ask(chat, with_room, form)
        if not self._thinks:
            try:
                if (reply := self._ask(chat, request, form)).ended or not reply.thought:
                    return reply
            except Declined as refusal:
                if not _LIMIT_USED_UP.search(str(refusal)):
                    raise
        reply = self._ask(chat, with_room, form)
        self._thinks |= reply.thought
        return reply

    def _ask(self, chat: Chat, request: CompletionRequest, form: RequestForm) -> ChatReply:
        values = {"temperature": request.temperature, "top_p": 1, "seed": request.seed, "logprobs": True}
        values |= {"max_tokens": request.limit, "max_completion_tokens": request.limit}
        chosen = {name: values[name] for name in form.fields}
        body = {"model": self._model, "messages": chat.messages, **chosen, **form.switch}
        self._client.spend(len(request.prompt) // _CHARACTERS_IN_A_TOKEN + request.limit)
        try:
            return self._client.call(f"{self._client.base}/chat/completions", body, read_reply)
        except Filtered:
            return FILTERED


def _chat_of(prompt: Tokens) -> Chat:
    try:  # these ids may come from anyone's file, and only plain messages may reach the server
        return _CHAT.validate_json(bytes(prompt))
    except ValueError:
        raise SemieError("This run's prompt is stored as tokens, and this server accepts only chat messages.") from None
