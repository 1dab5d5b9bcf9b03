"""What a region search leaves behind. Values are in the table's units, levels as indices."""

from typing import Any, Literal

from transect.records import Array, Record

Shape = Literal["rises", "falls", "peaks", "dips", "waves", "differs"]


class Finding(Record):
    """An interval on one input, with a value for each other input, where the response moves."""

    input: int
    low: float
    high: float
    at: tuple[float, ...]
    """A value for every input. That of `input` lies inside the interval."""
    output: int
    """The class whose probability moves, or 0 for a number."""
    start: float
    end: float
    shape: Shape
    spread: float | None
    """The mean gap from the lowest member to the highest. None for a lone model."""
    rows_near: int
    fitness: float
    checked: bool
    main: bool
    """Whether it is one of the few that the terminal, the report and the timeline lead with."""
    text: str
    depends_on: int | None = None
    """The other input that makes the difference, where the input acts otherwise elsewhere."""


class Share(Record):
    """An input's place in each ranking. Each kind of share sums to 1, or is not known."""

    input: int
    permutation: float | None
    fitness: float | None
    usage: float | None


class Pair(Record):
    """A slice worth looking at."""

    x: int
    y: int
    at: tuple[float, ...]
    score: float


class History(Record):
    """Every generation of the search along one input, for one output."""

    input: int
    output: int
    at: Array
    """(generations, population, inputs)"""
    interval: Array
    """(generations, population, 2)"""
    fitness: Array
    """(generations, population), NaN where a generation is smaller than the largest."""


class Search(Record):
    """The outcome of searching one target."""

    strategy: str
    strategy_options: dict[str, Any]
    region_options: dict[str, Any]
    seed: int
    along: tuple[int, ...]
    findings: tuple[Finding, ...] = ()
    """Best first."""
    no_effect: tuple[int, ...] = ()
    remarks: tuple[str, ...] = ()
    """Sentences on the inputs without findings: no reliable effect, only as a group, and so on."""
    ranking: tuple[Share, ...] = ()
    """Most important first."""
    pairs: tuple[Pair, ...] = ()
    """Best first."""
    histories: tuple[History, ...] = ()
    complete: bool = True
    """False while it runs, and after it was stopped."""
