"""Bagged GAME networks."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from transect.plugin import Array, Column, Ensemble, Node, Prediction, Stored, Training, formula
from transect_plugins.game import readings
from transect_plugins.game.committee import Committee
from transect_plugins.game.network import Network
from transect_plugins.game.source import Game
from transect_plugins.game.tape import Tape
from transect_plugins.game.units import Linear, Unit


class GameEnsemble(Ensemble):
    """Members that share one tape of unit types."""

    def __init__(
        self,
        inputs: Sequence[Column],
        target: Column,
        tape: Tape,
        names: Sequence[str],
        members: Sequence[Network],
    ) -> None:
        """`names` are those of the tape's types."""
        self.inputs, self.target = tuple(inputs), target
        self.tape, self.names, self.members = tape, tuple(names), tuple(members)
        self._committee = Committee(tape, members)

    @classmethod
    def fit(cls, options: Game, training: Training) -> Self:
        from transect_plugins.game.growth import Grower

        registry = training.registry
        asked = [name.strip() for name in options.units.split(",")]
        kinds = registry.all(Unit) if asked == ["all"] else [registry.get(Unit, n) for n in asked]
        kinds = list(dict.fromkeys([Linear, *kinds]))
        tape = Tape.record([kind() for kind in kinds])
        names = tuple(kind.name for kind in kinds)
        grower = Grower(options, tape, names, training.inputs, training.target)
        members = training.each_member(grower)
        ensemble = cls(training.inputs, training.target, tape, names, members)
        if np.count_nonzero(training.bags, axis=1).max() > options.rows:
            ensemble.notes = (
                f"Each member of the model of {training.target.name} learned from a sample of "
                f"{options.rows:,} rows. Set game.rows for more.",
            )
        return ensemble

    @property
    def size(self) -> int:
        return len(self.members)

    def predict(self, points: Array) -> Prediction:
        return self._committee.predict(points)

    def grid(self, at: Array, x: int, xs: Array, y: int, ys: Array) -> Prediction:
        return self._committee.grid(at, x, xs, y, ys)

    def graph(self, member: int) -> list[Node]:
        return readings.graph(self.members[member], self.inputs, self.target, self.names)

    def usage(self) -> Array:
        credit = np.sum([readings.usage(each, len(self.inputs)) for each in self.members], axis=0)
        return credit / credit.sum() if credit.any() else np.full(len(credit), 1 / len(credit))

    def formula(self, style: formula.Style) -> str:
        page = formula.Formula(self.inputs, self.target)
        members = enumerate(self.members, 1)
        return page.write(style, [readings.write(each, self.tape, page, i) for i, each in members])

    def store(self) -> Stored:
        arrays = {f"tape_{name}": array for name, array in self.tape._asdict().items()}
        for i, member in enumerate(self.members):
            arrays |= member.arrays(f"member{i}_")
        return Stored(arrays=arrays, json_data={"units": list(self.names), "members": self.size})

    @classmethod
    def restore(cls, stored: Stored, inputs: Sequence[Column], target: Column) -> Self:
        """Undo `store`. Raises ValueError if the file is damaged."""
        arrays, about = stored.arrays, stored.json_data
        try:
            tape = Tape(*(np.require(arrays[f"tape_{n}"], None, ["C", "W"]) for n in Tape._fields))
            tape.check()
            names = [str(name) for name in about["units"]]
            members = [
                Network.from_arrays(arrays, f"member{i}_", tape, len(inputs), len(target.levels))
                for i in range(about["members"])
            ]
        except (KeyError, TypeError) as error:
            raise ValueError(f"the GAME model is incomplete ({error})") from None
        if not members or len(names) != len(tape.types):
            raise ValueError("the GAME model is incomplete")
        return cls(inputs, target, tape, names, members)
