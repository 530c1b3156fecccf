"""The weights: what each rollout counts for, and that in words."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence

from semie.clusters import Clusters, log_masses_of, weigh_clusters
from semie.equations import cluster_masses
from semie.settings import Settings
from semie.trace import Beam, Candidate
from semie.trace.state import State


class WeightRule(ABC):
    words: str
    ties_often = False  # so that the likelier of two equal rollouts should be listed first

    @abstractmethod
    def log_weight(self, logprob: float, share: float, beam: Beam, state: State) -> float:
        """log w_i of a rollout with this log probability, which this share of its beam's draws gave."""

    def estimator(self, settings: Settings) -> str:
        return settings.estimator

    def clusters(self, candidates: Sequence[Candidate], labels: Sequence[Hashable], settings: Settings) -> Clusters:
        return weigh_clusters(candidates, labels, self.estimator(settings))

    def shares(self, candidates: Sequence[Candidate], settings: Settings) -> list[float]:
        """Each candidate's part of the step's whole mass."""
        log_masses = log_masses_of(candidates, self.estimator(settings))
        return list(cluster_masses(range(len(candidates)), log_masses).values())

    def explain(self, settings: Settings) -> str:
        return {
            "weighted": f"Each counts for {self.words}, times how often it was drawn.",
            "distinct": f"Each counts once, for {self.words}.",
            "frequency": "Each counts for how often it was drawn.",
        }[settings.estimator]


class _Own(WeightRule):
    words = "its own probability"

    def log_weight(self, logprob: float, share: float, beam: Beam, state: State) -> float:
        return logprob


class _Path(WeightRule):
    words = "the probability of its whole path"

    def log_weight(self, logprob: float, share: float, beam: Beam, state: State) -> float:
        return logprob + beam.logprob


class _Carried(WeightRule):
    """The root has mass 1, and a kept rollout inherits its whole cluster's. So merging loses no votes."""

    ties_often = True

    def log_weight(self, logprob: float, share: float, beam: Beam, state: State) -> float:
        return state.log_masses[beam.id] + math.log(share)

    def estimator(self, settings: Settings) -> str:
        return "distinct"  # the count is in the weight already

    def explain(self, settings: Settings) -> str:
        return "Each branch splits its weight among its samples, and a kept one carries its whole meaning's weight on."


def in_play(state: State, settings: Settings) -> dict[int | None, float]:
    """Each beam's and answer's share of the mass that has been kept. Only carried weights hand any on."""
    if settings.weights != "carried":
        return {}
    return cluster_masses(list(state.log_masses), list(state.log_masses.values()))


def earlier_answers(state: State, settings: Settings) -> tuple[tuple[str | None, float], ...]:
    """The ballot and the log weight of each text that has ended or was cut at T, if it holds weight for a vote."""
    complete = [beam for beam in state.final_beams if beam.is_complete(settings.max_tokens)]
    return tuple((beam.ballot, state.log_masses[beam.id]) for beam in complete) if settings.votes_by_weight else ()


def flow_into(candidates: Sequence[Candidate], state: State, settings: Settings) -> float:
    """The part of that which a step shares out. The rest is with earlier answers."""
    held = in_play(state, settings)
    return sum(held[parent] for parent in {candidate.parent for candidate in candidates}) if held else 1.0


WEIGHTS: dict[str, WeightRule] = {"rollout": _Own(), "path": _Path(), "carried": _Carried()}
