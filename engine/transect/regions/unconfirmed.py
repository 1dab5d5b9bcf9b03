"""What a user's model does along inputs that its held-out rows could not confirm."""

from collections.abc import Sequence

import numpy as np

from transect.regions.context import contexts
from transect.regions.evidence import LEANED_ON
from transect.regions.findings import MOST_COUNTED, STAND_IN
from transect.regions.job import Job
from transect.regions.line import Line
from transect.regions.region import regions_at
from transect.regions.sentences import sentence

MOST_TOLD = 4
PLACES = 40  # rows at which the other inputs are held


def unconfirmed(job: Job, without: Sequence[int]) -> list[str]:
    """A remark for each of the inputs `without` findings that the model leans on most."""
    held, reliance = job.fitted.held_out, job.evidence.reliance
    if held is None or not held.test:
        return []
    relevant = np.argsort(-reliance, kind="stable")
    relevant = relevant[reliance[relevant] > LEANED_ON * reliance.max()]
    ats = np.concatenate([job.space.central, job.space.rows[:PLACES]])
    anywhere = job.options.model_copy(update={"on_data": False})
    said = []
    for j in [j for j in relevant.tolist() if j in without][:MOST_TOLD]:
        core = Line(job.fitted, job.space, j, job.options)
        for line in (core, core.widened(), Line(job.fitted, job.space, j, anywhere)):
            if regions := regions_at(line, ats, None):
                break
        where = ", partly off the data" if line.options is anywhere else ""
        near = {
            r: line.rows_near(job.space.rows[:MOST_COUNTED], r.at, *line.xs[r.samples[r.ends]])
            for r in regions
            if r.height > 0 and r.fitness > STAND_IN * regions[0].fitness
        }
        if near:
            region = max(near, key=near.__getitem__)
            (context,) = contexts(line, [region], [None], relevant, lambda *_: False)
            ends = line.xs[region.samples[region.ends]]
            text = sentence(line, region, context, line.rows_near(job.fitted.x, region.at, *ends))
            said.append(f"Unconfirmed, from the model alone{where}: {text}")
    return said
