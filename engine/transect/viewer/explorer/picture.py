"""The picture: paints the newest frame, and passes the pointer on to `scene.pointer`."""

import functools
from typing import NamedTuple

from qtpy.QtCore import QEvent, QPoint, Qt, QVariantAnimation
from qtpy.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from qtpy.QtWidgets import QWidget

from transect.scene import Frame, ViewState, pointer
from transect.scene.layout import lay_out
from transect.scene.sheet import Sheet
from transect.viewer.background import Lane
from transect.viewer.controls.words import Label
from transect.viewer.explorer.document import Document
from transect.viewer.look.theme import colours_of
from transect.viewer.paint.lettering import measure
from transect.viewer.paint.painter import shared_painter

_CURSORS = {
    "spot": Qt.CursorShape.PointingHandCursor,
    "click": Qt.CursorShape.PointingHandCursor,
    "drag": Qt.CursorShape.CrossCursor,
    "none": Qt.CursorShape.ArrowCursor,
}
_DRAG_FROM = 4  # pixels
_FADE_MILLISECONDS = 250
_LONGEST_LINE = 70


class Shown(NamedTuple):
    """What is on screen, which may lag behind the document."""

    state: ViewState
    frame: Frame
    sheet: Sheet


class Picture(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.shown: Shown | None = None
        self._next: tuple[ViewState, Frame] | None = None
        self._image, self._fading = QImage(), QImage()
        self._fade = QVariantAnimation(self, startValue=1.0, endValue=0.0)
        self._fade.setDuration(_FADE_MILLISECONDS)
        self._fade.valueChanged.connect(self._faded)
        self._press: tuple[QPoint, Shown] | None = None
        self._dragging = False
        self._hovering = Lane()
        self.values = Label(role="values")
        self.values.setParent(self)
        self.values.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.values.hide()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(320, 260)

    def show_frame(self, state: ViewState, frame: Frame) -> None:
        if self.shown and self._document.stored is frame and frame is not self.shown.frame:
            # Nothing can be computed between two stored frames, so one fades into the next.
            self._fading = self._image
            self._fade.stop()
            self._fade.start()
        self._next = state, frame
        self.setAccessibleName(f"{frame.title}. {frame.subtitle}")
        self._hide_values()
        self.update()

    def zoom_all(self, notches: float) -> None:
        """Zoom every panel about its middle."""
        if shown := self._live:
            zoom: dict[str, tuple[float, float] | None] = {}
            for plot in shown.sheet.plots:
                middle = plot.box.left + plot.box.width / 2, plot.box.top + plot.box.height / 2
                state = pointer.wheel(self._document.state, *shown[1:], middle, notches)
                zoom |= _zoom_changes(self._document.state, state)
            spans = self._document.state.zoom | zoom
            kept = {key: span for key, span in spans.items() if span is not None}
            self._document.commit(self._document.state.replace(zoom=kept))

    def _faded(self, opacity: float) -> None:
        self.update()

    def stop(self) -> None:
        self._fade.stop()
        self._hovering.abandon()

    def paintEvent(self, event: QPaintEvent) -> None:
        size, scale = (self.width(), self.height()), self.devicePixelRatioF()
        fits = (
            self.shown and self.shown.sheet[:2] == size and self._image.devicePixelRatio() == scale
        )
        if pending := self._next or (self.shown and not fits and self.shown[:2]):
            (state, frame), self._next = pending, None
            if not (fits and self.shown and frame is self.shown.frame):
                sheet = lay_out(frame, *size, dark=frame.dark, measure=measure)
                self._image = shared_painter().paint(sheet, scale)
            else:
                sheet = self.shown.sheet
            self.shown = Shown(state, frame, sheet)
        painter = QPainter(self)
        if self._image.isNull():
            painter.fillRect(self.rect(), QColor(colours_of(self).paper))
            return
        painter.drawImage(0, 0, self._image)
        if self._fade.state() == QVariantAnimation.State.Running:
            painter.setOpacity(self._fade.currentValue())
            painter.drawImage(0, 0, self._fading)

    @property
    def _live(self) -> Shown | None:
        """What is shown, if the pointer can act on it."""
        shown, state = self.shown, self._document.state
        current = shown and (shown.state.view, shown.state.target) == (state.view, state.target)
        return shown if current and self._document.can_draw(state) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._hide_values()
        if self._press is None and (shown := self._live):
            self._press, self._dragging = (event.pos(), shown), False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # The first click may have opened another view, in which the second would move the inputs.
        if event.button() != Qt.MouseButton.LeftButton and self._live:
            self._document.commit(self._document.state.replace(zoom={}))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        document, pixel = self._document, _pixel(event.pos())
        if self._press is None:
            self._hover(event.pos())
            return
        start, (_, frame, sheet) = self._press
        if not self._dragging and (event.pos() - start).manhattanLength() >= _DRAG_FROM:
            self._dragging = True
            document.grip(True)
        if self._dragging:
            place = document.state, frame, sheet, _pixel(start), pixel
            plain = event.buttons() == Qt.MouseButton.LeftButton and not event.modifiers()
            state = (plain and pointer.drag(document.scene, *place)) or pointer.pan(*place)
            if state:
                document.move(state)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._press is None or event.buttons():
            return
        document, (start, shown) = self._document, self._press
        self._press = None
        if self._dragging:
            document.grip(False)
        elif event.button() == Qt.MouseButton.LeftButton and (
            state := pointer.click(document.scene, document.state, *shown[1:], _pixel(start))
        ):
            # A stored frame's bars may be the findings of an earlier search.
            for step in document.session.timeline:
                if step.frame is shown.frame:
                    state = document.session.live(step.replace(state=state))
            document.commit(state)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if shown := self._live:
            pixel, notches = _pixel(event.position().toPoint()), event.angleDelta().y() / 120
            if state := pointer.wheel(self._document.state, *shown[1:], pixel, notches):
                self._document.move(state)

    def leaveEvent(self, event: QEvent) -> None:
        self._hide_values()

    def _hover(self, place: QPoint) -> None:
        shown, pixel = self._live, _pixel(place)
        self.setCursor(_CURSORS[pointer.cursor(*shown[1:], pixel) if shown else "none"])
        if shown:
            ask = functools.partial(pointer.hover, self._document.scene, *shown, pixel)
            self._hovering.submit(ask, functools.partial(self._show_values, place))

    def _show_values(self, place: QPoint, text: str | None) -> None:
        values = self.values
        values.setText("\n".join(map(_shortened, (text or "").splitlines())))
        values.adjustSize()
        left, top = place.x() + 14, place.y() + 16
        if left + values.width() > self.width():
            left = place.x() - 10 - values.width()
        if top + values.height() > self.height():
            top = place.y() - 10 - values.height()
        values.move(max(left, 0), max(top, 0))
        values.setVisible(bool(text))

    def _hide_values(self) -> None:
        self._hovering.abandon()
        self.values.hide()


def _pixel(place: QPoint) -> pointer.Pixel:
    return place.x() + 0.5, place.y() + 0.5


def _shortened(line: str) -> str:
    half = _LONGEST_LINE // 2
    return line if len(line) <= _LONGEST_LINE else f"{line[:half]}…{line[-half:]}"


def _zoom_changes(
    before: ViewState, after: ViewState | None
) -> dict[str, tuple[float, float] | None]:
    """The spans that differ, with None for one that is no longer zoomed."""
    zoom = (after or before).zoom
    return {
        key: zoom.get(key) for key in before.zoom | zoom if zoom.get(key) != before.zoom.get(key)
    }
