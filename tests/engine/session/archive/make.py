"""Write the archived session of a new format version, and what it must give in later ones."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import transect
from transect.session.hdf5 import VERSION

rng = np.random.default_rng(0)
table = pd.DataFrame(
    {"dose": rng.uniform(0, 9, 90).round(2), "site": rng.choice(["a", "b", "c"], 90)}
)
table["gain"] = (np.sqrt(table.dose) + (table.site == "b") + rng.normal(0, 0.1, 90)).round(2)
table["cured"] = np.where(table.gain > 2.3, "yes", "no")

session = transect.explore(table[:70], ["gain", "cured"], members=6, holdout=table[70:])
session.record("slice", caption="Both inputs", options={"slice": {"resolution": 24}})
path = Path(__file__).with_name(f"version-{VERSION}.h5")
session.save(path)

rows = table[70:76]
expected = {
    "captions": [step.caption for step in session.timeline],
    "findings": {
        t["name"]: [f["text"] for f in t["findings"]] for t in session.summary()["targets"]
    },
    "rows": rows.to_dict("list"),
    "predictions": {t: session.predict(rows, target=t).to_dict("list") for t in session.targets},
}
path.with_suffix(".json").write_text(json.dumps(expected, indent=1) + "\n")
