"""A frame laid out at one size. It is all that a painter sees, so painters hold no logic."""

from typing import NamedTuple

import numpy as np

from transect.records import Array
from transect.scene.marks import Mark, segments


class Box(NamedTuple):
    """A rectangle in logical pixels, from the sheet's top left corner."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def outline(self) -> Array:
        """`Line.xy` for its four sides."""
        across = np.array([self.left, self.right, self.right, self.left])
        down = np.array([self.top, self.top, self.bottom, self.bottom])
        return segments(across, down, np.roll(across, -1), np.roll(down, -1))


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
