import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semie import SemieError, branching_factor, semantic_entropy
from semie.clusters import cluster_letter, weigh_clusters
from semie.trace import Candidate


def candidate(probability=1.0, count=1, log_weight=None):
    weight = math.log(probability) if log_weight is None else log_weight
    return Candidate(id=0, parent=None, token_ids=(0,), text="", logprob=weight, log_weight=weight, count=count)


def test_one_cluster_has_zero_entropy_and_not_minus_zero():
    entropy = semantic_entropy([7, 7, 7], [-1.0, -30.0, -0.2])
    assert entropy == 0 and math.copysign(1, entropy) == 1
    assert branching_factor(entropy) == 1


@pytest.mark.parametrize(
    ("light", "expected", "alpha", "width"), [(0.1, 0.3251, 1, 2), (0.01, 0.0560, 1, 2), (0.01, 0.0560, 0.67, 1)]
)
def test_two_uneven_clusters(light, expected, alpha, width):
    entropy = semantic_entropy("ab", [math.log(1 - light), math.log(light)])
    assert entropy == pytest.approx(expected, abs=5e-5)
    assert branching_factor(entropy, alpha) == width


@pytest.mark.parametrize("clusters", range(1, 33))
def test_equal_clusters_branch_exactly_that_often(clusters):
    entropy = semantic_entropy(range(clusters))
    assert entropy == pytest.approx(math.log(clusters), abs=1e-12)
    assert branching_factor(entropy, max_width=32) == clusters


def test_rounding_noise_adds_no_branch():
    assert branching_factor(math.log(5) + 1e-12, max_width=7) == 5


def test_huge_entropy_and_tiny_alpha_stay_in_range():
    assert branching_factor(1e6) == 5
    assert branching_factor(0.0, alpha=1e-12) == 1


def test_extreme_log_weights():
    assert semantic_entropy([0, 1], [0, -2000]) == 0
    assert semantic_entropy([0, 1], [-2000, -2000]) == pytest.approx(math.log(2))
    assert semantic_entropy([0, 1], [0, -math.inf]) == 0


@pytest.mark.parametrize(("estimator", "expected"), [("weighted", 0.1849), ("distinct", 0.3251), ("frequency", 0.5004)])
def test_estimators_on_repeated_samples(estimator, expected):
    clusters = weigh_clusters([candidate(0.6, 3), candidate(0.3), candidate(0.1)], ["Lyon", "Lyon", "Oslo"], estimator)
    assert clusters.semantic_entropy == pytest.approx(expected, abs=5e-5)


def test_clusters_rank_by_mass_then_by_sampling_order():
    clusters = weigh_clusters([candidate(p) for p in (0.1, 0.3, 0.2, 0.25, 0.1)], "abccd", "weighted")
    assert clusters.ranks == (2, 1, 0, 0, 3)
    assert clusters.representatives == (3, 1, 0, 4)


def test_masses_too_small_for_a_float_still_rank():
    weights = [candidate(log_weight=weight) for weight in (0, -3000, -2000)]
    assert weigh_clusters(weights, "abc", "weighted").ranks == (0, 2, 1)


samples = st.lists(st.tuples(st.integers(0, 4), st.floats(-50, 0)), min_size=1, max_size=12)


@given(samples, st.floats(-3000, 3000))
def test_a_constant_in_every_log_weight_changes_nothing(drawn, constant):
    labels, weights = zip(*drawn, strict=True)
    assert semantic_entropy(labels, [w + constant for w in weights]) == pytest.approx(
        semantic_entropy(labels, weights), abs=1e-9
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda: semantic_entropy([]),
        lambda: semantic_entropy([0, 1], [0.0]),
        lambda: semantic_entropy([0, 1], [0.0, math.nan]),
        lambda: semantic_entropy([0], [-math.inf]),
        lambda: branching_factor(math.nan),
        lambda: branching_factor(1.0, alpha=0),
        lambda: branching_factor(1.0, max_width=0),
    ],
)
def test_nonsense_is_refused(call):
    with pytest.raises(SemieError):
        call()


def test_cluster_letters_go_on_past_z():
    assert [cluster_letter(rank) for rank in (0, 25, 26, 27, 52)] == ["A", "Z", "AA", "AB", "BA"]
