"""An ensemble is a black box from points to responses. Some can tell more about themselves."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

from transect.records import Array, Record
from transect.table.columns import Column


class Prediction(NamedTuple):
    """Responses in the target's units: one output for a number, a probability for each class."""

    members: Array
    """(members, points, outputs)"""
    mean: Array
    """(points, outputs): the model's own overall answer."""


class Stored(Record):
    """An ensemble as it goes into a session file."""

    arrays: dict[str, Array] = {}
    json_data: dict[str, Any] = {}


class Ensemble(ABC):
    """Models of one target. It must be safe to call from several threads, and to pickle."""

    notes: tuple[str, ...] = ()
    """What the user should know about the fit, such as that rows were sampled."""

    @property
    @abstractmethod
    def size(self) -> int:
        """How many members it has. With one, there is no agreement to show."""

    @abstractmethod
    def predict(self, points: Array) -> Prediction:
        """The response at points (points, inputs).

        Points are float64 in the table's units. A category is its level's index, and a missing
        cell or an unknown level is NaN.
        """

    def choose(self, points: Array, mean: Array) -> Array:
        """(points,): the class that it decides on, given its probabilities there."""
        return mean.argmax(axis=1)

    def store(self) -> Stored | None:
        """What the source's `restore` needs, or None where it cannot be stored safely."""
        return None


@runtime_checkable
class HasGrid(Protocol):
    """An ensemble with a quicker way over a plane than point by point."""

    def grid(self, at: Array, x: int, xs: Array, y: int, ys: Array) -> Prediction:
        """As `predict` at `at`, with input x set to each of xs (fastest) and y to each of ys."""


class Node(Record):
    """An input or a unit of a network."""

    label: str
    """An input's name, or a unit's type."""
    layer: int
    """0 for an input."""
    sources: tuple[int, ...] = ()
    """The earlier nodes that it reads."""
    weights: tuple[float, ...] = ()
    """How strongly it reads each source, from 0 to 1."""


@runtime_checkable
class HasGraph(Protocol):
    """An ensemble of networks that can be drawn."""

    def graph(self, member: int) -> list[Node]:
        """The nodes, each after its sources. The outputs come last."""


@runtime_checkable
class TakesNewLevels(Protocol):
    """A user's model, which may know levels that the session's table lacks."""

    def over(self, inputs: Sequence[Column]) -> Ensemble:
        """The same model for the same inputs, with more levels at their ends."""


@runtime_checkable
class HasFormula(Protocol):
    """An ensemble that can be written out."""

    def formula(self, style: Literal["text", "latex", "python"]) -> str:
        """The Python form is a module that needs only NumPy, with `predict(row)`."""


@runtime_checkable
class HasUsage(Protocol):
    """An ensemble with its own ranking of the inputs."""

    def usage(self) -> Array:
        """(inputs,): shares that sum to 1."""


@runtime_checkable
class HasRules(Protocol):
    """An ensemble that can be read as IF-THEN rules."""

    def rules(self) -> list[Any]:
        """The rules, the most important first."""
