import pytest

from semie.bench.results.stats import paired, pareto_frontier, wilson_interval


@pytest.mark.parametrize(
    ("correct", "n", "interval"),
    [
        (5, 10, (0.2366, 0.7634)),
        (0, 10, (0, 0.2775)),
        (10, 10, (0.7225, 1)),
        (58, 100, (0.4821, 0.6720)),
        (0, 0, (0, 1)),
    ],
)
def test_wilson_interval(correct, n, interval):
    assert wilson_interval(correct, n) == pytest.approx(interval, abs=1e-4)


def test_the_frontier_keeps_twins_and_drops_the_weakly_beaten():
    points = [(300, 0.7), (100, 0.4), (100, 0.5), (200, 0.5), (300, 0.7), (400, 0.6)]
    assert pareto_frontier(points) == [2, 0, 4]


def test_paired_comparison():
    before = {str(problem): problem >= 7 for problem in range(18)} | {"only before": True}
    after = {str(problem): problem != 17 for problem in range(18)} | {"only after": True}
    change = paired(before, after)
    assert (change.n, change.fixed, change.broken) == (18, list("0123456"), ["17"])
    assert change.difference == pytest.approx(6 / 18)
    half = 1.95996 * (9 - 36 / 20) ** 0.5 / 20
    assert change.interval == pytest.approx((0.3 - half, 0.3 + half), abs=1e-5)
    assert change.p_value == pytest.approx(2 * (1 + 8) / 2**8)


def test_no_change_is_not_certainty():
    change = paired({"a": True, "b": False}, {"a": True, "b": False})
    assert change.interval[0] < change.difference == 0 < change.interval[1] and change.p_value == 1
