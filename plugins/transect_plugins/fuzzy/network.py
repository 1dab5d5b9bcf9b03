"""A zero-order Sugeno network, and its reading as rules.

An input's terms meet at cuts. A cut is a logistic step with a learned place and width, and a rule
asks for some cuts to be passed and others not. The response is the mean of the rules' values,
weighted by how far each rule holds, so it is bounded everywhere.
"""

import numpy as np

from transect.plugin import Array, Bagged, Column, Condition, Member, Rule

TERMS = {
    2: ("low", "high"),
    3: ("low", "medium", "high"),
    4: ("very low", "low", "high", "very high"),
    5: ("very low", "low", "medium", "high", "very high"),
}


def firing(past: Array, signs: Array) -> tuple[Array, Array]:
    """Each rule's share (points, rules), and how far each cut is passed (points, cuts).

    `past` (points, cuts) is the distance beyond each cut, in its widths.
    """
    log_passed = np.minimum(past, 0) - np.log1p(np.exp(-np.abs(past)))
    logs = log_passed @ np.abs(signs.T) - past @ (signs.T < 0).astype(float)
    shares = np.exp(logs - logs.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True), np.exp(log_passed)


class RuleBase(Member):
    """One network, with the rule that covers the most rows first."""

    features: Array
    places: Array
    widths: Array
    """(cuts,), as the two above."""
    signs: Array
    """(rules, cuts): 1 where a rule needs a cut passed, -1 where it needs it not passed, else 0."""
    values: Array
    """(rules, outputs)"""
    typical: Array
    """(rules,): the coded median, or the commonest class, of the rows that each rule covers."""

    def respond(self, features: Array) -> Array:
        past = (features[:, self.features] - self.places) / self.widths
        return firing(past, self.signs)[0] @ self.values

    def sound(self, outputs: int) -> bool:
        cuts, rules = self.features.size, self.typical.size
        arrays = (self.features, self.places, self.widths, self.signs, self.values, self.typical)
        return bool(
            [a.shape for a in arrays] == [(cuts,)] * 3 + [(rules, cuts), (rules, outputs), (rules,)]
            and rules > 0
            and self.features.dtype.kind == "i"
            and ((self.features >= 0) & (self.features < self.coding.size)).all()
            and np.bincount(self.features).max(initial=0) < max(TERMS)
            and (self.widths > 1e-9).all()
            and np.isin(self.signs, (-1, 0, 1)).all()
            and (outputs == 1 or np.isin(self.typical, range(outputs)).all())
        )


class RuleBases(Bagged[RuleBase]):
    """A bag of neuro-fuzzy networks."""

    def rules(self, member: int = 0) -> list[Rule]:
        """One member's rules, in the table's units."""
        base = self.members[member]
        thens = base.typical if self.target.levels else base.scale.decode(base.typical)
        return [
            Rule(conditions=self._conditions(base, signs), then=then)
            for signs, then in zip(base.signs, thens.tolist(), strict=True)
        ]

    def _conditions(self, base: RuleBase, signs: Array) -> tuple[Condition, ...]:
        asked = np.unique(base.features[signs != 0])
        conditions = []
        for index in np.unique(base.coding.column[asked]).tolist():
            column, own = self.inputs[index], asked[base.coding.column[asked] == index]
            if column.kind == "nominal":
                sides = {base.coding.level[f]: signs[base.features == f].max() for f in own}
                conditions += _level_conditions(index, column, sides)
            else:
                conditions.append(_range_condition(base, signs, own[0], column))
        return tuple(conditions)


def _level_conditions(index: int, column: Column, sides: dict[int, float]) -> list[Condition]:
    """The level that a rule asks for or leaves, or else each that it rules out."""
    others = [level for level in range(len(column.levels)) if level not in sides]
    wanted = [level for level in sides if sides[level] > 0] or (others if len(others) == 1 else [])
    return [
        Condition(
            input=index,
            term=column.levels[level] if wanted else f"not {column.levels[level]}",
            low=level - 0.5,
            high=level + 0.5,
            negated=not wanted,
        )
        for level in wanted or sides
    ]


def _range_condition(base: RuleBase, signs: Array, feature: int, column: Column) -> Condition:
    """What a rule asks of one feature."""
    coding, own = base.coding, np.flatnonzero(base.features == feature)
    own = own[np.argsort(base.places[own])]
    ends = [None, *(coding.centre[feature] + coding.scale[feature] * base.places[own]), None]
    first = max(np.flatnonzero(signs[own] > 0) + 1, default=0)
    last = min(np.flatnonzero(signs[own] < 0), default=len(own))
    low, high = ends[first], ends[last + 1]
    if column.levels:
        inside = Condition(input=0, term="", low=low, high=high)
        held = inside.holds(np.arange(len(column.levels))[:, None])
        term = " or ".join(name for name, kept in zip(column.levels, held, strict=True) if kept)
    else:
        names = TERMS[len(own) + 1]
        if first == last:
            term = names[first]
        elif last - first == len(own) - 1:
            term = f"not {names[0] if first else names[-1]}"
        else:
            term = f"{names[first]} to {names[last]}"
    return Condition(input=int(coding.column[feature]), term=term, low=low, high=high)
