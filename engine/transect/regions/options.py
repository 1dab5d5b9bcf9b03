"""The options of the region search that hold for every strategy."""

from typing import Any, Literal

from pydantic import Field

from transect.plugin.components import Component

Form = Literal["product", "original", "sum", "sum-w2", "sum-p2", "sum-h2", "sum-expw", "sum-exph"]


def _option(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, json_schema_extra={"group": "Fitness"}, **limits)


class RegionOptions(Component):
    """What makes a region fit, and how hard to look.

    With inputs and response scaled to [0, 1], w is an interval's width, h the range of the
    response over it, and p the mean gap from the lowest member to the highest.
    """

    name = "regions"
    kind = "search"

    fitness: Form = _option(
        "product",
        "product is w h / p. sum is w + h + 1/p, and its variants square a term or take its "
        "exponential. original is 100 T(w) T(h) 2^(-c p) + 1.",
    )
    floor: float = _option(
        0.01, "Added to p, so that perfect agreement is finite. As published it is 0.", ge=0, le=1
    )
    transform: Literal["none", "width", "height", "both"] = _option(
        "none", "Which of w and h first pass through T. The original form always uses both."
    )
    width_base: float = _option(0.5, "c in T(w). Smaller favours wide intervals more.", gt=0, lt=1)
    height_base: float = _option(0.5, "c in T(h). Smaller favours large changes more.", gt=0, lt=1)
    spread_weight: float = _option(0.5, "c in the original form's 2^(-c p).", ge=0, le=1000)
    samples: int = _option(100, "Points along the whole axis.", ge=3, le=400)
    coarse: int = _option(
        16, "Points of a profile whose best interval is solved for, as in niching.", ge=3, le=100
    )
    on_data: bool = _option(
        True, "Start from rows, and keep regions on data. As published it is off."
    )
    effort: float = _option(
        1.0, "Scales the number of model calls. Lower it for a slow model.", ge=0.01, le=100
    )
    thorough: bool = _option(
        False, "Search every input in full, even one that failed its test on held-out rows."
    )
    most: int = _option(8, "The most findings along one input.", ge=1, le=32)
