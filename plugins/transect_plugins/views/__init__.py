"""The built-in views. Each is declared here, and drawn by the module named after it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field

from transect.plugin import View, hookimpl

if TYPE_CHECKING:
    from transect.scene import Frame, Stage

_SHOWN: dict[str, Any] = {"group": "What is shown"}
_DRAWING: dict[str, Any] = {"group": "Drawing"}


class Profiles(View):
    """The response along each input, with the others held."""

    name = "profiles"

    panels: int = Field(12, ge=1, le=100, description="The most inputs to show, by rank.")
    page: int = Field(1, ge=1, description="Go on to inputs of lower rank.")
    findings: bool = Field(True, description="Mark the findings along each input.")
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
    member: int = Field(1, ge=1, description="Which member to show, when showing one.")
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
    axes: ClassVar[int] = 2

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


@hookimpl
def transect_views() -> list[type[View]]:
    return [Profiles, Plane, Matrix]
