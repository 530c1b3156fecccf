"""What the search asks of a language model."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from semie.chat import Chat
from semie.trace import Served, Tokens

CANNOT_CONTINUE = "This model's server has only a chat route, which cannot go on from a given text."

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
    # The rollouts that this query is part of, so that a server can be asked for each of them whole.
    span: range = range(0)  # the places after the prompt that they may fill
    may_stop: bool = False  # before the span's end, by a rule that reads their text
    greedy: int | None = None  # the draw that takes the likeliest token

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
    extra_tokens: int = 0  # paid for beside these, as a hosted model's thinking is


@dataclass(frozen=True)
class Extent:
    """The most that one search has in a cache at once."""

    rows: int  # prefixes
    length: int  # of each, with the prompt
    tokens: int  # of them all, with those that they share counted once


class Session(Protocol):
    """A disposable cache. It remembers the prefixes of the last call, so one more token after them is cheap."""

    @property
    def size(self) -> int:
        """In bytes."""

    def ask(self, queries: Sequence[Query]) -> list[Reply]: ...


@runtime_checkable
class ReadingAhead(Protocol):
    """A session that fetches whole rollouts."""

    def holds(self, queries: Sequence[Query]) -> bool:
        """Whether it can reply to these from what it has fetched."""


@runtime_checkable
class Engine(Protocol):
    """A language model. Any object with these members will do: docs/python.md has a whole one."""

    name: str
    dtype: str | None
    context_length: int | None
    device_memory: float  # the bytes that its weights leave on the GPU, if its caches are there; else infinite

    @property
    def served(self) -> Served | None:
        """What its server can do, if it is on one."""

    @property
    def end_ids(self) -> Set[int]:
        """A server's grow as its replies show them."""

    def encode(self, prompt: str | Chat) -> Tokens:
        """Refuses a part of the chat that the model would not be shown."""

    def opening(self, prompt: Tokens) -> str:
        """The tag with which the prompt's end opens a block of thinking, or nothing."""

    def decode(self, tokens: Tokens) -> str: ...

    def tokenize(self, text: str) -> Tokens:
        """As it stands, outside any chat."""

    def score(self, prompt: Tokens, asked: Sequence[tuple[Tokens, int]]) -> list[tuple[float, float]]:
        """For each token after its prefix: its log probability, and the entropy before it."""

    def open(self) -> Session: ...

    def memory_for(self, extent: Extent) -> int:
        """The bytes that a session would take on this machine."""


@runtime_checkable
class ChangedByThinking(Protocol):
    """An engine whose server can do less when the model is told to think."""

    def served_with_thinking(self) -> Served: ...


def missing_members(model: object) -> list[str]:
    """Returns the names that `model` lacks to be an Engine."""
    members = [*Engine.__annotations__, *(name for name in vars(Engine) if not name.startswith("_"))]
    return [name for name in members if not hasattr(model, name)]
