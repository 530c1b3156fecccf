import numpy as np
import pytest

from semie.bench.results.p_best import LAMBDAS, Observed, p_best


def close(value):
    return pytest.approx(value, abs=0.012)


def curves(**methods):
    return p_best(methods, draws=20_000)


def test_accuracy_alone_compares_two_betas():
    # Beta(2, 1) beats Beta(1, 2) with probability 5/6. Equal costs tie at λ=0 and decide nothing after it.
    result = curves(a=[Observed(1, (9,))], b=[Observed(0, (9,))])
    assert result["a"][0] == 0.5
    assert result["a"][1:] == close([5 / 6] * 100)


def test_cost_alone_compares_bootstrap_means():
    # a's mean is 0, 5 or 10 with probability 1/4, 1/2, 1/4, and the tie at 5 is shared.
    assert curves(a=[Observed(0, (0, 10))], b=[Observed(0, (5, 5))])["a"][0] == close(0.5)
    assert curves(a=[Observed(0, (0, 10))], b=[Observed(0, (6, 6))])["a"][0] == close(0.75)


def test_costs_are_scaled_to_the_unit_interval():
    # Sure accuracies of 0.9 and 0.4: the dear method wins once 0.5 λ > 1 − λ, however small the gap in tokens.
    result = p_best({"dear": [Observed(9000, (101,) * 10_000)], "cheap": [Observed(4000, (100,) * 10_000)]}, draws=200)
    assert result["dear"][LAMBDAS.index(0.65)] == 0 and result["dear"][LAMBDAS.index(0.68)] == 1


def test_a_method_enters_with_its_best_budget():
    same = Observed(1, (9, 9))
    result = curves(a=[same, same], b=[same])
    assert result["a"][0] == 0.5 and result["a"][-1] == close(2 / 3)


def test_equal_methods_share_equally():
    result = p_best({"a": [Observed(2, (1, 5, 9))], "b": [Observed(2, (9, 5, 1))], "c": [Observed(3, (7, 8, 9))]})
    assert result["a"] == result["b"] != result["c"]
    assert np.sum(list(result.values()), axis=0) == pytest.approx(1)


def test_rounding_does_not_break_a_tie_in_cost():
    assert p_best({"a": [Observed(0, (0.1,) * 3)], "b": [Observed(0, (0.1,))]})["a"][0] == 0.5
