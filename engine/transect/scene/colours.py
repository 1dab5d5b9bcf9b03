"""The colours of every picture. Ramps and classes are safe for colour-blind readers."""

import colorsys
import functools
import re
from typing import Any, Literal, NamedTuple

import numpy as np

from transect.records import Array

Ramp = Literal["viridis", "magma", "cividis", "blue-red", "grey"]


class Theme(NamedTuple):
    """Colours that suit the background. Use them, and a layer looks right in light and dark."""

    background: str
    ink: str
    muted: str
    border: str
    grid: str
    accent: str
    """The model's response."""
    cursor: str
    """Where the inputs stand."""
    highlight: str
    """A finding."""
    veil: str
    """What fades a place with no data."""


LIGHT = Theme(
    "#ffffff",
    "#1c2430",
    "#5b6573",
    "#b9c0ca",
    "#e4e7ec",
    "#0b63b6",
    "#d1361f",
    "#e69f00",
    "#ebedf0",
)
DARK = Theme(
    "#1b1e24",
    "#e8ebf0",
    "#a2abb8",
    "#4c5461",
    "#2d323b",
    "#62b3f5",
    "#ff7a5c",
    "#f2b63c",
    "#2f333b",
)

# Viridis and magma (Smith and van der Walt) and cividis (Nuñez, Anderton and Renslow), sampled.
_RAMPS: dict[Ramp, str] = {
    "viridis": "440154 482475 414487 355f8d 2a788e 21918c 22a884 44bf70 7ad151 bddf26 fde725",
    "magma": "fcfdbf fecf92 fe9f6d f7705c de4968 b73779 8c2981 641a80 3b0f70",
    "cividis": "00224e 083370 35456c 4f576c 666970 7d7c78 948e77 aea371 c8b866 e5cf52 fee838",
    "blue-red": "2166ac 4393c3 92c5de d1e5f0 f7f7f7 fddbc7 f4a582 d6604d b2182b",
    "grey": "f7f7f7 14181f",
}
# Okabe and Ito's set, then the colours of Paul Tol's sets that differ most from it.
_CLASSES = (
    "#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #e3d52c #6f4cc2 "
    "#8c8c8c #a3245f #999933 #7fdcc3 #8a5a2b #ffaabb #2c6b2f"
)
_HEX = re.compile(r"#(?:[0-9a-fA-F]{3}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})")
_GOLDEN_TURN = 0.381966


def theme_for(dark: bool) -> Theme:
    return DARK if dark else LIGHT


def hex_colour(colour: Any) -> str:
    """ "#rrggbb" or "#rrggbbaa", from either, from "#rgb", or from three or four channels."""
    if not isinstance(colour, str):
        return "#" + rgba(colour).reshape(4).tobytes().hex()
    if not _HEX.fullmatch(colour):
        raise ValueError(f'{colour!r} is not a colour: write "#rrggbb" or "#rrggbbaa"')
    return colour if len(colour) > 4 else "#" + "".join(2 * digit for digit in colour[1:])


def rgba(colours: Any) -> Array:
    """(..., 4) uint8 from hex colours, or from 3 or 4 channels: whole to 255, or floats to 1."""
    if isinstance(colours, str):
        return np.frombuffer(bytes.fromhex(hex_colour(colours)[1:].ljust(8, "f")), np.uint8)
    array = np.asarray(colours)
    if array.dtype.kind == "U":
        names, which = np.unique(array, return_inverse=True)
        return np.array([rgba(str(name)) for name in names], np.uint8).reshape(-1, 4)[which]
    if array.dtype.kind not in "iuf" or array.shape[-1:] not in ((3,), (4,)):
        raise ValueError(f"colours need 3 or 4 numbers each, but their shape is {array.shape}")
    if array.dtype.kind == "f":
        array = np.rint(np.nan_to_num(array) * 255)
    if array.dtype != np.uint8:
        array = array.clip(0, 255).astype(np.uint8)
    if array.shape[-1] == 3:
        array = np.concatenate([array, np.full_like(array[..., :1], 255)], axis=-1)
    return array


def translucent(colour: str, opacity: float) -> str:
    """A hex colour with its opacity multiplied by a number from 0 to 1."""
    colour = hex_colour(colour)
    return f"{colour[:7]}{round(int(colour[7:] or 'ff', 16) * opacity):02x}"


def is_light(colours: Any) -> Array:
    """(...) bool for colours (..., 4): whether black shows better on each than white."""
    return rgba(colours)[..., :3] @ np.array([0.3, 0.59, 0.11]) > 135


def ink_on(colour: Any) -> str:
    """Near black or white, whichever reads better on a colour."""
    return LIGHT.ink if is_light(colour) else "#ffffff"


@functools.cache
def ramp(name: Ramp = "viridis") -> Array:
    """(256, 4) uint8, from the lowest value's colour to the highest's."""
    anchors = rgba([f"#{code}" for code in _RAMPS[name].split()])
    places = np.linspace(0, len(anchors) - 1, 256)
    channels = [np.interp(places, np.arange(len(anchors)), channel) for channel in anchors.T]
    table = np.rint(np.stack(channels, axis=1)).astype(np.uint8)
    table.flags.writeable = False
    return table


def class_colour(index: int) -> str:
    """The colour of a class, which is the same in every view."""
    chosen = _CLASSES.split()
    if index < len(chosen):
        return chosen[index]
    return hex_colour(colorsys.hls_to_rgb(index * _GOLDEN_TURN % 1, 0.4 + index % 3 / 8, 0.6))


@functools.cache
def class_colours(count: int) -> Array:
    """(count, 4) uint8"""
    table = rgba([class_colour(index) for index in range(count)])
    table.flags.writeable = False
    return table
