"""Fits one network with scikit-learn, and stops when held-back rows stop gaining."""

from __future__ import annotations

import contextlib
import threading
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

from transect.plugin import Array, Coded, checkpoint
from transect_plugins.mlp.perceptron import Perceptron

if TYPE_CHECKING:
    from transect_plugins.mlp import Mlp

PATIENCE = 3
"""Rounds with no gain on the validation rows."""
ABSENT = -20.0
"""The score of a class that the member never saw."""


class _Unconverged(contextlib.ContextDecorator):
    """Silences scikit-learn's warning while any thread is inside: rounds stop short on purpose.

    Warning filters belong to the whole process. With a `catch_warnings` for each thread, the first
    to finish would take the filter from the others.
    """

    def __init__(self) -> None:
        self._lock, self._inside, self._filter = threading.Lock(), 0, contextlib.ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                ignoring = warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
                self._filter.enter_context(ignoring)
            self._inside += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._filter.close()


@_Unconverged()
def fit_perceptron(options: Mlp, rows: Coded) -> Perceptron:
    """The network after the round with the least validation error."""
    fitting, judging = rows.split(options.validation)
    drawn = np.repeat(fitting, rows.weights[fitting].astype(int))
    classes = rows.y.shape[1] > 1
    x, y = rows.x[drawn], rows.y[drawn].argmax(axis=1) if classes else rows.y[drawn, 0]
    if not x.shape[1] or y.min() == y.max():
        mean = rows.y[drawn].mean(axis=0)
        bias = np.log(mean + np.exp(ABSENT)) if classes else mean
        return _perceptron(rows, [np.vstack([np.zeros((x.shape[1], len(bias))), bias])])

    # scikit-learn's own early stopping splits at random, which would part twins and blocks.
    network = (MLPClassifier if classes else MLPRegressor)(
        hidden_layer_sizes=options.hidden,
        activation="tanh",
        solver="lbfgs",
        alpha=options.penalty,
        tol=1e-7,
        warm_start=True,
        random_state=int(rows.rng.integers(2**31)),
    )
    rounds: list[tuple[float, Perceptron]] = []
    done = 0
    while done < options.iterations:
        checkpoint()
        # Short rounds at first, since a noisy table is overfitted within a few steps.
        steps = min(max(done, 5), 50, options.iterations - done)
        member = _perceptron(rows, _layers(network.set_params(max_iter=steps).fit(x, y), rows))
        errors = (member.respond(rows.x[judging]) - rows.y[judging]) ** 2
        rounds.append((errors.sum(axis=1) @ rows.weights[judging], member))
        done += steps
        if len(rounds) - np.argmin([error for error, _ in rounds]) > PATIENCE:
            break
    return min(rounds, key=lambda each: each[0])[1]


def _layers(network: Any, rows: Coded) -> list[Array]:
    """Each layer's matrix over its biases, with a score for every class of the table."""
    layers = [np.vstack(pair) for pair in zip(network.coefs_, network.intercepts_, strict=True)]
    if rows.y.shape[1] > 1:
        scores = np.zeros((len(layers[-1]), rows.y.shape[1]))
        scores[-1] = ABSENT
        scores[-1, network.classes_] = 0
        # With two classes there is one output, the log odds of the second.
        scores[:, network.classes_[-layers[-1].shape[1] :]] = layers[-1]
        layers[-1] = scores
    return layers


def _perceptron(rows: Coded, layers: list[Array]) -> Perceptron:
    return Perceptron(
        coding=rows.coding,
        scale=rows.scale,
        sizes=np.array([rows.coding.size, *(layer.shape[1] for layer in layers)]),
        weights=np.concatenate([layer.ravel() for layer in layers]),
    )
