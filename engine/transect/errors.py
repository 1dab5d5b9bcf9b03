"""The errors that users meet."""

import difflib
from collections.abc import Iterable


class TransectError(Exception):
    """Bad input. The message names the cause and the remedy."""


class Cancelled(Exception):
    """The user stopped the work."""


def unknown(what: str, name: str, known: Iterable[str]) -> TransectError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = list(known)
    by_lower = {each.lower(): each for each in names}
    nearest = difflib.get_close_matches(str(name).lower(), by_lower, n=1, cutoff=0.5)
    hint = f" Did you mean '{by_lower[nearest[0]]}'?" if nearest else ""
    listed = ", ".join(names[:20]) + (f" and {len(names) - 20} more" if len(names) > 20 else "")
    choices = f" Choose from: {listed}." if names else ""
    return TransectError(f"There is no {what} '{name}'.{hint}{choices}")
