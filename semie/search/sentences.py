"""Decides where a rollout stops when the unit is a sentence.

A full stop may be part of "3.5", and only the next token shows that. The decision uses the model's likeliest next
tokens instead of a sampled one. Stopping then depends only on the prefix, so the next step still samples from the
model's own distribution.
"""

import math
import re

from semie.answers.sentences import sentence_ends
from semie.engine.base import Engine, Reply
from semie.engine.text import piece
from semie.trace import Beam, Tokens

MOST_TOKENS = 48
NEXT_TOKENS = 5  # how many of the likeliest next tokens are examined

_FEWEST_WORDS = 3
_CONTINUE_FROM = 0.02  # a rollout continues if its sentence continues with at least this probability
_CONTEXT = 24  # characters of the beam's text to include, enough to recognise a list number or an abbreviation
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


def may_stop(engine: Engine, beam: Beam, tokens: Tokens) -> bool:
    """Returns whether the rollout has enough words, and would end a sentence if a space came next."""
    text = piece(engine.decode, beam.token_ids, tokens)
    return len(_WORD.findall(text)) >= _FEWEST_WORDS and _ends(beam.text[-_CONTEXT:] + text, " ")


def stops(engine: Engine, beam: Beam, tokens: Tokens, reply: Reply) -> bool:
    """Returns whether a rollout that passed `may_stop` does stop, judging by the likeliest next tokens in `reply`.

    If the likeliest is end-of-text, the rollout continues, so that the answer ends within this step.
    """
    if reply.top[0][0] in engine.end_ids:
        return False
    text = beam.text[-_CONTEXT:] + piece(engine.decode, beam.token_ids, tokens)
    going_on = [
        math.exp(logprob)
        for token, logprob in reply.top
        if token not in engine.end_ids and not _ends(text, piece(engine.decode, beam.token_ids + tokens, (token,)))
    ]
    return sum(going_on) < _CONTINUE_FROM


def _ends(text: str, following: str) -> bool:
    """Returns whether a sentence ends at the end of `text` when `following` comes next."""
    return any(len(text.rstrip()) <= end <= len(text) for end in sentence_ends(text + following))
