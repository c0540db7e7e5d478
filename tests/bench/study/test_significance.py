import numpy as np
import pytest
from scipy import stats

from svmopt._bench.study.significance import ranking


def ranked(losses):
    losses = np.array(losses, dtype=float)
    return ranking(0, "abcdef"[: losses.shape[1]], [*map(str, range(len(losses)))], losses)


def test_the_tests_are_scipys_with_holms_correction():
    losses = np.random.default_rng(0).normal(size=(14, 4)) + np.array([0, -0.5, 3, 3.2])
    found = ranked(losses)
    assert found.friedman["p"] == pytest.approx(stats.friedmanchisquare(*losses.T).pvalue)
    for pair in found.pairs:
        first, second = (losses[:, "abcd".index(name)] for name in (pair.first, pair.second))
        assert pair.p == pytest.approx(stats.wilcoxon(first, second).pvalue)
        assert (pair.wins, pair.ties, pair.losses) == (sum(first < second), 0, sum(first > second))
    least = min(found.pairs, key=lambda pair: pair.p)
    assert least.holm_p == pytest.approx(6 * least.p)
    assert [pair.better for pair in found.pairs] == [None, "a", "a", "b", "b", None]
    assert [sorted(group) for group in found.groups()] == [["a", "b"], ["c", "d"]]
    # The studentised range of four means is 3.633 at 5%.
    assert found.critical_difference == pytest.approx(3.633 * np.sqrt(20 / (12 * 14)), rel=1e-3)


@pytest.mark.parametrize(("methods", "needed"), [(2, 6), (3, 7), (4, 8)])
def test_the_data_sets_needed_are_the_fewest_on_which_a_clean_sweep_counts(methods, needed):
    losses = np.outer(np.arange(1, needed + 1), np.arange(methods)[::-1])
    assert ranked(losses).data_needed == needed
    assert all(pair.better == pair.second for pair in ranked(losses).pairs)
    assert not any(pair.better for pair in ranked(losses[1:]).pairs)


def test_means_that_differ_by_rounding_are_tied():
    found = ranked([[0.1 + 0.2, 0.3, 0.3]] * 9)
    assert (found.ranks, found.friedman) == ({"a": 2, "b": 2, "c": 2}, None)
    assert {(pair.ties, pair.holm_p) for pair in found.pairs} == {(9, 1)}
