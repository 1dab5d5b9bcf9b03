"""Sentences about a session that the terminal, the report and the notebook share."""

import shlex
from typing import Any

from transect.session.contents import Contents

CAUTION = "Findings are associations among these columns, not causes."
RANKINGS = {
    "permutation": "how much the held-out error grows when the input is shuffled",
    "fitness": "the best region that the search found along the input",
    "usage": "how much the model's own units rely on the input",
}
UNCHECKED_PERMUTATION = "how much the model's own answers change when the input is shuffled"
_NAMED_INPUTS = 20


def describe_table(summary: dict[str, Any]) -> str:
    """The table's size, and which inputs were used."""
    names = [column["name"] for column in summary["inputs"]]
    more = f" and {len(names) - _NAMED_INPUTS} more" if len(names) > _NAMED_INPUTS else ""
    inputs = f"{len(names)} inputs" if len(names) > 1 else "1 input"
    listed = ", ".join(names[:_NAMED_INPUTS]) + more
    return f"{summary['table']}: {summary['rows']:,} rows and {inputs} ({listed})."


def describe_model(target: dict[str, Any]) -> str:
    """A target of the summary, with its model."""
    size = (
        f"{target['members']} members"
        if target["members"] > 1
        else "alone, so agreement is not known"
    )
    return f"{target['name']}, modelled by {target['model']} ({size})"


def known_rankings(target: dict[str, Any]) -> dict[str, str]:
    """The kinds of ranking that have figures for a target of the summary, with their meanings."""
    meanings = RANKINGS if target["held_out"] else RANKINGS | {"permutation": UNCHECKED_PERMUTATION}
    shares = target["ranking"]
    return {k: text for k, text in meanings.items() if any(s[k] is not None for s in shares)}


def repeat_command(contents: Contents) -> str:
    """The command that makes the session again, or the call if it was given Python objects."""
    settings = dict(contents.settings)
    if objects := settings.pop("objects", None):
        settings |= {"options": contents.options} if contents.options else {}
        given = (f"{k}={f'<your {v}>' if k in objects else repr(v)}" for k, v in settings.items())
        return f"transect.explore({', '.join(given)})"
    words = ["transect", "explore", settings.pop("table", contents.table.name)]
    for name, value in settings.items():
        if isinstance(value, list) and name not in ("kind", "missing"):
            value = ",".join(value)
        for each in value if isinstance(value, list) else [value]:
            words += [f"--{name}"] if each is True else [f"--{name}", str(each)]
    for component, options in contents.options.items():
        for option, value in options.items():
            text = ",".join(map(str, value)) if isinstance(value, list) else value
            words += ["--set", f"{component}.{option}={text}"]
    return shlex.join(words)
