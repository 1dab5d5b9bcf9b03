import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file, exactly as given."""

    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def plots():
    """A clean table with a category, a date, two measurements and a count."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "site": rng.choice(["Brno", "Plzeň", "Žďár nad Sázavou"], 30),
            "day": pd.date_range("2024-01-05", periods=30, freq="9D"),
            "teplota °C": rng.normal(3, 8, 30).round(2),
            "plants": rng.integers(1, 40, 30),
            "mass": rng.uniform(900, 30_000, 30).round(1),
        }
    )


@pytest.fixture
def as_lists():
    """A Table as {name: values}, in the user's words, with None for missing."""
    return lambda table: {
        column.name: [None if np.isnan(value) else column.plain(value) for value in cells]
        for column, cells in zip(table.columns, table.values.T, strict=True)
    }


@pytest.fixture
def expected(plots):
    return plots.assign(day=plots["day"].dt.strftime("%Y-%m-%d")).to_dict("list")
