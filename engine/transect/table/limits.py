"""How large a table may be. Rows to predict for are streamed, so any number of them will do."""

from transect.errors import TransectError

MIN_ROWS = 10
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
MAX_TEXT_BYTES = 4 << 30
MAX_WORKBOOK_BYTES = 1 << 30
MAX_WORKBOOK_CELLS = 25_000_000
MAX_LINE = 16 << 20  # characters
MAX_LEVELS = 64  # of an input; the rarer ones are pooled
MAX_NEW_LEVELS = 10_000  # that are passed on to a user's model, beyond those of its session
MAX_CLASSES = 100
MAX_VALUE = 1e150  # the square of anything larger overflows, so it counts as infinite


def check_width(columns: int) -> None:
    """Refuse a table with too many columns."""
    if columns > MAX_COLUMNS:
        raise TransectError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Save the columns that you need, with one row for each case."
        )


def check_size(rows: int, columns: int, size: int = 0) -> None:
    """Refuse to hold this many rows and columns, or `size` bytes of their text."""
    if rows > MAX_ROWS:
        past = f"{MAX_ROWS:,} rows"
    elif rows * columns > MAX_CELLS:
        past = f"{MAX_CELLS:,} cells"
    elif size > MAX_TEXT_BYTES:
        past = f"{MAX_TEXT_BYTES >> 30} GB once unpacked"
    else:
        return
    raise TransectError(
        f"The table is past the limit of {past}. "
        "Save a sample of its rows, or name fewer columns with --inputs."
    )
