import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from transect.trust.resampling import draw_bags, join_groups, time_blocks, twin_groups


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(3, 200), st.integers(3, 30), st.integers(0, 5))
def test_bags_keep_groups_whole_and_hold_each_out_equally_often(count, members, seed):
    groups = np.repeat(np.arange(count), 2)
    bags = draw_bags(groups, members, seed)
    assert np.array_equal(bags[:, ::2], bags[:, 1::2])
    held = (bags == 0).sum(axis=0)
    assert held.min() == held.max()
    assert abs(held[0] - members / np.e) <= 1
    assert bags.any(axis=1).all()


def test_every_member_sees_a_rare_class():
    classes = np.array([0] * 180 + [1] * 10)
    for seed in range(20):
        bags = draw_bags(np.arange(190), 10, seed, classes)
        assert ((bags[:, 180:] > 0).sum(axis=1) == 7).all()


def test_identical_rows_share_a_label_even_with_missing_cells():
    x = np.random.default_rng(0).normal(size=(50, 3))
    x[4, 1] = np.nan
    labels = twin_groups(np.vstack([x, x[:10]]), np.arange(60) % 50)
    assert labels.tolist() == [*range(50), *range(10)]


def test_rows_that_coincide_by_chance_stand_alone():
    x = np.random.default_rng(0).integers(2, size=(400, 2))
    assert len(set(twin_groups(x, x[:, 0] ^ x[:, 1]))) == 400


def test_groups_that_share_an_identical_row_are_joined():
    groups, twins = np.array([5, 5, 7, 7, 9, 9, 3]), np.array([0, 1, 1, 2, 2, 3, 4])
    joined = join_groups(groups, twins)
    assert len(set(joined[:6])) == 1
    assert joined[6] != joined[0]


def test_blocks_are_consecutive_and_never_split_a_group():
    assert time_blocks(np.arange(100)).tolist() == np.repeat(np.arange(10), 10).tolist()
    blocks = time_blocks(np.arange(100) // 7)
    assert all(len(set(blocks[start : start + 7])) == 1 for start in range(0, 100, 7))


def test_groups_that_run_side_by_side_still_make_even_blocks():
    groups = np.arange(200) % 20
    assert time_blocks(groups).tolist() == (groups // 2).tolist()
    assert time_blocks(np.array([0, 1, *[2] * 98])).tolist() == [0, 1, *[2] * 98]


def test_a_member_holds_out_consecutive_blocks():
    held = draw_bags(np.arange(10), 10, 0, ordered=True) == 0
    assert (held.sum(axis=0) == 3).all()
    assert ((held != np.roll(held, 1, axis=1)).sum(axis=1) == 2).all()
