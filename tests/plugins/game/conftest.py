import numpy as np
import pytest

from transect.plugin import Column, Runner, Training, draw_bags, installed
from transect_plugins.game import Game


@pytest.fixture(scope="session")
def grow():
    """Fits a few members. `levels` maps a column's place (-1 for the target) to its levels."""

    def fit(x, y, *, levels=None, members=3, groups=None, registry=None, jobs=1, **options):
        levels = levels or {}
        inputs = tuple(Column.describe(f"in {i}", c, levels.get(i, ())) for i, c in enumerate(x.T))
        target = Column.describe("out", y, levels.get(-1, ()))
        groups = np.arange(len(y)) if groups is None else groups
        bags = draw_bags(groups, members, 0)
        rows = Training(
            inputs, target, x, y, bags, groups, 0, Runner(jobs), registry or installed()
        )
        return Game(**options).fit(rows)

    return fit


@pytest.fixture(scope="session", params=["number", "two classes", "three classes"])
def mixed(request, grow):
    """An ensemble on a skewed number, a number with gaps, a category and an idle input."""
    rng = np.random.default_rng(0)
    x = np.column_stack(
        [
            rng.lognormal(size=240),
            rng.uniform(-2, 2, 240),
            rng.integers(3, size=240),
            rng.random(240),
        ]
    )
    y = np.sin(2 * x[:, 1]) + np.log(x[:, 0]) * (1 + (x[:, 2] == 1)) + rng.normal(0, 0.1, 240)
    x[::20, 1] = x[5::60, 2] = np.nan
    levels = {2: ("a", "b'\n", "$c_")}
    if request.param != "number":
        edges = [0] if request.param == "two classes" else [-0.7, 0.7]
        y, levels[-1] = np.digitize(y, edges).astype(float), ("p", "q", "r")[: len(edges) + 1]
    return grow(x, y, levels=levels), x
