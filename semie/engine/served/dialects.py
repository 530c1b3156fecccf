"""How llama.cpp, vLLM and SGLang each tokenize a chat and continue a prefix of token ids.

OpenAI's own routes speak text, and text does not say which tokens a prefix holds. Every sampler but the temperature is
switched off, since servers truncate by default and the search needs samples of the model's own distribution.
"""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from semie.chat import Chat
from semie.engine.served.client import Client, Result
from semie.engine.served.session import CompletionRequest, Drawn
from semie.errors import SemieError
from semie.trace import Tokens

_FORCE = 100  # the largest logit bias that OpenAI's interface allows
_IMPOSSIBLE = -9999  # what vLLM writes for −∞
_UNPENALISED = {"top_p": 1, "min_p": 0, "repetition_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0}


@dataclass(frozen=True)
class Generated:
    """The tokens that a server generated for one request."""

    drawn: Sequence[Drawn]
    ended: bool  # true if the model ended it, false if it was cut at the limit


class Dialect(ABC):
    """How to tokenize, detokenize and generate with one kind of server."""

    name: str
    at_once: int  # the most requests to have in flight

    def __init__(self, client: Client, model: str) -> None:
        self._client, self._model = client, model
        self.spend = client.spend

    @abstractmethod
    def chat_tokens(self, chat: Chat) -> Tokens: ...

    @abstractmethod
    def tokens(self, text: str) -> Tokens: ...

    @abstractmethod
    def text(self, tokens: Tokens) -> str:
        """Returns the text of these tokens, with special tokens written out."""

    @abstractmethod
    def generate(self, request: CompletionRequest, forced: int | None = None) -> Generated:
        """Continues a prefix, and returns each token with its log probability.

        Raises if the server gives none. `forced` is a token that a logit bias makes the model write.
        """

    @cached_property
    def letter(self) -> int:
        """Returns a token that is one whole character, for use in probes."""
        return self.tokens("a")[-1]

    def _post(self, route: str, read: Callable[[Any], Result], **body: Any) -> Result:
        return self._client.call(self._client.root + route, {"model": self._model} | body, read)


class LlamaCpp(Dialect):
    name = "llama.cpp"
    at_once = 16  # requests beyond its slots queue on the server, where their timeouts keep running

    # The server's usual parser fails on text that starts in mid-character, as a rollout may. This one parses nothing.
    _NO_PARSER = json.dumps({"parsers": [{"type": "epsilon"}], "rules": {}, "root": 0})
    _LONGER_LISTS = (1000, 2**20)
    _answering: str | None = None

    def chat_tokens(self, chat: Chat) -> Tokens:
        body = {"messages": chat.messages, "chat_template_kwargs": chat.switches}
        text = self._post("/apply-template", lambda reply: reply["prompt"], **body)
        return self._post("/tokenize", _tokens, content=text, add_special=True)

    def tokens(self, text: str) -> Tokens:
        return self._post("/tokenize", _tokens, content=text)

    def text(self, tokens: Tokens) -> str:
        return self._post("/detokenize", lambda reply: _text(reply["content"]), tokens=tokens)

    def generate(self, request: CompletionRequest, forced: int | None = None) -> Generated:
        tokens, listed, ended = self._complete(request, forced)
        placed = _placed(tokens, listed)
        drawn = [
            placed.get(place) or self._looked_up(replace(request, tokens=request.tokens + tokens[:place]), token)
            for place, token in enumerate(tokens)
        ]
        return Generated(drawn, ended)

    def _looked_up(self, request: CompletionRequest, token: int) -> Drawn:
        """Finds the log probability of a token that the server left out of its list.

        llama.cpp lists nothing for a token that ends in mid-character. So this forces a letter at that position, and
        looks for the token among the letter's alternatives.
        """
        for top in (request.top, *self._LONGER_LISTS):
            _, listed, _ = self._complete(replace(request, limit=1, temperature=0.0, top=top), self.letter)
            if listed and token in (logprobs := dict(listed[0].top)):
                return Drawn(token, logprobs[token], listed[0].top[: request.top])
        raise SemieError(
            f"The model server gives no log probability for token {token}, so that sample's probability is not known."
        )

    def _complete(self, request: CompletionRequest, forced: int | None) -> tuple[Tokens, list[Drawn], bool]:
        def read(reply: Any) -> tuple[Tokens, list[Drawn], bool]:
            # llama.cpp answers with whichever model it has loaded, whatever the request names.
            self._answering = self._answering or reply.get("model")
            if reply.get("model") != self._answering:
                raise SemieError(f"The model server no longer runs {self._model}, but another model.")
            listed = [
                _drawn(each["id"], each["logprob"], ((one["id"], one["logprob"]) for one in each["top_logprobs"]))
                for each in reply.get("completion_probabilities", ())
                if each["top_logprobs"]  # a token from speculative decoding has no list, and a made-up probability
            ]
            return _tokens(reply), listed, reply["stop_type"] == "eos"

        return self._post(
            "/completion",
            read,
            prompt=request.prompt + request.tokens,
            n_predict=request.limit,
            n_probs=request.top,
            return_tokens=True,
            temperature=request.temperature,
            seed=request.seed,
            samplers=["temperature"],
            dynatemp_range=0,
            mirostat=0,
            post_sampling_probs=False,
            backend_sampling=False,
            chat_parser=self._NO_PARSER,
            logit_bias=[] if forced is None else [[forced, _FORCE]],
        )


class Vllm(Dialect):
    name = "vLLM"
    at_once = 128

    def chat_tokens(self, chat: Chat) -> Tokens:
        return self._post("/tokenize", _tokens, messages=chat.messages, chat_template_kwargs=chat.switches)

    def tokens(self, text: str) -> Tokens:
        return self._post("/tokenize", _tokens, prompt=text, add_special_tokens=False)

    def text(self, tokens: Tokens) -> str:
        return self._post("/detokenize", lambda reply: _text(reply["prompt"]), tokens=tokens)

    def generate(self, request: CompletionRequest, forced: int | None = None) -> Generated:
        def read(reply: Any) -> Generated:
            choice = reply["choices"][0]
            columns = (choice["logprobs"][name] for name in ("tokens", "token_logprobs", "top_logprobs"))
            drawn = [
                _drawn(number(token), logprob, ((number(one), value) for one, value in top.items()), request.top)
                for token, logprob, top in zip(*columns, strict=True)
            ]
            return _counted(drawn, reply["usage"]["completion_tokens"], choice["finish_reason"])

        def number(token: str) -> int:
            return int(token.partition("token_id:")[2])

        return self._post(
            "/v1/completions",
            read,
            prompt=request.prompt + request.tokens,
            max_tokens=request.limit,
            logprobs=request.top,
            return_tokens_as_token_ids=True,
            temperature=request.temperature,
            seed=request.seed,
            top_k=-1,
            logit_bias=None if forced is None else {forced: _FORCE},
            **_UNPENALISED,
        )


class Sglang(Vllm):
    name = "SGLang"

    def text(self, tokens: Tokens) -> str:
        return self._post("/detokenize", lambda reply: _text(reply["text"]), tokens=tokens, skip_special_tokens=False)

    def generate(self, request: CompletionRequest, forced: int | None = None) -> Generated:
        def read(reply: Any) -> Generated:
            meta = reply["meta_info"]
            rows = zip(meta["output_token_logprobs"], meta["output_top_logprobs"], strict=True)
            drawn = [_drawn(own[1], own[0], ((one[1], one[0]) for one in top)) for own, top in rows]
            return _counted(drawn, meta["completion_tokens"], meta["finish_reason"]["type"])

        sampling = _UNPENALISED | {
            "max_new_tokens": request.limit,
            "temperature": request.temperature,
            "sampling_seed": request.seed,
            "top_k": -1,
            "logit_bias": None if forced is None else {forced: _FORCE},
        }
        return self._post(
            "/generate",
            read,
            input_ids=request.prompt + request.tokens,
            sampling_params=sampling,
            return_logprob=True,
            top_logprobs_num=request.top,
        )


DIALECTS: tuple[type[Dialect], ...] = (LlamaCpp, Vllm, Sglang)


def _tokens(reply: Any) -> Tokens:
    return tuple(map(int, reply["tokens"]))


def _text(text: str) -> str:
    return text.encode(errors="replace").decode()


def _drawn(token: int, logprob: float, top: Iterable[tuple[int, float | None]], most: int | None = None) -> Drawn:
    """Checks a server's log probabilities and returns them as a `Drawn`, with at most `most` top tokens.

    The limit is for vLLM, which adds the drawn token to the list whatever its rank.
    """
    possible = [(int(one), float(value)) for one, value in top if value is not None and value > _IMPOSSIBLE]
    if not possible or not _IMPOSSIBLE < logprob < 1e-3 or sum(math.exp(min(v, 1)) for _, v in possible) > 1.05:
        raise SemieError(
            "The model server's numbers are not log probabilities, so the samples' probabilities are not known."
        )
    return Drawn(int(token), min(0.0, logprob), sorted(possible, key=lambda pair: -pair[1])[:most])


def _counted(drawn: Sequence[Drawn], generated: int, reason: str) -> Generated:
    if reason not in ("stop", "length"):
        raise SemieError("The model server gave up in the middle of a rollout.")
    if len(drawn) != generated:
        raise SemieError(f"The model server gave log probabilities for {len(drawn)} of a rollout's {generated} tokens.")
    return Generated(drawn, reason == "stop")


def _placed(tokens: Tokens, listed: Sequence[Drawn]) -> dict[int, Drawn]:
    """Matches the listed entries to their positions in `tokens`, and returns them by position.

    An entry that could stand at two positions, as with the equal bytes of 😘, is left out.
    """

    def matched(places: Iterable[int], entries: Iterable[Drawn]) -> list[int | None]:
        left = iter(places)
        return [next((place for place in left if tokens[place] == entry.token), None) for entry in entries]

    earliest = matched(range(len(tokens)), listed)
    latest = matched(reversed(range(len(tokens))), reversed(listed))[::-1]
    return {a: entry for a, b, entry in zip(earliest, latest, listed, strict=True) if a is not None and a == b}
