"""Keeps the answer short where many sets say the same thing."""

from collections.abc import Hashable, Sequence

import numpy as np

from transect.plugin.selection import FeatureSet
from transect.selection.results import Dominant
from transect.table.columns import Table, filled

NEAR_COPY = 0.97


def fold(table: Table, sets: Sequence[FeatureSet], named: bool) -> tuple[Dominant, ...]:
    """The sets ranked, each before those that only restate it.

    Sets that differ only by near-copies of their columns become one. A set that is another with
    its output and an input exchanged stays, marked as a repeat: the data cannot tell which way
    round the user needs it. So does a lesser set for an output, unless the user named that output.
    """
    family = _families(table, sorted({name for s in sets for name in (s.output, *s.inputs)}))
    alike: dict[Hashable, list[FeatureSet]] = {}
    for each in sorted(sets, key=lambda s: (-s.trusted_r, len(s.inputs))):
        output = each.output if named else family[each.output]
        alike.setdefault((output, frozenset(family[n] for n in each.inputs)), []).append(each)
    distinct = [_best_of(group) for group in alike.values()]

    def copies_an_input(each: Dominant) -> bool:
        return family[each.output] in {family[name] for name in each.inputs}

    leads: list[Dominant] = []
    repeats: list[tuple[Dominant, Dominant]] = []
    by_output: dict[int, list[Dominant]] = {}
    placed: dict[str, tuple[float, Dominant | None]] = {}
    # Of the ways to state an exact relation, the lead is that whose output comes last in the table.
    where = {name: i for i, name in enumerate(table.names)}
    distinct.sort(key=lambda s: (copies_an_input(s), -round(s.r, 6), -where[s.output]))
    for each in distinct:
        mutual = (
            lead
            for name in each.inputs
            for lead in by_output.get(family[name], ())
            if family[each.output] in {family[n] for n in lead.inputs}
        )
        better, its_lead = placed.get(each.output, (0.0, None))
        lead = None if named else next(mutual, its_lead if better >= each.r else None)
        if lead is None:
            leads.append(each)
            by_output.setdefault(family[each.output], []).append(each)
        else:
            repeats.append((each, lead))
        placed.setdefault(each.output, (each.r, lead or each))
    leads.sort(key=lambda s: -s.trusted_r)
    repeats.sort(key=lambda pair: -pair[0].trusted_r)
    place = {id(lead): i for i, lead in enumerate(leads)}
    return (*leads, *(each.replace(repeats=place[id(lead)]) for each, lead in repeats))


def _best_of(group: list[FeatureSet]) -> Dominant:
    best = max(group, key=lambda s: s.r if s.strength == group[0].strength else -1)
    others = sorted({s.output for s in group} - {best.output})
    return Dominant(**dict(best), folded=len(group) - 1, alike=tuple(others))


def _families(table: Table, names: list[str]) -> dict[str, int]:
    """A label for each column, shared by those that a chain of near-copies joins."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    if not names:
        return {}
    where = {name: i for i, name in enumerate(table.names)}
    columns = tuple(table.columns[where[name]] for name in names)
    values = filled(columns, table.values[:, [where[name] for name in names]])
    # Trimming keeps one wild row from making two columns look alike.
    values = values.clip(*np.quantile(values, [0.01, 0.99], axis=0, method="nearest"))
    values -= values.mean(axis=0)
    values[:, [column.kind == "nominal" for column in columns]] = 0
    unit = (values / np.maximum(np.linalg.norm(values, axis=0), 1e-300)).astype(np.float32)
    joined = csr_array(np.abs(unit.T @ unit) >= NEAR_COPY)
    return dict(zip(names, connected_components(joined, directed=False)[1].tolist(), strict=True))
