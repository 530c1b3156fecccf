"""Ends a text where a caller's rule says so, as if the model were certain to end it there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from semie.engine.base import Query, Reply, Session
from semie.engine.transformer import TransformerEngine
from semie.trace import Tokens

STOPPED = -1  # an end token outside every vocabulary; the caller removes it from the result

Rule = Callable[[Tokens, Tokens], bool]  # (prompt, generated tokens) -> whether to stop


class StoppingEngine(TransformerEngine):
    """A local engine that writes the token `STOPPED` wherever the rule given to `stop_where` holds."""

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
