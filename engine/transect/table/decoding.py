"""A file's bytes as text, a run of whole lines at a time."""

import io
import itertools
from typing import IO

import chardetng_py
import webencodings

from transect.errors import TransectError
from transect.table import limits


class Lines:
    """Text with "\\n" for every line ending.

    ASCII reads the same in any likely encoding, so the encoding is judged only from the first
    lines that are not ASCII. Most long tables have none.
    """

    def __init__(self, file: IO[bytes], encoding: str | None) -> None:
        self.encoding = encoding or "ascii"
        self._file = file
        self._decoded = io.TextIOWrapper(file, encoding) if encoding else None

    def read(self, size: int) -> str:
        """About `size` characters, up to the end of a line."""
        if self._decoded is None:
            start = self._file.tell()
            data, end = self._file.read(size), self._file.readline(limits.MAX_LINE)
            data += end
            data = data.replace(b"\r\n", b"\n") if b"\r" in data else data
            if len(end) < limits.MAX_LINE and data.isascii() and b"\r" not in data:
                return data.decode("ascii")
            self._file.seek(start)
            self.encoding = _encoding(self._file)
            self._file.seek(start)
            self._decoded = io.TextIOWrapper(self._file, self.encoding)
        try:
            text, rest = self._decoded.read(size), self._decoded.readline(limits.MAX_LINE)
        except UnicodeError:
            raise TransectError(
                f"The file is not all {self.encoding} text. Name its encoding with --encoding, "
                "or save it again as UTF-8."
            ) from None
        if len(rest) == limits.MAX_LINE:
            raise TransectError(
                f"A line is longer than the limit of {limits.MAX_LINE:,} characters. "
                "Check that the file is a table with one row on each line."
            )
        return text + rest


def _encoding(file: IO[bytes]) -> str:
    """Judged from the next bytes and the first lines after them that are not ASCII."""
    evidence = file.read(1024) + file.readline(1024)
    while len(evidence) < 20_000 and file.tell() < limits.MAX_TEXT_BYTES:
        if not (chunk := file.read(1 << 16)):
            break
        if not chunk.isascii():
            chunk += file.readline(1 << 20)
            lines = (line for line in chunk.splitlines(keepends=True) if not line.isascii())
            evidence += b"".join(itertools.islice(lines, 500))
    # A sample may end inside a character, which would count against the right encoding.
    evidence = evidence[: max(evidence.rfind(b"\n"), evidence.rfind(b"\r")) + 1] or evidence
    guess = chardetng_py.detect(evidence, allow_utf8=True)
    return webencodings.decode(evidence, guess)[1].codec_info.name
