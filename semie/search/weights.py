"""The weight rules, which compute each rollout's weight and explain it to the user."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence

from semie.clusters import Clusters, log_masses_of, weigh_clusters
from semie.equations import cluster_masses
from semie.settings import Settings
from semie.trace import Beam, Candidate
from semie.trace.state import State


class WeightRule(ABC):
    """One choice of the `weights` setting."""

    words: str
    # Whether equal weights are common, so that rollouts should be ordered by probability to break ties.
    ties_often = False

    @abstractmethod
    def log_weight(self, logprob: float, share: float, beam: Beam, state: State) -> float:
        """Returns log w_i for a rollout. `share` is the fraction of its beam's draws that produced it."""

    def estimator(self, settings: Settings) -> str:
        return settings.estimator

    def clusters(self, candidates: Sequence[Candidate], labels: Sequence[Hashable], settings: Settings) -> Clusters:
        return weigh_clusters(candidates, labels, self.estimator(settings))

    def shares(self, candidates: Sequence[Candidate], settings: Settings) -> list[float]:
        """Returns each candidate's share of the step's total mass."""
        log_masses = log_masses_of(candidates, self.estimator(settings))
        return list(cluster_masses(range(len(candidates)), log_masses).values())

    def explain(self, settings: Settings) -> str:
        return {
            "weighted": f"A wording's weight is {self.words}, times how often it was drawn.",
            "distinct": f"A wording's weight is {self.words}, however often it was drawn.",
            "frequency": "A wording's weight is how often it was drawn.",
        }[settings.estimator]


class _Own(WeightRule):
    """Weighs a rollout by the probability of its own tokens."""

    words = "its own probability"

    def log_weight(self, logprob: float, share: float, beam: Beam, state: State) -> float:
        return logprob


class _Path(WeightRule):
    """Weighs a rollout by the probability of its whole text since the prompt."""

    words = "the probability of its whole path"

    def log_weight(self, logprob: float, share: float, beam: Beam, state: State) -> float:
        return logprob + beam.logprob


class _Carried(WeightRule):
    """Splits a beam's mass among its rollouts by how often each was drawn.

    The prompt has mass 1, and a kept rollout inherits its whole cluster's mass, so merging loses no votes.
    """

    ties_often = True

    def log_weight(self, logprob: float, share: float, beam: Beam, state: State) -> float:
        return state.log_masses[beam.id] + math.log(share)

    def estimator(self, settings: Settings) -> str:
        return "distinct"  # the weight already includes the count

    def explain(self, settings: Settings) -> str:
        return (
            "Each branch splits its weight among its samples. "
            "The sample that goes on inherits the total weight of its meaning."
        )


def in_play(state: State, settings: Settings) -> dict[int | None, float]:
    """Returns each beam's and answer's share of the mass that the run has kept, or {} unless weights are carried."""
    if settings.weights != "carried":
        return {}
    return cluster_masses(list(state.log_masses), list(state.log_masses.values()))


def earlier_answers(state: State, settings: Settings) -> tuple[tuple[str | None, float], ...]:
    """Returns (ballot, log weight) for each beam that has ended or was cut at T, or () unless the vote is by weight."""
    complete = [beam for beam in state.final_beams if beam.is_complete(settings.max_tokens)]
    return tuple((beam.ballot, state.log_masses[beam.id]) for beam in complete) if settings.votes_by_weight else ()


def flow_into(candidates: Sequence[Candidate], state: State, settings: Settings) -> float:
    """Returns the share of the run's kept mass that these candidates' parents hold, or 1 unless weights are carried."""
    held = in_play(state, settings)
    return sum(held[parent] for parent in {candidate.parent for candidate in candidates}) if held else 1.0


WEIGHTS: dict[str, WeightRule] = {"rollout": _Own(), "path": _Path(), "carried": _Carried()}
