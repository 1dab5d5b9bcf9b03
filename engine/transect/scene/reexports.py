"""What views may ask of the search and the held-out rows, gathered so that it loads on demand."""

from transect.regions.landscape import Diversity as Diversity
from transect.regions.landscape import Landscape as Landscape
from transect.regions.landscape import diversity as diversity
from transect.regions.landscape import landscape as landscape
from transect.regions.results import History as History
from transect.table.formats import chance as chance
from transect.trust.heldout import HeldOut as HeldOut
from transect.trust.scores import describe_scores as describe_scores
