"""GAME for scikit-learn."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from transect.plugin import (
    Array,
    Column,
    Prediction,
    Runner,
    Training,
    TransectError,
    draw_bags,
    installed,
    twin_groups,
)
from transect_plugins.game.source import Game

_DEFAULT = {name: field.default for name, field in Game.model_fields.items()}
_CELLS: dict[str, Any] = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class _GameEstimator(BaseEstimator):
    def __init__(
        self,
        members: int = 10,
        *,
        units: str = _DEFAULT["units"],
        layers: int = _DEFAULT["layers"],
        population: int = _DEFAULT["population"],
        generations: int = _DEFAULT["generations"],
        rows: int = _DEFAULT["rows"],
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.members = members
        self.units = units
        self.layers = layers
        self.population = population
        self.generations = generations
        self.rows = rows
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fit(self, x: Array, y: Array, levels: tuple[str, ...], groups: Any) -> Self:
        check_scalar(self.members, "members", Integral, min_val=1)
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(x.shape[1])])
        inputs = tuple(
            Column.describe(name, np.zeros(1) if np.isnan(cells).all() else cells)
            for name, cells in zip(names, x.T, strict=True)
        )
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        labels = twin_groups(x, y) if groups is None else np.unique(groups, return_inverse=True)[1]
        if labels.shape != y.shape:
            raise ValueError(f"groups must hold one label for each of the {len(y)} rows.")
        if not labels.any():
            labels = np.arange(len(y))
        bags = draw_bags(labels, self.members, seed, y if levels else None)
        target, runner = Column.describe("y", y, levels), Runner(self.n_jobs or 1)
        try:
            source = Game.configured({name: getattr(self, name) for name in _DEFAULT})
            self.ensemble_ = source.fit(
                Training(inputs, target, x, y, bags, labels, seed, runner, installed())
            )
        except TransectError as error:
            raise ValueError(str(error)) from None
        return self

    def _predict(self, x: Any) -> Prediction:
        check_is_fitted(self)
        return self.ensemble_.predict(validate_data(self, x, reset=False, **_CELLS))


class GameRegressor(RegressorMixin, _GameEstimator):
    """A bagged ensemble of GAME networks for one number. Inputs may hold NaN.

    `members` is the number of networks, and `n_jobs` how many grow at once, which never changes
    the result. The other parameters are the options of the model `game`. After fitting,
    `ensemble_` holds the Transect ensemble, with its `usage()` and `formula(style)`.
    """

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows with one label in `groups` stay together in every inner split."""
        x, y = validate_data(self, X, y, y_numeric=True, ensure_min_samples=2, **_CELLS)
        return self._fit(x, y.astype(float), (), groups)

    def predict(self, X: Any) -> Array:
        """(rows,): the mean of the members."""
        return self._predict(X).mean[:, 0]


class GameClassifier(ClassifierMixin, _GameEstimator):
    """A bagged ensemble of GAME networks for classes. See `GameRegressor` for the parameters."""

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows with one label in `groups` stay together in every inner split."""
        x, y = validate_data(self, X, y, ensure_min_samples=2, **_CELLS)
        check_classification_targets(y)
        self.classes_, indices = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y holds only one class, and a classifier needs two or more.")
        return self._fit(x, indices.astype(float), tuple(map(str, self.classes_)), groups)

    def predict_proba(self, X: Any) -> Array:
        """(rows, classes): the mean of the members' probabilities, in the order of `classes_`."""
        return self._predict(X).mean

    def predict(self, X: Any) -> Array:
        """(rows,): the likeliest class."""
        likeliest = self.predict_proba(X).argmax(1)
        return self.classes_[likeliest]
