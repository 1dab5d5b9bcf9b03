"""Ensembles with five planted regions, and two searches for them: ours and pymoo's NicheGA.

Ten members agree, and respond to input 0, only inside five Gaussian bumps over the other inputs.
Each bump has its own interval and slope. One is found when its centre is hit to a tenth of its
width (the Gaussian's standard deviation).
"""

import numpy as np

from transect.plugin import Column, Ensemble, Prediction, SearchStrategy, installed
from transect.regions.line import Line
from transect.regions.options import RegionOptions
from transect.regions.search import search_regions
from transect.regions.space import Space
from transect.tasks import Runner
from transect.trust.fitted import Fitted
from transect.trust.fitting import Rows, adopt_model

KINDS = {
    "even": "uniform rows; members differ by offsets",
    "rugged": "uniform rows; members differ by waves in every input",
    "clustered": "rows in loose clusters near the bumps; narrow bumps",
    "skewed": "uniform rows; bumps stretched along turned axes",
    "deceptive": "as rugged, but the mean waves too, so false peaks lie all round the bumps",
}
BUMPS, ROWS = 5, 1000


class Planted(Ensemble):
    """Counts the points that it is asked for."""

    size = 10

    def __init__(self, kind: str, inputs: int, rng: np.random.Generator) -> None:
        held = inputs - 1
        self.kind, self.points = kind, 0
        self.width = (0.05 if kind == "clustered" else 0.07) * np.sqrt(held)
        while True:
            self.centres = rng.uniform(0.15, 0.85, (BUMPS, held))
            gaps = np.linalg.norm(self.centres[:, None] - self.centres, axis=2)
            if np.sort(gaps, axis=1)[:, 1].min() > 3.5 * self.width:
                break
        self.axes = np.tile(np.eye(held), (BUMPS, 1, 1))
        if kind == "skewed":
            turned = np.linalg.qr(rng.normal(size=(BUMPS, held, held))).Q
            self.axes = turned * rng.uniform(0.8, 1.6, (BUMPS, 1, held))
        self.lengths = rng.uniform(0.25, 0.5, BUMPS)
        self.starts = rng.permutation(np.linspace(0, 1, BUMPS)) * (1 - self.lengths)
        self.slopes = rng.uniform(0.5, 1, BUMPS) * rng.choice([-1, 1], BUMPS)
        self.offsets = rng.normal(0, 0.2, (self.size, 1))
        self.waves = rng.normal(0, 3, (self.size, inputs)) * (kind in ("rugged", "deceptive"))
        self.phases = rng.uniform(0, 2 * np.pi, (self.size, 1))

    def rows(self, rng: np.random.Generator) -> np.ndarray:
        x = rng.random((ROWS, self.centres.shape[1] + 1))
        if self.kind == "clustered":
            middles = self.centres + rng.normal(0, 0.04, self.centres.shape)
            x[:, 1:] = rng.normal(middles[rng.integers(BUMPS, size=ROWS)], 0.1)
        return x

    def predict(self, points: np.ndarray) -> Prediction:
        self.points += len(points)
        away = (points[None, :, 1:] - self.centres[:, None]) @ self.axes
        inside = np.exp(-(away**2).sum(2).T / (2 * self.width**2))
        ramps = np.clip((points[:, :1] - self.starts) / self.lengths, 0, 1) * self.slopes
        strays = self.offsets + 0.2 * np.sin(self.waves @ points.T + self.phases)
        if self.kind != "deceptive":
            strays -= strays.mean(0)
        members = (inside * ramps).sum(1) + (1 - inside.max(1)) * strays
        return Prediction(members[..., None], members.mean(0)[:, None])

    def found(self, ats: np.ndarray) -> int:
        """How many centres are hit by any of the held values (regions, inputs - 1)."""
        misses = np.linalg.norm(ats[:, None] - self.centres, axis=2)
        return int((misses.min(0, initial=np.inf) < self.width / 10).sum())


def plant(kind: str, inputs: int, seed: int) -> tuple[Planted, Fitted]:
    rng = np.random.default_rng([seed, inputs, list(KINDS).index(kind)])
    model = Planted(kind, inputs, rng)
    x = model.rows(rng)
    y = model.predict(x).mean[:, 0] + rng.normal(0, 0.1, ROWS)
    columns = tuple(Column.describe(f"x{j}", x[:, j]) for j in range(inputs))
    rows = Rows(x, y, np.arange(ROWS))
    return model, adopt_model(columns, Column.describe("y", y), rows, model, seed=seed)


def ours(kind: str, inputs: int, seed: int, strategy: str = "niching") -> tuple[int, int]:
    """How many regions are among the findings, and how many points the model was asked for."""
    model, fitted = plant(kind, inputs, seed)
    model.points = 0
    chosen = installed().make(SearchStrategy, strategy)
    search = search_regions(fitted, chosen, along=[0], seed=seed, runner=Runner(1))
    ats = np.array([finding.at for finding in search.findings]).reshape(-1, inputs)
    return model.found(ats[:, 1:]), model.points


def niche_ga(kind: str, inputs: int, seed: int, points: int) -> int:
    """How many are anywhere in NicheGA's last population, after as many points.

    It starts on the same rows, and has our fitness with the best interval solved for it.
    """
    from pymoo.algorithms.soo.nonconvex.ga_niching import NicheGA
    from pymoo.core.problem import Problem

    model, fitted = plant(kind, inputs, seed)
    model.points = 0
    line = Line(fitted, Space(fitted, seed), 0, RegionOptions())
    problem = line.problem(100, np.arange(inputs))

    def whole(held: np.ndarray) -> np.ndarray:
        return np.pad(held, ((0, 0), (0, 2)))

    class Regions(Problem):
        def _evaluate(self, held: np.ndarray, out: dict, *_: object, **__: object) -> None:
            out["F"] = -problem.evaluate(whole(held), solve=True).fitness

    algorithm = NicheGA(
        pop_size=100, sampling=problem.first(100, np.random.default_rng(seed))[:, :-2]
    )
    algorithm.setup(Regions(n_var=inputs - 1, xl=0, xu=1), termination=("n_gen", 10**6), seed=seed)
    while model.points < points:
        algorithm.next()
    return model.found(line.regions(whole(algorithm.pop.get("X")))[0][:, 1:])
