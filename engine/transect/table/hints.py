"""What a column's name and its values together suggest: an ID, codes, classes or a quantity."""

import functools
import re

import numpy as np

from transect.records import Array
from transect.table import limits

_THINGS = (
    "sample|row|record|case|serial|run|obs|observation|subject|patient|participant|customer|"
    "order|item|invoice|ticket|specimen|entry|line|account|test|experiment|respondent"
)
_CODE = re.compile(
    rf"(.* )?(id|uuid|guid|code|zip|zipcode|postcode)|id .*|rownames?|rowid|"
    rf"({_THINGS}) ?(number|no|nr|num|index|#)"
)
_SERIAL = re.compile(rf"{_THINGS}|index|idx|#|no|nr|unnamed( \d+)?")  # NO may also be a gas
_CLASS = re.compile(
    r"(.* )?(class|label|type|category|species|cluster|group|code|digit|variety|cultivar|kind|"
    r"status|state|mode|fault|activity|diagnosis|id)( .*)?"
)
_QUANTITY = re.compile(
    r"(.* )?(count|counts|rating|score|stars|quality|number|num|n|total|age|rank)( .*)?"
)
_AXIS = re.compile(
    r"(.* )?([txyz]\d*|time|timestamp|date|seconds?|sec|minutes?|hours?|days?|weeks?|months?|"
    r"years?|age|step|cycle|epoch|period|depth|distance|position|dose|frequency|angle)( .*)?"
)
_REMARK = re.compile(r"(.* )?(comments?|notes?|remarks?|description|memo)")


@functools.lru_cache(16)
def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced)).casefold()


def names_a_code(name: str) -> bool:
    """Whether whole numbers here are labels: 'PassengerId' or 'zip', but not 'Mach number'."""
    return bool(_CODE.fullmatch(_words(name)))


def names_an_axis(name: str) -> bool:
    """Whether a column that counts 1, 2, 3 or is padded as 01, 02 is still a quantity."""
    return bool(_AXIS.fullmatch(_words(name)))


def names_a_date(name: str) -> bool:
    return bool({"date", "datum", "datetime", "timestamp"} & set(_words(name).split()))


def names_a_remark(name: str) -> bool:
    return bool(_REMARK.fullmatch(_words(name)))


def numbers_the_rows(name: str, values: Array) -> bool:
    """Whether whole numbers (rows,) are a row's serial number rather than something measured."""
    if names_an_axis(name) or _QUANTITY.fullmatch(_words(name)) or len(values) < limits.MIN_ROWS:
        return False
    if _SERIAL.fullmatch(_words(name)):
        return len(np.unique(values)) == len(values)
    return bool(values[0] in (0, 1) and values[1] == values[0] + 1 and np.all(np.diff(values) == 1))


def are_classes(name: str, values: Array, counts: Array) -> bool:
    """Whether a target's sorted distinct values are codes for classes, not counts or ratings."""
    if np.any(values != np.rint(values)) or len(values) > limits.MAX_CLASSES:
        return False
    words, kinds = _words(name), len(values)
    if _QUANTITY.fullmatch(words) and not _CLASS.fullmatch(words):
        return False
    if counts.sum() < 3 * kinds:
        return False
    if kinds <= 3 or _CLASS.fullmatch(words):
        return True
    steps = np.diff(values)
    if np.all(steps == 1):  # counts thin out, and ratings start at 1
        return bool(values[0] == 0 and kinds <= 20 and counts.min() > counts.max() / 2)
    scattered = np.mean(steps > steps.min()) >= 0.5 and not np.all(np.diff(steps) > 0)
    return bool(kinds <= 8 and scattered and np.median(counts) >= 5)
