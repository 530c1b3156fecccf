"""The paper's equations, as pure functions of cluster ids and log weights. Entropies are in nats."""

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

from semie.errors import SemieError

Label = TypeVar("Label", bound=Hashable)

# In floating point exp(ln 5) is slightly above 5, and five equal clusters must give five branches, not six.
_ROUNDING_TOLERANCE = 1e-9


def log_mass(log_weight: float, count: int, estimator: str) -> float:
    """Returns the log of the mass that a candidate adds to its cluster, if it was sampled `count` times."""
    return {"weighted": log_weight + math.log(count), "distinct": log_weight, "frequency": math.log(count)}[estimator]


def cluster_masses(clusters: Sequence[Label], log_weights: Sequence[float]) -> dict[Label, float]:
    """Returns each cluster's share of the total weight, P̂(Z_k) of section 3.2, in order of first appearance."""
    heaviest = max(log_weights)
    members: dict[Label, list[float]] = {}
    for cluster, log_weight in zip(clusters, log_weights, strict=True):
        members.setdefault(cluster, []).append(math.exp(log_weight - heaviest))
    sums = {cluster: math.fsum(weights) for cluster, weights in members.items()}
    total = math.fsum(sums.values())
    return {cluster: weight / total for cluster, weight in sums.items()}


def entropy(probabilities: Iterable[float]) -> float:
    """Returns the Shannon entropy −Σ p ln p, as used in equations 1 to 3."""
    return max(0.0, -math.fsum(p * math.log(p) for p in probabilities if p > 0))


def semantic_entropy(clusters: Sequence[Hashable], logprobs: Sequence[float] | None = None) -> float:
    """Returns Ĥ_sem for samples with these cluster labels. Without `logprobs`, every sample has the same weight."""
    if len(clusters) == 0:
        raise SemieError("Semantic entropy needs at least one sample.")
    log_weights = [0.0] * len(clusters) if logprobs is None else [float(logprob) for logprob in logprobs]
    if len(log_weights) != len(clusters):
        raise SemieError(f"There are {len(clusters)} cluster labels but {len(log_weights)} log probabilities.")
    if any(math.isnan(weight) for weight in log_weights) or math.isinf(max(log_weights)):
        raise SemieError("Log probabilities must be numbers below infinity, and at least one must be finite.")
    return entropy(cluster_masses(clusters, log_weights).values())


def branching_factor(entropy: float, alpha: float = 1.0, max_width: int = 5) -> int:
    """Returns B_t of equation 4: ⌈α·exp(Ĥ)⌉, at least 1 and at most `max_width`."""
    if not entropy >= -_ROUNDING_TOLERANCE:
        raise SemieError(f"An entropy is a number from 0 up, not {entropy}.")
    if not alpha > 0 or max_width < 1:
        raise SemieError(f"alpha must be above 0 and max_width at least 1, not {alpha} and {max_width}.")
    if math.log(alpha) + entropy >= math.log(max_width):
        return max_width
    return max(1, math.ceil(alpha * math.exp(entropy) - _ROUNDING_TOLERANCE))
