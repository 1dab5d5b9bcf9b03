"""Draws the pictures of region-search.md into this folder."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import transect

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#777777"
PEAKS = np.array([[0.2, 0.25], [0.75, 0.3], [0.45, 0.8]])


def panels(count: int, height: float, **sharing: bool) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(10, height), layout="constrained")
    return figure, list(figure.subplots(1, count, squeeze=False, **sharing)[0])


def save(figure: Figure, name: str) -> None:
    figure.savefig(Path(__file__).with_name(f"region-{name}.png"), dpi=100)


def fitness() -> None:
    """One region, with its width, its height and the gap between the members."""
    session = transect.explore("example:concrete", along=["water"])
    finding = session.summary()["targets"][0]["findings"][0]
    cut = session.profile("water", at=finding["at"])
    members, low, high = cut.members.reshape(-1, len(cut.x)), finding["from"], finding["to"]
    inside = (low <= cut.x) & (cut.x <= high)
    figure, (axes,) = panels(1, 4.2)
    axes.plot(cut.x, members.T, color=GREY, linewidth=0.6)[0].set_label("members")
    axes.plot(cut.x, cut.mean, color=BLUE, linewidth=2.5, label="their mean")
    band = members.min(0), members.max(0)
    axes.fill_between(cut.x, *band, inside, color=BLUE, alpha=0.18, label="gap, whose mean is p")
    under = axes.get_xaxis_transform()
    hatch = {"facecolor": "none", "edgecolor": "#cccccc", "hatch": "//", "linewidth": 0}
    axes.fill_between(cut.x, 0, 1, ~cut.on_data, transform=under, label="off data", **hatch)
    heights = cut.mean[inside]
    margin = np.ptp(heights) / 4
    floor = band[0][inside].min() - margin
    arrow = {"arrowstyle": "<->", "color": ORANGE, "linewidth": 1.8, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", (low, floor), (high, floor), arrowprops=arrow)
    axes.annotate("", (high, heights.min()), (high, heights.max()), arrowprops=arrow)
    label = {"color": ORANGE, "fontsize": 14, "textcoords": "offset points"}
    axes.annotate("w", ((low + high) / 2, floor), (0, -15), **label)
    axes.annotate("h", (high, heights.max()), (6, -16), **label)
    axes.set(xlabel="water (kg/m³)", ylabel="strength (MPa)", xlim=cut.x[[0, -1]])
    axes.set_ylim(floor - 2 * margin, band[1][inside].max() + 2 * margin)
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    save(figure, "fitness")


def strategies() -> None:
    """Where each strategy begins and ends, on a response with three peaks."""

    def strength(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        squares = (a[..., None] - PEAKS[:, 0]) ** 2 + (b[..., None] - PEAKS[:, 1]) ** 2
        return np.exp(-squares / 0.025) @ [1, 0.8, 0.6]

    def response(rows: pd.DataFrame) -> np.ndarray:
        return rows.x * strength(rows.a.to_numpy(), rows.b.to_numpy())

    table = pd.DataFrame(np.random.default_rng(0).random((600, 3)), columns=["a", "b", "x"])
    table["y"] = response(table)
    grid = np.meshgrid(*[np.linspace(0, 1, 120)] * 2)
    figure, row = panels(3, 3.9, sharey=True)
    for axes, strategy in zip(row, ("simple", "crowding", "niching"), strict=True):
        session = transect.explore(table, model=[response], along=["x"], strategy=strategy)
        at = session.searched().histories[0].at
        shades = axes.contourf(
            *grid, strength(*grid), np.linspace(0, 1.2, 13), cmap="Greys", alpha=0.6
        )
        first = axes.scatter(*at[0, :, :2].T, 9, BLUE, label="first generation")
        last = axes.scatter(
            *at[-1, :, :2].T, 42, ORANGE, marker="D", edgecolor="w", label="last generation"
        )
        axes.set(title=strategy, xlabel="held input a", xlim=(0, 1), ylim=(0, 1))
    row[0].set_ylabel("held input b")
    figure.colorbar(shades, ax=row, label="change of y along x")
    figure.legend(handles=[first, last], loc="outside lower center", ncols=2, frameon=False)
    save(figure, "strategies")


def support() -> None:
    """What is on data, and what the two shuffles do, where two inputs are correlated."""
    rng = np.random.default_rng(0)
    real = rng.normal(size=300)
    idle = 0.98 * real + 0.2 * rng.normal(size=300)
    table = pd.DataFrame({"real": real, "idle": idle, "y": real + rng.normal(0, 0.2, 300)})
    cut = transect.explore(table).slice("real", "idle")
    trend = np.polyval(np.polyfit(real, idle, 1), real)
    shown = {
        "the rows": idle,
        "idle shuffled: mostly off data": rng.permutation(idle),
        "only its own part shuffled": trend + rng.permutation(idle - trend),
    }
    figure, row = panels(3, 3.7, sharey=True)
    for axes, (title, values) in zip(row, shown.items(), strict=True):
        axes.contourf(cut.x, cut.y, cut.on_data, [0.5, 1.5], colors=[BLUE], alpha=0.2)
        dots = axes.scatter(real, values, 7, "k", label="row")
        axes.set(title=title, xlabel="real input")
    row[0].set_ylabel("idle input")
    (patch,) = row[0].fill([], [], color=BLUE, alpha=0.2, label="on data")
    figure.legend(handles=[dots, patch], loc="outside lower center", ncols=2, frameon=False)
    save(figure, "support")


if __name__ == "__main__":
    rcParams.update({"axes.spines.top": False, "axes.spines.right": False, "font.size": 11})
    fitness()
    strategies()
    support()
