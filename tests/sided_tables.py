"""Tables of 80 rows whose classes alternate, with columns of a test's choosing."""

import numpy as np
import pandas as pd
from helpers import table, write

SIDE = np.arange(80) % 2
NOISE = np.random.default_rng(0).normal(size=80).round(4)


def sided_table(name="t.csv", labels=None, sep=",", **columns):
    labels = np.array(["no", "yes"])[SIDE] if labels is None else labels
    pd.DataFrame({**columns, "noise": NOISE, "y": labels}).to_csv(name, index=False, sep=sep)
    return name


def fit_logistic(mcs, data, *options):
    spec = write("s.yaml", "member: logistic")
    return mcs("fit", data, "--spec", spec, "--out", "m.mcs", *options)


def predictions(mcs, text, *options):
    return table(mcs("predict", "m.mcs", write("new.csv", text), *options).out)
