"""The Learn tab. Its numbers come from `lessons`, and need no model."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from semie.app.learn.lessons import (
    contest,
    cost,
    estimate,
    hallucination,
    knobs,
    lookahead,
    merging,
    pairs,
    regret,
    toy,
    voting,
    width,
)
from semie.app.learn.lessons.sightings import SIGHTINGS, Sighting
from semie.app.server.actions import Visit, action
from semie.errors import SemieError

_WIDTHS, _OFF_AND_ON = range(1, 6), (False, True)


def _groupings(sentences: int) -> Iterator[list[int]]:
    """Yields every partition of this many sentences, as labels. A label is the index of the group's first sentence."""
    if not sentences:
        yield []
        return
    for labels in _groupings(sentences - 1):
        yield from ([*labels, label] for label in sorted({*labels, len(labels)}))


# For each picture, the function that computes it and the allowed values of each of its controls.
PICTURES: dict[str, tuple[Callable[..., Any], dict[str, Sequence[Any]]]] = {
    "merge": (merging.merged, {"labels": list(_groupings(len(toy.SENTENCES)))}),
    "judge_pair": (pairs.judged_pair, {"pair": list(pairs.PAIRS)}),
    "branch": (width.width_curve, {"alpha": [tenths / 10 for tenths in range(5, 21)], "max_width": _WIDTHS}),
    "estimates": (estimate.estimates, {}),
    "one_step": (lookahead.one_step, {"seed": range(50)}),
    "gain": (lookahead.information_gain, {"words": range(toy.WORDS + 1)}),
    "answers": (hallucination.recorded_answers, {}),
    "paragraphs": (hallucination.recorded_paragraphs, {}),
    "votes": (voting.curves, {}),
    "simulate": (regret.compare_policies, {"scenario": list(regret.SCENARIOS)}),
    "bills": (cost.bills, {"semantic_width": _WIDTHS}),
    "turn": (
        lambda *turned: knobs.turned(knobs.Knobs(*turned)),
        {"lookahead": (1, 2, toy.LENGTH), "merging": _OFF_AND_ON, "always_widest": _OFF_AND_ON, "max_width": (1, 4)},
    ),
    "rank": (contest.contest, {"with_silence": _OFF_AND_ON}),
}


@action
def sightings(visit: Visit) -> dict[str, Sighting]:
    """Returns each lesson's link to a recorded run."""
    return SIGHTINGS


@action
def picture(visit: Visit, name: str, state: dict[str, Any]) -> Any:
    """Computes the numbers for one lesson's picture, with its controls set as in `state`."""
    try:
        compute, controls = PICTURES[name]
        chosen = [positions[positions.index(state[control])] for control, positions in controls.items()]
    except (KeyError, ValueError):
        raise SemieError("The lessons have no such picture. Reload the page.") from None
    return compute(*chosen)
