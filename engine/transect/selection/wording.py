"""The words that the terminal, the page and the viewer share."""

from transect.selection.results import Dominant, Selection
from transect.table.words import listed


def figure(r: float | None) -> str:
    return "-" if r is None else f"{r:.3f}"


def share(value: float | None) -> str:
    return "-" if value is None else f"{value:.0%}"


def aside(chosen: Dominant) -> str:
    """How a set relates to those that say the same. It may be empty."""
    if chosen.repeats is not None:
        return f"see {chosen.repeats + 1}"
    return f"likewise for {listed(chosen.alike, 3)}" if chosen.alike else ""


def rules_scoring(selection: Selection, chosen: Dominant) -> str:
    """What a set's rules are scored on, and what counts as right."""
    if not chosen.rules:
        return "None: the set is weak on held-out rows."
    tolerance = chosen.rules[0].tolerance
    if tolerance is None:
        return "Scored on held-out rows."
    column = selection.table.column(chosen.output)
    within = f"{column.format_change(tolerance)} {column.unit}".strip()
    return f"Scored on held-out rows, where within {within} counts as right."
