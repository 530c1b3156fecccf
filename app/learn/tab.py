"""The Learn tab. Its actions only check their arguments: the numbers come from `lessons`, and need no model."""

from typing import Annotated, Literal

from pydantic import Field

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
from semie.view.frames import Json

Width = Annotated[int, Field(ge=1, le=5)]


@action
def sightings(visit: Visit) -> dict[str, Sighting]:
    return SIGHTINGS


@action
def merge(
    visit: Visit, labels: Annotated[list[int], Field(min_length=len(toy.SENTENCES), max_length=len(toy.SENTENCES))]
) -> Json:
    return merging.merged(labels)


@action
def judge_pair(visit: Visit, pair: Literal["paraphrase", "years", "one-way", "rewording", "digit"]) -> Json:
    return pairs.judged_pair(pair, visit.recordings.trace)


@action
def branch(visit: Visit, alpha: Annotated[float, Field(gt=0, le=10)], max_width: Width) -> list[Json]:
    return width.width_curve(alpha, max_width)


@action
def estimates(visit: Visit) -> Json:
    return estimate.estimates()


@action
def one_step(visit: Visit, seed: int) -> Json:
    return lookahead.one_step(seed)


@action
def gain(visit: Visit, words: Annotated[int, Field(ge=0, le=toy.WORDS)]) -> Json:
    return lookahead.information_gain(words)


@action
def answers(visit: Visit) -> Json:
    return hallucination.recorded_answers()


@action
def votes(visit: Visit) -> Json:
    return voting.curves()


@action
def simulate(visit: Visit, scenario: Literal["forks", "even", "harmless"]) -> Json:
    return regret.compare_policies(scenario)


@action
def bills(visit: Visit, semantic_width: Width) -> Json:
    return cost.bills(semantic_width)


@action
def turn(visit: Visit, lookahead: int, merging: bool, always_widest: bool, max_width: Width) -> Json:
    return knobs.turned(knobs.Knobs(lookahead, merging, always_widest, max_width))


@action
def rank(visit: Visit, with_silence: bool) -> Json:
    return contest.contest(with_silence)
