import itertools
import math

import numpy as np
import pytest
from scipy import stats

from transect.regions.fitness import fitness, interval_fitness, transform
from transect.regions.options import RegionOptions
from transect.regions.region import turning_points
from transect.regions.significance import mean_z, slope

W, H, P = 0.5, 0.25, 0.1


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, 1.25),
        ({"floor": 0.15}, 0.5),
        ({"transform": "width"}, (2**W - 1) * H / P),
        ({"transform": "height", "height_base": 0.25}, W * (4**H - 1) / 3 / P),
        ({"fitness": "sum"}, 10.75),
        ({"fitness": "sum-w2"}, 10.5),
        ({"fitness": "sum-p2"}, 100.75),
        ({"fitness": "sum-h2"}, 10.5625),
        ({"fitness": "sum-expw"}, math.exp(W) + 10.25),
        ({"fitness": "sum-exph"}, math.exp(H) + 10.5),
        ({"fitness": "original"}, 100 * (2**W - 1) * (2**H - 1) * 2**-0.05 + 1),
    ],
)
def test_each_form_is_the_published_formula(options, expected):
    assert fitness(W, H, P, RegionOptions(**{"floor": 0} | options)) == pytest.approx(expected)


def test_the_transform_keeps_the_ends_and_a_smaller_base_favours_large_values():
    assert transform(np.array([0, 1]), 0.2) == pytest.approx([0, 1])
    assert transform(0.5, 0.1) < transform(0.5, 0.9) < 0.5


def test_every_interval_is_scored_as_a_direct_sum_would():
    rng = np.random.default_rng(0)
    place, mean, gap = np.sort(rng.random(12)), rng.random(12), rng.random(12)
    stretch = np.array([-1, 0, 0, 0, 0, -1, -1, 1, 1, 2, 2, 2])
    expected = np.zeros((12, 12))
    for a, b in itertools.combinations(range(12), 2):
        if stretch[a] == stretch[b] >= 0:
            w, part = place[b] - place[a], slice(a, b + 1)
            p = np.trapezoid(gap[part], place[part]) / w
            expected[a, b] = w * np.ptp(mean[part]) / (p + 0.01)
    table = interval_fitness(place[None], mean[None], gap[None], stretch[None], RegionOptions())
    assert table[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("curve", "turns"),
    [
        ([0, 1, 0.9, 2, 3], [0, 4]),
        ([0.2, 0, 3, 1, 1.1], [0, 2, 4]),
        ([3, 0, 3, 0], [0, 1, 2, 3]),
    ],
)
def test_only_a_large_reversal_is_a_turn(curve, turns):
    assert turning_points(np.array(curve), 0.5) == turns


@pytest.mark.parametrize("groups", [6, 10, 200])
def test_z_has_the_tail_area_of_the_t_test(groups):
    values = np.random.default_rng(groups).normal(3 / groups**0.5, 1, groups)
    expected = stats.norm.isf(stats.ttest_1samp(values, 0, alternative="greater").pvalue)
    assert mean_z(values) == pytest.approx(expected, abs=0.03)


def test_copies_of_rows_in_one_group_make_a_slope_no_surer():
    x, noise = np.random.default_rng(1).normal(size=(2, 200))
    alone = slope(x, x + noise, np.arange(200))
    copied = slope(*(np.repeat(each, 20) for each in (x, x + noise, np.arange(200))))
    expected = stats.linregress(x, x + noise)
    assert alone.value == pytest.approx(expected.slope)
    assert copied.error == pytest.approx(alone.error)
    assert alone.error == pytest.approx(expected.stderr, rel=0.2)
