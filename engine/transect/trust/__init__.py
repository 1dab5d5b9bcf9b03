"""How far to believe a model: held-out rows, intervals and support by data."""
