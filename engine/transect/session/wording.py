"""Sentences about a session that the terminal, the report and the notebook share."""

from typing import Any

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
