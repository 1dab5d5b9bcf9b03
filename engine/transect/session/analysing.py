"""From a study to all that is known about one of its targets."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from transect.errors import Cancelled, TransectError
from transect.plugin.components import ModelSource
from transect.plugin.ensemble import Ensemble
from transect.plugin.own import OwnModel
from transect.plugin.registry import Registry
from transect.session import models, searching
from transect.session.contents import Analysis
from transect.session.pacing import pace
from transect.table.columns import Table
from transect.table.roles import Study
from transect.tasks import Runner
from transect.trust.fitted import Fitted
from transect.trust.fitting import adopt_model, fit_target, target_rows


@dataclasses.dataclass(frozen=True)
class Job:
    """What is the same for every target."""

    study: Study
    tests: Table | None
    source: ModelSource
    own: OwnModel | None
    members: int | None
    """None takes the user's model as it is."""
    seed: int
    runner: Runner
    registry: Registry
    options: searching.Options

    def analyse(
        self, name: str, plan: searching.Plan, axes: tuple[int, ...]
    ) -> tuple[Analysis, Ensemble]:
        fitted = self._fit(name)
        notes = list(self._test_notes(name))
        if self.own:
            plan, slowed = pace(plan, fitted, len(axes), self.options)
            notes += slowed
        search = plan.run(fitted, along=axes, seed=self.seed, runner=self.runner)
        if not search.complete:
            raise Cancelled
        refitted = bool(self.own and self.members)
        analysis = Analysis(
            target=name,
            model=models.describe_model(
                self.source, (self.own or self.source).name, fitted, refitted
            ),
            support=fitted.support,
            held_out=fitted.held_out,
            test=fitted.test,
            interval=fitted.interval,
            scores=fitted.scores,
            notes=(*fitted.notes, *notes),
            searches={0: search},
        )
        return analysis, fitted.ensemble

    def _test_notes(self, name: str) -> Iterator[str]:
        if self.tests is None:
            return
        yield from (f"Test rows: {note}" for note in self.tests.notes)
        truth = self.tests.values[:, self.tests.index(name)]
        if unscored := int(np.isnan(truth).sum()):
            new = ", or a class that the model can never give" * bool(
                self.tests.column(name).levels
            )
            yield (
                f"The figures leave out {unscored:,} of the {len(truth):,} test rows, for having "
                f"no value of {name}{new}."
            )

    def _fit(self, name: str) -> Fitted:
        table, groups = self.study.table, self.study.groups
        inputs, target = table.columns[: len(self.study.inputs)], table.column(name)
        rows = target_rows(table, len(inputs), name)
        test = target_rows(self.tests, len(inputs), name) if self.tests else None
        if test and not len(test.y):
            raise TransectError(f"No row of the --holdout table has a known value of {name}.")
        if self.own and not self.members:
            return adopt_model(inputs, target, rows, self.own.bind(inputs, target), self.seed, test)
        known = np.isfinite(table.values[:, table.index(name)])
        return fit_target(
            inputs,
            target,
            rows.x,
            rows.y,
            self.own or self.source,
            members=self.members or 1,
            seed=self.seed,
            runner=self.runner,
            registry=self.registry.with_options(self.options),
            order=self.study.order,
            groups=None if groups is None else groups[known],
            lines=rows.lines,
            test=test,
        )
