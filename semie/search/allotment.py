"""Decides how many rollouts each beam draws at a step: m each or a share of G, and fewer under the token cap."""

import math

from semie.engine.base import Extent
from semie.equations import cluster_masses
from semie.search import sentences
from semie.settings import Settings
from semie.trace import Beam
from semie.trace.state import State

_ROUNDING = 1e-9  # so that a share of 2/7 with G = 7 rounds down to 2 rollouts, not 1


def planned_rollouts(state: State, settings: Settings) -> list[int]:
    """Returns the number of rollouts for each live beam, before the token cap is applied.

    That is m if `rollouts` is set. Otherwise it is G times the beam's share of the weight, rounded down and at least 1.
    Ended answers count in the total weight, so their part of G is not drawn again.
    """
    live = state.live(settings.max_tokens)
    if settings.rollouts is not None:
        return [settings.rollouts] * len(live)
    shares = cluster_masses(list(state.log_masses), list(state.log_masses.values()))
    return [max(1, math.floor(settings.budget * shares[beam.id] + _ROUNDING)) for beam in live]


def affordable_rollouts(state: State, settings: Settings) -> list[int]:
    """Returns the planned rollout counts, reduced to fit the token cap if that is on.

    The lightest beams are dropped first, which shortens the list, and then the last beam's count is lowered. Enough
    tokens are always left for one beam to reach T.
    """
    live, planned = state.live(settings.max_tokens), planned_rollouts(state, settings)

    def fits(counts: list[int]) -> bool:
        drawing = list(zip(live, counts, strict=False))
        step = sum(count * longest_rollout(beam, settings) for beam, count in drawing)
        reserve = max(
            settings.max_tokens - len(beam.token_ids) - longest_rollout(beam, settings) for beam, _ in drawing
        )
        return not settings.cap or state.generated_tokens + step + reserve <= settings.token_budget

    fewer_beams = [planned[:beams] for beams in range(len(live), 0, -1)]
    fewer_rollouts = [[count] for count in range(planned[0] - 1, 0, -1)]
    return next(filter(fits, fewer_beams + fewer_rollouts), [1])


def longest_rollout(beam: Beam, settings: Settings) -> int:
    """Returns the most tokens that one rollout may add to this beam."""
    unit = sentences.MOST_TOKENS if settings.unit == "sentence" else settings.lookahead
    return min(unit, settings.max_tokens - len(beam.token_ids))


def largest_extent(settings: Settings, prompt_tokens: int) -> Extent:
    """Returns the worst-case size of a run, in which B_max branches diverge at the first token and all reach T."""
    beams, rollout = settings.width_limit, longest_rollout(Beam(), settings)
    rows = beams * settings.rollouts if settings.rollouts else max(beams, settings.budget)
    tokens = prompt_tokens + beams * (settings.max_tokens - rollout) + rows * rollout
    return Extent(rows, prompt_tokens + settings.max_tokens, tokens)
