"""The search view's pictures of chromosomes: the fitness landscape, its cuts, and diversity."""

from typing import NamedTuple, Self

import numpy as np

from transect.plugin import Array, Search
from transect.scene import (
    Axis,
    ColourBar,
    History,
    Image,
    Line,
    Mark,
    Panel,
    Points,
    Polygon,
    Stage,
    describe,
    diversity,
    is_light,
    landscape,
    ramp,
    rectangles,
    rgba,
    segments,
    translucent,
)

from . import SearchProgress
from .findings import finding_colour

_OTHER_CUTS = 10
_EDGE = 0.14  # the depth of the fitness bars, as a share of the diversity matrix
_COARSE_SAMPLES = 24
_LARGEST_MATRIX = 256


class Chromosome(NamedTuple):
    at: Array
    low: float
    high: float

    @classmethod
    def fittest(cls, history: History, generation: int) -> Self:
        index = np.nan_to_num(history.fitness[generation], nan=-np.inf).argmax()
        low, high = history.interval[generation, index].tolist()
        return cls(history.at[generation, index].astype(float), low, high)

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2


def roomy(scale: Axis) -> Axis:
    """A fitness axis with room for marks at its ends."""
    return scale.replace(low=scale.at(-0.03), high=scale.at(1.06))


def landscape_panels(
    stage: Stage,
    search: Search,
    history: History,
    best: Chromosome,
    scale: Axis,
    options: SearchProgress,
) -> tuple[list[Panel], ColourBar]:
    """The fitness of every interval on the best chromosome's profile, and cuts through that."""
    theme, column = stage.theme, stage.inputs[history.input]
    samples = min(options.resolution, _COARSE_SAMPLES) if stage.coarse else options.resolution
    starts, widths, fitness = landscape(
        stage.fitted, search, history.input, best.at, history.output, samples
    )
    scale = Axis.around([scale.low, scale.high, np.nanmax(fitness)], 0, label="fitness")
    bar = ColourBar(axis=scale, rgba=ramp())
    half = widths[1] / 2
    across = stage.scales.flush[history.input].replace(
        low=starts[0] - half, high=starts[-1] + half, label="start", key=None, input=None
    )
    up = Axis(low=-half, high=widths[-1] + half, label="width" + (" (s)" if column.time else ""))
    start = best.low if options.cut is None else starts[0] + options.cut * widths[-1]
    chosen = int(np.abs(starts - start).argmin())
    pixels = bar.colours(fitness)
    pixels[fitness == 0] = rgba(theme.veil)
    plane = Panel(
        title="Fitness landscape",
        x=across,
        y=up,
        marks=(
            Image(rgba=pixels, extent=(across.low, across.high, up.low, up.high), smooth=False),
            Line(
                xy=segments(starts[chosen], up.low, starts[chosen], up.high),
                colour=theme.cursor,
                dashed=True,
            ),
            Points(
                xy=[(best.low, best.high - best.low)],
                rgba=finding_colour(stage),
                size=9,
                edge=theme.ink,
            ),
        ),
    )

    def curves(columns: Array) -> Array:
        xy = np.full((len(columns), len(widths) + 1, 2), np.nan)
        xy[:, :-1, 0], xy[:, :-1, 1] = widths, fitness[:, columns].T
        return xy.reshape(-1, 2)

    others = np.linspace(0, len(starts), _OTHER_CUTS, endpoint=False).astype(int)
    cuts = Panel(
        title=f"Cut at start {describe(across, starts[chosen])}",
        x=up,
        y=roomy(scale),
        grid="y",
        marks=(
            Line(xy=curves(others), colour=translucent(theme.muted, 0.35)),
            Line(xy=curves(np.array([chosen])), colour=theme.cursor, width=2),
        ),
    )
    return [cuts, plane], bar


def diversity_panel(stage: Stage, history: History, generation: int, scale: Axis) -> Panel:
    """Distances between chromosomes, the fittest at the top left, with fitness along both edges."""
    fitness, distances = diversity(stage.fitted, history, generation)
    count = max(len(fitness), 1)
    step = -(-count // _LARGEST_MATRIX)
    farthest = _farthest(stage, history)
    greys = ramp("grey")[0 if is_light(stage.theme.background) else 80 :]
    shades = ColourBar(axis=Axis(low=0, high=farthest), rgba=greys)
    ranks, gap = np.arange(0, len(fitness), step) + 0.5, count * 0.015
    depths = (fitness[::step] - scale.low) / scale.span * count * _EDGE
    ends = np.minimum(ranks + step, count + 0.5)
    bars = [
        rectangles(ranks, ends, gap - 0.5, gap - 0.5 + depths),
        rectangles(count + 0.5 + gap, count + 0.5 + gap + depths, -ends, -ranks),
    ]
    marks: list[Mark] = [
        Polygon(corners=np.concatenate(bars), colour=translucent(stage.theme.accent, 0.7))
    ]
    if len(fitness):
        extent = (0.5, count + 0.5, -count - 0.5, -0.5)
        pixels = shades.colours(distances[::step, ::step][::-1])
        marks.append(Image(rgba=pixels, extent=extent, smooth=False))
    spare = count * _EDGE + gap
    return Panel(
        title="Diversity",
        x=Axis(low=0.5, high=count + 0.5 + spare, label="rank by fitness", whole=True),
        y=Axis(low=-count - 0.5, high=spare - 0.5, ticks=False),
        border=False,
        marks=tuple(marks),
    )


def _farthest(stage: Stage, history: History) -> float:
    """The largest distance in the first generation, so that a population is seen to converge."""
    return float(diversity(stage.fitted, history, 0).distances.max(initial=0)) or 1.0
