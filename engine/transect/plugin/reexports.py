"""The parts of the engine that plugins may use, gathered so that they load together, on demand."""

from transect.errors import unknown as unknown
from transect.records import Array as Array
from transect.records import Record as Record
from transect.regions.results import Finding as Finding
from transect.regions.results import Search as Search
from transect.table.columns import Column as Column
from transect.table.columns import Table as Table
from transect.table.columns import filled as filled
from transect.table.columns import find_column as find_column
from transect.table.matching import to_frame as to_frame
from transect.tasks import InlineRunner as InlineRunner
from transect.tasks import Runner as Runner
from transect.tasks import checkpoint as checkpoint
from transect.tasks import task_rng as task_rng
from transect.trust.resampling import draw_bags as draw_bags
from transect.trust.resampling import twin_groups as twin_groups
