import numpy as np
import pytest
from sklearn import metrics

from semie.questions.curves import auroc, auroc_interval, rejection_curve, roc_curve, tally


def seeded(seed, size, levels):
    """Few levels make many ties."""
    generator = np.random.default_rng(seed)
    correct = np.append(generator.random(size - 2) < generator.uniform(0.1, 0.9), [True, False])
    return (generator.integers(0, levels, size) + ~correct * generator.integers(0, 3, size)) / 3, correct


@pytest.mark.parametrize(("size", "levels"), [(2, 1), (7, 2), (60, 5), (1000, 12), (300, 10**6)])
def test_auroc_and_its_curve_equal_scikit_learns_on_data_with_ties(size, levels):
    for seed in range(10):
        scores, correct = seeded(seed, size, levels)
        counts = tally(scores, correct)
        assert auroc(counts) == pytest.approx(metrics.roc_auc_score(~correct, scores), abs=1e-12)
        false, true, _ = metrics.roc_curve(~correct, scores, drop_intermediate=False)
        assert np.allclose(roc_curve(counts), np.column_stack([false, true]))


def test_tied_answers_are_refused_together_whatever_their_order():
    for correct in ([True, True, False, False], [True, False, True, False]):
        curve = rejection_curve(tally([0, 1, 1, 2], correct))
        assert np.allclose(curve, [(0, 1 / 2), (1 / 4, 2 / 3), (3 / 4, 1)])


def test_the_interval_is_as_wide_as_delongs():
    scores, correct = seeded(1, 400, 6)
    wins = np.sign(scores[~correct][:, None] - scores[correct]) / 2 + 0.5
    error = np.sqrt(sum(wins.mean(axis).var() / len(wins.mean(axis)) for axis in (0, 1)))
    expected = wins.mean() - 1.96 * error, wins.mean() + 1.96 * error
    assert auroc_interval(tally(scores, correct)) == pytest.approx(expected, abs=error / 4)


def test_the_interval_depends_on_the_seed_and_not_on_the_order():
    scores, correct = seeded(2, 50, 6)
    interval = auroc_interval(tally(scores, correct), seed=3)
    assert interval == auroc_interval(tally(scores[::-1], correct[::-1]), seed=3)
    assert interval != auroc_interval(tally(scores, correct), seed=4)
