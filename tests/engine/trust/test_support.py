import numpy as np
import pytest

from transect.table.columns import Column
from transect.trust.support import Support


def learn(x, nominal=()):
    levels = {j: tuple("abcd") for j in nominal}
    columns = [Column.describe(f"x{j}", x[:, j], levels.get(j, ())) for j in range(x.shape[1])]
    return Support.learn(columns, x, 0)


@pytest.fixture(scope="module")
def mixed():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 4))
    x[:, 1] = x[:, 0] + 0.3 * x[:, 1]
    x[:, 3] = rng.integers(4, size=400)
    x[:, 2] += 2 * x[:, 3]
    return x, learn(x, nominal=[3])


@pytest.mark.parametrize(("rows", "inputs"), [(300, 3), (500, 32), (150, 200)])
def test_new_rows_are_on_data_until_two_correlated_inputs_part(rows, inputs):
    x = np.random.default_rng(rows).normal(size=(rows + 1000, inputs))
    x[:, 1] = 0.98 * x[:, 0] + 0.2 * x[:, 1]
    support, new = learn(x[:rows]), x[rows:]
    assert 0.88 < support.on_data(new).mean() < 0.995
    new[:, :2] += 1, -1
    assert support.on_data(new).mean() < 0.05


def test_the_core_is_most_of_what_is_on_data_and_nothing_else(mixed):
    rows, support = mixed
    points = rows + np.random.default_rng(6).normal(0, [0.3, 0.3, 0.3, 0], rows.shape)
    whole, core = support.on_data(points), support.core().on_data(points)
    assert (whole >= core).all()
    assert 0.6 * whole.sum() < core.sum() < 0.95 * whole.sum()


def test_the_gap_between_clusters_is_off_data_and_they_have_no_holes():
    x = np.random.default_rng(1).random((200, 1)) + np.repeat([[0], [3]], 100, axis=0)
    support = learn(x)
    assert support.grid(x[0], 0, np.linspace(0.02, 0.98, 200)).all()
    assert not support.grid(x[0], 0, np.linspace(1.4, 2.6, 50)).any()


@pytest.mark.parametrize(("x", "y"), [(0, 1), (2, 0), (3, 2), (2, 3)])
@pytest.mark.parametrize("even", [True, False])
def test_a_grid_equals_its_points(mixed, x, y, even):
    rows, support = mixed
    rng = np.random.default_rng(2)
    xs, ys = (
        np.arange(4.0) if j == 3 else np.linspace(-4, 8, n) if even else rng.uniform(-4, 8, n)
        for j, n in ((x, 41), (y, 29))
    )
    points = np.tile(rows[0], (len(ys), len(xs), 1))
    points[..., x], points[..., y] = np.meshgrid(xs, ys)
    expected = support.on_data(points.reshape(-1, 4)).reshape(len(ys), len(xs))
    assert 0 < expected.sum() < expected.size
    assert (support.grid(rows[0], x, xs, y, ys) == expected).all()
    assert (support.lines(points[:, 0], x, xs) == expected).all()


def test_rows_near_an_interval_are_those_that_a_brute_search_finds(mixed):
    rows, support = mixed
    gaps = (rows - rows[0]) / rows.std(0)
    gaps[:, 0] = (rows[:, 0] - rows[:, 0].clip(-1, 0.5)) / rows[:, 0].std()
    gaps[:, 3] = 2 * (rows[:, 3] != rows[0, 3])
    expected = (np.linalg.norm(gaps, axis=1) <= support.radius).sum()
    assert support.rows_near(rows, rows[0], 0, -1, 0.5) == expected > 5


def test_repeats_of_one_row_do_not_make_a_place_supported():
    x = np.vstack([np.random.default_rng(3).normal(size=(300, 2)), np.tile([6.0, -6], (50, 1))])
    assert not learn(x).on_data(x[-1:])[0]


def test_support_is_the_same_at_any_scale():
    x, new = np.random.default_rng(4).normal(size=(2, 300, 3))
    scale, shift = [1e-9, 10, 1e3], [0, 1.7e9, 1e12]
    expected = learn(x).on_data(1.5 * new)
    assert (learn(x * scale + shift).on_data(1.5 * new * scale + shift) == expected).all()


def test_a_long_table_is_sampled_and_says_so():
    support = learn(np.random.default_rng(5).random((30_000, 2)))
    assert support.rows.shape == (2, 4096)
    assert "sample of 4,096 rows" in support.notes[0]


def test_arrays_that_do_not_line_up_are_refused(mixed):
    with pytest.raises(ValueError, match="line up"):
        mixed[1].replace(rows=mixed[1].rows[:2])


@pytest.mark.parametrize(
    ("field", "damage"),
    [
        ("radius", lambda _: 1e200),
        ("needed", lambda _: 2**70),
        ("inner", lambda _: (1, 0)),
        ("typical", lambda a: a.astype(np.float16)),
        ("typical", lambda a: np.array(a[0])),
        ("ties", lambda a: a.astype(">f8")),
        ("ties", lambda a: a * np.nan),
        ("rows", lambda a: a * np.float32(1e37)),
    ],
)
def test_a_damaged_support_never_reaches_compiled_code(field, damage, mixed):
    support = mixed[1]
    with pytest.raises(ValueError, match="the support's"):
        support.replace(**{field: damage(getattr(support, field))})


def test_rows_are_counted_only_near_a_point_with_as_many_inputs(mixed):
    x, support = mixed
    with pytest.raises(ValueError, match="must have 4 inputs"):
        support.rows_near(x, np.zeros(9), 0, -1, 1)
