import itertools

import numpy as np
import pytest

from transect.plugin import Stored, installed
from transect_plugins.game import Game


def restore(model, stored):
    return Game().restore(stored, model.inputs, model.target, installed())


def test_a_grid_equals_its_points(mixed):
    model, x = mixed
    axes = [np.linspace(0, 9, 70), np.linspace(-3, 3, 65), np.arange(3.0), np.array([0.5])]
    for i, j in itertools.permutations(range(4), 2):
        points = np.tile(x[0], (len(axes[i]) * len(axes[j]), 1))
        points[:, [i, j]] = np.stack(np.meshgrid(axes[i], axes[j]), -1).reshape(-1, 2)
        quick, plain = model.grid(x[0], i, axes[i], j, axes[j]), model.predict(points)
        np.testing.assert_allclose(quick.members, plain.members, atol=1e-3)
        np.testing.assert_allclose(quick.mean, plain.mean, atol=1e-3)


def test_a_prediction_does_not_depend_on_its_batch(mixed):
    model, x = mixed
    many = model.predict(np.tile(x, (100, 1))).members
    np.testing.assert_array_equal(many[:, -7:], model.predict(x[-7:]).members)
    assert model.predict(x[:0]).members.shape == (3, 0, many.shape[2])


def test_the_python_formula_gives_the_predictions(mixed):
    model, x = mixed
    module = {}
    exec(model.formula("python"), module)
    points = np.vstack([x[:30], 5 * x[30:40] * [1, 1, 0, 1]])
    rows = [
        {c.name: None if np.isnan(v) else c.plain(v) for c, v in zip(model.inputs, p, strict=True)}
        for p in points
    ]
    written = [module["outputs"](row) for row in rows]
    np.testing.assert_allclose(written, model.predict(points).mean, atol=2e-4)


def test_a_graph_runs_from_the_inputs_to_the_outputs(mixed):
    model, _ = mixed
    nodes, outputs = model.graph(1), list(model.target.levels or ["out"])
    assert [node.label for node in nodes[:4]] == [column.name for column in model.inputs]
    assert [node.label for node in nodes[-len(outputs) :]] == outputs
    assert all(nodes[i].layer < node.layer for node in nodes for i in node.sources)
    assert all(0 < weight <= 1 for node in nodes for weight in node.weights)


def test_a_damaged_array_is_refused(mixed):
    model, x = mixed
    stored = model.store()
    np.testing.assert_array_equal(restore(model, stored).predict(x).mean, model.predict(x).mean)
    for name, array in stored.arrays.items():
        if not name.startswith(("tape", "member0")):
            continue
        wrong = [array[:-1], array[None], array.astype(np.float16), None]
        for value in (-9, 10**9) if array.dtype.kind == "i" else (np.nan,):
            wrong.append(array.copy())
            wrong[-1].flat[-1] = value
        for i, each in enumerate(wrong):
            if name.endswith("level") and i > 3:
                continue  # a level is only compared, and never an index
            arrays = {k: v for k, v in (stored.arrays | {name: each}).items() if v is not None}
            with pytest.raises(ValueError):
                restore(model, Stored(arrays=arrays, json_data=stored.json_data))


def test_a_unit_may_not_read_itself(mixed):
    model, _ = mixed
    stored = model.store()
    source = stored.arrays["member0_source"].copy()
    source[-1] = len(stored.arrays["member0_kind"]) - 1
    with pytest.raises(ValueError, match="connections"):
        restore(model, stored.replace(arrays=stored.arrays | {"member0_source": source}))
