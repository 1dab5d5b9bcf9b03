"""The built-in layers. Each is declared here, and drawn by the module named after it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from transect.plugin import FunctionLayer, SpotsLayer, hookimpl

if TYPE_CHECKING:
    from transect.scene import Drawing, Slice, Spots


class Interval(FunctionLayer):
    """The 90% prediction interval on a profile, calibrated on held-out rows."""

    name = "interval"
    order = 10

    def draw(self, cut: Slice) -> Drawing:
        from .response import draw_interval

        return draw_interval(cut)


class Members(FunctionLayer):
    """Each member's own curve on a profile."""

    name = "members"
    order = 20

    def draw(self, cut: Slice) -> Drawing:
        from .members import draw_members

        return draw_members(cut)


class Response(FunctionLayer):
    """A numeric response: a curve on a profile, colours on a plane."""

    name = "response"
    order = 30

    def draw(self, cut: Slice) -> Drawing:
        from .response import draw_response

        return draw_response(cut)


class Classification(FunctionLayer):
    """Classes: a curve for each on a profile; on a plane, hue is class and opacity membership."""

    name = "classification"
    order = 30

    def draw(self, cut: Slice) -> Drawing:
        from .classification import draw_classes

        return draw_classes(cut)


class Contours(FunctionLayer):
    """Lines of equal response on a plane, or the borders between classes."""

    name = "contours"
    order = 40

    levels: int = Field(14, ge=2, le=40, description="The most lines over the whole colour scale.")
    labels: bool = Field(True, description="Write each line's value on it.")

    def draw(self, cut: Slice) -> Drawing:
        from .contours import draw_contours

        return draw_contours(cut, self.levels, self.labels)


class Support(FunctionLayer):
    """Fades the picture where no data lies near."""

    name = "support"
    order = 60

    strength: float = Field(0.72, ge=0, le=1, description="How far to fade: 1 hides the response.")

    def draw(self, cut: Slice) -> Drawing:
        from .support import draw_support

        return draw_support(cut, self.strength)


class NearRows(SpotsLayer):
    """The rows, larger the nearer they lie to the slice."""

    name = "spots"
    order = 70

    rows: Literal["both", "training", "test"] = Field("both", description="Which rows to show.")
    size: float = Field(
        10.0, ge=1, le=40, description="The diameter of a row on the slice, in pixels."
    )
    reach: float | None = Field(
        None,
        ge=0,
        description="k: hide rows farther than this, with each input scaled to [0, 1]. "
        "By default, the distance that takes in a tenth of the rows, or a fifth on a plane.",
    )
    falloff: float | None = Field(
        None,
        gt=0,
        description="c: a row at distance s is c / (c + s) of full size. "
        "By default, three quarters of the default reach.",
    )

    def draw(self, spots: Spots) -> Drawing:
        from .spots import draw_spots

        return draw_spots(spots, self)


@hookimpl
def transect_function_layers() -> list[type[FunctionLayer]]:
    return [Interval, Members, Response, Classification, Contours, Support]


@hookimpl
def transect_spots_layers() -> list[type[SpotsLayer]]:
    return [NearRows]
