"""Computes the masses and entropies of a step's clusters, and ranks the clusters by mass."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from semie.equations import cluster_masses, entropy, log_mass, semantic_entropy
from semie.trace import Candidate, Step


@dataclass(frozen=True)
class Clusters:
    """A step's clusters, ranked from heaviest to lightest, with their masses and entropies."""

    ranks: tuple[int, ...]  # for each candidate, the rank of its cluster; 0 is the heaviest
    masses: tuple[float, ...]
    representatives: tuple[int, ...]  # for each cluster, the index of its heaviest candidate
    semantic_entropy: float
    lexical_entropy: float


def weigh_clusters(candidates: Sequence[Candidate], labels: Sequence[Hashable], estimator: str) -> Clusters:
    """Sums each cluster's mass, ranks the clusters and computes the entropies (lines 13 to 15 of Algorithm 1).

    `labels` gives each candidate's cluster. Ties are broken by sampling order.
    """
    log_masses = log_masses_of(candidates, estimator)
    masses = cluster_masses(labels, log_masses)
    heaviest: dict[Hashable, int] = {}
    for place in falling_weight([candidate.log_weight for candidate in candidates]):
        heaviest.setdefault(labels[place], place)

    def rank_key(label: Hashable) -> tuple[float, float]:
        # Masses that underflow to zero are ordered by their log masses instead.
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
    """Returns `clusters` with its entropies recomputed over this step's candidates and the earlier answers together.

    `ended` holds each earlier answer's ballot and log weight. Answers with the same ballot count as one meaning, which
    also includes any cluster of this step that ends with that ballot.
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
    """Returns the masses from which the step's Ĥ_sem was computed: its clusters', and those of any earlier answers."""
    if not step.ended:
        return step.masses
    clusters = weigh_clusters(step.candidates, [candidate.cluster for candidate in step.candidates], "distinct")
    return sorted(cluster_masses(*_all_meanings(clusters, step.candidates, step.ended)).values(), reverse=True)


def _all_meanings(
    clusters: Clusters, candidates: Sequence[Candidate], ended: Sequence[tuple[str | None, float]]
) -> tuple[list[Hashable], list[float]]:
    """Returns (meaning labels, log weights) for the candidates, followed by the earlier answers."""
    ballots = [candidates[place].ballot for place in clusters.representatives]
    meanings: list[Hashable] = list(clusters.ranks)
    for place, (ballot, _) in enumerate(ended):
        meanings.append(ballots.index(ballot) if ballot and ballot in ballots else ballot or ("no ballot", place))
    return meanings, [candidate.log_weight for candidate in candidates] + [log_weight for _, log_weight in ended]


def log_masses_of(candidates: Sequence[Candidate], estimator: str) -> list[float]:
    """Returns the log mass that each candidate adds to its cluster.

    The frequency estimator ignores the log weight, which holds the user's scorer's term, so that term is added back.
    """
    return [log_mass(c.log_weight, c.count, estimator) + c.push * (estimator == "frequency") for c in candidates]


def falling_weight(log_weights: Sequence[float]) -> list[int]:
    """Returns the indices of `log_weights`, from the heaviest to the lightest. Ties keep their order."""
    return sorted(range(len(log_weights)), key=lambda place: -log_weights[place])


def cluster_letter(rank: int) -> str:
    """Returns the display name of the cluster with this rank: A, B, … Z, AA, AB, and so on."""
    return (cluster_letter(rank // 26 - 1) if rank >= 26 else "") + chr(ord("A") + rank % 26)
