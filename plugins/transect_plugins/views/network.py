"""One member's units and links, from the inputs on the left to the outputs on the right."""

import collections

import numpy as np

from transect.plugin import Array, HasGraph, Node
from transect.scene import (
    Area,
    Axis,
    Frame,
    Key,
    Line,
    Mark,
    Panel,
    Points,
    Stage,
    Text,
    class_colour,
    translucent,
    zoomed,
)

from . import Network

_MOST_INPUTS = 24  # past this, those that the member does not read are left out
_NAME_ROOM = 0.16  # to the right of the last layer, as a share of all layers
_LONGEST_NAME = 14
_CURVE = np.linspace(0, 1, 13)
_STRENGTHS = ((0.0, 0.6, 0.22), (0.25, 1.1, 0.38), (0.6, 1.9, 0.6))  # least weight, width, opacity


def draw_network(stage: Stage, options: Network) -> Frame:
    ensemble = stage.fitted.ensemble
    if not isinstance(ensemble, HasGraph):
        message = "This model has no network to draw. The game and gmdh models have one."
        return Frame(title=f"Network for {stage.target.name}", message=message)
    member = min(options.member, ensemble.size)
    nodes = ensemble.graph(member - 1)
    read = {source for node in nodes for source in node.sources}
    inputs = [i for i, node in enumerate(nodes) if node.layer == 0]
    unread = [i for i in inputs if i not in read]
    shown = inputs if len(inputs) <= _MOST_INPUTS or not read else [i for i in inputs if i in read]
    units = _units(nodes, stage)
    outputs = [i for i, node in enumerate(nodes) if node.layer > 0 and i not in units]
    places = _places(nodes, shown, outputs)
    depth = max(1, int(places[:, 0].max()))
    types = sorted({nodes[i].label for i in units})
    colours = _type_colours(stage, ensemble)
    theme = stage.theme
    crowd = max(
        len(np.unique(places[:, 0])),
        len(shown),
        *collections.Counter(places[units + outputs, 0].tolist()).values(),
    )
    size = float(np.clip(330 / crowd, 7, 18))
    marks: list[Mark] = [
        *_links(nodes, places, theme.muted),
        Points(
            xy=places[shown],
            rgba=[theme.ink if i in read else theme.border for i in shown],
            size=size * 0.6,
            shape="square",
        ),
        Points(xy=places[outputs], rgba=theme.ink, size=size * 1.3, shape="diamond"),
        *(_output_name(nodes[i].label, places[i], depth, theme.ink) for i in outputs),
        Points(
            xy=places[units],
            rgba=np.array([colours[nodes[i].label] for i in units], str),
            size=size,
            edge=theme.background,
        ),
    ]
    names = tuple(nodes[i].label for i in reversed(shown))
    panel = Panel(
        x=Axis(
            low=-0.02 * depth,
            high=depth * (1 + _NAME_ROOM),
            label="layer",
            levels=(*map(str, range(depth)), "out"),
            key="network:layer",
        ),
        y=Axis(low=-0.7, high=len(shown) - 0.3, levels=names),
        border=False,
        marks=tuple(marks),
        areas=tuple(_area(nodes, i, places[i], depth, len(shown)) for i in shown + units + outputs),
    )
    links = sum(len(node.sources) for node in nodes)
    notes = [f"{len(unread)} inputs that it does not read are left out."] if shown != inputs else []
    return Frame(
        title=f"Network for {stage.target.name}: member {member} of {ensemble.size}",
        subtitle=f"Units: {len(units)},  layers: {depth - 1},  links: {links},  "
        f"inputs read: {len(inputs) - len(unread)} of {len(inputs)}",
        panels=(panel.replace(x=zoomed(panel.x, stage.state.zoom)),),
        keys=(
            Key(label="input", colour=theme.ink, glyph="square"),
            *(Key(label=name, colour=colours[name], glyph="disc") for name in types),
            Key(label="output", colour=theme.ink, glyph="diamond"),
            Key(label="link, thicker when stronger", colour=theme.muted, glyph="line"),
        ),
        notes=tuple(notes),
    )


def _units(nodes: list[Node], stage: Stage) -> list[int]:
    """The nodes between the inputs and the outputs, which come last."""
    outputs = max(1, len(stage.fitted.classes))
    return [i for i, node in enumerate(nodes[:-outputs]) if node.layer > 0]


def _type_colours(stage: Stage, ensemble: HasGraph) -> dict[str, str]:
    """A colour for each type of unit, the same in every member."""
    graphs = map(ensemble.graph, range(stage.fitted.ensemble.size))
    every = {nodes[i].label for nodes in graphs for i in _units(nodes, stage)}
    return {name: class_colour(i) for i, name in enumerate(sorted(every))}


def _columns(nodes: list[Node], outputs: list[int]) -> Array:
    """(nodes,): each unit's layer, or a little less for one that its own layer reads."""
    layers = np.array([node.layer for node in nodes], float)
    layers[outputs] = np.delete(layers, outputs).max() + 1
    readers = np.zeros(len(nodes))
    for i in reversed(range(len(nodes))):
        for source in nodes[i].sources:
            if layers[source] == layers[i] and source not in outputs:
                readers[source] = max(readers[source], readers[i] + 1)
    longest = np.array([readers[layers == layer].max() for layer in layers])
    return layers - readers / (longest + 1.5)


def _places(nodes: list[Node], inputs: list[int], outputs: list[int]) -> Array:
    """(nodes, 2): each unit near the height of what it reads, and clear of the others."""
    places = np.column_stack([_columns(nodes, outputs), np.zeros(len(nodes))])
    top, clear = len(inputs) - 1, min(0.2, len(inputs) / 40)
    places[inputs, 1] = np.arange(len(inputs))[::-1]
    for column in np.unique(places[places[:, 0] > 0, 0]):
        members = np.flatnonzero(places[:, 0] == column)
        read = [list(nodes[i].sources) for i in members]
        wanted = np.array([places[each, 1].mean() if each else top / 2 for each in read])
        order = np.argsort(wanted, kind="stable")
        steps = np.arange(len(members)) * min(max(1, top / 10), (top + 0.8) / len(members))
        # Less its steps, a column with room between its units is a sequence that never falls.
        flat = wanted[order] - steps
        flat = (np.maximum.accumulate(flat) + np.minimum.accumulate(flat[::-1])[::-1]) / 2
        heights = flat.clip(-0.4, top + 0.4 - steps[-1]) + steps
        # Links from the inputs run at whole heights, and must not seem to pass through a unit.
        places[members[order], 1] = np.floor(heights) + clear + heights % 1 * (1 - 2 * clear)
    return places


def _links(nodes: list[Node], places: Array, colour: str) -> list[Line]:
    """Curves that keep to their source's height, and turn only near the unit that reads them."""
    links = [
        (source, i, weight)
        for i, node in enumerate(nodes)
        for source, weight in zip(
            node.sources, node.weights or [1.0] * len(node.sources), strict=True
        )
    ]
    if not links:
        return []
    sources, readers, weights = map(np.array, zip(*links, strict=True))
    start, end = places[sources], places[readers]
    turn = np.maximum(start[:, 0], end[:, 0] - max(0.8, places[:, 0].max() / 12))
    xy = np.full((len(links), len(_CURVE) + 2, 2), np.nan)
    xy[:, 0] = start
    xy[:, 1:-1, 0] = turn[:, None] + np.outer(end[:, 0] - turn, _CURVE)
    xy[:, 1:-1, 1] = start[:, 1:] + np.outer(end[:, 1] - start[:, 1], _CURVE**2 * (3 - 2 * _CURVE))
    strength = np.searchsorted([least for least, _, _ in _STRENGTHS[1:]], weights, side="right")
    return [
        Line(xy=xy[strength == i].reshape(-1, 2), colour=translucent(colour, opacity), width=width)
        for i, (_, width, opacity) in enumerate(_STRENGTHS)
    ]


def _output_name(name: str, place: Array, depth: int, colour: str) -> Text:
    words = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
    return Text(text=words, x=place[0] + depth * 0.025, y=place[1], colour=colour, align="left")


def _area(nodes: list[Node], index: int, place: Array, depth: int, rows: int) -> Area:
    node = nodes[index]
    lines = [_name(node)]
    for source, weight in zip(
        node.sources, node.weights or [None] * len(node.sources), strict=True
    ):
        lines.append(
            f"reads {_name(nodes[source])}" + ("" if weight is None else f" ({weight:.0%})")
        )
    (x, y), across, up = place, min(0.5, depth / 60), min(0.5, rows / 40)
    return Area(extent=(x - across, x + across, y - up, y + up), tip="\n".join(lines[:13]))


def _name(node: Node) -> str:
    return f"{node.label}, layer {node.layer}" if node.layer else node.label
