"""What a cell's text means: nothing, yes or no, or the same level as another."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence

# In a column of categories these are missing as typed. 'None', '-' and 'Na' may be real levels.
NO_LEVEL = frozenset(
    {"", "?", "NA", "na", "N/A", "n/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NAN", "NaT"}
    | {"NULL", "null", "Null", "(null)", "\\N", "#N/A", "#NA", "#DIV/0!", "#VALUE!", "#REF!"}
    | {"#NAME?", "#NUM!", "#NULL!"}
)
DASHES = frozenset({"-", "--", "---", "–", "—", "."})
# In a column of numbers or dates these are missing in any letter case.
NO_VALUE = frozenset(
    {word.casefold() for word in NO_LEVEL | DASHES}
    | {"none", "nil", "missing", "unknown", "(blank)", "no data", "not available", "-nan"}
    | {"..", "...", "*", "??", "n.a", "k.a.", "#nv", "1.#qnan", "-1.#ind", "1.#ind"}
)
_YES = frozenset({"yes", "y", "true", "t", "1", "on", "ja", "oui", "si", "sí", "ano", "wahr", "да"})
_NO = frozenset({"no", "n", "false", "f", "0", "off", "nein", "non", "ne", "falsch", "нет"})
_PUNCTUATION = str.maketrans("‘’“”–—−", "''\"\"---")
_DECIMAL = re.compile(r"[+-]?(0|[1-9]\d{0,14})[.,]0{1,2}")


def tidy(text: str) -> str:
    """Text as it is shown: composed accents, single spaces, no padding."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())


def fold(text: str) -> str:
    """One key for all the spellings that differ in letter case, width or spacing."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def level_key(text: str) -> str:
    """`fold`, with 2.0 as 2, straight quotes and dashes, and no full stop after a word."""
    key = fold(text).translate(_PUNCTUATION)
    key = key[:-1] if key.endswith(".") and key[-4:-1].isalpha() else key
    return re.split("[.,]", key)[0] if _DECIMAL.fullmatch(key) else key


def truth(text: str) -> bool | None:
    """Whether the text says yes or no, or None if it says neither."""
    key = level_key(text)
    return True if key in _YES else False if key in _NO else None


def is_yes_no(texts: Iterable[str]) -> bool:
    """Whether the texts are yes and no, and nothing else."""
    seen = set()
    for text in texts:
        seen.add(truth(text))
        if None in seen:
            return False
    return len(seen) == 2


def number_text(value: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(float(value)).removesuffix(".0")


def counted(count: int, noun: str) -> str:
    """'1 row', '2,500 rows'."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(items: Sequence[object], most: int = 8, total: int | None = None) -> str:
    """'a, b, c and 5 more'."""
    more = (len(items) if total is None else total) - min(most, len(items))
    return ", ".join(map(str, items[:most])) + (f" and {more:,} more" if more else "")


def suggestion(name: str, known: Sequence[str]) -> str:
    """A question that offers the nearest name, or nothing if none is near."""
    return "".join(
        f"Did you mean '{near}'?" for near in difflib.get_close_matches(name, known, 1, 0.8)
    )


def quoted(text: str) -> str:
    """A cell or a name inside a message, cut short and with no control characters."""
    shown = "".join(letter for letter in tidy(text[:200]) if letter.isprintable())
    return f"'{shown}'" if len(shown) <= 80 else f"'{shown[:77]}...'"
