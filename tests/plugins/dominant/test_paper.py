import numpy as np
import pandas as pd
import pytest

from transect import TransectError
from transect.selection import select
from transect_plugins.dominant.paper import Genome


@pytest.mark.parametrize("named", [0, 1, 3])
def test_any_genes_are_repaired_to_one_output_and_two_predictors(named):
    rng, allowed = np.random.default_rng(0), np.arange(6) >= named
    genome = Genome(allowed)
    raw = np.vstack([np.zeros(6), np.ones(6), rng.integers(genome.values, size=(200, 6))])
    genes = genome.repair(raw, rng)
    assert ((genes[:, :named] == 1) if named else (genes == 2)).sum(axis=1).tolist() == [1] * 202
    assert (genes[:, named:] == 1).sum(axis=1).min() == 2
    np.testing.assert_array_equal(genome.repair(genes, rng), genes)


@pytest.mark.parametrize("outputs", [None, "y,c5"])
def test_the_archive_holds_a_planted_relation(outputs):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 7))).add_prefix("c")
    table["y"] = table.c0 + table.c1 + 0.3 * table.pop("c6")
    selection = select(table, outputs, method="paper")
    best = selection.sets[0]
    assert (best.output, best.strength) == ("y", "strong")
    assert {"c0", "c1"} <= set(best.inputs)
    assert all(each.r > 0.75 and len(each.inputs) > 1 for each in selection.sets)
    assert np.all(np.diff([best for best, _ in selection.progress]) >= 0)


def test_noise_scores_high_as_published_and_the_held_out_figure_shows_it():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 160)))
    selection = select(table, method="paper", options={"paper": {"most": 10}})
    assert min(each.r for each in selection.sets) > 0.95
    assert {each.strength for each in selection.sets} == {"weak"}
    assert "None holds on held-out rows" in selection.verdict


def test_two_columns_are_too_few():
    with pytest.raises(TransectError, match="needs two inputs"):
        select(pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2))), method="paper")
