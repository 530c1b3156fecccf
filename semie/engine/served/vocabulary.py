"""Caches the text of a server's tokens and whether they end a text. Each token is looked up when it first appears."""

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
        """Returns the text of these tokens.

        Tokens that hold parts of characters are sent to the server to be joined.
        """
        self.learn(tokens)
        runs = itertools.groupby(tokens, key=lambda token: _BROKEN in self._texts[token])
        return "".join(
            self._joined(tuple(run)) if in_parts else "".join(self._texts[token] for token in run)
            for in_parts, run in runs
        )

    def learn(self, tokens: Iterable[int]) -> None:
        """Asks the server for the text of each token that is new, and whether it ends a text."""
        new = [token for token in set(tokens) if token not in self._texts]
        for token, (text, ends) in zip(new, together(self._about, new, self._dialect.at_once), strict=True):
            self._texts[token] = text
            if ends:
                self.end_ids.add(token)

    def note_end(self, token: int) -> None:
        """Records that the model ended a rollout with this token. Raises if it cannot be an end token."""
        if token not in self.end_ids and not (_LOOKS_SPECIAL.fullmatch(self.decode((token,))) or self._ends(token)):
            raise SemieError(
                "The model server left out the token that ended a sample, so that sample's probability is not known."
            )
        self.end_ids.add(token)

    def _about(self, token: int) -> tuple[str, bool]:
        text = self._text_of((token,))
        return text, bool(_LOOKS_SPECIAL.fullmatch(text)) and self._ends(token)

    def _text_of(self, tokens: Tokens) -> str:
        """Asks the server for the text of these tokens.

        They are decoded after a letter, because many tokenizers drop a text's leading space.
        """
        return self._dialect.text((self._dialect.letter, *tokens)).removeprefix(self._letter)

    def _ends(self, token: int) -> bool:
        """Returns whether a token ends a text, by forcing it and seeing if the server stops. No server lists these."""
        try:
            reply = self._dialect.generate(CompletionRequest((self._dialect.letter,), (), limit=2), forced=token)
        except Declined:  # it takes no logit bias, so end tokens are learnt only from rollouts that end
            return False
        return reply.ended and [each.token for each in reply.drawn] == [token]
