"""Lesson 9: the cost that the paper claims (Table 1 and equation 8), beside the tokens that Algorithm 1 generates."""

import math
from functools import cache
from itertools import accumulate
from typing import Any

from semie.app.learn.lessons.toy import SENTENCES, meaning_masses, toy_run
from semie.engine.table import TableEngine
from semie.equations import entropy
from semie.judges.controls import NO_CLUSTERING
from semie.search.run import Run, new_trace
from semie.settings import Settings

MAX_DEPTH = 20
ROLLOUTS, LOOKAHEAD = 3, 5  # the paper's m and L
TOKEN_WIDTH = 5


def break_even(token_width: int, semantic_width: int, rollouts: int) -> int | None:
    """Returns the least depth D at which equation 8 holds, or None if it never does."""
    return math.ceil(rollouts / (token_width - semantic_width)) if token_width > semantic_width else None


@cache
def measured_tokens(width: int) -> list[int]:
    """Returns the tokens generated up to each step of a real run held at `width`, on a model that never ends."""
    words = [f" {number}" for number in range(20)]
    engine = TableEngine(words, lambda before: dict.fromkeys(words, 1.0))
    settings = Settings(
        max_width=width, alpha=width, rollouts=ROLLOUTS, lookahead=LOOKAHEAD, max_tokens=MAX_DEPTH * LOOKAHEAD
    )
    run = Run(new_trace(engine, "Count.", settings), engine, NO_CLUSTERING)
    return list(accumulate(step.cost.generated_tokens for step in run))


def bills(semantic_width: int) -> dict[str, Any]:
    """Returns each decoder's cost in tokens after 1 to `MAX_DEPTH` steps.

    Beam search and EDEN are both `TOKEN_WIDTH` wide.
    """
    one_branch = [depth * LOOKAHEAD for depth in range(1, MAX_DEPTH + 1)]
    return {
        "rollouts": ROLLOUTS,
        "lookahead": LOOKAHEAD,
        "token_width": TOKEN_WIDTH,
        "break_even": break_even(TOKEN_WIDTH, semantic_width, ROLLOUTS),
        "tokens": {
            "greedy": one_branch,
            "token_level": [TOKEN_WIDTH * tokens for tokens in one_branch],
            "claimed": [ROLLOUTS * LOOKAHEAD + semantic_width * tokens for tokens in one_branch],
            "measured": measured_tokens(semantic_width),
        },
        # A counterexample to Corollary 4.2: the next token is more certain than the meaning.
        "toy_entropies": {
            "token": next(toy_run(Settings())).token_entropy,
            "semantic": entropy(meaning_masses(SENTENCES).values()),
        },
    }
