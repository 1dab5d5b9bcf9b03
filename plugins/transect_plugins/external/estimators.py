"""Anything with scikit-learn's `predict`: pipelines, forests, XGBoost, LightGBM."""

import sys
from collections.abc import Sequence
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn import base, ensemble, exceptions, pipeline, utils

from transect.plugin import Array, TransectError
from transect_plugins.external import archives
from transect_plugins.external.callers import ONE_AT_A_TIME, Caller, column_names

GROUPS = 10
"""Single trees are too noisy to be members, so they are gathered into this many small forests."""
_FORESTS = (
    ensemble.RandomForestRegressor,
    ensemble.RandomForestClassifier,
    ensemble.ExtraTreesRegressor,
    ensemble.ExtraTreesClassifier,
)
_BAGS = (ensemble.BaggingRegressor, ensemble.BaggingClassifier)


class Estimator(Caller):
    """It may still be unfitted, if it is only to be refitted."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._steps, self._last = _unwrap(model)
        self.name = type(self._last).__name__ + (" pipeline" if self._steps else "")
        names = getattr(model, "feature_names_in_", getattr(model, "feature_names", None))
        self.inputs = None if names is None else column_names(names)
        if self.inputs is None:
            self.width = getattr(model, "n_features_in_", None)
        if hasattr(model, "classes_"):
            self.classes = np.ravel(model.classes_).tolist()
        known = isinstance(model, base.BaseEstimator)
        if self.classes is not None or (known and base.is_classifier(model)):
            self.task = "classification"
        elif known and base.is_regressor(model):
            self.task = "regression"
        self._categories = _category_columns(self._steps[0] if self._steps else self._last)
        # A subclass may predict in a way of its own, so only these exact types are taken apart.
        bagged = type(self._last) in (*_FORESTS, *_BAGS) and hasattr(self._last, "estimators_")
        if bagged and getattr(self._last, "n_outputs_", 1) == 1:
            self.parts = min(GROUPS, len(self._last.estimators_))

    def call(self, frame: pd.DataFrame) -> Any:
        gives_chances = hasattr(self._model, "predict_proba")
        return self._ask("predict_proba" if gives_chances else "predict", frame)

    def labels(self, frame: pd.DataFrame) -> Any | None:
        return self._ask("predict", frame)

    def call_parts(self, frame: pd.DataFrame) -> tuple[Array, Any]:
        x = self._typed(frame)
        for step in self._steps:
            x = step.transform(x)
        last = self._last
        kind = np.float32 if type(last) in _FORESTS else None
        x = utils.check_array(x, accept_sparse="csr", dtype=kind, ensure_all_finite=False)
        if x.shape[1] != last.n_features_in_:
            raise ValueError(f"it takes {last.n_features_in_} columns, and got {x.shape[1]}")
        groups = np.array_split(np.arange(len(last.estimators_)), self.parts)
        sums = np.zeros((self.parts, x.shape[0], len(getattr(last, "classes_", ())) or 1))
        joblib.Parallel(last.n_jobs, require="sharedmem")(
            joblib.delayed(_add_answers)(last, group, x, total)
            for group, total in zip(groups, sums, strict=True)
        )
        whole = sums.sum(axis=0) / len(last.estimators_)
        sums /= np.array([len(group) for group in groups])[:, None, None]
        return sums.reshape(-1, sums.shape[2]), whole

    def refit(self, frame: pd.DataFrame, y: pd.Series, seed: int) -> Caller:
        if not hasattr(self._model, "get_params"):
            return super().refit(frame, y, seed)
        copy = base.clone(self._model)
        copy.set_params(**{key: seed for key in copy.get_params() if key.endswith("random_state")})
        return Estimator(copy.fit(self._typed(frame), np.asarray(y.tolist())))

    def pack(self) -> tuple[str, bytes] | None:
        packed = archives.pack(getattr(self._model, "best_estimator_", self._model))
        return None if packed is None else ("skops", packed)

    def _ask(self, method: str, frame: pd.DataFrame) -> Any:
        try:
            if isinstance(self._model, base.BaseEstimator):
                return getattr(self._model, method)(self._typed(frame))
            with ONE_AT_A_TIME:
                return getattr(self._model, method)(self._typed(frame))
        except exceptions.NotFittedError:
            raise TransectError(
                f"{self.name} is not fitted. Fit it first, or add --refit 10 to fit copies of it."
            ) from None

    def _typed(self, frame: pd.DataFrame) -> pd.DataFrame | Array:
        """As it was fitted: an array, or a frame with the categories that a text file forgets."""
        if type(self._model).__module__ == "xgboost.core":  # a Booster takes only its own matrix
            return sys.modules["xgboost"].DMatrix(frame, enable_categorical=True)
        if self.width:
            return frame.to_numpy()
        columns = [frame.columns[c] if isinstance(c, int) else c for c in self._categories]
        return frame.astype(dict.fromkeys(columns, "category")) if columns else frame


def _unwrap(model: Any) -> tuple[list[Any], Any]:
    """The transformers that come first, and the estimator that predicts."""
    steps = []
    while True:
        if type(model) is pipeline.Pipeline:
            *before, model = (step for _, step in model.steps)
            steps += [step for step in before if step not in (None, "passthrough")]
        elif hasattr(model, "best_estimator_") and hasattr(model, "cv_results_"):
            model = model.best_estimator_
        else:
            return steps, model


def _category_columns(first: Any) -> Sequence[int | str]:
    """The columns that had pandas' category type when `first` was fitted, where it says so."""
    if hasattr(first, "get_booster") and hasattr(first, "n_features_in_"):
        return [i for i, kind in enumerate(first.get_booster().feature_types or ()) if kind == "c"]
    if getattr(getattr(first, "booster_", None), "pandas_categorical", None):
        return list(first.booster_.params.get("categorical_column", ()))
    if getattr(first, "is_categorical_", None) is not None:
        return np.flatnonzero(first.is_categorical_).tolist()
    chosen = {name: columns for name, _, columns in getattr(first, "transformers_", ())}
    return [
        column
        for name, _, selector in getattr(first, "transformers", ())
        if "category" in np.ravel(getattr(selector, "dtype_include", ())).tolist()
        for column in chosen.get(name, ())
    ]


def _add_answers(bagged: Any, group: Array, x: Any, total: Array) -> None:
    """Add those of some of a forest's or a bagging's estimators to total (rows, outputs)."""
    classifies = hasattr(bagged, "classes_")
    for index in group:
        part = bagged.estimators_[index]
        if type(bagged) in _FORESTS:
            answer = (part.predict_proba if classifies else part.predict)(x, check_input=False)
            total += answer.reshape(total.shape)
            continue
        seen = x[:, bagged.estimators_features_[index]]
        if not classifies:
            total[:, 0] += part.predict(seen)
        elif hasattr(part, "predict_proba"):
            total[:, part.classes_] += part.predict_proba(seen)
        else:
            total[np.arange(len(total)), part.predict(seen)] += 1
