"""Fitting text into the room that there is."""

import bisect
import functools
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from transect.scene.colours import Theme
from transect.scene.marks import Text

Measure = Callable[[str, float, bool], float]
"""(text, size, bold) -> width in logical pixels"""

_WORD = re.compile(r"\d[\d.]*|[^\W\d_]+")


def estimate(text: str, size: float, bold: bool) -> float:
    """A width that few fonts exceed, for use where there is no painter to ask."""
    ems = sum(
        1.0
        if unicodedata.east_asian_width(c) in "WF" or c in "mwMW"
        else 0.33
        if c in " .,:;il|'"
        else 0.64
        for c in text
    )
    return ems * size * (1.12 if bold else 1)


@functools.lru_cache(maxsize=4096)
def text(words: str, x: float, y: float, colour: str, size: float, **style: Any) -> Text:
    """A Text that is the same object each time, so that a painter can keep its picture of it."""
    return Text(text=words, x=x, y=y, colour=colour, size=size, **style)


class Pen(NamedTuple):
    """The type sizes and colours of one sheet."""

    measure: Measure
    theme: Theme
    size: float
    names: tuple[str, ...] = ()
    """The names on the sheet, sorted. They must still differ when they are cut short."""

    @property
    def small(self) -> float:
        return self.size - 1

    @property
    def line(self) -> float:
        """From one line of text to the next."""
        return round(self.size * 1.4)

    def width(self, words: str, size: float | None = None, bold: bool = False) -> float:
        return _width(self.measure, words, size or self.size, bold)

    def fit(self, words: str, room: float, size: float | None = None, bold: bool = False) -> str:
        """The text, cut short if it is too wide."""
        if self.width(words, size, bold) <= room:
            return words
        fits, too_many = 0, min(len(words), max(1, int(room)))
        while too_many - fits > 1:
            kept = (fits + too_many) // 2
            if self.width(shortened(words, kept, self.names), size, bold) <= room:
                fits = kept
            else:
                too_many = kept
        return shortened(words, fits, self.names) if fits else ""

    def wrap(self, words: str, room: float, size: float | None = None) -> list[str]:
        """Lines that fit. Text with double spaces breaks at those first, as a list should."""
        gap = "  " if "  " in words else " "
        space = self.width(f"x{gap}x", size) - self.width("xx", size)
        lines: list[str] = []
        used = room
        for word in words.split(gap) if words else ():
            width = self.width(word, size)
            if lines and used + space + width <= room:
                lines[-1] += gap + word
                used += space + width
            else:
                lines += (
                    self.wrap(word, room, size) if gap == "  " else [self.fit(word, room, size)]
                )
                used = width
        return lines


@functools.lru_cache(maxsize=16384)
def _width(measure: Measure, words: str, size: float, bold: bool) -> float:
    return measure(words, size, bold) if words else 0.0


def shortened(name: str, kept: int, names: Sequence[str]) -> str:
    """Some characters of a name, among them those that tell it from the other (sorted) names."""
    if len(name) <= kept:
        return name
    place = bisect.bisect_left(names, name)
    alike = [other for other in names[max(place - 1, 0) : place + 2] if other != name]
    shared = max((_shared(name, other) for other in alike), default=0)
    telling = next((word for word in _WORD.finditer(name) if word.end() > shared), None)
    if not telling or not shared or telling.end() <= kept:
        return name[:kept].rstrip() + "…"
    start = max(telling.start(), shared + 1 - kept)
    end = min(telling.end(), start + kept)
    head = name[: min(kept - (end - start), start)].rstrip()
    return head + "…" * (start > 0) + name[start:end] + "…" * (end < len(name) and not head)


def _shared(name: str, other: str) -> int:
    """How many characters begin both, short of a word that the other goes on with."""
    count = next((i for i, a in enumerate(name) if other[i : i + 1] != a), len(name))
    goes_on = other[count : count + 1].isalnum() and not name[count : count + 1].isalnum()
    return max(count - goes_on, 0)
