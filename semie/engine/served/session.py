"""Answers the search's token-by-token queries from whole rollouts, each fetched in one request."""

import hashlib
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from semie.engine.base import Query, Reply
from semie.sharing import sharing
from semie.trace import Tokens

TOP_TOKENS = 20  # the most that vLLM lists unless it is told otherwise


@dataclass(frozen=True)
class CompletionRequest:
    """A request to continue `prompt + tokens` by up to `limit` tokens."""

    prompt: Tokens
    tokens: Tokens
    limit: int
    temperature: float = 0.0  # 0 takes the likeliest token
    seed: int = 0
    top: int = TOP_TOKENS


@dataclass(frozen=True)
class Drawn:
    """A generated token with its log probability, and the likeliest tokens at its position, the best first."""

    token: int
    logprob: float
    top: Sequence[tuple[int, float]]
    extra_tokens: int = 0  # tokens that a chat model's thinking took beyond the limit

    @property
    def least_entropy(self) -> float:
        """Returns a lower bound on the entropy at this position, from the listed tokens.

        It uses the fact that no unlisted token is likelier than the last listed one.
        """
        if not self.top:
            return 0.0
        rest = max(0.0, 1 - sum(math.exp(logprob) for _, logprob in self.top))
        return max(0.0, -sum(math.exp(logprob) * logprob for _, logprob in self.top) - rest * self.top[-1][1])


@dataclass(frozen=True)
class _Stream:
    """The parameters of a rollout, other than its tokens. A fetched rollout can answer any query of the same stream."""

    prompt: Tokens
    span: range
    stride: int | None
    top: int
    sampling: tuple[int, int, float] | None  # (seed, draw, temperature), or None for greedy

    def request(self, tokens: Tokens) -> CompletionRequest:
        left = max(1, self.span.stop - len(tokens))
        limit = min(left, self.stride or left)
        if self.sampling is None:
            return CompletionRequest(self.prompt, tokens, limit, top=self.top)
        seed, draw, temperature = self.sampling
        # Keyed on the prefix, as the local engine's numbers are, so a resumed run sends the same requests.
        digest = hashlib.sha256(repr((seed, draw, self.prompt, tokens)).encode()).digest()
        return CompletionRequest(self.prompt, tokens, limit, temperature, int.from_bytes(digest[:4]) >> 1, self.top)


@dataclass(frozen=True, eq=False)
class _Fetched:
    path: Tokens  # all tokens after the prompt
    drawn: Sequence[Drawn]  # the details of the last tokens of `path`, which this request generated

    def after(self, tokens: Tokens) -> Drawn | None:
        left = len(self.path) - len(tokens)
        return self.drawn[-left] if 0 < left <= len(self.drawn) and self.path[: len(tokens)] == tokens else None


class ServedSession:
    size = 0  # the cache is the server's

    def __init__(
        self,
        generate: Callable[[Sequence[CompletionRequest]], list[Sequence[Drawn]]],
        stride: int | None = None,
        learn: Callable[[Iterable[int]], None] = lambda tokens: None,
    ) -> None:
        """`generate` fetches rollouts.

        One that may stop early is fetched `stride` tokens at a time. `learn` is called with the top tokens of every
        reply.
        """
        self._generate, self._stride, self._learn = generate, stride, learn
        self._fetched: dict[_Stream, list[_Fetched]] = {}

    def holds(self, queries: Sequence[Query]) -> bool:
        return all(self._find(stream, query.tokens) for query in queries for stream in self._streams(query))

    def ask(self, queries: Sequence[Query]) -> list[Reply]:
        if not self.holds(queries):
            sharing().make_way()
            self._fetch(queries)
        replies = [Reply(0.0, (), ()) if query.waits else self._reply(query) for query in queries]
        self._learn(token for reply in replies for token, _ in reply.top)
        return replies

    def _streams(self, query: Query) -> list[_Stream]:
        """Returns the stream of each of the query's draws.

        A query for only the top tokens follows the greedy stream.
        """
        stride, top = self._stride if query.may_stop else None, max(TOP_TOKENS, query.top)
        samplings = [None if draw == query.greedy else (query.seed, draw, query.temperature) for draw in query.draws]
        return [] if query.waits else [_Stream(query.prompt, query.span, stride, top, s) for s in samplings or [None]]

    def _find(self, stream: _Stream, tokens: Tokens) -> _Fetched | None:
        return next((each for each in self._fetched.get(stream, ()) if each.after(tokens)), None)

    def _fetch(self, queries: Sequence[Query]) -> None:
        """Fetches the rollouts that these queries lack, and forgets those that they do not read."""
        wanted = {(s, query.tokens): self._find(s, query.tokens) for query in queries for s in self._streams(query)}
        missing = {(stream, tokens): stream.request(tokens) for (stream, tokens), held in wanted.items() if not held}
        requests = list(dict.fromkeys(missing.values()))
        fetched = {
            request: _Fetched(request.tokens + tuple(each.token for each in drawn), drawn)
            for request, drawn in zip(requests, self._generate(requests), strict=True)
        }
        self._fetched = {}
        for (stream, tokens), held in wanted.items():
            self._fetched.setdefault(stream, []).append(held or fetched[missing[stream, tokens]])

    def _reply(self, query: Query) -> Reply:
        found = (self._find(stream, query.tokens) for stream in self._streams(query))
        drawn = [each for rollout in found if rollout and (each := rollout.after(query.tokens))]
        lead = drawn[query.draws.index(query.greedy) if query.greedy in query.draws else 0]
        top = list(lead.top)
        if not query.draws or query.greedy in query.draws:  # put the server's choice first, even in a tie
            top = [(lead.token, lead.logprob), *(pair for pair in top if pair[0] != lead.token)]
        # A server's batches round differently, so use one log probability for each token to keep equal rollouts equal.
        logprobs = {each.token: each.logprob for each in drawn} | dict(top)
        samples = [(each.token, logprobs[each.token]) for each in drawn] if query.draws else []
        return Reply(lead.least_entropy, samples, top[: query.top], sum(each.extra_tokens for each in drawn))
