"""The docs' examples run, in order and in an empty folder, and their links lead somewhere."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from transect.plugin import registry

ROOT = Path(__file__).parents[1]
PAGES = sorted((ROOT / "docs").glob("*.md"))
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def _forget_registered_components():
    yield
    registry.installed.cache_clear()


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLE.search(p.read_text())], ids=lambda p: p.name
)
def test_the_examples_run(page, command):
    """Blocks marked `console` or `py` need a display, a cluster or the reader's own files."""
    names = {"__name__": "example"}
    for language, text in EXAMPLE.findall(page.read_text()):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
            continue
        for line in text.replace("\\\n", "").splitlines():
            program, *arguments = shlex.split(line, comments=True) or ["true"]
            if program == "transect":
                outcome = command(*arguments)
                assert outcome.status == 0, f"{line}\n{outcome.err}"
            else:
                assert program in ("echo", "true"), f"Mark this block as console: {line}"
                subprocess.run(line, shell=True, check=True)


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / path if path else page
        assert linked.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings
            ]
