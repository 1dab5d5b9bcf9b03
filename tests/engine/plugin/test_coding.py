import numpy as np
import pytest

from transect.plugin import Coding, Column


def learn(x, levels=(), **options):
    columns = [Column.describe("a", cells, levels) for cells in x.T]
    return Coding.learn(columns, x, **options)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-9, 0), (1, 1.7e9), (1e200, 0)])
def test_numbers_are_standardised_at_any_scale(scale, offset):
    x = np.random.default_rng(0).normal(size=(100, 2))
    moved = x * scale + offset
    np.testing.assert_allclose(learn(moved).apply(moved), (x - x.mean(0)) / x.std(0), atol=1e-3)


def test_a_wild_value_leaves_the_scale_alone_and_is_clipped():
    x = np.append(np.linspace(0, 1, 99), 1e6)[:, None]
    coded = learn(x).apply(x)[:, 0]
    assert coded[:99].std() == pytest.approx(1, abs=0.05)
    assert coded[98] < coded[99] < 3


def test_a_column_that_is_almost_all_zero_keeps_its_signal():
    x = np.append(np.zeros(499), 5)[:, None]
    assert np.ptp(learn(x).apply(x)) > 1


def test_missing_cells_get_the_median_and_a_flag():
    x = np.array([[1.0], [2], [9], [np.nan], [np.nan], [np.nan]])
    flag, value = learn(x).apply(x).T
    assert list(flag > 0) == list(np.isnan(x[:, 0]))
    assert value[3] == value[1]


def test_only_the_commonest_levels_get_indicators_and_an_unknown_one_is_average():
    x = np.array([0.0, 1, 1, 2, 2, 2])[:, None]
    coding = learn(x, ("a", "b", "c"), indicators=2)
    assert np.array_equal(coding.apply(x) > 0, x == [1, 2])
    assert not coding.apply(np.array([[np.nan]])).any()


def test_a_target_comes_back_within_bounds():
    y = np.array([10.0, 20, 50])
    coding = Coding.learn_target(y)
    np.testing.assert_allclose(coding.decode(coding.apply(y[:, None]))[:, 0], y)
    assert list(coding.decode(np.array([-1e9, 1e9]))) == [0, 60]


def test_stored_arrays_must_fit_the_columns():
    arrays = learn(np.eye(3)).arrays("in_")
    assert Coding.from_arrays(arrays, 3, "in_").size == 3
    with pytest.raises(ValueError, match="does not exist"):
        Coding.from_arrays(arrays, 2, "in_")
