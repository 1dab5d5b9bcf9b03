"""How a formula is spelled in each style."""

import json
from collections.abc import Sequence

from transect.plugin.formula import Style, Term
from transect.table.columns import Column

Lines = Sequence[tuple[Term, Term]]

_BINDING = {"add": 1, "subtract": 1, "negative": 1, "multiply": 2, "divide": 2}
_SHORT = {"minimum": "min", "maximum": "max"}
_LONGEST_CHAIN = 50  # Python's compiler recurses once for each + in a chain
_TERMS_A_LINE = 4  # of LaTeX
_ESCAPES = {c: "\\" + c for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_GLOSSARY = (
    "A category counts as the number of its level. clip(x, a, b) keeps x between a and b. "
    "fill(x, a) is a where x is missing, and otherwise x. "
    "equal(x, a) is 1 or 0, and missing where x is. missing(x) is 1 or 0."
)
_MODULE = '''"""A model written out by Transect. It needs only NumPy.

`predict(row)` takes a mapping of column names to values. None or NaN is a missing cell.
"""

import numpy as np
from numpy import cos, exp, log, maximum, minimum, sin, sqrt, tanh

TARGET = {target}
CLASSES = {classes}
# Each input's name, its levels if it is a category, and whether it is a time.
INPUTS = [
{inputs}
]


def read(value, levels, time):
    text = str(value).strip()
    if levels:
        folded = [level.casefold() for level in levels]
        for form in (str(value), text, text.removesuffix(".0")):
            if form in levels:
                return levels.index(form)
        return folded.index(text.casefold()) if text.casefold() in folded else np.nan
    if text.casefold() in ("", "none", "na", "<na>", "n/a", "nan", "nat", "null", "?"):
        return np.nan
    if time and not isinstance(value, (int, float, np.number)):
        return (np.datetime64(text) - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return float(value) if np.isfinite(float(value)) else np.nan


def clip(x, low, high):
    return min(max(x, low), high)


def fill(x, value):
    return value if np.isnan(x) else x


def equal(x, level):
    return np.nan if np.isnan(x) else float(x == level)


def missing(x):
    return float(np.isnan(x))


def step(x):
    return float(x > 0)


def outputs(row):
    {symbols}, = (read(row[name], levels, time) for name, levels, time in INPUTS)
{lines}
    return [{results}]
{ending}'''
_NUMBER_ENDING = '''

def predict(row):
    """The mean of the members, in the target's units."""
    return float(outputs(row)[0])
'''
_CLASS_ENDING = '''

def probabilities(row):
    """The probability of each class."""
    return dict(zip(CLASSES, map(float, outputs(row))))


def predict(row):
    """The likeliest class."""
    return CLASSES[int(np.argmax(outputs(row)))]
'''


def write(style: Style, inputs: Sequence[Column], target: Column, lines: Lines) -> str:
    """A document of `lines`, of which the last are the outputs."""
    spelled = [(spell(name, style), spell(term, style)) for name, term in lines]
    results = [name for name, _ in spelled[-max(len(target.levels), 1) :]]
    if style == "python":
        return _MODULE.format(
            target=ascii(target.name),
            classes=ascii(target.levels),
            inputs="\n".join(f"    {(c.name, c.levels, c.time)!a}," for c in inputs),
            symbols=", ".join(f"x{i + 1}" for i in range(len(inputs))),
            lines="\n".join(f"    {name} = {term}" for name, term in spelled),
            results=", ".join(results),
            ending=_CLASS_ENDING if target.levels else _NUMBER_ENDING,
        )
    meanings = [f"probability that {_quote(target.name)} is {_quote(k)}" for k in target.levels]
    legend = [
        *zip(results, meanings or [_describe(target)], strict=True),
        *(
            (spell(Term("symbol", (f"x{i + 1}",)), style), _describe(c))
            for i, c in enumerate(inputs)
        ),
    ]
    if style == "text":
        rows = [f"{name}: {meaning}" for name, meaning in legend]
        return "\n".join([*rows, "", _GLOSSARY, "", *(f"{a} = {b}" for a, b in spelled), ""])
    return "\n".join(
        [
            "% Needs \\usepackage{amsmath}.",
            *(f"\\noindent ${name}$: {_escape(meaning)}\\par" for name, meaning in legend),
            f"\\medskip\\noindent {_GLOSSARY}",
            "{\\allowdisplaybreaks\\begin{align*}",
            " \\\\\n".join(f"{name} &= {term}" for name, term in spelled),
            "\\end{align*}}",
            "",
        ]
    )


def spell(term: Term, style: Style, binding: int = 0) -> str:
    """One term, in brackets if it holds together less tightly than `binding`."""
    op, args = term.op, term.args
    if op == "number":
        text = _numeral(args[0], style)
        return f"({text})" if binding > 2 and text.startswith("-") else text
    if op == "symbol":
        letters = args[0].rstrip("0123456789_")
        index = args[0].removeprefix(letters).replace("_", ",")
        return f"{letters}_{{{index}}}" if style == "latex" and index else args[0]
    if op not in _BINDING:
        inside = ", ".join(spell(each, style) for each in args)
        if style == "latex":
            return f"\\operatorname{{{_SHORT.get(op, op)}}}({inside})"
        return f"{op if style == 'python' else _SHORT.get(op, op)}({inside})"
    if op == "add":
        text = _sum([spell(each, style, 1) for each in args], style)
    elif op == "subtract":
        text = f"{spell(args[0], style, 1)} - {spell(args[1], style, 2)}".replace("- -", "+ ")
    elif op == "negative":
        text = f"-{spell(args[0], style, 3)}"
    else:
        sign = "/" if op == "divide" else "\\cdot" if style == "latex" else "*"
        text = f"{spell(args[0], style, 2)} {sign} {spell(args[1], style, 3)}"
    return f"({text})" if _BINDING[op] < binding else text


def _sum(parts: list[str], style: Style) -> str:
    if style == "python" and len(parts) > _LONGEST_CHAIN:
        return f"sum([{', '.join(parts)}])"
    text = parts[0]
    for i, part in enumerate(parts[1:], 1):
        if style == "latex" and i % _TERMS_A_LINE == 0:
            text += " \\\\\n&\\quad"
        text += f" - {part[1:]}" if part.startswith("-") else f" + {part}"
    return text


def _numeral(value: float, style: Style) -> str:
    """Every digit that the number has, since an offset such as a date needs them all."""
    text = repr(value).removesuffix(".0")
    digits, _, power = text.partition("e")
    return f"({digits} \\cdot 10^{{{int(power)}}})" if style == "latex" and power else text


def _describe(column: Column) -> str:
    levels = ", ".join(f"{i} for {_quote(level)}" for i, level in enumerate(column.levels))
    detail = levels or ("seconds since 1970" if column.time else "")
    return _quote(column.label) + (f" ({detail})" if detail else "")


def _quote(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in quoted)


def _escape(text: str) -> str:
    return "".join(_ESCAPES.get(c, c) for c in text)
