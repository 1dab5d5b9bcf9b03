import numpy as np
import pytest

from transect.plugin import Column, Runner, Training, installed
from transect_plugins.fuzzy import Fuzzy

KINDS = ("oak", "ash", "elm")


def learn(truth, seed, levels=(), **options):
    """The rules learned from truth(a, b, kind, rng), by their terms, and as they are."""
    rng = np.random.default_rng(seed)
    x = np.c_[rng.uniform(0, 100, (500, 4)), rng.integers(3, size=500)]
    y = truth(x[:, 0], x[:, 1], x[:, 4], rng) * 1.0
    inputs = (*map(Column.describe, "abcd", x.T), Column.describe("kind", x[:, 4], KINDS))
    target, bags = Column.describe("y", y, levels), np.ones((1, 500), int)
    training = Training(inputs, target, x, y, bags, np.arange(500), 0, Runner(1), installed())
    rules = Fuzzy(**options).fit(training).rules()
    terms = [" ".join(f"{inputs[c.input].name}:{c.term}" for c in r.conditions) for r in rules]
    return dict(zip(terms, (r.then for r in rules), strict=True)), rules


@pytest.mark.parametrize("seed", range(3))
def test_a_full_grid_of_rules_comes_back_with_its_cuts(seed):
    def truth(a, b, kind, rng):
        return 30 * np.digitize(a, [30, 70]) + 10 * np.digitize(b, [30, 70]) + rng.normal(0, 2, 500)

    said, rules = learn(truth, seed)
    terms = list(enumerate(("low", "medium", "high")))
    grid = {f"a:{a} b:{b}": 30 * i + 10 * j for i, a in terms for j, b in terms}
    assert said == pytest.approx(grid, abs=1.5)
    ends = [end for r in rules for c in r.conditions for end in (c.low, c.high) if end]
    assert max(min(abs(end - 30), abs(end - 70)) for end in ends) < 2


@pytest.mark.parametrize("seed", range(3))
def test_exactly_one_of_two_comes_back_though_neither_input_tells_alone(seed):
    said, _ = learn(lambda a, b, kind, rng: (a > 50) ^ (b > 50), seed, ("no", "yes"))
    assert said == {"a:low b:low": 0, "a:low b:high": 1, "a:high b:low": 1, "a:high b:high": 0}


def test_rules_have_no_needless_condition_and_name_levels():
    said, _ = learn(lambda a, b, kind, rng: (a > 60) | ((b < 40) & (kind == 1)), 0, ("no", "yes"))
    assert said == {"a:high": 1, "b:low kind:ash": 1, "a:low b:high": 0, "a:low kind:not ash": 0}


def test_a_gradual_change_is_one_soft_cut():
    said, rules = learn(lambda a, b, kind, rng: np.tanh((a - 40) / 15) + rng.normal(0, 0.1, 500), 0)
    assert said.keys() == {"a:low", "a:high"}
    assert rules[0].conditions[0].low == pytest.approx(40, abs=1.5)


def test_noise_gives_no_conditions():
    assert learn(lambda a, b, kind, rng: rng.normal(size=500), 0)[0].keys() == {""}


def test_the_limits_on_rules_terms_and_conditions_hold():
    said, _ = learn(lambda a, b, kind, rng: a * b * (1 + kind), 0, rules=3, terms=2, conditions=1)
    assert 2 <= len(said) <= 3
    assert all(terms.count(":") == 1 and "medium" not in terms for terms in said)
