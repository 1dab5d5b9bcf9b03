"""The region search along one input, at one generation."""

import numpy as np

from transect.plugin import Array, Search
from transect.scene import (
    Axis,
    Change,
    Frame,
    History,
    Key,
    Line,
    Panel,
    Points,
    Polygon,
    Stage,
    describe,
    rectangles,
    segments,
    translucent,
)

from . import SearchProgress
from .findings import finding_colour
from .genes import Chromosome, diversity_panel, landscape_panels, roomy

_MOST_DRAWN = 500


def draw_search(stage: Stage, options: SearchProgress) -> Frame:
    search, column = stage.search, stage.inputs[stage.x]
    title = f"Search along {column.name}"
    histories = [h for h in search.histories if h.input == stage.x] if search else []
    histories = [h for h in histories if np.isfinite(h.fitness).any()]
    if not search or not histories:
        return Frame(title=title, message=_why_not(stage, search))
    history = _history(stage, histories, options.response)
    count = len(history.fitness)
    now = count - 1 if options.generation is None else min(options.generation, count - 1)
    best = Chromosome.fittest(history, now)
    scale = Axis.around([0, np.nanmax(history.fitness)], 0, label="fitness")
    theme = stage.theme

    panels, bar, keys, notes = [], None, [], []
    if options.progress:
        panels.append(_progress(stage, history, now, scale))
        keys += [
            Key(label="best fitness", colour=theme.ink, glyph="line"),
            Key(label="mean fitness", colour=theme.muted, glyph="dashed"),
        ]
    if options.population:
        panels.append(_population(stage, history, now, scale))
        keys += [
            Key(label="this generation", colour=theme.cursor, glyph="line"),
            Key(label="fittest generation", colour=theme.border, glyph="line"),
        ]
    if options.best:
        panels.append(_curves(stage, best, options.resolution))
    if options.diversity and np.isfinite(history.fitness[now]).sum() == 1:
        notes.append("One chromosome is left, so there is no diversity. See an earlier generation.")
    elif options.diversity:
        panels.append(diversity_panel(stage, history, now, scale))
        notes.append("Diversity: a darker cell is a pair farther apart, and bars are fitness.")
    if options.landscape and column.kind == "nominal":
        notes.append("Levels have no order, so there is no landscape of intervals.")
    elif options.landscape:
        more, bar = landscape_panels(stage, search, history, best, scale, options)
        panels += more
    if not panels:
        return Frame(title=title, message="Every panel is switched off. Switch one on.")
    if options.population or options.best or options.landscape:
        keys.append(Key(label="best chromosome", colour=finding_colour(stage)))

    if stage.target.levels:
        title += f" for {stage.target.levels[history.output]}"
    columns = 3 if len(panels) > 4 else 2 if len(panels) == 4 else len(panels)
    held = stage.held([stage.x], best.at).removeprefix("With ")
    return stage.frame(
        [p.replace(row=i // columns, column=i % columns) for i, p in enumerate(panels)],
        title=f"{title}: generation {now} of {count - 1}{'' if search.complete else ' so far'}",
        subtitle=_statistics(search, history.fitness[now], scale) + (held and f"  Best: {held}"),
        keys=keys,
        notes=notes,
        bar=bar,
        bar_row=(len(panels) - 1) // columns,
    )


def _why_not(stage: Stage, search: Search | None) -> str:
    if search is None:
        return "Nothing has been searched yet. Start a search to watch it here."
    searched = dict.fromkeys(stage.inputs[history.input].name for history in search.histories)
    name = stage.inputs[stage.x].name
    if not search.complete and stage.x in search.along:
        return f"The search has not reached {name} yet."
    others = f" Choose one of: {', '.join(list(searched)[:12])}." if searched else ""
    if stage.x in search.no_effect:
        return f"{name} has no reliable effect, so no generations were run along it.{others}"
    return f"There are no generations along {name}.{others}"


def _history(stage: Stage, histories: list[History], wanted: str | None) -> History:
    """That of the class asked for, or else the one that reached the highest fitness."""
    levels = stage.target.levels
    named = [h for h in histories if levels and levels[h.output] == wanted]
    return max(named or histories, key=lambda history: np.nanmax(history.fitness))


def _statistics(search: Search, fitness: Array, scale: Axis) -> str:
    known = fitness[np.isfinite(fitness)]
    words = f"Strategy {search.strategy}, {len(known)} chromosome{'s' * (len(known) != 1)}."
    if not len(known):
        return words
    low, mean, high = (describe(scale, v) for v in (known.min(), known.mean(), known.max()))
    return f"{words}  Fitness: least = {low},  mean = {mean},  best = {high}."


def _summary(history: History) -> tuple[Array, Array, Array]:
    """The least, mean and best fitness of each generation."""
    fitness = history.fitness
    mean = np.nansum(fitness, axis=1) / np.maximum(np.isfinite(fitness).sum(axis=1), 1)
    return np.fmin.reduce(fitness, axis=1), mean, np.fmax.reduce(fitness, axis=1)


def _progress(stage: Stage, history: History, now: int, scale: Axis) -> Panel:
    theme, up = stage.theme, roomy(scale)
    steps = np.arange(len(history.fitness))
    low, mean, high = (np.column_stack([steps, values]) for values in _summary(history))
    band = np.stack([low[:-1], low[1:], high[1:], high[:-1]], axis=1)
    return Panel(
        title="Progress",
        x=Axis.around([0, max(steps[-1], 1)], 0.03, label="generation", whole=True),
        y=up,
        grid="y",
        marks=(
            Polygon(corners=band, colour=translucent(theme.muted, 0.15)),
            Line(xy=mean, colour=theme.muted, width=1.3, dashed=True),
            Line(xy=high, colour=theme.ink, width=2),
            Line(xy=segments(now, up.low, now, up.high), colour=theme.cursor),
            Points(xy=high[[now]], rgba=finding_colour(stage), size=8, edge=theme.ink),
        ),
    )


def _population(stage: Stage, history: History, now: int, scale: Axis) -> Panel:
    """Each chromosome's interval, at the height of its fitness."""
    theme = stage.theme

    def intervals(generation: int, most: int = _MOST_DRAWN) -> Array:
        chosen = np.argsort(-history.fitness[generation], kind="stable")[:most]
        fitness, ends = history.fitness[generation, chosen], history.interval[generation, chosen]
        return segments(ends[:, 0], fitness, ends[:, 1], fitness)

    fittest = int(np.nanargmax(_summary(history)[2][::-1]))
    return Panel(
        title="Population",
        x=stage.scales.roomy[history.input].replace(key=None),
        y=roomy(scale),
        grid="y",
        marks=(
            Line(xy=intervals(len(history.fitness) - 1 - fittest), colour=theme.border, width=3),
            Line(xy=intervals(now), colour=translucent(theme.cursor, 0.65), width=1.1),
            Line(xy=intervals(now, 1), colour=finding_colour(stage), width=4),
        ),
    )


def _curves(stage: Stage, best: Chromosome, resolution: int) -> Panel:
    cut = stage.cut(stage.x, at=best.at, resolution=resolution)
    band = rectangles(best.low, best.high, cut.y_axis.low, cut.y_axis.high)
    place = cut.at | {cut.x_input.name: float(cut.x[np.abs(cut.x - best.middle).argmin()])}
    return stage.panel(
        cut,
        under=[Polygon(corners=band, colour=translucent(stage.theme.highlight, 0.13))],
        title="Best chromosome",
        grid="y",
        click=Change(fields={"view": "profiles", "at": place, "finding": None}),
    )
