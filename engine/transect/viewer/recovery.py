"""Copies of unsaved work, which outlive a crash.

Each window has a folder, guarded by a lock file. A folder whose lock is free has lost its window.
"""

from __future__ import annotations

import datetime
import shutil
import time
import uuid
from pathlib import Path

from qtpy.QtCore import QLockFile, QObject, QSettings

from transect.viewer import preferences
from transect.viewer.background import explained, timer
from transect.viewer.explorer.document import Document

_DELAY_MILLISECONDS = 3000
_IDLE_PER_WRITE = 20  # a long table is copied less often, to keep the disk mostly idle


class Copy:
    """One recovery folder."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or preferences.home() / "recovery" / uuid.uuid4().hex
        self.file = self.folder / "session.h5"
        self._lock = QLockFile(f"{self.folder}.lock")
        self._lock.setStaleLockTime(0)

    def claim(self) -> bool:
        """Take the folder, unless a running window has it."""
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.release()

    def about(self) -> QSettings:
        """`name` of the table, and `path` of the session's own file if it has one."""
        return QSettings(str(self.folder / "about.ini"), QSettings.Format.IniFormat)

    def describe(self) -> str:
        when = datetime.datetime.fromtimestamp(self.file.stat().st_mtime)
        name = self.about().value("name", "a table", str)
        return f"Transect closed with unsaved work on {name}, from {when:%Y-%m-%d %H:%M}."


def abandoned_copy() -> Copy | None:
    """The newest copy whose window is gone, claimed for the caller."""
    files = (preferences.home() / "recovery").glob("*/session.h5")
    newest_first = sorted(files, key=lambda file: -file.stat().st_mtime)
    return next((copy for copy in (Copy(f.parent) for f in newest_first) if copy.claim()), None)


class Keeper(QObject):
    """Writes a copy soon after each edit, and removes it once the work is saved."""

    def __init__(self, document: Document, copy: Copy | None = None) -> None:
        super().__init__()
        self._document, self.copy = document, copy or Copy()
        self._due = timer(self, _DELAY_MILLISECONDS, self.write)
        self._warned = False
        document.edited.connect(self._edited)
        self._edited()

    def write(self) -> None:
        def store() -> float:
            # A save may have been ahead of it, whose end removes the folder under this write.
            return self._store() if self._document.session.unsaved else 0

        self._document.writer.submit(store, self._written, self._failed)

    def leave(self) -> None:
        """Write the copy now, for the next window to find."""
        self._due.stop()
        self._store()
        self.copy.release()

    def close(self) -> None:
        """The user has saved the work, or chosen to lose it."""
        self._due.stop()
        self.copy.discard()
        if self._document.writer.busy:
            self._document.writer.submit(self.copy.discard)

    def _store(self) -> float:
        """Returns the seconds taken."""
        start, session, copy = time.perf_counter(), self._document.session, self.copy
        copy.claim()
        copy.folder.mkdir(exist_ok=True)
        about = copy.about()
        about.setValue("name", session.table.name)
        about.setValue("path", str(session.path.resolve()) if session.path else "")
        about.sync()
        session.save_copy(copy.file)
        return time.perf_counter() - start

    def _edited(self) -> None:
        if not self._document.unsaved:
            self.close()
        elif not self._due.isActive():
            self._due.start()

    def _written(self, seconds: float) -> None:
        self._due.setInterval(max(_DELAY_MILLISECONDS, round(seconds * 1000 * _IDLE_PER_WRITE)))

    def _failed(self, error: BaseException) -> None:
        if not self._warned:
            self._warned = True
            self._document.noticed.emit(f"No recovery copy can be kept. {explained(error)}")
