"""Inputs that the others predict, and so cannot move on their own."""

import numpy as np

from transect.records import Array

MOST_PREDICTORS = 24
ROWS_PER_PREDICTOR = 20


def correlation(z: Array) -> Array:
    """(columns, columns) for z (rows, columns). A constant column correlates with nothing."""
    centred = z - z.mean(0)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-30)
    return np.asarray(unit.T @ unit)


def predictors(correlations: Array, outputs: Array, allowed: Array, rows: int) -> Array:
    """Weights (columns, outputs) that predict standardised columns from the allowed (columns,).

    Only the most correlated are used, since on a wide table all of them would fit anything.
    """
    strength = np.abs(correlations[outputs]).max(0)
    candidates = np.flatnonzero(allowed)
    most = min(MOST_PREDICTORS, max(2, rows // ROWS_PER_PREDICTOR))
    used = candidates[np.argsort(-strength[candidates], kind="stable")[:most]]
    among = correlations[used[:, None], used] + 1e-6 * np.eye(len(used))
    weights = np.zeros((len(correlations), len(outputs)))
    weights[used] = np.linalg.solve(among, correlations[used[:, None], outputs])
    return weights
