"""The region search against planted truths, against noise, and against the clock."""

import argparse
import itertools
import time
from collections.abc import Iterator
from pathlib import Path

import known
import numpy as np
import pandas as pd
import planted

import transect
from transect.plugin import Column, Runner, SearchStrategy, filled, installed
from transect.regions.search import search_regions
from transect.trust.support import Support

Row = tuple[str, str, str]
TIMED = "concrete,energy,yacht,airfoil,auto_mpg,abalone,kin8nm,tecator,penguins,glass,sonar"


def findings(table: known.Known, given: argparse.Namespace) -> list[dict]:
    """As a user gets them, with default settings."""
    frame = pd.DataFrame(table.x).add_prefix("x").assign(y=table.y)
    return transect.explore(frame, target="y", jobs=given.jobs).summary()["targets"][0]["findings"]


def with_findings(found: list[dict]) -> set[int]:
    return {int(finding["input"][1:]) for finding in found}


def change_error(table: known.Known, finding: dict) -> float:
    """How far a finding's change is from the true one, in standard deviations of the target."""
    ends = [finding["at"] | {finding["input"]: finding[end]} for end in ("from", "to")]
    start, end = table.truth(np.array([[at[f"x{j}"] for j in range(len(at))] for at in ends]))
    return abs(end - start - (finding["end"] - finding["start"])) / table.y.std()


def planted_regions(given: argparse.Namespace) -> Iterator[Row]:
    plain = [kind for kind in planted.KINDS if kind != "deceptive"]
    for kinds, inputs in itertools.product((plain, ["deceptive"]), (4, 8, 16)):
        cases = [(kind, inputs, given.seed + i) for kind in kinds for i in range(4)]
        target = "at least 4.5" + ", and twice NicheGA" * (inputs > 4)
        harder = "" if kinds is plain else ", among false peaks"
        found, points = np.transpose([planted.ours(*case) for case in cases])
        peer = [planted.niche_ga(*case, n) for case, n in zip(cases, points, strict=True)]
        yield (
            f"planted regions found of 5, at {inputs} inputs{harder} ({len(cases)} ensembles)",
            f"{found.mean():.2f}; NicheGA {np.mean(peer):.2f}, with {points.mean():,.0f} points",
            "" if harder else target,
        )


def known_functions(given: argparse.Namespace) -> Iterator[Row]:
    real, idle, errors, additive = [], [], [], []
    for name in known.FUNCTIONS:
        for seed in range(given.seed, given.seed + given.tables // 2):
            table = known.clustered(name, seed)
            found = findings(table, given)
            real += [j in with_findings(found) for j in range(4)]
            idle += [j in with_findings(found) for j in range(4, 8)]
            errors += [change_error(table, finding) for finding in found]
            if name == "additive":
                additive += ["depends on" in finding["text"] for finding in found]
    yield f"real inputs with a finding, of {len(real)}", f"{np.mean(real):.1%}", "at least 95%"
    yield f"idle inputs with a finding, of {len(idle)}", f"{np.mean(idle):.1%}", "at most 5%"
    yield (
        f"error of a finding's change, in the target's SD, over {len(errors)} findings",
        f"median {np.median(errors):.3f}; 90% within {np.quantile(errors, 0.9):.2f}",
        "median at most 0.15",
    )
    claimed = f"{sum(additive)} of {len(additive)}"
    yield "findings that claim an interaction where there is none", claimed, ""


def pure_noise(given: argparse.Namespace) -> Iterator[Row]:
    for memory in (0, 0.9, 0.99):
        tables = [known.noise(memory, given.seed + i) for i in range(given.tables)]
        clean = sum(not findings(table, given) for table in tables)
        rows = f"AR(1) at {memory}" if memory else "independent rows"
        yield f"noise tables with no finding, {rows}", f"{clean} of {len(tables)}", "19 of 20"


def correlated(given: argparse.Namespace) -> Iterator[Row]:
    seeds = range(given.seed, given.seed + given.tables)
    found = [with_findings(findings(known.shadowed(seed), given)) for seed in seeds]
    idle, real = sum(4 not in each for each in found), sum(0 in each for each in found)
    yield "an idle input correlated at 0.98 has no finding", f"{idle} of {len(found)}", "18 of 20"
    yield "the real input that it follows has one", f"{real} of {len(found)}", ""


def support(given: argparse.Namespace) -> Iterator[Row]:
    kept, moved = [], []
    for rows in (200, 1000, 10_000):
        for seed in range(given.seed, given.seed + 4):
            new, x = np.split(known.paired(2000 + rows, seed), [2000])
            learned = Support.learn([Column.describe("x", values) for values in x.T], x, seed)
            kept.append(learned.on_data(new).mean())
            new[:, :2] += 1, -1
            moved.append(learned.on_data(new).mean())
    yield "32 inputs: new rows on data, worst of 12 tables", f"{min(kept):.1%}", "at least 88%"
    yield "with the correlated two 2 SD apart, worst of 12", f"{max(moved):.1%}", "at most 20%"


def timing(given: argparse.Namespace) -> Iterator[Row]:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    def seconds(work, *arguments, **keywords) -> float:
        start = time.perf_counter()
        work(*arguments, **keywords)
        return time.perf_counter() - start

    strategy, runner = installed().make(SearchStrategy, "niching"), Runner(given.jobs)
    weather = {"target": "wbcw", "inputs": ["temp", "humid", "solar", "wind"]}
    for name, roles in [("building", weather), *((name, {}) for name in TIMED.split(","))]:
        fitted = transect.explore(given.data / f"{name}.csv", jobs=given.jobs, **roles).fitted()
        kind = RandomForestClassifier if fitted.classes else RandomForestRegressor
        forest, x = kind(n_jobs=given.jobs or -1), filled(fitted.inputs, fitted.x)
        peer = min(seconds(forest.fit, x, fitted.y) for _ in range(3))
        ours = min(seconds(search_regions, fitted, strategy, runner=runner) for _ in range(3))
        figure = f"{ours / peer:.2f} ({ours:.2f} s against {peer:.2f} s)"
        yield f"search time over a 100-tree forest's fit, {name}", figure, "at most 2"


PARTS = {
    "planted": planted_regions,
    "known": known_functions,
    "noise": pure_noise,
    "correlated": correlated,
    "support": support,
    "timing": timing,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the tables' folder, which only timing needs")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
    parser.add_argument("--seed", type=int, default=1000, help="seeds below 100 were tuned to")
    parser.add_argument("--tables", type=int, default=20, help="generated for each measure")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    if "timing" in given.only and not given.data:
        parser.error("timing needs --data")
    print("| measure | figure | target |\n| --- | --- | --- |")
    for part in given.only:
        for row in PARTS[part](given):
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
