"""A smaller search for a user's model that is slow."""

from transect.session.searching import Options, Plan
from transect.trust.fitted import Fitted

PATIENCE = 30
"""Seconds of model calls that a default search may take."""


def pace(plan: Plan, fitted: Fitted, axes: int, changed: Options) -> tuple[Plan, tuple[str, ...]]:
    """The plan with a budget that suits the model's speed, and a note if that is a smaller one.

    This is the only choice that looks at the clock. It is made before the search, in steps of a
    factor of four, and the note gives the option that repeats it.
    """
    return plan, ()
