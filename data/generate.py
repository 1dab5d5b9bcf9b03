"""Write the three generated examples again: `python data/generate.py`."""

from pathlib import Path

import numpy as np
import pandas as pd


def spirals():
    """Lang and Witbrock's two spirals: 97 points each, in three turns."""
    step = np.arange(97)
    angle, radius = step * np.pi / 16, 6.5 * (104 - step) / 104
    arm = np.column_stack([radius * np.sin(angle), radius * np.cos(angle)])
    points = np.stack([arm, -arm], axis=1).reshape(-1, 2)
    return pd.DataFrame({"x": points[:, 0], "y": points[:, 1], "spiral": ["A", "B"] * 97})


def clusters(rng):
    """One input, sampled in three stretches of a wave."""
    x = rng.permutation(
        (np.array([[0.12], [0.5], [0.88]]) + rng.uniform(-0.08, 0.08, (3, 40))).ravel()
    )
    return pd.DataFrame(
        {"x": x, "y": (np.sin(2.2 * np.pi * x - 0.5) + 1) / 2 + rng.normal(0, 0.01, 120)}
    )


def balls(rng):
    """f = (sin 2 pi x + (2y - 1)^2 + z + 1) / 4 at 40 points in each of four balls."""
    centres = np.array(
        [[0.25, 0.25, 0.25], [0.75, 0.75, 0.25], [0.75, 0.25, 0.75], [0.25, 0.75, 0.75]]
    )
    directions = rng.normal(size=(4, 40, 3))
    directions /= np.linalg.norm(directions, axis=2, keepdims=True)
    points = centres[:, None] + 0.25 * directions * rng.random((4, 40, 1)) ** (1 / 3)
    x, y, z = rng.permutation(points.reshape(-1, 3)).round(5).T
    f = (np.sin(2 * np.pi * x) + (2 * y - 1) ** 2 + z + 1) / 4
    return pd.DataFrame({"x": x, "y": y, "z": z, "f": f})


if __name__ == "__main__":
    tables = {
        "spirals": spirals(),
        "clusters": clusters(np.random.default_rng(1)),
        "balls": balls(np.random.default_rng(2)),
    }
    for name, table in tables.items():
        table.to_csv(Path(__file__).with_name(f"{name}.csv"), index=False, float_format="%.5f")
