"""The weights: what each rollout counts for, and that in words."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from semie.search.clusters import Clusters, weigh_clusters
from semie.search.equations import cluster_masses, log_mass
from semie.settings import Settings
from semie.trace import Beam, Candidate


@dataclass(frozen=True)
class Weights:
    words: str
    log_weight: Callable[[Beam, float], float]  # log w_i, from the beam and the rollout's own log probability

    def clusters(self, candidates: Sequence[Candidate], labels: Sequence[Hashable], settings: Settings) -> Clusters:
        return weigh_clusters(candidates, labels, settings.estimator)

    def shares(self, candidates: Sequence[Candidate], settings: Settings) -> list[float]:
        """Each candidate's part of the step's whole mass."""
        log_masses = [log_mass(candidate.log_weight, candidate.count, settings.estimator) for candidate in candidates]
        return list(cluster_masses(range(len(candidates)), log_masses).values())

    def explain(self, settings: Settings) -> str:
        return {
            "weighted": f"Each counts for {self.words}, times how often it was drawn.",
            "distinct": f"Each counts once, for {self.words}.",
            "frequency": "Each counts for how often it was drawn.",
        }[settings.estimator]


WEIGHTS = {
    "rollout": Weights("its own probability", lambda beam, logprob: logprob),
    "path": Weights("the probability of its whole path", lambda beam, logprob: logprob + beam.logprob),
}
