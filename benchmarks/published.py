"""The experiments of Saidl's 2006 thesis, rerun, with our figures beside the published ones."""

from pathlib import Path

import numpy as np
from measuring import heading, line, run_parts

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
RANKINGS = "published fitness", "our fitness", "published usage", "our usage", "our permutation"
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


def clusters(data: Path) -> None:
    """A species has a fifth of the best fitness or more, and lies 0.2 from any fitter one."""
    heading("three clusters: strategy", "published species", "our species", "findings")
    for strategy, published in (("simple", "one"), ("crowding", "several"), ("niching", "")):
        session = transect.explore("example:clusters", order="none", strategy=strategy)
        search = session.searched()
        fitness, distances = diversity(session.fitted(), search.histories[0])
        heads = distinct(fitness, distances, 0.2)
        count = np.count_nonzero(fitness[heads] > fitness[0] / 5)
        line(strategy, published, "" if strategy == "niching" else count, len(search.findings))


def shares(result: dict, inputs: list[str], kind: str) -> str:
    by_name = {each["input"]: each[kind] for each in result["ranking"]}
    return ", ".join("" if by_name[n] is None else f"{100 * by_name[n]:.0f}" for n in inputs)


def rankings(result: dict, inputs: list[str]) -> tuple:
    fitness, usage = PUBLISHED[result["name"]]
    ours = [shares(result, inputs, kind) for kind in ("fitness", "usage", "permutation")]
    return fitness, ours[0], usage, *ours[1:]


def balls(data: Path) -> None:
    heading("four balls (% for x, y, z)", *RANKINGS, "worst RMS gap from a curve to its term")
    for label, settings in SETTINGS.items():
        session = transect.explore("example:balls", **settings)
        (result,) = session.summary()["targets"]
        errors = []
        for finding in result["findings"]:
            cut = session.profile(finding["input"], at=finding["at"])
            inside = (finding["from"] <= cut.x) & (cut.x <= finding["to"])
            errors.append(np.std((cut.mean.ravel() - TERMS[finding["input"]](cut.x))[inside]))
        line(label, *rankings(result, list(TERMS)), f"{max(errors):.4f} ({len(errors)} curves)")


def building(data: Path) -> None:
    path, title = data / "building.csv", "building (% for temp, humid, solar, wind)"
    heading(title, "setting", *RANKINGS, "published, with temp", "ours, with temp")
    for label, settings in SETTINGS.items():
        targets = list(WITH_TEMPERATURE)
        session = transect.explore(path, target=targets, inputs=WEATHER, **settings)
        for result in session.summary()["targets"]:
            best = next((each for each in result["findings"] if each["input"] == "temp"), None)
            way = "no finding"
            if best:
                way = f"{best['shape']}, {best['start']:.3g} to {best['end']:.3g}"
            name = result["name"]
            line(name, label, *rankings(result, WEATHER), WITH_TEMPERATURE[name], way)


def classes(data: Path) -> None:
    """The thesis gives only pictures, which the slice view draws. These are the same rules."""
    heading("rows classed rightly", "one member", "mean", "product", "held out")
    for name in ("iris", "spirals"):
        session = transect.explore(f"example:{name}", order="none")
        fitted = session.fitted()
        members = fitted.ensemble.predict(fitted.x).members
        rules = members[0], members.mean(0), members.prod(0)
        right = [f"{np.mean(rule.argmax(1) == fitted.y):.0%}" for rule in rules]
        line(name, *right, f"{fitted.scores['accuracy']:.0%}")


if __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (clusters, balls, building, classes)})
