"""The wheel, built offline and used away from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from transect.examples import EXAMPLES

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_file_and_finds_its_examples(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")
    for tree in ROOT / "engine", ROOT / "plugins":
        sources = (path for path in tree.rglob("*.*") if "__pycache__" not in path.parts)
        assert not [path for path in sources if not (site / path.relative_to(tree)).exists()]

    script = "from transect.examples import *\nfor n in EXAMPLES: print(locate('example:' + n))"
    printed = subprocess.check_output(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
        text=True,
    )
    tables = [Path(line) for line in printed.splitlines()]
    assert tables == [site / "transect" / "data" / f"{name}.csv" for name in EXAMPLES]
    assert all(table.is_file() for table in tables)
