"""Dates as people write them, as seconds since 1970."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from transect.records import Array
from transect.table import arrays, formats, words
from transect.table.arrays import Texts
from transect.table.numbers import Parsed

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PART = rf"[0-9]{{1,4}}|(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}"
# Written for both Python's engine and Arrow's.
_DATE = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<a>{_PART})(?:st|nd|rd|th)?(?P<mark>[-/. 年]) ?(?P<b>{_PART})(?:st|nd|rd|th)?"
    r"(?:[-/., 月] ?(?P<c>[0-9]{1,4})[.日]?)?"
    r"(?:(?:T|,? +|_)(?P<hour>[0-9]{1,2})[:.](?P<minute>[0-9]{2})"
    r"(?:[:.](?P<second>[0-9]{2}(?:[.,][0-9]+)?))? ?(?P<half>[ap]m)?"
    r" ?(?P<zone>Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours>[0-9]{2}):?(?P<minutes>[0-9]{2})?)?)?$"
)
_LOOKS = re.compile(_DATE)
_WHOLE = re.compile(r"[0-9]{4}|[0-9]+\D+\w+\D+[0-9]{2}|[a-zA-Z]{3}\D+[0-9]+\D+[0-9]{2}")
_SERIAL_OF_1970 = 25_569  # spreadsheets count days from 30 December 1899


def looks_like_date(text: str) -> bool:
    """Whether a cell has the shape of a date with a year."""
    return bool(_LOOKS.match(text.strip()) and _WHOLE.search(text))


def date_order(cells: Sequence[str]) -> str | None:
    """The one order of day and month that suits all these dates, if there is just one."""
    dated = [cell for cell in cells if not re.match(r"\s*[0-9]{4}", cell) and looks_like_date(cell)]
    return read_dates(arrays.texts(dated), given=None, likely=None).habit if dated else None


def read_dates(cells: Texts, *, given: str | None, likely: str | None) -> Parsed:
    """Read a column in the `given` order, else the one that suits most cells, else the `likely`."""
    for zone in (None, "UTC"):
        try:
            cells[:64].cast(pa.timestamp("us", zone))
            micros = arrays.floats(cells.cast(pa.timestamp("us", zone)).cast(pa.int64()))
            return Parsed(micros / 1e6, np.zeros(len(cells), bool), zone or "")
        except pa.ArrowInvalid:
            continue
    cells = pc.utf8_trim_whitespace(cells)
    parts = pc.extract_regex(cells, _DATE)
    found = dict(zip((part.name for part in parts.type), parts.flatten(), strict=True))
    days = _days(found)
    fits = {order: int(np.isfinite(each).sum()) for order, each in days.items()}
    best = [order for order in days if fits[order] == max(fits.values())]
    if "ymd" in best[1:] and not arrays.matches(found["mark"], "-").any():
        best.remove("ymd")  # 24/03/08 is seldom year first, but 24-03-08 often is
    if best == ["dmy", "mdy"] and arrays.matches(found["mark"], r"\.").any():
        best = ["dmy"]  # no country writes the month first with dots
    order = given or (likely if likely in best else None) or best[0]
    parsed = Parsed(days[order] * formats.DAY + _time_of_day(found), np.zeros(len(cells), bool))
    differs = np.any([np.abs(days[other] - days[order]) > 0 for other in best], axis=0)
    swapped = np.isnan(days[order]) & (np.isfinite(days["dmy"]) | np.isfinite(days["mdy"]))
    if differs.any() and order not in (given, likely):
        parsed.doubt = int(differs.argmax())
    elif swapped.any() and not given:
        parsed.doubt = int(swapped.argmax())
    elif not np.array_equal(days["dmy"], days["mdy"], equal_nan=True):
        parsed.habit = order
    unread = np.flatnonzero(np.isnan(parsed.values))
    texts, codes = arrays.distinct(arrays.take(cells, unread))
    parsed.stray[unread] = np.array([words.fold(t) not in words.NO_VALUE for t in texts])[codes]
    if arrays.matches(found["zone"], ".").any() or arrays.matches(found["sign"], ".").any():
        parsed.unit = "UTC"
    return parsed


def numbers_as_dates(values: Array) -> Array:
    """Years, spreadsheet serials, 20240308, or seconds to nanoseconds since 1970, by their size."""
    known = values[np.isfinite(values)]
    middle = abs(np.median(known)) if len(known) else 0
    if 1000 <= middle < 3000:
        years = np.floor(values)
        return (_day_number(years, 1, 1) + (values - years) * 365) * formats.DAY
    if middle < 200_000:
        return (values - _SERIAL_OF_1970) * formats.DAY
    if 10_000_101 <= middle < 30_000_000:
        return _day_number(values // 10_000, values // 100 % 100, values % 100) * formats.DAY
    return values / 1000.0 ** max(0, (np.log10(middle) - 8) // 3)


def _days(found: dict[str, Texts]) -> dict[str, Array]:
    """Days since 1970 under each order, NaN where that makes no date. A cell that begins with a
    long year or names its month reads the same under all."""
    a, b, c = (_part(found[name]) for name in "abc")
    long_a, long_b = (arrays.matches(found[name], "^[0-9]{4}") for name in "ab")
    named_a, named_b = (arrays.matches(found[name], "^[^0-9]") for name in "ab")
    last_year = np.where(arrays.matches(found["c"], "^(..|....)$"), _century(c), np.nan)
    days = {
        "dmy": _day_number(last_year, b, a),
        "mdy": _day_number(last_year, a, b),
        "ymd": _day_number(_century(a), b, c),
    }
    month_only = np.isnan(c)
    settled = [
        (month_only & long_a, _day_number(a, b, 1)),
        (month_only & long_b, _day_number(b, a, 1)),
        (long_a, days["ymd"]),
        (named_a, days["mdy"]),
        (named_b, days["dmy"]),
    ]
    cases, readings = zip(*settled, strict=True)
    return {order: np.select(cases, readings, each) for order, each in days.items()}


def _time_of_day(found: dict[str, Texts]) -> Array:
    """Seconds since midnight in UTC, NaN for a time that does not exist."""
    hour, minute, second, hours, minutes = (
        np.nan_to_num(_part(found[name]))
        for name in ("hour", "minute", "second", "hours", "minutes")
    )
    after_noon = arrays.matches(found["half"], "[pP]")
    hour = np.where(arrays.matches(found["half"], "."), hour % 12 + 12 * after_noon, hour)
    offset = (hours * 3600 + minutes * 60) * np.where(arrays.matches(found["sign"], "-"), -1, 1)
    exists = (hour <= 24) & (minute < 60) & (second < 61)
    return np.where(exists, hour * 3600 + minute * 60 + second - offset, np.nan)


def _part(cells: Texts) -> Array:
    texts, codes = arrays.distinct(cells)
    values = [
        _MONTHS.index(text[:3].casefold()) + 1
        if text[:1].isalpha()
        else float(text.replace(",", ".") or "nan")
        for text in texts
    ]
    return np.array(values, float)[codes]


def _century(year: Array) -> Array:
    """Two-digit years run from 1950 to 2049."""
    return np.select([year < 50, year < 100], [year + 2000, year + 1900], year)


def _day_number(year: Array, month: Array | int, day: Array | int) -> Array:
    exists = (year >= 1) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(exists, (year - 1970) * 12 + month - 1, 0).astype(int).astype("M8[M]")
    first, following = (each.astype("M8[D]").astype(int) for each in (months, months + 1))
    return np.where(exists & (day <= following - first), first + day - 1, np.nan)
