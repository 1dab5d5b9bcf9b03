"""The region search against planted truths, against noise, and against the clock."""

import itertools
from pathlib import Path

import known
import numpy as np
import pandas as pd
import planted
from measuring import heading, line, run_parts, seconds

import transect
from transect.plugin import Column, SearchStrategy, filled, installed
from transect.regions.search import search_regions
from transect.trust.support import Support

SEED = 3000  # the first; only seeds below 100 were used in tuning
TABLES = 20
TIMED = "concrete,energy,yacht,airfoil,auto_mpg,abalone,kin8nm,tecator,penguins,glass,sonar"


def findings(table: known.Known) -> list[dict]:
    """As a user gets them, with default settings."""
    frame = pd.DataFrame(table.x).add_prefix("x").assign(y=table.y)
    return transect.explore(frame, target="y").summary()["targets"][0]["findings"]


def with_findings(found: list[dict]) -> set[int]:
    return {int(finding["input"][1:]) for finding in found}


def change_error(table: known.Known, finding: dict) -> float:
    """How far a finding's change is from the true one, in standard deviations of the target."""
    ends = [finding["at"] | {finding["input"]: finding[end]} for end in ("from", "to")]
    start, end = table.truth(np.array([[at[f"x{j}"] for j in range(len(at))] for at in ends]))
    return abs(end - start - (finding["end"] - finding["start"])) / table.y.std()


def planted_regions(data: Path) -> None:
    plain = [kind for kind in planted.KINDS if kind != "deceptive"]
    for kinds, inputs in itertools.product((plain, ["deceptive"]), (4, 8, 16)):
        cases = [(kind, inputs, SEED + i) for kind in kinds for i in range(4)]
        target = "at least 4.5" + ", and twice NicheGA" * (inputs > 4)
        harder = "" if kinds is plain else ", among false peaks"
        found, points = np.transpose([planted.ours(*case) for case in cases])
        peer = [planted.niche_ga(*case, n) for case, n in zip(cases, points, strict=True)]
        line(
            f"planted regions found of 5, at {inputs} inputs{harder} ({len(cases)} ensembles)",
            f"{found.mean():.2f}; NicheGA {np.mean(peer):.2f}, with {points.mean():,.0f} points",
            "" if harder else target,
        )


def known_functions(data: Path) -> None:
    real, idle, errors, additive = [], [], [], []
    for name in known.FUNCTIONS:
        for seed in range(SEED, SEED + TABLES // 2):
            table = known.clustered(name, seed)
            found = findings(table)
            real += [j in with_findings(found) for j in range(4)]
            idle += [j in with_findings(found) for j in range(4, 8)]
            errors += [change_error(table, finding) for finding in found]
            if name == "additive":
                additive += ["depends on" in finding["text"] for finding in found]
    line(f"real inputs with a finding, of {len(real)}", f"{np.mean(real):.1%}", "at least 95%")
    line(f"idle inputs with a finding, of {len(idle)}", f"{np.mean(idle):.1%}", "at most 5%")
    line(
        f"error of a finding's change, in the target's SD, over {len(errors)} findings",
        f"median {np.median(errors):.3f}; 90% within {np.quantile(errors, 0.9):.2f}",
        "median at most 0.15",
    )
    claimed = f"{sum(additive)} of {len(additive)}"
    line("findings that claim an interaction where there is none", claimed, "")


def heavy_noise(data: Path) -> None:
    cases = itertools.product(known.FUNCTIONS, range(SEED, SEED + TABLES // 4))
    tables = [known.clustered(name, seed, (0.5, 0.5)) for name, seed in cases]
    errors = [change_error(table, each) for table in tables for each in findings(table)]
    measure = f"that error with noise at half the function's SD, over {len(errors)} findings"
    line(measure, f"median {np.median(errors):.3f}", "")


def pure_noise(data: Path) -> None:
    for memory in (0, 0.9, 0.99):
        tables = [known.noise(memory, SEED + i) for i in range(TABLES)]
        clean = sum(not findings(table) for table in tables)
        rows = f"AR(1) at {memory}" if memory else "independent rows"
        line(f"noise tables with no finding, {rows}", f"{clean} of {len(tables)}", "19 of 20")


def correlated(data: Path) -> None:
    seeds = range(SEED, SEED + TABLES)
    found = [with_findings(findings(known.shadowed(seed))) for seed in seeds]
    idle, real = sum(4 not in each for each in found), sum(0 in each for each in found)
    line("an idle input correlated at 0.98 has no finding", f"{idle} of {len(found)}", "18 of 20")
    line("the real input that it follows has one", f"{real} of {len(found)}", "")


def support(data: Path) -> None:
    kept, moved, beyond = [], [], []
    for rows in (200, 1000, 10_000):
        for seed in range(SEED, SEED + 4):
            new, x = np.split(known.paired(2000 + rows, seed), [2000])
            learned = Support.learn([Column.describe("x", values) for values in x.T], x, seed)
            kept.append(learned.on_data(new).mean())
            far = new.copy()
            far[:, 2] = x[:, 2].max() + 0.4 * np.ptp(x[:, 2])
            beyond.append(learned.on_data(far).mean())
            new[:, :2] += 1, -1
            moved.append(learned.on_data(new).mean())
    line("32 inputs: new rows on data, worst of 12 tables", f"{min(kept):.1%}", "at least 88%")
    line("with the correlated two 2 SD apart, worst of 12", f"{max(moved):.1%}", "at most 20%")
    line("with one input 40% of its range past the end, worst of 12", f"{max(beyond):.1%}", "")


def timing(data: Path) -> None:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    strategy = installed().make(SearchStrategy, "niching")
    weather = {"target": "wbcw", "inputs": ["temp", "humid", "solar", "wind"]}
    for name, roles in [("building", weather), *((name, {}) for name in TIMED.split(","))]:
        fitted = transect.explore(data / f"{name}.csv", **roles).fitted()
        kind = RandomForestClassifier if fitted.classes else RandomForestRegressor
        forest, x = kind(n_jobs=-1), filled(fitted.inputs, fitted.x)
        peer = seconds(forest.fit, x, fitted.y, repeats=3)
        ours = seconds(search_regions, fitted, strategy, repeats=3)
        figure = f"{ours / peer:.2f} ({ours:.2f} s against {peer:.2f} s)"
        line(f"search time over a 100-tree forest's fit, {name}", figure, "at most 2")


if __name__ == "__main__":
    parts = planted_regions, known_functions, heavy_noise, pure_noise, correlated, support, timing
    heading("measure", "figure", "target")
    run_parts(__doc__, {part.__name__: part for part in parts})
