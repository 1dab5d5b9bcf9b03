"""A column of categories, from its texts or its codes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from transect.errors import TransectError
from transect.records import Array
from transect.table import hints, levels, limits, words
from transect.table.columns import Column, Scalar
from transect.table.drafts import FEW, Draft, Typed, UnusableError, constant

LIKE_AN_ID = "looks like an ID or free text"


def from_codes(draft: Draft, values: Array) -> Typed:
    """Categories that the table holds as numbers (rows,)."""
    found, codes = np.unique(values, return_inverse=True)
    texts = ["" if np.isnan(value) else words.number_text(value) for value in found]
    dtype = draft.dtype(values)
    own = int if "int" in dtype.lower() else float
    behind: dict[str, Scalar] = {
        text: own(value) for text, value in zip(texts, found, strict=True) if text
    }
    return from_texts(draft, texts, codes, behind, dtype)


def from_texts(
    draft: Draft, texts: list[str], codes: Array, behind: dict[str, Scalar], dtype: str
) -> Typed:
    """Categories whose cells are `texts[codes]`. `behind` has the values that are not just text."""
    exact, is_frame = draft.role == "verbatim", draft.parser.source.is_frame
    if not (exact or draft.kind) and len(texts) > max(1000, len(codes) // 2):
        raise UnusableError(LIKE_AN_ID)
    own = draft.parser.missing()
    as_typed = is_frame and (exact or "categories" in draft.heading.origin)
    absent = {"", *own} if as_typed else levels.absent_texts(texts, own)
    if not is_frame and {text.lower() for text in set(texts) - absent} == {"true", "false"}:
        behind = {text: text.lower() == "true" for text in texts}  # as pandas.read_csv has them
        dtype = "bool"
    found = levels.find_levels(texts, codes, behind, absent, merge=not exact)
    if found.merged:
        draft.note(f"has several spellings of a level; read {words.listed(found.merged, 5)}")
    _order(draft, found)
    if not exact:
        _check(draft, found)
    if draft.role in ("spare", "input") and not found.ordered:
        _pool(draft, found)
    fields: dict[str, Any] = {
        "pooled": tuple(found.pooled),
        "origin": draft.origin(values=tuple(found.values), dtype=dtype),
    }
    if found.ordered and (len(found.labels) > 2 or draft.kind == "ordinal"):
        fields["kind"] = "ordinal"
    values = np.where(found.codes < 0, np.nan, found.codes)
    column = Column.describe(draft.name, values, tuple(found.labels), **fields)
    return Typed(column, values, draft.notes)


def with_classes(typed: Typed, classes: Sequence[Any]) -> Typed:
    """A target with the classes that it lacks added, provided that `classes` has all of its own."""
    column = typed.column
    if not column.levels:
        return typed
    values = [each.item() if isinstance(each, np.generic) else each for each in classes]
    places = [column.find_level(str(value)) for value in values]
    added = [value for value, place in zip(values, places, strict=True) if place is None]
    if not added or len(set(places)) <= len(column.levels):
        return typed
    return Typed(column.with_levels(added), typed.values, typed.notes)


def _order(draft: Draft, found: levels.Levels) -> None:
    if draft.order:
        mark = next((mark for mark in "\n,<" if mark in draft.order), ",")
        levels.put_in_order(found, draft.order.split(mark), draft.name)
    elif "categories" in draft.heading.origin:
        levels.put_in_order(found, list(draft.heading.values), draft.name)
        found.ordered = draft.heading.origin["ordered"]
    elif draft.kind == "ordinal" and not found.ordered:
        draft.note(f"was put in the order {words.listed(found.labels, FEW)}")
    if draft.kind:
        found.ordered = draft.kind == "ordinal"


def _check(draft: Draft, found: levels.Levels) -> None:
    count, rows = len(found.labels), int(found.counts.sum())
    if count < 2:
        raise constant(found.labels[0] if count else None)
    if draft.kind == "binary" and count > 2:
        raise TransectError(
            f"'{draft.name}' has {count} levels, so it is not binary: "
            f"{words.listed(found.labels)}. Pass {draft.option('nominal')}."
        )
    if draft.kind or found.ordered:
        return
    if count > rows / 2 and (count > FEW or count == rows >= limits.MIN_ROWS):
        raise UnusableError(LIKE_AN_ID)
    wordy = np.mean([label.count(" ") >= 3 for label in found.labels]) > 0.5
    is_remark = hints.names_a_remark(draft.name) or (wordy and rows < len(found.codes) / 2)
    if draft.role == "spare" and count > 2 and is_remark:
        raise UnusableError("looks like free text")


def _pool(draft: Draft, found: levels.Levels) -> None:
    levels.pool_rare(found)
    if not found.pooled:
        return
    if found.counts[-1] > 0.8 * found.counts.sum():
        raise UnusableError("has too many different values, each in few rows")
    rare = words.listed(list(map(words.quoted, found.pooled[:5])), 5, len(found.pooled))
    draft.note(f"has rare levels, pooled as '{found.labels[-1]}': {rare}")
