"""Generated tables whose true effects are known."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Function = Callable[[np.ndarray], np.ndarray]

# Each reads the first four inputs, which lie roughly in [0, 1].
FUNCTIONS: dict[str, Function] = {
    "additive": lambda x: (
        np.sin(2 * np.pi * x[:, 0]) + 4 * (x[:, 1] - 0.5) ** 2 + 1.5 * x[:, 2] - np.exp(x[:, 3])
    ),
    "friedman": lambda x: (
        10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3]
    ),
    "product": lambda x: 4 * (x[:, 0] - 0.5) * (x[:, 1] - 0.5) + x[:, 2] ** 2 - 0.7 * x[:, 3],
    "steps": lambda x: (
        np.tanh(8 * (x[:, 0] - 0.5)) + 3 * np.abs(x[:, 1] - 0.4) + 2 * x[:, 2] * (0.5 + x[:, 3])
    ),
}


class Known(NamedTuple):
    """Rows, and the function behind their target."""

    x: np.ndarray
    y: np.ndarray
    truth: Function


def clustered(name: str, seed: int, noise: tuple[float, float] = (0.1, 0.3)) -> Known:
    """500 rows in 3 to 8 clusters. Inputs 0 to 3 are real, and 4 to 7 idle.

    The noise is drawn from this range, as a share of the function's standard deviation.
    """
    rng = np.random.default_rng([seed, list(FUNCTIONS).index(name)])
    centres = rng.uniform(0.15, 0.85, (rng.integers(3, 9), 8))
    x = rng.normal(centres[rng.integers(len(centres), size=500)], rng.uniform(0.08, 0.15))
    clean = FUNCTIONS[name](x)
    return Known(x, rng.normal(clean, rng.uniform(*noise) * clean.std()), FUNCTIONS[name])


def series(rows: int, columns: int, memory: float, rng: np.random.Generator) -> np.ndarray:
    """Independent AR(1) series of variance 1."""
    values = rng.normal(size=(rows, columns))
    for i in range(1, rows):
        values[i] = memory * values[i - 1] + np.sqrt(1 - memory**2) * values[i]
    return values


def noise(memory: float, seed: int) -> Known:
    """A target that has nothing to do with its 3 to 8 inputs, in 300 to 1,000 rows."""
    rng = np.random.default_rng([seed, round(100 * memory)])
    values = series(rng.choice([300, 500, 1000]), rng.integers(4, 10), memory, rng)
    return Known(values[:, :-1], values[:, -1], lambda x: np.zeros(len(x)))


def shadowed(seed: int) -> Known:
    """500 rows. Inputs 0 to 3 are real, and the idle input 4 correlates at 0.98 with input 0."""
    rng = np.random.default_rng([seed, 98])
    z = rng.normal(size=(500, 5))
    z[:, 4] = 0.98 * z[:, 0] + np.sqrt(1 - 0.98**2) * z[:, 4]
    x, truth = 0.5 + 0.22 * z, list(FUNCTIONS.values())[seed % len(FUNCTIONS)]
    return Known(x, rng.normal(truth(x), 0.2 * truth(x).std()), truth)


def paired(rows: int, seed: int) -> np.ndarray:
    """32 inputs of variance 1, the first two correlated at 0.98. Odd seeds are not Gaussian."""
    rng = np.random.default_rng([seed, rows])
    z = rng.uniform(-(3**0.5), 3**0.5, (rows, 32)) if seed % 2 else rng.normal(size=(rows, 32))
    z[:, 1] = 0.98 * z[:, 0] + np.sqrt(1 - 0.98**2) * z[:, 1]
    return z
