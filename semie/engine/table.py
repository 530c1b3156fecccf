"""A language model that is a plain table of probabilities, for tests and lessons."""

import math
import re
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from semie.chat import Chat
from semie.engine.base import Extent, Query, Reply
from semie.engine.noise import waiting_times
from semie.equations import entropy
from semie.trace import Tokens

END = "<end>"
NextWords = Callable[[tuple[str, ...]], Mapping[str, float]]


class TableEngine:
    """An engine that looks up its probabilities in a table.

    `table` maps the words generated so far to the next word's probabilities. The word END ends a text.
    """

    context_length: int | None = None
    dtype: str | None = None
    device_memory = math.inf
    served = None
    size = 0

    def __init__(self, words: Sequence[str], table: NextWords, name: str = "table") -> None:
        self.name = name
        self.words = tuple(words)
        self.end_ids = frozenset(token for token, word in enumerate(words) if word == END)
        self._table = table

    @classmethod
    def from_texts(cls, texts: Mapping[tuple[str, ...], float], name: str = "table") -> "TableEngine":
        """Builds a model that writes each of these word sequences with the given probability, and then ends."""
        ended = {(*words, END): probability for words, probability in texts.items()}

        def table(before: tuple[str, ...]) -> dict[str, float]:
            following: dict[str, float] = {}
            for words, probability in ended.items():
                if words[: len(before)] == before:
                    following[words[len(before)]] = following.get(words[len(before)], 0.0) + probability
            return following

        return cls(list(dict.fromkeys(word for words in ended for word in words)), table, name)

    def encode(self, prompt: str | Chat) -> Tokens:
        return tuple("\n".join(message["content"] for message in Chat.of(prompt).messages).encode())

    def opening(self, prompt: Tokens) -> str:
        return ""

    def decode(self, tokens: Tokens) -> str:
        return "".join(self.words[token] for token in tokens)

    def tokenize(self, text: str) -> Tokens:
        longest_first = "|".join(map(re.escape, sorted(self.words, key=len, reverse=True)))
        return tuple(map(self.words.index, re.findall(longest_first, text)))

    def score(self, prompt: Tokens, asked: Sequence[tuple[Tokens, int]]) -> list[tuple[float, float]]:
        replies = self.ask([Query(prompt, before, top=len(self.words)) for before, _ in asked])
        return [
            (dict(reply.top).get(token, -math.inf), reply.entropy)
            for (_, token), reply in zip(asked, replies, strict=True)
        ]

    def open(self) -> "TableEngine":
        return self

    def memory_for(self, extent: Extent) -> int:
        return 0

    def ask(self, queries: Sequence[Query]) -> list[Reply]:
        return [Reply(0.0, (), ()) if query.waits else self._reply(query) for query in queries]

    def _reply(self, query: Query) -> Reply:
        following = self._table(tuple(self.words[token] for token in query.tokens))
        probabilities = np.array([following.get(word, 0.0) for word in self.words]) / sum(following.values())
        tempered = (probabilities / probabilities.max()) ** (1 / query.temperature)
        sampled = (tempered / waiting_times(query, len(self.words))).argmax(axis=1)
        likeliest = [token for token in np.argsort(-probabilities, kind="stable")[: query.top] if probabilities[token]]
        return Reply(
            entropy(probabilities.tolist()),
            samples=[(int(token), math.log(probabilities[token])) for token in sampled],
            top=[(int(token), math.log(probabilities[token])) for token in likeliest],
        )
