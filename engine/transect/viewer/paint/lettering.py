"""Text, drawn by Qt because it falls back on other fonts. Each label is drawn once and kept."""

import functools
import math

from qtpy.QtCore import QPointF, Qt
from qtpy.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QTransform

from transect.scene.marks import Text
from transect.viewer.paint.geometry import rgba

_SHARE_BEFORE = {"left": 0.0, "centre": 0.5, "right": 1.0}
_EM = 48  # Qt takes whole pixel sizes only, so text is set at this size and scaled
_MARGIN = 2


@functools.cache
def _font(bold: bool) -> tuple[QFont, QFontMetricsF]:
    font = QFont()
    font.setPixelSize(_EM)
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font, QFontMetricsF(font)


@functools.lru_cache(maxsize=8192)
def measure(text: str, size: float, bold: bool = False) -> float:
    """The width of a line in pixels."""
    return _font(bold)[1].horizontalAdvance(text) * size / _EM


@functools.lru_cache(maxsize=2048)
def _label(text: str, size: float, bold: bool, colour: str, upright: bool) -> QImage:
    font, metrics = _font(bold)
    width = min(math.ceil(measure(text, size, bold)) + 2 * _MARGIN, 16384)
    height = 2 * math.ceil(size * 0.8)
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    painter = QPainter(image)
    painter.setFont(font)
    painter.setPen(QColor.fromRgbF(*rgba(colour)))
    painter.translate(_MARGIN, round(height / 2 + metrics.capHeight() / 2 * size / _EM))
    painter.scale(size / _EM, size / _EM)
    painter.drawText(QPointF(0, 0), text)
    painter.end()
    return image if upright else image.transformed(QTransform().rotate(-90))


def write(painter: QPainter, mark: Text, x: float, y: float, scale: float) -> None:
    """Draw a mark with its anchor at a place in device pixels."""
    if not (abs(x) < 1e6 and abs(y) < 1e6):
        return
    size = mark.size * scale
    label = _label(mark.text, size, mark.bold, mark.colour, mark.upright)
    before = _MARGIN + measure(mark.text, size, mark.bold) * _SHARE_BEFORE[mark.align]
    if mark.upright:
        painter.drawImage(round(x - before), round(y - label.height() / 2), label)
    else:
        painter.drawImage(round(x - label.width() / 2), round(y + before - label.height()), label)
