"""The search strategies: `niching`, and the published `crowding` and `simple`."""

from transect.plugin import SearchStrategy, hookimpl
from transect_plugins.strategies.components import Crowding, Niching, Simple


@hookimpl
def transect_search_strategies() -> list[type[SearchStrategy]]:
    return [Niching, Crowding, Simple]
