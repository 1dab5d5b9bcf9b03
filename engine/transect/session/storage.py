"""A session's contents, to and from its file."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from transect.errors import TransectError
from transect.plugin.ensemble import Ensemble
from transect.session.container import damaged, read_tree, write_tree
from transect.session.contents import Contents


def write_session(path: Path, contents: Contents, ensembles: Mapping[str, Ensemble]) -> list[str]:
    """Write the file, and return the names of the models that could not go into it.

    Arrays from a file go back as they came, whether or not a plugin could read them.
    """
    analyses = []
    for analysis in contents.analyses:
        model = analysis.model
        if model.stored is None and analysis.target in ensembles:
            model = model.replace(stored=ensembles[analysis.target].store())
        shown = {step.search for step in contents.steps if step.state.target == analysis.target}
        searches = {n: analysis.searches[n] for n in sorted({*shown, analysis.search_number})}
        analyses.append(analysis.replace(model=model, searches=searches))
    write_tree(path, contents.replace(analyses=tuple(analyses)).model_dump())
    return [analysis.model.name for analysis in analyses if analysis.model.stored is None]


def read_session(path: Path) -> Contents:
    """The contents, checked for consistency."""
    tree = read_tree(path)
    try:
        return Contents.model_validate(tree)
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(path, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except (TypeError, IndexError, AttributeError, ArithmeticError) as error:
        raise damaged(path, str(error)) from None


class KnownFiles:
    """The files that a session was read from or written to, as they were then."""

    def __init__(self) -> None:
        self._stamps: dict[Path, tuple[int, int]] = {}

    def remember(self, path: Path) -> None:
        self._stamps[path.resolve()] = _stamp(path)

    def check_replaceable(self, path: Path, force: bool) -> None:
        """Refuse to overwrite another session, or changes that were saved from elsewhere."""
        known = self._stamps.get(path.resolve())
        if force or not path.is_file() or known == _stamp(path):
            return
        problem = "was changed since this session read it" if known else "already exists"
        raise TransectError(f"{path} {problem}. Choose another name, or replace it with --force.")


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
