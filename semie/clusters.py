"""A partition of weighted candidates, ranked by mass."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from semie.equations import cluster_masses, entropy, log_mass, semantic_entropy
from semie.trace import Candidate, Step


@dataclass(frozen=True)
class Clusters:
    ranks: tuple[int, ...]  # each candidate's cluster; 0 is the heaviest
    masses: tuple[float, ...]
    representatives: tuple[int, ...]  # the place of each cluster's heaviest candidate
    semantic_entropy: float
    lexical_entropy: float


def weigh_clusters(candidates: Sequence[Candidate], labels: Sequence[Hashable], estimator: str) -> Clusters:
    """Lines 13 to 15 of Algorithm 1. Sampling order breaks ties."""
    log_masses = log_masses_of(candidates, estimator)
    masses = cluster_masses(labels, log_masses)
    heaviest: dict[Hashable, int] = {}
    for place in falling_weight([candidate.log_weight for candidate in candidates]):
        heaviest.setdefault(labels[place], place)

    def rank_key(label: Hashable) -> tuple[float, float]:
        # Masses that underflow to zero still differ in log space.
        return -masses[label], 0.0 if masses[label] else -log_masses[heaviest[label]]

    ranked = sorted(masses, key=rank_key)
    rank_of = {label: rank for rank, label in enumerate(ranked)}
    return Clusters(
        ranks=tuple(rank_of[label] for label in labels),
        masses=tuple(masses[label] for label in ranked),
        representatives=tuple(heaviest[label] for label in ranked),
        semantic_entropy=entropy(masses.values()),
        lexical_entropy=semantic_entropy(range(len(candidates)), log_masses),
    )


def with_earlier_answers(
    clusters: Clusters, candidates: Sequence[Candidate], ended: Sequence[tuple[str | None, float]]
) -> Clusters:
    """The same clusters, with entropies over all of a run's weight: this step's, and that of the answers in `ended`.

    An earlier answer shares a meaning with the others that have its ballot, and with a cluster that ends on it now.
    """
    if not ended:
        return clusters
    meanings, log_weights = _all_meanings(clusters, candidates, ended)
    return replace(
        clusters,
        semantic_entropy=semantic_entropy(meanings, log_weights),
        lexical_entropy=semantic_entropy(range(len(meanings)), log_weights),
    )


def measured_masses(step: Step) -> Sequence[float]:
    """The masses whose entropy is the step's Ĥ_sem: those of its clusters, with those of any earlier answers."""
    if not step.ended:
        return step.masses
    clusters = weigh_clusters(step.candidates, [candidate.cluster for candidate in step.candidates], "distinct")
    return sorted(cluster_masses(*_all_meanings(clusters, step.candidates, step.ended)).values(), reverse=True)


def _all_meanings(
    clusters: Clusters, candidates: Sequence[Candidate], ended: Sequence[tuple[str | None, float]]
) -> tuple[list[Hashable], list[float]]:
    """The meaning and the log weight of each candidate, and then of each earlier answer."""
    ballots = [candidates[place].ballot for place in clusters.representatives]
    meanings: list[Hashable] = list(clusters.ranks)
    for place, (ballot, _) in enumerate(ended):
        meanings.append(ballots.index(ballot) if ballot and ballot in ballots else ballot or ("no ballot", place))
    return meanings, [candidate.log_weight for candidate in candidates] + [log_weight for _, log_weight in ended]


def log_masses_of(candidates: Sequence[Candidate], estimator: str) -> list[float]:
    """A scorer counts even where probabilities do not."""
    return [log_mass(c.log_weight, c.count, estimator) + c.push * (estimator == "frequency") for c in candidates]


def falling_weight(log_weights: Sequence[float]) -> list[int]:
    return sorted(range(len(log_weights)), key=lambda place: -log_weights[place])


def cluster_letter(rank: int) -> str:
    """A, B, … Z, AA, AB, …"""
    return (cluster_letter(rank // 26 - 1) if rank >= 26 else "") + chr(ord("A") + rank % 26)
