"""From a user's choice of strategy and options to a search."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from transect.errors import TransectError
from transect.plugin.components import SearchStrategy
from transect.plugin.registry import Registry
from transect.regions.options import RegionOptions
from transect.regions.results import Search
from transect.table.columns import Column, find_column
from transect.table.roles import Names, listed
from transect.tasks import Runner
from transect.trust.fitted import Fitted

Options = dict[str, dict[str, Any]]


def check_again(options: Mapping[str, dict[str, Any]] | None, registry: Registry) -> Options:
    """The options for another search, which leaves the model as it is."""
    changed = registry.check_options(options)
    for name in changed:
        if not issubclass(registry.settable(name), SearchStrategy | RegionOptions):
            raise TransectError(
                f"A search has no use for the options of {name}. Set those of regions or of the "
                "strategy, or explore again."
            )
    return changed


def axes(along: Names, inputs: Sequence[Column]) -> tuple[int, ...]:
    """The indices of the inputs to search along."""
    names = [column.name for column in inputs]
    chosen = listed(along, names) or names
    return tuple(dict.fromkeys(find_column(str(name), names, "input") for name in chosen))


@dataclass(frozen=True)
class Plan:
    """A strategy and a fitness."""

    strategy: SearchStrategy
    regions: RegionOptions

    @classmethod
    def new(cls, registry: Registry, strategy: str, options: Options) -> "Plan":
        _check_in_use(options, registry, strategy)
        return cls._of(registry, strategy, options)

    @classmethod
    def _of(cls, registry: Registry, strategy: str, options: Options) -> "Plan":
        return cls(
            registry.make(SearchStrategy, strategy, options.get(strategy)),
            RegionOptions.configured(options.get(RegionOptions.name, {})),
        )

    @classmethod
    def like(
        cls, last: Search, registry: Registry, strategy: str | None, changed: Options
    ) -> "Plan":
        """The plan of an earlier search, but for what the user changed."""
        earlier = {last.strategy: last.strategy_options, RegionOptions.name: last.region_options}
        options = {
            name: earlier.get(name, {}) | changed.get(name, {}) for name in earlier | changed
        }
        _check_in_use(changed, registry, strategy or last.strategy)
        return cls._of(registry, strategy or last.strategy, options)

    def run(
        self,
        fitted: Fitted,
        *,
        along: Sequence[int],
        seed: int,
        runner: Runner,
        on_update: Callable[[Search], None] | None = None,
    ) -> Search:
        from transect.regions.search import search_regions

        return search_regions(
            fitted,
            self.strategy,
            self.regions,
            along=along,
            seed=seed,
            runner=runner,
            on_update=on_update,
        )


def _check_in_use(options: Options, registry: Registry, strategy: str) -> None:
    for other in (each.name for each in registry.all(SearchStrategy)):
        if other in options and other != strategy:
            raise TransectError(f"The options of {other} need --strategy {other}.")
