"""Where a sentence rollout stops.

A full stop may belong to "3.5", and only the next token tells. The model's likeliest next tokens decide, not a sampled
one: stopping then depends on the prefix alone, so the next step samples from the model's own distribution.
"""

import math
import re

from semie.answers.sentences import sentence_ends
from semie.engine.base import Engine, Reply
from semie.engine.text import piece
from semie.trace import Beam, Tokens

MOST_TOKENS = 48
NEXT_TOKENS = 5  # how many of the likeliest are looked at

_FEWEST_WORDS = 3
_DOUBT = 0.02  # the chance that the sentence goes on, from which a rollout does too
_CONTEXT = 24  # characters, enough to know a list number or an abbreviation
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


def may_stop(engine: Engine, beam: Beam, tokens: Tokens) -> bool:
    text = piece(engine.decode, beam.token_ids, tokens)
    return len(_WORD.findall(text)) >= _FEWEST_WORDS and _ends(beam.text[-_CONTEXT:] + text, " ")


def stops(engine: Engine, beam: Beam, tokens: Tokens, reply: Reply) -> bool:
    """For a rollout that may stop. Where end-of-text is likeliest, it goes on to end within this step."""
    if reply.top[0][0] in engine.end_ids:
        return False
    text = beam.text[-_CONTEXT:] + piece(engine.decode, beam.token_ids, tokens)
    going_on = [
        math.exp(logprob)
        for token, logprob in reply.top
        if token not in engine.end_ids and not _ends(text, piece(engine.decode, beam.token_ids + tokens, (token,)))
    ]
    return sum(going_on) < _DOUBT


def _ends(text: str, following: str) -> bool:
    return any(len(text.rstrip()) <= end <= len(text) for end in sentence_ends(text + following))
