"""What the search view shows of a chromosome and of a generation."""

from typing import NamedTuple

import numpy as np

from transect.genetic import fittest
from transect.records import Array
from transect.regions.line import Line, chromosomes
from transect.regions.options import RegionOptions
from transect.regions.results import History, Search
from transect.regions.space import Space
from transect.trust.fitted import Fitted


class Landscape(NamedTuple):
    """The fitness of every interval on one profile, in the table's units."""

    starts: Array
    widths: Array
    fitness: Array
    """(widths, starts), evenly spaced. It is 0 off data, and NaN past the end of the axis.

    A column is the cut at a fixed start.
    """


class Diversity(NamedTuple):
    """A generation, the fittest first."""

    fitness: Array
    """(chromosomes,)"""
    distances: Array
    """(chromosomes, chromosomes), with every gene scaled to [0, 1]."""


def landscape(
    fitted: Fitted, search: Search, index: int, at: Array, output: int = 0, resolution: int = 100
) -> Landscape:
    """The fitness over (start, width) along one input, with the others held at `at`.

    Along a nominal input, an interval is a run of levels in their stored order.
    """
    options = RegionOptions.configured(search.region_options).model_copy(
        update={"samples": resolution}
    )
    line = Line(fitted, Space(fitted, search.seed), index, options)
    ats = np.array([at], float)
    curves = line.curves(ats, line.supported(ats))
    table = line.intervals(*line.response(curves, output)[1:], curves.known)[0]
    shares = np.linspace(0, 1, resolution)
    reached = shares[:, None] + shares
    first, last = line.nearest(shares), line.nearest(reached)
    column = fitted.inputs[index]
    widths = shares * (column.high - column.low)
    scores = np.where(reached <= 1 + 1e-9, table[first, last], np.nan)
    return Landscape(column.low + widths, widths, scores)


def diversity(fitted: Fitted, history: History, generation: int = -1) -> Diversity:
    """The distances between the chromosomes of one generation."""
    fitness = history.fitness[generation]
    order = fittest(fitness, int(np.count_nonzero(~np.isnan(fitness))))
    ats, intervals = history.at[generation, order], history.interval[generation, order]
    genes = chromosomes(fitted.inputs, history.input, ats, intervals)
    return Diversity(fitness[order], np.array([np.linalg.norm(genes - g, axis=1) for g in genes]))
