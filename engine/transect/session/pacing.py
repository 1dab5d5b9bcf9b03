"""A smaller search for a user's model that is slow."""

import dataclasses
import time

from transect.session.searching import Options, Plan
from transect.trust.fitted import Fitted

PATIENCE = 30
"""Seconds of model calls that a default search may take."""
POINTS_PER_AXIS = 50_000
"""About how many points a search at full effort asks for along one input."""
_MOST_AXES = 16
_EFFORTS = (1.0, 0.25, 0.06, 0.01)


def pace(plan: Plan, fitted: Fitted, axes: int, changed: Options) -> tuple[Plan, list[str]]:
    """The plan with an effort that suits the model's speed, and a note if that is a lower one.

    This is the only choice that looks at the clock. It is made once, before the search, and the
    note gives the option that repeats it.
    """
    if "effort" in changed.get(plan.regions.name, {}):
        return plan, []
    seconds = _seconds_a_point(fitted) * POINTS_PER_AXIS * min(axes, _MOST_AXES)
    effort = next((each for each in _EFFORTS if each * seconds <= PATIENCE), _EFFORTS[-1])
    if effort == 1:
        return plan, []
    slower = dataclasses.replace(plan, regions=plan.regions.model_copy(update={"effort": effort}))
    return slower, [
        f"The model is slow, so the search was smaller: --set regions.effort={effort:g} repeats "
        "it, and 1 is the full search."
    ]


def _seconds_a_point(fitted: Fitted) -> float:
    """On the largest batch that answers promptly, since a call's fixed cost is spread over it."""
    fitted.ensemble.predict(fitted.x[:1])  # the first call may import or compile
    for size in (16, 256, 2048):
        points = fitted.x.take(range(size), axis=0, mode="wrap")
        start = time.perf_counter()
        fitted.ensemble.predict(points)
        if (seconds := time.perf_counter() - start) > 0.25:
            break
    return seconds / size
