"""The experiments of Saidl's 2006 thesis, rerun, with our figures beside the published ones."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import transect
from transect.genetic import distinct
from transect.regions.landscape import diversity

WEATHER = ["temp", "humid", "solar", "wind"]
# Shares in per cent, by fitness and by usage, in the order of the inputs.
PUBLISHED = {
    "f": ("40, 22, 38", "50, 22, 28"),
    "wbcw": ("55, 29, 8, 8", "41, 31, 11, 15"),
    "wbhw": ("86, 6, 3, 4", "51, 30, 13, 4"),
    "wbe": ("25, 11, 31, 33", "26, 9, 41, 22"),
}
WITH_TEMPERATURE = {"wbcw": "rises", "wbhw": "falls", "wbe": "rises"}
TERMS = {
    "x": lambda x: np.sin(2 * np.pi * x) / 4,
    "y": lambda y: (2 * y - 1) ** 2 / 4,
    "z": lambda z: z / 4,
}
# The thesis treats rows as independent, and searches along every input alike.
SETTINGS = {
    "rows independent": {"order": "none", "options": {"regions": {"thorough": True}}},
    "rows independent, crowding": {
        "order": "none",
        "strategy": "crowding",
        "options": {"regions": {"thorough": True}},
    },
    "default": {},
}


def table(title: str, header: str, rows: Iterator[tuple]) -> None:
    print(f"\n### {title}\n\n| {header} |\n|" + " --- |" * (header.count("|") + 1))
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)


def species(seed: int) -> Iterator[tuple]:
    """A species is a group of chromosomes of some fitness, at least 0.2 from any fitter one."""
    for strategy, published in (("simple", "one"), ("crowding", "several"), ("niching", "")):
        session = transect.explore("example:clusters", order="none", strategy=strategy, seed=seed)
        search = session.searched()
        fitness, distances = diversity(session.fitted(), search.histories[0])
        heads = distinct(fitness, distances, 0.2)
        count = np.count_nonzero(fitness[heads] > fitness[0] / 5)
        yield strategy, published, "" if strategy == "niching" else count, len(search.findings)


def shares(result: dict, inputs: list[str], kind: str) -> str:
    by_name = {each["input"]: each[kind] for each in result["ranking"]}
    return ", ".join("" if by_name[n] is None else f"{100 * by_name[n]:.0f}" for n in inputs)


def rankings(result: dict, inputs: list[str]) -> tuple:
    fitness, usage = PUBLISHED[result["name"]]
    ours = [shares(result, inputs, kind) for kind in ("fitness", "usage", "permutation")]
    return fitness, ours[0], usage, *ours[1:]


def balls(seed: int) -> Iterator[tuple]:
    for label, settings in SETTINGS.items():
        session = transect.explore("example:balls", seed=seed, **settings)
        (result,) = session.summary()["targets"]
        errors = []
        for finding in result["findings"]:
            cut = session.profile(finding["input"], at=finding["at"])
            inside = (finding["from"] <= cut.x) & (cut.x <= finding["to"])
            errors.append(np.std((cut.mean.ravel() - TERMS[finding["input"]](cut.x))[inside]))
        yield label, *rankings(result, list(TERMS)), f"{max(errors):.4f} ({len(errors)} curves)"


def building(path: Path, seed: int) -> Iterator[tuple]:
    for label, settings in SETTINGS.items():
        targets = list(WITH_TEMPERATURE)
        session = transect.explore(path, target=targets, inputs=WEATHER, seed=seed, **settings)
        for result in session.summary()["targets"]:
            best = next((each for each in result["findings"] if each["input"] == "temp"), None)
            way = "no finding"
            if best:
                way = f"{best['shape']}, {best['start']:.3g} to {best['end']:.3g}"
            name = result["name"]
            yield name, label, *rankings(result, WEATHER), WITH_TEMPERATURE[name], way


def classes(seed: int, pictures: Path | None) -> Iterator[tuple]:
    for name in ("iris", "spirals"):
        session = transect.explore(f"example:{name}", order="none", seed=seed)
        fitted = session.fitted()
        members = fitted.ensemble.predict(fitted.x).members
        rules = members[0], members.mean(0), members.prod(0)
        right = [f"{np.mean(rule.argmax(1) == fitted.y):.0%}" for rule in rules]
        yield name, *right, f"{fitted.scores['accuracy']:.0%}"
        if pictures:
            session.figure("slice").savefig(pictures / f"{name}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of building.csv")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pictures", type=Path, help="a folder for the class slices")
    given = parser.parse_args()
    ranked = "published fitness | our fitness | published usage | our usage | our permutation"
    table(
        "1. One input, data in three clusters",
        "strategy | published species | our species | findings",
        species(given.seed),
    )
    table(
        "2. Four balls: shares of x, y, z in %",
        f"setting | {ranked} | worst RMS gap from a found curve to its term",
        balls(given.seed),
    )
    table(
        "3. Building energy: shares of temp, humid, solar, wind in %",
        f"target | setting | {ranked} | published, with temp | ours, with temp",
        building(given.data / "building.csv", given.seed),
    )
    table(
        "4. Classes: rows of the table classed rightly (the thesis gives pictures only)",
        "table | one member | mean of members | product of members | held out",
        classes(given.seed, given.pictures),
    )


if __name__ == "__main__":
    main()
