"""Ends a text where a caller's rule says so, as if the model were certain to end it there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from semie.engine.base import Query, Reply, Session
from semie.engine.transformer import TransformerEngine
from semie.trace import Tokens

STOPPED = -1  # an end-of-text token of no vocabulary, which the caller takes off again

Rule = Callable[[Tokens, Tokens], bool]  # of the prompt, and the tokens after it


class StoppingEngine(TransformerEngine):
    _rule: Rule | None = None

    def stop_where(self, rule: Rule) -> None:
        self._rule = rule
        self.end_ids |= {STOPPED}

    def decode(self, tokens: Tokens) -> str:
        return super().decode(tuple(token for token in tokens if token != STOPPED))

    def open(self) -> Session:
        return _StoppingSession(super().open(), self._rule) if self._rule else super().open()


@dataclass(frozen=True)
class _StoppingSession:
    session: Session
    rule: Rule

    @property
    def size(self) -> int:
        return self.session.size

    def ask(self, queries: Sequence[Query]) -> list[Reply]:
        stopped = [
            bool(query.tokens) and not query.waits and self.rule(query.prompt, query.tokens) for query in queries
        ]
        going = [query for query, stops in zip(queries, stopped, strict=True) if not stops]
        replies = iter([Reply(0.0, (), ())] * len(going) if all(q.waits for q in going) else self.session.ask(going))
        end = (STOPPED, 0.0)
        return [
            Reply(0.0, [end] * len(query.draws), [end][: query.top]) if stops else next(replies)
            for query, stops in zip(queries, stopped, strict=True)
        ]
