"""What a server's tokens say and which of them end a text, asked once for each token as it turns up."""

import itertools
import re
from collections.abc import Iterable
from functools import lru_cache

from semie.engine.served.client import Declined, together
from semie.engine.served.dialects import Dialect
from semie.engine.served.session import CompletionRequest
from semie.errors import SemieError
from semie.trace import Tokens

_BROKEN = "\ufffd"
_LOOKS_SPECIAL = re.compile(r"<.{2,}>|\[.{2,}\]|")


class Vocabulary:
    def __init__(self, dialect: Dialect) -> None:
        self.end_ids: set[int] = set()
        self._dialect = dialect
        self._letter = dialect.text((dialect.letter,))
        self._texts: dict[int, str] = {}
        self._joined = lru_cache(maxsize=2**14)(self._text_of)

    def decode(self, tokens: Tokens) -> str:
        """Only the server can join the tokens that hold parts of characters."""
        self.learn(tokens)
        runs = itertools.groupby(tokens, key=lambda token: _BROKEN in self._texts[token])
        return "".join(
            self._joined(tuple(run)) if in_parts else "".join(self._texts[token] for token in run)
            for in_parts, run in runs
        )

    def learn(self, tokens: Iterable[int]) -> None:
        new = [token for token in set(tokens) if token not in self._texts]
        for token, (text, ends) in zip(new, together(self._about, new, self._dialect.at_once), strict=True):
            self._texts[token] = text
            if ends:
                self.end_ids.add(token)

    def note_end(self, token: int) -> None:
        """The last token of a rollout that the model ended."""
        if token not in self.end_ids and not (_LOOKS_SPECIAL.fullmatch(self.decode((token,))) or self._ends(token)):
            raise SemieError("The model server left out the token that ended a rollout, so its weight is not known.")
        self.end_ids.add(token)

    def _about(self, token: int) -> tuple[str, bool]:
        text = self._text_of((token,))
        return text, bool(_LOOKS_SPECIAL.fullmatch(text)) and self._ends(token)

    def _text_of(self, tokens: Tokens) -> str:
        """After a letter, because many tokenizers drop a text's leading space."""
        return self._dialect.text((self._dialect.letter, *tokens)).removeprefix(self._letter)

    def _ends(self, token: int) -> bool:
        """No server lists its end tokens, but each stops when it is made to write one."""
        try:
            reply = self._dialect.generate(CompletionRequest((self._dialect.letter,), (), limit=2), forced=token)
        except Declined:  # it takes no bias, so an end token is known only once a rollout has ended with it
            return False
        return reply.ended and [each.token for each in reply.drawn] == [token]
