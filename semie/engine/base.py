"""The interface between the search and a language model."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from semie.chat import Chat
from semie.trace import Served, Tokens

CANNOT_CONTINUE = "This model's server has only a chat route, which cannot go on from a given text."

Prefix = tuple[Tokens, Tokens]  # the prompt, and what was generated after it


@dataclass(frozen=True)
class Query:
    """A request for samples of the token that follows `prompt + tokens`, or for its likeliest values."""

    prompt: Tokens
    tokens: Tokens
    draws: tuple[int, ...] = ()  # sample once for each of these rollout indices
    seed: int = 0
    temperature: float = 1.0
    top: int = 0  # list this many of the likeliest tokens
    # The next fields describe the rollouts that this query is part of, so that a server can be asked for each one
    # whole.
    span: range = range(0)  # the positions after the prompt that the rollouts may fill
    may_stop: bool = False  # whether a rule that reads their text may end them before the span does
    greedy: int | None = None  # the draw that takes the likeliest token

    @property
    def waits(self) -> bool:
        """Returns whether the query asks for nothing.

        Such a query only keeps its prefix in the cache, if it is there, and gets an empty reply.
        """
        return not self.draws and not self.top


@dataclass(frozen=True)
class Reply:
    """The reply to a `Query`: the next token's entropy, the sampled tokens and the likeliest tokens.

    Each token comes with its log probability under the raw model, whatever the temperature.
    """

    entropy: float
    samples: Sequence[tuple[int, float]]
    top: Sequence[tuple[int, float]]
    extra_tokens: int = 0  # further tokens that were paid for, such as a hosted model's thinking


@dataclass(frozen=True)
class Extent:
    """An upper bound on what one search has in a cache at once."""

    rows: int  # the number of prefixes
    length: int  # the tokens in each prefix, including the prompt
    tokens: int  # the tokens in all prefixes, with shared ones counted once


class Session(Protocol):
    """Answers queries with a cache that can be thrown away at any time.

    It keeps the prefixes of the last call, so that a query one token longer is cheap.
    """

    @property
    def size(self) -> int:
        """Returns the bytes that its cache takes."""

    def ask(self, queries: Sequence[Query]) -> list[Reply]: ...


@runtime_checkable
class ReadingAhead(Protocol):
    """A session that fetches whole rollouts."""

    def holds(self, queries: Sequence[Query]) -> bool:
        """Returns whether it can answer these queries from what it has already fetched."""


@runtime_checkable
class Engine(Protocol):
    """A language model. Any object with these members will do, and docs/python.md has a complete example."""

    name: str
    dtype: str | None
    context_length: int | None
    device_memory: float  # bytes left on the GPU beside its weights; infinite if its caches are not on a GPU

    @property
    def served(self) -> Served | None:
        """Returns what its server can do, or None for a local model."""

    @property
    def end_ids(self) -> Set[int]:
        """Returns the tokens that end a text. For a served model, the set grows as replies reveal them."""

    def encode(self, prompt: str | Chat) -> Tokens:
        """Returns the tokens of a prompt or chat. Raises if the model would not be shown some part of the chat."""

    def opening(self, prompt: Tokens) -> str:
        """Returns the tag with which the end of the prompt opens a block of thinking, or "" if it opens none."""

    def decode(self, tokens: Tokens) -> str: ...

    def tokenize(self, text: str) -> Tokens:
        """Returns the tokens of a plain text, with no chat template."""

    def score(self, prompt: Tokens, asked: Sequence[tuple[Tokens, int]]) -> list[tuple[float, float]]:
        """Returns (log probability, entropy) for each (prefix, token). The entropy is that of the token's position."""

    def open(self) -> Session: ...

    def memory_for(self, extent: Extent) -> int:
        """Returns the bytes that a session of this extent would take on this machine."""


@runtime_checkable
class ChangedByThinking(Protocol):
    """An engine whose server can do less when the model is told to think."""

    def served_with_thinking(self) -> Served: ...


def missing_members(model: object) -> list[str]:
    """Returns the names that `model` lacks to be an Engine."""
    members = [*Engine.__annotations__, *(name for name in vars(Engine) if not name.startswith("_"))]
    return [name for name in members if not hasattr(model, name)]
