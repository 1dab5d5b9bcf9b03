"""The engine's notes and errors name command-line flags. In the window, they name its controls."""

import re

from transect.table.reading import Reading

KINDS = {
    "number": "Number",
    "integer": "Whole number",
    "time": "Date or time",
    "binary": "Two values",
    "nominal": "Category",
    "ordinal": "Ordered category",
}
_CONTROLS = {
    **{option: f"Reading > {option.capitalize()}" for option in Reading.model_fields},
    **dict.fromkeys(("target", "inputs", "exclude", "group", "order"), "the Use as column"),
    "kind": "the Kind column",
    "model": "the Model tab",
    "members": "Model > Members",
}
_PHRASES = {
    "--order none if not": "if not, set Model > Rows in time order to No",
    "add --order none": "set Model > Rows in time order to No",
    "Use --order rows": "Set Model > Rows in time order to Yes",
    "or --group for": "or use a column as Group for",
    "another --group": "another Group",
    "or --exclude it": "or mark it Not used",
    "--exclude names a column that": "Not used is set for a column that",
    "so --inputs cannot differ": "so those must be the inputs",
    ", or give its own code as --model module:object": "",
    "--decimal . or --decimal ,": "Reading > Decimal.",
    "its --kind": "its Kind",
    "--set regions.effort=": "in the Search tab, an Effort of ",
    "Use --model game or gmdh": "Choose game or gmdh in the Model tab",
    "Attach it with --model": "Use Attach the model",
    "again with --model": "again with Attach the model",
}
# What stands in single quotes is the user's own text.
_QUOTED = re.compile(r"(?<!\w)'.*?'(?!\w)")
_KIND = re.compile(rf'\b([Pp]ass|add|see) --kind "?.+?=({"|".join(KINDS)})\b"?')
_VALUE = re.compile(r"\b(?:([Pp])ass|as in) --(\w+)[ =](-?[\w-]+(?:\.\d+)?)")
_FLAG = re.compile(r"(?<![^\s(])--([a-z][a-z-]+)")
_COMMAND = re.compile(r"`transect \w")
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z`\0])")


def in_window(text: str) -> str:
    """A note or an error for someone with no terminal. Advice that no control can follow goes."""
    text = text.replace("\0", "")
    text = _KIND.sub(_kind, text)
    quoted = iter(_QUOTED.findall(text))
    text = _QUOTED.sub("\0", text)
    for phrase, words in _PHRASES.items():
        text = text.replace(phrase, words)
    text = _VALUE.sub(_value, text)
    text = _FLAG.sub(lambda flag: _CONTROLS.get(flag[1], flag[0]), text)
    kept: list[str] = []
    for sentence in _SENTENCE_END.split(text):
        whole = re.sub("\0", lambda _: next(quoted), sentence)
        if not kept or not (_FLAG.search(sentence) or _COMMAND.search(sentence)):
            kept.append(whole)
    return " ".join(kept)


def _kind(found: re.Match[str]) -> str:
    verb = {"Pass": "Set", "see": "to change that, set"}.get(found[1], "set")
    return f"{verb} its Kind to {KINDS[found[2]]}"


def _value(found: re.Match[str]) -> str:
    if found[2] not in _CONTROLS:
        return found[0]
    if not found[1]:
        return f"such as {found[3]}, under {_CONTROLS[found[2]]}"
    return f"{'Set' if found[1] == 'P' else 'set'} {_CONTROLS[found[2]]} to {found[3]}"
