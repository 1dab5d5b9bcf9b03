"""Numbers as people write them: 1.234,5 and (12) and 45 % and $3."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from transect.records import Array
from transect.table import arrays, words
from transect.table.arrays import Texts

_SIMPLE = r"^[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?$"
_EITHER = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"  # a fraction or some thousands
_MONEY = r"[A-Z]{0,2}[$£¥€₹₽₩₺₪₫₴¢]|(?:USD|EUR|GBP|CHF|JPY|CZK|PLN|SEK|NOK|DKK|CAD|AUD|INR|kr\.?)"
_UNIT = r"[%‰]|(?:°|[^\W\d_]){1,8}[23]?(?:/[^\W\d_]{1,4}[23]?)?"
_SPELLED = re.compile(
    rf"(?P<sign>[+-]?) ?(?P<money>{_MONEY})? ?(?P<late_sign>[+-]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?:[eEdD](?P<power>[+-]?[0-9]{1,3}))?"
    rf"(?P<minus>-?) ?(?P<unit>{_MONEY}|{_UNIT})?"
)
_GROUPED = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}([{other}' ])(?:[0-9]{{2,3}}\1)*[0-9]{{3}})"
        rf"(?:[{mark}][0-9]*)?"
    )
    for mark, other in (".,", ",.")
}
_CLOCK = re.compile(
    r"([0-9]{1,3})(?::|\.(?=..\...$))([0-5][0-9])(?:[:.]([0-5][0-9](?:[.,][0-9]+)?))? ?([ap]m)?",
    re.I,
)
_SIGNS = str.maketrans("−–’", "--'")
_NOT_UNITS = frozenset({"st", "nd", "rd", "th"})
CLOCK_UNIT = "hours"


class Spelled(NamedTuple):
    """A cell's value with a decimal point and with a decimal comma: NaN where it has none."""

    point: float
    comma: float
    unit: str = ""


@dataclass
class Parsed:
    """A column of texts as floats."""

    values: Array
    """(rows,), NaN where missing or stray."""
    stray: Array
    """(rows,) bool: the cell holds something else."""
    unit: str = ""
    habit: str | None = None
    """The decimal mark or the order of dates that it was read with, if any was needed or seen."""
    doubt: int | None = None
    """The position of a cell that can be read in two ways, where nothing tells which."""
    notes: list[str] = field(default_factory=list)
    """Each goes on from the column's name."""


def spell(text: str) -> Spelled | None:
    """What a cell could mean as a number, or None."""
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).strip(" \t\0")
    if text.lstrip("+-").casefold() in ("inf", "infinity", "∞"):
        return Spelled(np.inf, np.inf)
    if clock := _CLOCK.fullmatch(text):
        hours = int(clock[1])
        if clock[4]:
            hours = hours % 12 + 12 * (clock[4].lower() == "pm")
        value = hours + int(clock[2]) / 60 + float((clock[3] or "0").replace(",", ".")) / 3600
        return Spelled(value, value, CLOCK_UNIT)
    owed = text.startswith("(") and text.endswith(")")
    found = _SPELLED.fullmatch(text[1:-1] if owed else text)
    if not found or found["unit"] in _NOT_UNITS:
        return None
    signs = "-" * owed + found["sign"] + found["late_sign"] + found["minus"]
    if len(signs) > 1:
        return None
    point, comma = (
        float(f"{signs}{_bare(found['digits'], mark)}e{found['power'] or 0}")
        if _GROUPED[mark].fullmatch(found["digits"])
        else np.nan
        for mark in ".,"
    )
    if np.isnan(point) and np.isnan(comma):
        return None
    if found["money"] in ("$", "£", "¥") and abs(point) != abs(comma) and not np.isnan(point):
        comma = np.nan  # those who put these signs first write decimal points
    return Spelled(point, comma, found["money"] or found["unit"] or "")


def unambiguous(value: float) -> str:
    """A typed number as text that no decimal mark can turn into thousands."""
    text = words.number_text(value)
    return text + "0" if text[-4:-3] == "." and re.match(_EITHER, text) else text


def as_texts(values: pa.Array, mark: str) -> Texts:
    """`unambiguous`, for Arrow's floats that were written with this decimal mark."""
    texts = pc.replace_substring_regex(values.cast(pa.string()), f"({_EITHER})", r"\10")
    return pc.replace_substring(texts, ".", mark)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most cells show, of those that can be read in only one way."""
    votes = Counter(
        "," if np.isnan(each.point) else "."
        for each in (spell(cell) for cell in cells if "," in cell or "." in cell)
        if each and np.isnan(each.point) != np.isnan(each.comma)
    )
    return votes.most_common(1)[0][0] if votes else None


def plain_numbers(cells: Texts) -> Array | None:
    """The floats of a clean column, at Arrow's full speed, or None if any cell needs thought."""
    try:
        cells[:64].cast(pa.float64())  # failing is slow, so fail on a few
        return arrays.floats(cells)
    except pa.ArrowInvalid:
        return None


def read_numbers(
    cells: Texts, *, given: str | None, likely: str | None, unit: str | None = None
) -> Parsed:
    """Read each cell in the one way that it can be read.

    A cell such as 1,234 follows the `given` decimal mark, else the column's other cells, else the
    `likely` mark. `unit` is the only one that cells may carry, where it is already known.
    """
    trusts_points = (given or likely or ".") == "."
    if trusts_points and (values := plain_numbers(cells)) is not None:
        fractions = np.any(values[:1000] != np.rint(values[:1000]), where=values[:1000] < np.inf)
        return Parsed(values, np.zeros(len(cells), bool), habit="." if fractions else None)
    cells = pc.utf8_trim_whitespace(cells)
    point, comma = np.full(len(cells), np.nan), np.full(len(cells), np.nan)
    simple = arrays.matches(cells, _SIMPLE)
    point[simple], comma[simple] = _simple_numbers(arrays.take(cells, np.flatnonzero(simple)))

    others = np.flatnonzero(~simple)
    texts, codes = arrays.distinct(arrays.take(cells, others))
    spelled = [spell(text) for text in texts]
    known, unit = unit, _common_unit(spelled, np.bincount(codes), int(simple.sum()), unit)
    readings = [each[:2] if each and each.unit in ("", unit) else (np.nan,) * 2 for each in spelled]
    point[others], comma[others] = np.reshape(readings, (-1, 2))[codes].T
    if unit == "%" and not known:  # 0.5 among percentages may mean a half
        bare = simple & (point != 0)
        point[bare] = comma[bare] = np.nan
    stray = np.isnan(point) & np.isnan(comma)
    stray[others] &= np.array([words.fold(t) not in words.NO_VALUE for t in texts], bool)[codes]

    only_point, only_comma = np.isnan(comma) & ~np.isnan(point), np.isnan(point) & ~np.isnan(comma)
    shown = "," if only_comma.sum() > only_point.sum() else "." if only_point.any() else None
    mark = given or shown or (likely if likely != "?" else None)
    by_comma = ~only_point if mark == "," else only_comma
    parsed = Parsed(np.where(by_comma, comma, point), stray, unit, mark)
    either = (point < comma) | (point > comma)
    if mixed := only_point.any() and only_comma.any():
        parsed.notes.append("has both decimal points and decimal commas; each was read as such")
    if mark is None or (mixed and not given):
        if likely != "?" and mark != ",":  # 1.234 is then no thousand, but 1,234 may be
            either &= np.abs(point) > np.abs(comma)
        elif mark == "," and only_comma.sum() > 10 * only_point.sum():
            either &= np.abs(point) < np.abs(comma)
        parsed.doubt = int(either.argmax()) if either.any() else None
    if unit == CLOCK_UNIT:
        parsed.notes.append("holds times such as 13:30, which were read as hours (13.5)")
    return parsed


def _simple_numbers(cells: Texts) -> tuple[Array, Array]:
    """Cells with digits and at most one mark, under a decimal point and under a decimal comma."""
    values = arrays.floats(pc.replace_substring(cells, ",", "."))
    as_thousands = np.full(len(values), np.nan)
    either = arrays.matches(cells, _EITHER)
    as_thousands[either] = np.rint(values[either] * 1000)
    point, comma = (
        np.where(arrays.mask(pc.match_substring(cells, other)), as_thousands, values)
        for other in ",."
    )
    return point, comma


def _common_unit(spelled: list[Spelled | None], counts: Array, bare: int, known: str | None) -> str:
    """The unit that most numbers carry. A few cells such as '12k' among bare ones have none."""
    if known:
        return known
    units = Counter({"": bare})
    for each, count in zip(spelled, counts, strict=True):
        if each:
            units[each.unit] += int(count)
    bare = units.pop("")
    unit, count = units.most_common(1)[0] if units else ("", 0)
    return unit if count > bare or re.fullmatch(_MONEY, unit) else ""


def _bare(digits: str, mark: str) -> str:
    return re.sub(rf"[^0-9{mark}]", "", digits).replace(",", ".")
