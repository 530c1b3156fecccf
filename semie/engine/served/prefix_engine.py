"""The engine for a server that continues a prefix of token ids and returns log probabilities."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from semie.answers.thinking import opening_tag
from semie.chat import Chat
from semie.engine.base import Extent
from semie.engine.served.client import together
from semie.engine.served.dialects import Dialect, Generated
from semie.engine.served.session import CompletionRequest, Drawn, ServedSession
from semie.engine.served.vocabulary import Vocabulary
from semie.engine.template import written_whole
from semie.errors import SemieError
from semie.trace import Served, Tokens

_STRIDE = 16  # tokens a request; most sentences take one or two requests, and few tokens past their end are wasted
_PROBE_TEMPERATURE = 2.0


class PrefixEngine:
    dtype: str | None = None
    device_memory = math.inf

    def __init__(self, dialect: Dialect, name: str, context_length: int | None, template: Tokens) -> None:
        """`template` is the tokens of any chat. It is used to learn the token that ends a turn."""
        self.name, self.context_length = name, context_length
        self._dialect = dialect
        self.served = Served(dialect.name, continues=True, tempered=self._is_tempered())
        self._vocabulary = Vocabulary(dialect)
        self._vocabulary.learn(template)
        self.end_ids = self._vocabulary.end_ids

    def encode(self, prompt: str | Chat) -> Tokens:
        tokens = cache(self._dialect.chat_tokens)
        written_whole(Chat.of(prompt), lambda chat: str(tokens(chat)), self.name)
        return tokens(Chat.of(prompt))

    def opening(self, prompt: Tokens) -> str:
        return opening_tag(self.decode(prompt[-16:]))

    def decode(self, tokens: Tokens) -> str:
        return self._vocabulary.decode(tokens)

    def tokenize(self, text: str) -> Tokens:
        return self._dialect.tokens(text)

    def score(self, prompt: Tokens, asked: Sequence[tuple[Tokens, int]]) -> list[tuple[float, float]]:
        def one(pair: tuple[Tokens, int]) -> tuple[float, float]:
            request, token = CompletionRequest(prompt, pair[0], limit=1), pair[1]
            [drawn] = self._rollout(request).drawn
            if (logprob := dict(drawn.top).get(token)) is None:
                # A server whose log probabilities include the bias gives about 0 for the forced token. The last listed
                # token's log probability is then used as an upper bound.
                logprob = min(self._dialect.generate(request, forced=token).drawn[0].logprob, drawn.top[-1][1])
            return logprob, drawn.least_entropy

        return list(together(one, asked, self._dialect.at_once))

    def open(self) -> ServedSession:
        return ServedSession(self._generate, _STRIDE, self._vocabulary.learn)

    def memory_for(self, extent: Extent) -> int:
        return 0

    def _generate(self, requests: Sequence[CompletionRequest]) -> list[Sequence[Drawn]]:
        replies = together(self._rollout, requests, self._dialect.at_once)
        self._vocabulary.learn(each.token for reply in replies for each in reply.drawn)
        for reply in replies:
            if reply.ended:
                self._vocabulary.note_end(reply.drawn[-1].token)
        return [reply.drawn for reply in replies]

    def _rollout(self, request: CompletionRequest) -> Generated:
        room = (self.context_length or 2**31) - len(request.prompt) - len(request.tokens)
        self._dialect.spend(len(request.prompt) + len(request.tokens) + request.limit)
        reply = self._dialect.generate(replace(request, limit=max(1, min(request.limit, room))))
        if not reply.drawn:
            raise SemieError("The model server sent a rollout with no tokens.")
        return reply

    def _is_tempered(self) -> bool:
        """Returns whether the temperature scales the log probabilities that the server reports.

        It compares the gap between the first and last listed token at two temperatures.
        """
        asked = [
            CompletionRequest((self._dialect.letter,), (), 1, temperature) for temperature in (1.0, _PROBE_TEMPERATURE)
        ]
        cool, warm = (top[0][1] - top[-1][1] for top in (self._rollout(request).drawn[0].top for request in asked))
        return abs(warm - cool / _PROBE_TEMPERATURE) < abs(warm - cool)
