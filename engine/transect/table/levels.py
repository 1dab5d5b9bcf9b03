"""The levels of a column of categories: merged, ordered and pooled."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from transect.errors import TransectError
from transect.records import Array
from transect.table import limits, words
from transect.table.columns import Scalar

_SCALES = [
    scale.split(",")
    for scale in (
        "none,very low,vlow,low,med,medium,mid,moderate,high,very high,vhigh",
        "xs,small,med,medium,big,large,xl",
        "very poor,very bad,poor,bad,fair,average,good,very good,excellent",
        "none,mild,moderate,severe",
        "never,rarely,sometimes,often,always",
        "strongly disagree,disagree,neutral,agree,strongly agree",
    )
]
_RARE_ROWS, _RARE_SHARE = 5, 0.02  # a rare level is below both


@dataclass
class Levels:
    labels: list[str]
    values: list[Scalar]
    """What the user's table holds for each."""
    codes: Array
    """(rows,): the index of each row's level, or -1."""
    ordered: bool = False
    pooled: list[str] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    """Spellings that were read as another."""

    @property
    def counts(self) -> Array:
        return np.bincount(self.codes + 1, minlength=len(self.labels) + 1)[1:]

    def arrange(self, order: Sequence[int]) -> None:
        """Put the levels in this order. Any that are not in it come to share one last index."""
        places = np.full(len(self.labels) + 1, len(order))
        places[[*order, -1]] = [*range(len(order)), -1]
        self.codes = places[self.codes]
        self.labels = [self.labels[i] for i in order]
        self.values = [self.values[i] for i in order]


def absent_texts(texts: Sequence[str], own: Collection[str]) -> set[str]:
    """Those of a column's texts that stand for a missing value."""
    shown = {text: words.tidy(text) for text in texts}
    spellings = set(words.NO_LEVEL)
    others = set(shown.values()) - spellings - words.DASHES
    if len(others) > 1 and all(re.fullmatch("[A-Z]{2}", other) for other in others):
        spellings.remove("NA")  # beside EU and AS it is North America
    if not any("+" in other for other in others) and len(others) > 1:
        spellings |= words.DASHES
    marks = set(map(words.level_key, own))
    return {t for t in texts if shown[t] in spellings or (marks and words.level_key(t) in marks)}


def find_levels(
    texts: Sequence[str],
    codes: Array,
    values: dict[str, Scalar],
    absent: Collection[str],
    *,
    merge: bool,
) -> Levels:
    """The levels of a column whose cells are `texts[codes]`, in their natural order.

    With `merge`, texts that differ in case or spacing are one level, under its commonest spelling.
    """
    counts = np.bincount(codes, minlength=len(texts))
    present = [i for i, text in enumerate(texts) if counts[i] and text not in absent]
    yes_no = words.is_yes_no(texts[i] for i in present)
    key = str if not merge else words.truth if yes_no else words.level_key
    spellings: dict[object, list[int]] = {}
    for i in sorted(present, key=lambda i: (-counts[i], texts[i])):
        spellings.setdefault(key(texts[i]), []).append(i)
    places = np.full(len(texts), -1)
    for place, alike in enumerate(spellings.values()):
        places[alike] = place
    usual = [texts[alike[0]] for alike in spellings.values()]
    labels = list(map(words.tidy, usual))
    levels = Levels(
        labels if len(set(labels)) == len(labels) else usual,
        [
            values.get(text, label if merge else text)
            for text, label in zip(usual, labels, strict=True)
        ],
        places[codes],
    )
    levels.merged = [
        f"{words.quoted(texts[i])} as {words.quoted(label)}"
        for label, alike in zip(labels, spellings.values(), strict=True)
        for i in alike[1:]
        if words.tidy(texts[i]) != label
    ]
    keys = list(map(words.fold, labels))
    scale = next((s for s in _SCALES if len(keys) > 2 and set(keys) <= set(s)), None)
    levels.ordered = scale is not None
    rank = words.truth if yes_no else scale.index if scale else _natural
    levels.arrange(sorted(range(len(keys)), key=lambda i: (rank(keys[i]), usual[i])))
    return levels


def put_in_order(levels: Levels, order: Sequence[str], name: str) -> None:
    """Order the levels as the user lists them. Listed levels that no row has are passed over."""
    ranks = {words.level_key(text): rank for rank, text in enumerate(order)}
    keys = list(map(words.level_key, levels.labels))
    if unlisted := [
        words.quoted(t) for t, k in zip(levels.labels, keys, strict=True) if k not in ranks
    ]:
        raise TransectError(
            f"The order given for '{name}' leaves out {words.listed(unlisted)}. "
            "List every level after ordinal:, lowest first."
        )
    levels.arrange(sorted(range(len(keys)), key=lambda i: ranks[keys[i]]))


def pool_rare(levels: Levels) -> None:
    """Make one last level of those with too few rows to learn from, and of any past the limit."""
    counts = levels.counts
    common = np.argsort(-counts, kind="stable")[
        : limits.MAX_LEVELS - (len(counts) > limits.MAX_LEVELS)
    ]
    kept = sorted(i for i in common if counts[i] >= min(_RARE_ROWS, _RARE_SHARE * counts.sum()))
    if len(counts) - len(kept) < 2:
        return
    levels.pooled = [levels.labels[i] for i in np.setdiff1d(np.arange(len(counts)), kept)]
    stand_in = levels.values[
        max(set(range(len(counts))) - set(kept), key=lambda i: (counts[i], -i))
    ]
    levels.arrange(kept)
    label = "(other)"
    while label in levels.labels:
        label = f"({label})"
    levels.labels.append(label)
    levels.values.append(stand_in)


def _natural(text: str) -> tuple[float, list[str | int]]:
    """Numbers by size, and 'site 2' before 'site 10'."""
    number = re.match(r"-?[0-9]+(\.[0-9]+)?", text)
    parts = re.split(r"([0-9]{1,18})", text)
    return (
        float(number[0]) if number else np.inf,
        [int(part) if i % 2 else part for i, part in enumerate(parts)],
    )
