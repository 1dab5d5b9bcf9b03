"""The bar that plays the timeline, or a tour."""

from qtpy.QtWidgets import QFrame

from transect.viewer.controls.basics import Choice, button, row, tool
from transect.viewer.controls.slider import Slider
from transect.viewer.controls.words import Excerpt, Label
from transect.viewer.explorer.document import Document
from transect.viewer.explorer.player import Player
from transect.viewer.look.theme import icon

_SPEEDS = (0.5, 1, 2, 4)


class Transport(QFrame):
    def __init__(self, document: Document, player: Player) -> None:
        super().__init__()
        self.setProperty("role", "footer")
        self._document, self._player = document, player
        self.back = tool("back", "Previous step", lambda: player.step(-1))
        self.play = tool("play", "Play or pause", player.toggle)
        self.forward = tool("forward", "Next step", lambda: player.step(1))
        self.scrubber = Slider(0, 1)
        self.scrubber.setAccessibleName("Position")
        self.scrubber.moved.connect(self._scrub)
        self.scrubber.held.connect(self._hold)
        self.place = Label(role="muted")
        self.place.setMinimumWidth(104)
        self.end_tour = button("End tour", player.leave)
        self.speed = Choice([(f"{speed:g}×", speed) for speed in _SPEEDS], letters=3)
        self.speed.setToolTip("Speed")
        self.speed.set_value(1)
        self.speed.chosen.connect(lambda speed: setattr(player, "speed", speed))
        self._icons = {False: icon("play"), True: icon("pause")}
        self.caption = Excerpt()
        self.caption.setFixedHeight(32)
        buttons = self.back, self.play, self.forward
        line = row(*buttons, self.scrubber, self.place, self.speed, self.end_tour, gap=4)
        whole = row(line, self.caption, gap=14, margin=(8, 4, 12, 4))
        whole.setStretch(0, 2)
        whole.setStretch(1, 3)
        self.setLayout(whole)
        document.captioned.connect(self.caption.setText)
        player.moved.connect(self._refresh)
        self._refresh()

    def _hold(self, held: bool) -> None:
        self._player.pause()
        if not held and self._player.tour is None:
            self._player.seek(round(self._player.position))
        self._document.hold(held)

    def _scrub(self, position: float) -> None:
        """The pointer moves smoothly. On the timeline, a key moves by whole steps."""
        if self._player.tour is None and (self._player.playing or not self._document.held):
            by = position - self._player.position
            position = round(self._player.position) + (round(by) or (1 if by > 0 else -1))
        self._player.seek(position)

    def _refresh(self) -> None:
        player, count = self._player, len(self._player.stops)
        self.scrubber.high = max(count - 1, 0)
        self.scrubber.set_value(player.position)
        self.scrubber.update()
        self.play.setIcon(self._icons[player.playing])
        what = "Step" if player.tour is None else "Stop"
        self.place.setText(
            f"{what} {round(player.position) + 1} of {count}" if count else "No steps"
        )
        self.end_tour.setVisible(player.tour is not None)
        for widget in (self.back, self.play, self.forward, self.scrubber):
            widget.setEnabled(count > 0)
