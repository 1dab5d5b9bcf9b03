"""Numbers and instants as people read them."""

import math
from datetime import UTC, datetime, timedelta

EPOCH = datetime(1970, 1, 1)
DAY = 86_400
FIRST_SECOND, LAST_SECOND = -62_135_596_800, 253_402_300_799  # the years 1 to 9999


def format_number(value: float, scale: float) -> str:
    """A number to about a thousandth of `scale`: 310, 0.0184, 2.5e-9, 1700000012."""
    if not math.isfinite(value):
        return str(value)
    places = 2 - math.floor(math.log10(scale))
    rounded = round(value, places)
    if rounded == 0 and places >= 0:
        return "0"
    if value != 0 and not 1e-4 <= abs(value) < 1e9:
        digits = min(math.floor(math.log10(abs(value))) + places + 1, 17)
        if digits <= 7 or not 1e-4 <= abs(value) < 1e16:
            mantissa, exponent = f"{value:.{max(digits, 1) - 1}e}".split("e")
            return f"{_trimmed(mantissa)}e{int(exponent)}"
    return _trimmed(f"{value + 0.0:.{max(places, 0)}f}") if round(value, max(places, 0)) else "0"


def format_instant(seconds: float, span: float) -> str:
    """A date, with as much of the time as tells instants apart on an axis `span` seconds long."""
    step = 60 if span >= 6 * 3600 else 1 if span >= 60 else 1e-3 if span >= 0.1 else 1e-6
    moment = to_datetime(round(seconds / step) * step)
    if span >= 60 * DAY or (span >= 2 * DAY and moment.time() == datetime.min.time()):
        return moment.date().isoformat()
    if step >= 1:
        return moment.isoformat(" ", "minutes" if step == 60 else "seconds")
    return _trimmed(moment.isoformat(" ", "microseconds"))


def format_duration(seconds: float) -> str:
    """A length of time in the largest unit that it fills twice."""
    units = ((DAY, "days"), (3600, "h"), (60, "min"))
    size, unit = next((each for each in units if abs(seconds) >= 2 * each[0]), (1, "s"))
    return f"{format_number(seconds / size, abs(seconds / size) or 1)} {unit}"


def to_datetime(seconds: float) -> datetime:
    """The naive datetime for seconds since 1970."""
    return EPOCH + timedelta(seconds=min(max(seconds, FIRST_SECOND), LAST_SECOND))


def to_seconds(moment: datetime) -> float:
    """Seconds since 1970. A time with no zone counts as UTC, whatever this machine's zone is."""
    if moment.tzinfo is not None:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return (moment - EPOCH).total_seconds()


def _trimmed(digits: str) -> str:
    return digits.rstrip("0").removesuffix(".") if "." in digits else digits


def chance(probability: float) -> str:
    """A probability in whole per cent, never rounded to a certainty."""
    return (
        ">99%" if probability >= 0.995 else "<1%" if probability <= 0.005 else f"{probability:.0%}"
    )
