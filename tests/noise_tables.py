"""Tables whose labels are noise, so that any skill on them is a leak."""

import json
import re

import numpy as np
import pandas as pd
from helpers import write

NOISE_ROWS = 300
FOREST = {"name": "forest", "trees": 20}


def noise(rows=NOISE_ROWS, seed=0, **columns):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(3), columns=list("abc"))
    return frame.assign(label=rng.choice(["no", "yes"], rows)).assign(**columns)


def saved(frame, name="t.csv"):
    frame[[*frame.columns.drop("label"), "label"]].to_csv(name, index=False)
    return name


def fit(mcs, frame, *options, member=FOREST, status=0):
    spec = write("spec.yaml", json.dumps({"member": member}))
    return mcs("fit", saved(frame), "--spec", spec, "--out", "m.mcs", *options, status=status)


def accuracies(printed):
    """The first figure of each line of an estimate."""
    lines = printed.split("\n\n")[1].splitlines()[2:]
    return [float(re.search(r"([\d.]+) ±", line)[1]) for line in lines]
