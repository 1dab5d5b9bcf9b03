"""Held-out figures, as numbers and in words."""

from typing import Any

import numpy as np

from transect.records import Array
from transect.table.columns import Column


def score(target: Column, y: Array, predicted: Array) -> dict[str, Any]:
    """The figures for the truth and the predictions, each (rows,): numbers or class indices."""
    if target.levels:
        truth = y.astype(int)
        counts = np.bincount(truth)
        right = np.bincount(truth, predicted == truth)
        return {
            "accuracy": float(right.sum() / len(y)),
            "balanced_accuracy": float(np.mean(right[counts > 0] / counts[counts > 0])),
            "majority_accuracy": float(counts.max() / len(y)),
            "rows": len(y),
        }
    errors = y - predicted
    return {
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "r2": float(1 - np.mean(errors**2) / y.var()) if np.ptp(y) else None,
        "mae": float(np.abs(errors).mean()),
        "rows": len(y),
    }


def describe_scores(target: Column, scores: dict[str, Any] | None) -> list[str]:
    """Sentences on how well the model does on rows that it has not seen."""
    if scores is None:
        return [
            "No held-out error is known, since the model may have seen these rows. "
            "Give test rows with --holdout, or for an estimator, fit copies with --refit."
        ]
    rows = "test rows" if scores["source"] == "holdout" else "held-out rows"
    sentences = [f"On {scores['rows']:,} {rows}: {_figures(target, scores)}."]
    if later := scores.get("last_quarter"):
        sentences.append(f"On the last quarter, fitted on the rest: {_figures(target, later)}.")
    return sentences


def _figures(target: Column, scores: dict[str, Any]) -> str:
    if target.levels:
        return (
            f"accuracy {scores['accuracy']:.1%} (balanced {scores['balanced_accuracy']:.1%}; "
            f"always guessing the largest class gives {scores['majority_accuracy']:.1%})"
        )
    rmse = scores["rmse"]
    text = f"RMSE {rmse:,.0f}" if 100 <= rmse < 1e9 else f"RMSE {rmse:.3g}"
    text += " s" if target.time else f" {target.unit}" if target.unit else ""
    if scores["r2"] is not None:
        text += f", R² {scores['r2']:.{3 if scores['r2'] > 0.99 else 2}f}"
    if scores.get("coverage") is not None:
        text += f"; the 90% interval holds {scores['coverage']:.0%} of them"
    return text
