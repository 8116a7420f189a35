"""Runs in DESlib's own environment. Prints each rule's seconds and accuracy as JSON.

The members' outputs are looked up, so that only the rule is timed.
"""

import json
import statistics
import sys
import time

import numpy as np
from deslib.dcs import OLA
from deslib.des import KNORAE, KNORAU
from sklearn.base import BaseEstimator, ClassifierMixin

given = dict(np.load(sys.argv[1]))


class Recorded(ClassifierMixin, BaseEstimator):
    def __init__(self, index: int = 0) -> None:
        self.index = index
        self.classes_ = np.unique(given["y"])
        self.votes_ = {len(given[k][index]): given[k][index].argmax(1) for k in ("known", "tested")}

    def fit(self, x: np.ndarray, y: np.ndarray) -> "Recorded":
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.votes_[len(x)]


pool, found = [Recorded(index) for index in range(len(given["known"]))], {}
for name, rule in {"knora-e": KNORAE, "knora-u": KNORAU, "ola": OLA}.items():
    times = []
    for _ in range(6):
        start = time.perf_counter()
        labels = rule(pool, k=7, n_jobs=1).fit(given["x"], given["y"]).predict(given["test"])
        times.append(time.perf_counter() - start)
    found[name] = statistics.median(times[1:]), 100 * float((labels == given["truth"]).mean())
print(json.dumps(found))
