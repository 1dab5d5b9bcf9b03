"""Plays the timeline and tours."""

import bisect
import itertools
from collections.abc import Sequence

from qtpy.QtCore import QElapsedTimer, QObject, Signal

from transect.scene.tours import Stop
from transect.session.timeline import between
from transect.viewer.background import timer
from transect.viewer.explorer.document import Document

_TICK_MILLISECONDS = 30


class Player(QObject):
    """A position among stops: 2.5 is half way from the third to the fourth."""

    moved = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.tour: Sequence[Stop] | None = None
        """The tour under way, or None for the timeline."""
        self.position = 0.0
        self.speed = 1.0
        self.dark = False
        self._seconds = 0.0
        self._until = 0.0
        self._clock = QElapsedTimer()
        self._ticks = timer(self, _TICK_MILLISECONDS, self._tick, once=False)
        self._steps = self._list_steps()
        document.touched.connect(self.leave)
        document.searched.connect(self._forget_findings)
        document.edited.connect(self._follow)

    @property
    def playing(self) -> bool:
        return self._ticks.isActive()

    @property
    def stops(self) -> Sequence[Stop]:
        if self.tour is not None:
            return self.tour
        return self._steps

    def start(self, tour: Sequence[Stop]) -> None:
        self.pause()
        self.tour, self.position = tour, 0.0
        self.play()

    def play(self) -> None:
        """Play on to the end, or from the start when already there."""
        last = len(self.stops) - 1
        if last < 0:
            return
        self._go(0 if self.position >= last else self.position)
        self._run(self._time_at(self.position), self._times()[-1])

    def pause(self) -> None:
        if self.playing:
            self._ticks.stop()
            self._document.hold(False)
            self.moved.emit()

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        else:
            self.play()

    def leave(self) -> None:
        """Stop playing, and end any tour, leaving the picture where it is."""
        self.pause()
        if self.tour is not None:
            self.tour = None
            self.position = max(len(self.stops) - 1, 0)
            self.moved.emit()

    def step(self, by: int) -> None:
        """Glide to the next stop, or with -1 to the one before."""
        last = len(self.stops) - 1
        if last < 0:
            return
        on_stop = self.position.is_integer() and not self.playing
        if by < 0 and on_stop and self._document.state != self.stops[int(self.position)].state:
            self.seek(self.position)
            return
        goal = self.position // 1 + 1 if by > 0 else -(-self.position // 1) - 1
        goal = min(max(goal, 0), last)
        if self.playing or goal == self.position or self.stops[int(max(goal, 1))].travel > 1:
            self.seek(self._next_goal(by) if self.playing else goal)
        else:
            leaving = self.stops[int(self.position)].stay if self.position.is_integer() else 0
            start = self._time_at(self.position) + leaving * (by > 0)
            end = self._time_at(goal) + self.stops[int(goal)].stay * (by < 0)
            self._run(start, end)

    def seek(self, position: float) -> None:
        """Pause at a position."""
        self.pause()
        self._go(position)
        if not self._document.held:
            self._document.settle()

    def _next_goal(self, by: int) -> float:
        """Stepping again during a glide goes one further than the glide would have."""
        gliding = self._until != self._times()[-1]
        here = round(self._position_at(self._until) if gliding else self.position)
        return min(max(here + by, 0), len(self.stops) - 1)

    def _run(self, start: float, until: float) -> None:
        self._seconds, self._until = start, until
        self._document.settle()
        self._document.hold(True)
        self._clock.start()
        self._ticks.start()
        self.moved.emit()

    def _times(self) -> list[float]:
        """When each stop is reached and left, in turn."""
        spans = [seconds for stop in self.stops for seconds in (stop.travel, stop.stay)]
        return list(itertools.accumulate(spans[1:], initial=0.0))

    def _time_at(self, position: float) -> float:
        number, share = int(position), position % 1
        times = self._times()
        if not share:
            return times[2 * number]
        return times[2 * number + 1] + share * (times[2 * number + 2] - times[2 * number + 1])

    def _position_at(self, seconds: float) -> float:
        times = self._times()
        span = min(bisect.bisect_right(times, seconds), len(times) - 1) - 1
        if span % 2 == 0:
            return span // 2
        share = (seconds - times[span]) / (times[span + 1] - times[span])
        return span // 2 + round(share, 6)

    def _tick(self) -> None:
        left = self._until - self._seconds
        passed = self._clock.restart() / 1000 * self.speed
        ended = passed >= abs(left)
        self._seconds = self._until if ended else self._seconds + (passed if left > 0 else -passed)
        position = self._position_at(self._seconds)
        if position != self.position:
            self._go(position)
        if ended:
            self.pause()

    def _go(self, position: float) -> None:
        document, stops = self._document, self.stops
        self.position = position = float(min(max(position, 0), len(stops) - 1))
        number, share, nearest = int(position), position % 1, round(position)
        state, caption = stops[nearest].state, stops[nearest].caption
        whole = self.tour is not None or not document.missing
        if share and whole:
            start, end = stops[number : number + 2]
            inputs = document.session.inputs
            document.visit(between(start.state, end.state, share, inputs), end.caption)
        elif self.tour is not None:
            document.visit(state, caption)
        else:
            # Stored frames are light, and would flash between the dark ones that are computed.
            step = document.session.timeline[nearest]
            frame = None if whole and self.dark and state == step.state else step.frame
            document.visit(state, caption, nearest, frame)
        self.moved.emit()

    def _list_steps(self) -> list[Stop]:
        session = self._document.session
        return [
            Stop(session.live(step), step.caption, stay=3 if step.caption else 0.6)
            for step in session.timeline[:]
        ]

    def _forget_findings(self) -> None:
        """A search renumbers the findings, so a tour would point out the wrong ones."""
        if any(stop.state.finding is not None for stop in self.tour or ()):
            self.leave()

    def _follow(self) -> None:
        """Keep to the newest step as steps are recorded."""
        before, self._steps = len(self._steps), self._list_steps()
        count = len(self._steps)
        if self.tour is None and not self.playing:
            if count > before and self._document.step is None:
                self.position = count - 1.0
            self.position = min(self.position, max(count - 1.0, 0.0))
        self.moved.emit()
