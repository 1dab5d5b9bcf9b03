"""The bundled tables. `data/README.md` has their credits."""

from pathlib import Path
from typing import Any

from transect.errors import unknown

EXAMPLES = {
    "concrete": "The strength of 1,030 concrete samples, from their mix and age",
    "iris": "Three species of iris, from the sizes of their flowers",
    "spirals": "Two interlocked spirals, a hard test for a classifier",
    "clusters": "One input, with data in three clusters and none between",
    "balls": "A known function of three inputs, sampled in four balls",
}
DEFAULT = "example:concrete"


def locate(source: Any) -> Any:
    """The path of "example:NAME". Anything else comes back as it is."""
    if not (isinstance(source, str) and source.startswith("example:")):
        return source
    name = source.removeprefix("example:").lower()
    if name not in EXAMPLES:
        raise unknown("example", name, EXAMPLES)
    package = Path(__file__).parent
    # A wheel has the tables inside the package; a checkout has them at its root.
    folder = package / "data" if (package / "data").is_dir() else package.parents[1] / "data"
    return folder / f"{name}.csv"
