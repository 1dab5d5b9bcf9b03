"""A frame laid out at one size. It is all that a painter sees, so painters hold no logic."""

from typing import NamedTuple

from transect.scene.marks import Mark


class Box(NamedTuple):
    """A rectangle in logical pixels, from the sheet's top left corner."""

    left: float
    top: float
    width: float
    height: float


class Plot(NamedTuple):
    """Marks in their own units, mapped onto a box and clipped to it."""

    box: Box
    x: tuple[float, float]
    """The values at the left and the right edge."""
    y: tuple[float, float]
    """The values at the bottom and the top edge."""
    marks: tuple[Mark, ...]


class Sheet(NamedTuple):
    """Paint the background, then `plots`, then `chrome`."""

    width: int
    height: int
    background: str
    plots: tuple[Plot, ...]
    """One for each of the frame's panels, in order."""
    chrome: tuple[Mark, ...]
    """Borders, ticks, labels and the legend, in logical pixels with y downwards. They stay the
    same objects while only the plots change, so a painter can keep them."""
