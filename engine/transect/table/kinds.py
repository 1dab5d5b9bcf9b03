"""Giving a column its kind, from its cells, its name and its part in the job."""

import re
from typing import Any

import numpy as np

from transect.errors import TransectError
from transect.records import Array
from transect.table import arrays, categories, dates, hints, limits, numbers, spans, words
from transect.table.columns import Column
from transect.table.drafts import FEW, Draft, Typed, UnusableError, constant
from transect.table.numbers import Parsed
from transect.table.parsing import settle
from transect.table.reading import AmbiguousError

_CATEGORIES = ("binary", "nominal", "ordinal")


def give_kind(draft: Draft) -> Typed:
    """Raises UnusableError for a column to leave out, and TransectError for a fault in it."""
    heading = draft.heading
    if isinstance(draft.cells, np.ndarray):
        parsed, time = draft.parser.numbers(draft.cells), heading.time
    elif found := _parse(draft):
        parsed, time = found
    else:
        texts, codes = arrays.distinct(draft.cells)
        dtype = heading.origin.get("dtype", "")
        return categories.from_texts(draft, texts, codes, heading.values, dtype)
    settle(parsed, draft.name, draft.cells, draft.lines, time=False)
    for note in parsed.notes:
        draft.note(note)
    values = _finite(draft, parsed.values)
    if time:
        own = heading.origin["dtype"] if heading.time else "datetime64[us]"
        return _quantity(draft, values, parsed.unit, True, dtype=own, dates=parsed.habit)
    if draft.kind == "time" or _are_serial_dates(draft, values):
        return _quantity(draft, dates.numbers_as_dates(values), "", True)
    if _are_codes(draft, values):
        return categories.from_codes(draft, values)
    dtype = draft.dtype(values)
    return _quantity(draft, values, parsed.unit, False, dtype=dtype, decimal=parsed.habit)


def _parse(draft: Draft) -> tuple[Parsed, bool] | None:
    """Texts as floats, and whether they are times. None if they are categories."""
    cells, heading = draft.cells, draft.heading
    forced = draft.kind in ("number", "integer", "time")
    shown = [c for c in arrays.sample(cells, 24) if c.strip().casefold() not in words.NO_VALUE]
    if not forced:
        held = "categories" in heading.origin or heading.origin.get("dtype", "").startswith("bool")
        as_typed = draft.role == "verbatim" and draft.parser.source.is_frame and not heading.values
        if held or as_typed or (any(map(str.isalpha, shown)) and words.is_yes_no(shown)):
            return None
    dated = [cell for cell in shown if dates.looks_like_date(cell) and not numbers.spell(cell)]
    if len(dated) > len(shown) / 2:
        if draft.kind in _CATEGORIES:
            return None
        parsed = draft.parser.dates(cells)
        settle(parsed, draft.name, cells, draft.lines, time=True)
        return (parsed, True) if _mostly_read(draft, parsed, "dates") else None
    if shown and not forced and not any(map(numbers.spell, shown)):
        return None
    parsed = draft.parser.numbers(cells)
    if not forced and _are_labels(draft, parsed, shown):
        return None
    return (parsed, False) if _mostly_read(draft, parsed, "numbers") else None


def _are_labels(draft: Draft, parsed: Parsed, shown: list[str]) -> bool:
    """Whether cells that read as numbers are names, as 007 and 2D are."""
    digits = [cell.strip() for cell in shown]
    padded = all(map(str.isdecimal, digits)) and any(c[0] == "0" and len(c) > 1 for c in digits)
    if draft.kind in _CATEGORIES:
        return bool(padded or parsed.unit or parsed.stray.any())
    if padded and not hints.names_an_axis(draft.name) and draft.role not in ("verbatim", "order"):
        option = draft.option("integer")
        draft.note(f"has leading zeros, so it was read as codes (see {option})", doubt=True)
        return True
    if digits and all(re.fullmatch("[0-9]+-", cell) for cell in digits):
        return True  # open ranges, such as the ages 50- and 55-
    return len(parsed.unit) == 1 and parsed.unit.isalpha() and len(np.unique(parsed.values)) <= 4


def _mostly_read(draft: Draft, parsed: Parsed, what: str) -> bool:
    """Whether the column is numbers or dates. Cells that are not are never passed over."""
    strays = int(parsed.stray.sum())
    if not strays:
        return True
    read, where = parsed.values[~np.isnan(parsed.values)], draft.shown(parsed.stray)
    if draft.kind and not len(read):
        raise TransectError(f"Column '{draft.name}' holds no {what}: {where}. Check --kind.")
    varied = len(np.unique(read[:: len(read) // 10_000 + 1])) > FEW
    if draft.kind or strays <= max(len(read) // (20 if varied else 100), min(2, len(read) // 4)):
        draft.note(f"holds {what}, apart from {where}, read as missing")
        return True
    texts = arrays.distinct(arrays.take(draft.cells, np.flatnonzero(parsed.stray)))[0]
    if varied and len(texts) <= FEW:
        quantity = "time" if what == "dates" else "number"
        raise AmbiguousError(
            f"Column '{draft.name}' mixes {what} with {strays:,} other cells: {where}. Pass "
            f"{draft.option(quantity)} to count those as missing, "
            f"{draft.option('nominal')} for categories, or --exclude it.",
            "kind",
            (f"{draft.name}={quantity}", f"{draft.name}=nominal"),
        )
    if len(read) >= strays / 2:
        draft.note(f"mixes {what} with text, such as {where}, so it was read as text", doubt=True)
    return False


def _finite(draft: Draft, values: Array) -> Array:
    if not max(map(abs, spans.extremes(values))) > limits.MAX_VALUE:
        return values
    endless = np.abs(values) > limits.MAX_VALUE
    draft.note(f"has infinite values, read as missing: {draft.shown(endless)}")
    return np.where(endless, np.nan, values)


def _are_serial_dates(draft: Draft, values: Array) -> bool:
    """Whether a column named as a date holds 45359 or 20240308, having lost its format."""
    if draft.kind or draft.role == "verbatim" or not hints.names_a_date(draft.name):
        return False
    least, most = spans.extremes(values)
    if not (15_000 < least <= most < 75_000 or 19_000_000 < least <= most < 21_000_000):
        return False
    if np.any(np.isnan(dates.numbers_as_dates(values)) != np.isnan(values)):
        return False
    draft.note(f"holds numbers that were read as dates (see {draft.option('number')})")
    return True


def _are_codes(draft: Draft, values: Array) -> bool:
    """Whether numbers stand for categories. It also turns away those that are IDs."""
    if draft.kind or draft.role == "order":
        return draft.kind in _CATEGORIES
    start = values[:2000]
    if np.any(start % 1 > 0):
        return False
    first, last = draft.parser.source.headings[0], draft.parser.source.headings[-1]
    is_index = draft.heading is first and last.named and not first.named  # as pandas writes it
    name = "index" if is_index else draft.name
    if draft.role == "spare" and hints.numbers_the_rows(name, values):
        raise UnusableError("only numbers the rows")
    named = draft.role == "spare" and hints.names_a_code(draft.name)
    if draft.role != "target" and not named and np.any(start * (start - 1) > 0):
        return False
    found, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(found) < 2:
        return False
    if draft.role == "target":
        return _are_classes(draft, found, counts)
    if not named or found.tolist() == [0, 1]:
        return found.tolist() == [0, 1]
    if len(found) > min(limits.MAX_LEVELS, counts.sum() / 5):
        raise UnusableError("looks like an ID")
    draft.note(f"was read as codes for categories (see {draft.option('integer')})")
    return True


def _are_classes(draft: Draft, found: Array, counts: Array) -> bool:
    classes = hints.are_classes(draft.name, found, counts)
    shown = words.listed(list(map(words.number_text, found[:20])), 20, len(found))
    if classes:
        draft.note(f"was read as the classes {shown}; for a number, pass {draft.option('number')}")
    elif len(found) <= 20:
        draft.note(f"was read as a number; for the classes {shown}, pass {draft.option('nominal')}")
    return classes


def _quantity(draft: Draft, values: Array, unit: str, time: bool, **origin: Any) -> Typed:
    fields: dict[str, Any] = {"unit": draft.heading.unit or unit, "time": time}
    if draft.kind in ("number", "integer") and not time:
        fields["kind"] = draft.kind
    if draft.kind == "integer" and (broken := values % 1 > 0).any():
        where = draft.shown(broken)
        raise TransectError(f"'{draft.name}' is not all whole numbers: {where}. Check --kind.")
    column = Column.describe(draft.name, values, origin=draft.origin(**origin), **fields)
    least, most = spans.extremes(values)
    if not least < most and draft.role != "verbatim":
        raise constant(None if np.isnan(least) else column.format(least))
    if least < column.low or most > column.high:
        values = _report_wild(draft, column, values)
    return Typed(column, values, draft.notes)


def _report_wild(draft: Draft, column: Column, values: Array) -> Array:
    wild = (values < column.low) | (values > column.high)
    dropped = draft.parser.reading.outliers == "missing"
    codes = [words.number_text(code) for code in spans.MISSING_CODES if code in values[wild]]
    remedy = f"if it means missing, pass --missing={codes[0]}" if codes else "see --outliers"
    draft.note(
        f"runs from {column.format(column.low)} to {column.format(column.high)}, apart from "
        f"{words.counted(int(wild.sum()), 'outlier')}: {draft.shown(wild)}, "
        + ("read as missing" if dropped else f"kept but off the axis ({remedy})")
    )
    return np.where(wild, np.nan, values) if dropped else values
