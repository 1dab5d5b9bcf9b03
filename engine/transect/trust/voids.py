"""Places that hold no row, however near rows lie in the other inputs.

With several inputs the support's radius is wide enough to cross a gap in one of them. A void is an
open box over two inputs, as (2, 3): each input's index, and its two limits in standardised values.
A void in one input names it twice.
"""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from transect.records import Array
from transect.table.columns import Column

FEW_SETTINGS = 12  # distinct values, up to which an input is taken as set by design
LOST = 0.01  # the share of new rows that each kind of void may fail
TAIL = 10  # rows that show how fast an input thins out
LEAST_MARGIN, LEAST_GAP, LEAST_TAIL_GAP = 0.15, 0.3, 2.5  # standard deviations
MOST_MARGIN = 0.5  # of the range
NEIGHBOURS, GAPING = 8, 12  # a gap is at least so many times the median of those on both sides
SHORE = 0.1  # of a gap: the part at each end that is still on data
LEAST_EXPECTED = 5  # rows, were two inputs independent
COMMON = 30  # rows of a level, from which the other inputs' ranges within it are trusted
MOST_LEVELS, MOST_RANGED, MOST_PAIRS = 256, 32, 512
BEYOND = 1e30


def find_voids(inputs: Sequence[Column], z: Array, missing: Array, spans: Array) -> Array:
    """(voids, 2, 3) float32, from standardised rows (rows, inputs) and axes (2, inputs).

    Cells that are `missing` (rows, inputs) hold 0, the typical value.
    """
    z = z.clip(*spans)
    ranked = np.sort(z.T)
    lows, highs = _ends(ranked, len(inputs))
    gaping = GAPING * (1 + np.log10(len(inputs)))  # more inputs have wider gaps by chance
    voids, settings = [], {}
    for j, column in enumerate(inputs):
        distinct = np.unique(ranked[j])
        few = len(distinct) <= FEW_SETTINGS and not column.time
        if column.levels or (few and column.discrete):
            settings[j] = distinct
        if column.kind != "nominal":
            empty = [
                (-BEYOND, lows[j]),
                (highs[j], BEYOND),
                *([] if few else _gaps(ranked[j], gaping)),
            ]
            voids += [[(j, low, high)] * 2 for low, high in empty]
    found = [np.reshape(voids, (-1, 2, 3))]
    if named := [j for j, values in settings.items() if inputs[j].levels or len(values) == 2]:
        sides, has = _levels(z, settings)
        level = np.isin(sides[:, 0], named)
        measured = np.setdiff1d(np.arange(len(inputs)), list(settings))
        found += [_pairs(sides, has, level)]
        found += [_ranges(sides[level], has[:, level], z, missing, measured)]
    return np.concatenate(found).astype(np.float32)


def _ends(ranked: Array, tests: float) -> tuple[Array, Array]:
    """Limits (inputs,) well below and well above sorted values (inputs, rows).

    In an exponential tail, a new row exceeds the last by k mean excesses with chance about
    (1 + k / TAIL)^-TAIL / rows.
    """
    k = max(1, TAIL * ((2 * tests / (LOST * ranked.shape[1])) ** (1 / TAIL) - 1))
    tails = np.array([ranked[:, : TAIL + 1], ranked[:, ::-1][:, : TAIL + 1]])
    excess = np.abs(tails - tails[..., -1:]).sum(-1) / TAIL
    most = MOST_MARGIN * (ranked[:, -1] - ranked[:, 0])
    below, above = np.maximum(np.minimum(k * excess, most), LEAST_MARGIN)
    return ranked[:, 0] - below, ranked[:, -1] + above


def _gaps(values: Array, gaping: float) -> list[tuple[float, float]]:
    """The stretches between sorted values (rows,) that are far wider than those around them."""
    distinct, firsts = np.unique(values, return_index=True)
    gaps, found = np.diff(distinct), []
    in_tail = np.minimum(firsts, len(values) - firsts)[1:] < TAIL
    for i in np.flatnonzero(gaps > np.where(in_tail, LEAST_TAIL_GAP, LEAST_GAP)):
        around = np.append(gaps[max(i - NEIGHBOURS, 0) : i], gaps[i + 1 : i + 1 + NEIGHBOURS])
        if len(around) and gaps[i] > gaping * np.median(around):
            found.append((distinct[i] + SHORE * gaps[i], distinct[i + 1] - SHORE * gaps[i]))
    return found


def _levels(z: Array, settings: dict[int, Array]) -> tuple[Array, Array]:
    """The commonest settings as sides of a void (levels, 3), and who has each (rows, levels)."""
    sides, counts = [], []
    for j, values in settings.items():
        between = (values[1:] + values[:-1]) / 2
        edges = np.concatenate([[-BEYOND], between, [BEYOND]])
        sides.append(np.column_stack([np.full(len(values), j), edges[:-1], edges[1:]]))
        counts.append(np.bincount(np.searchsorted(between, z[:, j]), minlength=len(values)))
    commonest = np.argsort(-np.concatenate(counts), kind="stable")[:MOST_LEVELS]
    side = np.concatenate(sides)[commonest]
    cells = z[:, side[:, 0].astype(int)]
    return side, (side[:, 1] < cells) & (cells <= side[:, 2])


def _least_expected(tests: int) -> float:
    """How many rows must be missing from one of so many boxes for it not to be by chance."""
    return max(LEAST_EXPECTED, float(np.log(max(tests, 1))) + 2)


def _ranges(sides: Array, has: Array, z: Array, missing: Array, measured: Array) -> Array:
    """Values of the `measured` inputs that are common in the table, but far from a level's own."""
    common = np.flatnonzero(has.sum(0) >= COMMON)[:MOST_RANGED]
    values, absent = np.ascontiguousarray(z[:, measured].T), missing[:, measured].T
    least = _least_expected(2 * len(common) * len(measured))

    def beyond(tests: float) -> Iterator[tuple[float, int, int, float, float]]:
        for i in common:
            own, lacking = values[:, has[:, i]], absent[:, has[:, i]]
            own = np.where(lacking, own.mean(1, keepdims=True), own)
            lows, highs = _ends(np.sort(own), tests)
            outside = np.array([values < lows[:, None], values > highs[:, None]])
            expected = outside.sum(2) * has[:, i].mean()
            for above, k in np.argwhere(expected > least):
                low, high = (highs[k], BEYOND) if above else (-BEYOND, lows[k])
                # The value that fills this level's missing cells must stay on data.
                edges = [low, 0, high] if lacking[k].any() and low < 0 < high else [low, high]
                yield from ((expected[above, k], i, k, *box) for box in itertools.pairwise(edges))

    # A first pass shows how many of these limits a row has to keep.
    tests = max(sum(has[:, i].mean() for _, i, *_ in beyond(1)) / 2, 1)
    found = sorted(beyond(tests), reverse=True)[:MOST_PAIRS]
    return np.reshape([(sides[i], (measured[k], *box)) for _, i, k, *box in found], (-1, 2, 3))


def _pairs(side: Array, has: Array, level: Array) -> Array:
    """Common settings that never meet, of which at least one is a `level` rather than a number."""
    owner, count, has = side[:, 0], has.sum(0), has.astype(np.float32)
    compared = (owner[:, None] < owner) & (level[:, None] | level)
    expected, met = np.outer(count, count) / len(has) * compared, has.T @ has

    # A row that is alone in its pair stands for the new rows that fall in an empty one.
    alone = met == 1
    rows = ((has.T * np.arange(len(has), dtype=np.float32)) @ has)[alone].astype(int)
    surprise = np.zeros(len(has))
    np.maximum.at(surprise, rows, expected[alone])
    least = max(_least_expected(compared.sum()), np.quantile(surprise, 1 - LOST))
    empty = np.argwhere((met == 0) & (expected > least))
    return side[empty[np.argsort(-expected[tuple(empty.T)], kind="stable")[:MOST_PAIRS]]]
