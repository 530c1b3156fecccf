"""What the search asks of a language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from semie.chat import Chat
from semie.trace import Tokens

Prefix = tuple[Tokens, Tokens]  # the prompt, and what was generated after it


@dataclass(frozen=True)
class Query:
    """A question about the token that follows `prompt + tokens`."""

    prompt: Tokens
    tokens: Tokens
    draws: tuple[int, ...] = ()  # sample once for each of these rollout indices
    seed: int = 0
    temperature: float = 1.0
    top: int = 0  # list this many of the likeliest tokens

    @property
    def waits(self) -> bool:
        """One that asks for nothing only keeps its prefix in the cache, if it is there. Its reply is empty."""
        return not self.draws and not self.top


@dataclass(frozen=True)
class Reply:
    """Tokens come with their log probabilities under the raw model, whatever the temperature."""

    entropy: float
    samples: Sequence[tuple[int, float]]
    top: Sequence[tuple[int, float]]


class Session(Protocol):
    """A disposable cache. It remembers the prefixes of the last call, so one more token after them is cheap."""

    def ask(self, queries: Sequence[Query]) -> list[Reply]: ...


class Engine(Protocol):
    name: str
    dtype: str | None
    end_ids: frozenset[int]
    context_length: int | None

    def encode(self, prompt: str | Chat) -> Tokens:
        """Refuses a part of the chat that the model would not be shown."""

    def opening(self, prompt: Tokens) -> str:
        """The tag with which the prompt's end opens a block of thinking, or nothing."""

    def decode(self, tokens: Tokens) -> str: ...

    def open(self) -> Session: ...
