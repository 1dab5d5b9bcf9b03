"""A model that the user brings."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal

from transect.errors import TransectError
from transect.plugin.ensemble import Ensemble
from transect.plugin.training import Training
from transect.table.columns import Column


class OwnModel(ABC):
    """It is opened before the table is read, since it may decide the inputs and the task."""

    name: str
    """For messages and the summary. Never a whole path."""
    inputs: Sequence[str] | None = None
    """The names of the columns that it reads, if it knows them."""
    task: Literal["regression", "classification"] | None = None
    classes: Sequence[Any] = ()
    """A classifier's labels, of which the table may lack some."""

    @abstractmethod
    def bind(self, inputs: Sequence[Column], target: Column) -> Ensemble:
        """The model as it is, over these columns."""

    def fit(self, training: Training) -> Ensemble:
        """A fresh copy for each bag, for `--refit`."""
        raise TransectError(f"{self.name} cannot be refitted. Leave out --refit.")
