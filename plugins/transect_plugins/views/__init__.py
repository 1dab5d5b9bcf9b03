"""The built-in views. Each is declared here, and drawn by the module named after it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from transect.plugin import View, hookimpl

if TYPE_CHECKING:
    from transect.scene import Frame, Stage

_MEMBER: dict[str, Any] = {"choices": "member"}


class Profiles(View):
    """The response along each input, with the others held."""

    name = "profiles"

    panels: int = Field(12, ge=1, le=100, description="The most inputs to show, by rank.")
    page: int = Field(1, ge=1, description="Go on to inputs of lower rank.")
    findings: bool = Field(True, description="Mark the findings along each input.")
    caption: bool = Field(True, description="Print the chosen finding's sentence.")
    resolution: int = Field(96, ge=2, le=1024, description="Samples along each input.")

    def draw(self, stage: Stage) -> Frame:
        from .profiles import draw_profiles

        return draw_profiles(stage, self)


class Planes(View):
    """The options of views that colour the plane of two inputs."""

    show: Literal["mean", "member", "overlay", "product", "disagreement"] = Field(
        "mean",
        description="The model's answer; one member; all members overlaid; the product of their "
        "memberships, for classes; or how far they are apart.",
    )
    member: int = Field(
        1, ge=1, description="Which member to show, when showing one.", json_schema_extra=_MEMBER
    )
    colours: Literal["viridis", "magma", "cividis", "blue-red", "grey"] = Field(
        "viridis", description="The colour scale of a numeric response."
    )
    stretch: bool = Field(
        False, description="Fit the colour scale to this picture. It then changes as inputs move."
    )
    cursor: bool = Field(True, description="Mark where the inputs stand.")


class Plane(Planes):
    """The response over two inputs, with the others held."""

    name = "slice"
    axes = 2

    resolution: int = Field(256, ge=2, le=1024, description="Samples along each axis.")

    def draw(self, stage: Stage) -> Frame:
        from .plane import draw_plane

        return draw_plane(stage, self)


class Matrix(Planes):
    """A slice for every pair of inputs, with each input's profile on the diagonal."""

    name = "matrix"

    inputs: int = Field(12, ge=2, le=24, description="The most inputs to show, by rank.")
    mirror: bool = Field(False, description="Also show each pair with its axes swapped.")
    resolution: int | None = Field(
        None,
        ge=2,
        le=512,
        description="Samples along each axis. By default, more for fewer panels.",
    )

    def draw(self, stage: Stage) -> Frame:
        from .matrix import draw_matrix

        return draw_matrix(stage, self)


def _shown(default: Any, description: str, choices: str = "", **limits: Any) -> Any:
    extra: dict[str, Any] = {"group": "What is shown"} | ({"choices": choices} if choices else {})
    return Field(default, description=description, json_schema_extra=extra, **limits)


class SearchProgress(View):
    """The region search along one input: its progress, population, landscape and diversity."""

    name = "search"
    axes = 1

    generation: int | None = _shown(None, "Counted from 0. By default, the latest.", ge=0)
    response: str | None = _shown(None, "The class searched for. By default, the fittest.", "class")
    progress: bool = _shown(True, "The least, mean and best fitness of each generation.")
    population: bool = _shown(True, "Each chromosome's interval, at the height of its fitness.")
    best: bool = _shown(True, "The members' curves through the best chromosome.")
    landscape: bool = _shown(True, "The fitness of every start and width, and cuts through it.")
    cut: float | None = _shown(
        None, "The start to cut at, from 0 to 1. By default, the best chromosome's.", ge=0, le=1
    )
    diversity: bool = _shown(True, "The distances between the chromosomes.")
    resolution: int = Field(
        100,
        ge=3,
        le=400,
        description="Samples along the curves and the landscape.",
        json_schema_extra={"group": "Drawing"},
    )

    def draw(self, stage: Stage) -> Frame:
        from .search import draw_search

        return draw_search(stage, self)


class Network(View):
    """The units and links of one member of a GAME or GMDH model."""

    name = "network"

    member: int = Field(1, ge=1, description="Which member to draw.", json_schema_extra=_MEMBER)

    def draw(self, stage: Stage) -> Frame:
        from .network import draw_network

        return draw_network(stage, self)


class Ranking(View):
    """The rankings of the inputs, and held-out predictions against the truth."""

    name = "ranking"

    inputs: int = Field(15, ge=1, le=100, description="The most inputs to show.")

    def draw(self, stage: Stage) -> Frame:
        from .ranking import draw_ranking

        return draw_ranking(stage, self)


@hookimpl
def transect_views() -> list[type[View]]:
    return [Profiles, Plane, Matrix, SearchProgress, Network, Ranking]
