"""The two searches as published: any column as the output, or one of the named ones."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from transect import genetic
from transect.plugin import (
    Array,
    FeatureSet,
    FeatureSets,
    Selecting,
    TransectError,
    checkpoint,
    task_rng,
)
from transect_plugins.dominant.confirming import Trial
from transect_plugins.dominant.correlation import unexplained
from transect_plugins.dominant.features import Features

if TYPE_CHECKING:
    from transect_plugins.dominant import Paper

OUT, PREDICTOR, OUTPUT = 0, 1, 2


class Genome:
    """A gene for each column: 0, 1 or 2. With named outputs it is a bit, set for one of them."""

    def __init__(self, allowed: Array) -> None:
        self.allowed = allowed
        self.named = not allowed.all()
        self.values = 2 if self.named else 3
        if allowed.sum() < (2 if self.named else 3):
            raise TransectError(
                "The published search needs two inputs beside the output. Use --method genetic."
            )

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        """(count, columns) random chromosomes."""
        return self.repair(rng.integers(self.values, size=(count, len(self.allowed))), rng)

    def repair(self, genes: Array, rng: np.random.Generator) -> Array:
        """The chromosomes, each with exactly one output and at least two predictors."""
        genes = genes.astype(np.int8)
        for each in genes:
            marked = np.flatnonzero(self._outputs(each))
            possible = np.flatnonzero(self.allowed != self.named)
            output = rng.choice(marked if len(marked) else possible)
            each[marked] = OUT
            each[output] = PREDICTOR if self.named else OUTPUT
            if (lacking := 2 - len(self.read(each)[1])) > 0:
                unused = np.flatnonzero(self.allowed & (each == OUT))
                each[rng.choice(unused, lacking, replace=False)] = PREDICTOR
        return genes

    def read(self, genes: Array) -> tuple[int, Array]:
        """The output and the predictors of one chromosome."""
        return int(self._outputs(genes).argmax()), np.flatnonzero(
            self.allowed & (genes == PREDICTOR)
        )

    def _outputs(self, genes: Array) -> Array:
        return (genes == PREDICTOR) & ~self.allowed if self.named else genes == OUTPUT


def find_sets(options: Paper, selecting: Selecting) -> FeatureSets:
    """The sets in the archive that lie above the threshold."""
    (found,) = selecting.runner.map(_find, [options], shared=selecting, label="Searching for sets")
    return found


def _find(selecting: Selecting, options: Paper) -> FeatureSets:
    features = Features.of(selecting)
    genome = Genome(features.allowed)
    archive, progress = _evolve(options, selecting, features, genome)
    above = sorted(
        (k for k in archive if archive[k] > selecting.threshold), key=lambda k: -archive[k]
    )
    trial = Trial(features, selecting)
    sets: list[FeatureSet] = []
    for key in above[: options.most]:
        checkpoint()
        output, inputs = genome.read(np.frombuffer(key, np.int8))
        sets.append(trial.judge(output, inputs.tolist()).replace(r=archive[key]))
    notes = [*features.notes]
    if len(above) > len(sets):
        notes.append(
            f"{len(above):,} of the {len(archive):,} sets tried lie above the threshold. These are "
            f"the {len(sets)} with the largest R; --set paper.most=N gives more."
        )
    if failed := sum(each.trusted_r <= selecting.threshold for each in sets):
        notes.append(
            f"{failed} of these {len(sets)} sets miss the threshold on held-out rows: R on the "
            "searched rows grows with every column added, even in noise. Use --method genetic."
        )
    return FeatureSets(sets=tuple(sets), notes=tuple(notes), progress=tuple(progress))


def _evolve(
    options: Paper, selecting: Selecting, features: Features, genome: Genome
) -> tuple[dict[bytes, float], list[tuple[float, float]]]:
    """Every R computed, by chromosome, and the best and the mean of each generation."""
    rng = task_rng(selecting.seed, "paper")
    moments, rows = features.moments(~selecting.held_out), (~selecting.held_out).sum()
    widths = np.diff(features.starts)
    archive: dict[bytes, float] = {}

    def r(genes: Array) -> float:
        if (key := genes.tobytes()) not in archive:
            checkpoint()
            output, inputs = genome.read(genes)
            exact = widths[inputs].sum() >= rows - 1  # as many weights as rows fit anything
            archive[key] = 1.0 if exact else (1 - unexplained(moments, inputs, output)) ** 0.5
        return archive[key]

    for _ in range(options.redraws + 1):
        genes = genome.draw(options.population, rng)
        fitness = np.array([r(each) for each in genes])
        if fitness.min() <= selecting.threshold:
            break
    progress, stalled = [(fitness.max(), fitness.mean())], 0
    while stalled < options.stall and len(progress) <= options.generations:
        mothers, fathers = genetic.tournament(fitness, len(genes) // 2 * 2, rng).reshape(2, -1)
        children = genetic.one_point_crossover(genes[mothers], genes[fathers], rng)
        children = genetic.one_point_mutation(children, rng, genome.values, options.mutation)
        children = genome.repair(children, rng)
        scores = [r(each) for each in children]
        stalled = 0 if max(scores) > fitness.max() else stalled + 1
        pool, pool_fitness = np.vstack([genes, children]), np.append(fitness, scores)
        kept = genetic.fittest(pool_fitness, len(genes))
        genes, fitness = pool[kept], pool_fitness[kept]
        progress.append((fitness.max(), fitness.mean()))
    return archive, progress
