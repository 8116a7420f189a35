"""DESlib on stored outputs: each rule's seconds and labels, as JSON. It has a venv of its own."""

import json
import sys
import time

import numpy as np
from deslib import dcs, des
from deslib.des.probabilistic import DESKL, RRC
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans

STORED = dict(np.load(sys.argv[1]))
CLASSES = np.arange(STORED["known"].shape[2])
SUPPORTS = np.concatenate([STORED["known"], STORED["tested"]], axis=1)
VOTES = SUPPORTS.argmax(axis=2)
KEYS = np.concatenate([STORED["x"], STORED["test"]]) @ np.random.default_rng(0).random(
    STORED["x"].shape[1]
)
ORDER = KEYS.argsort()
ROWS = {}


def rows_of(x):
    """Found once for each batch, so that looking outputs up costs DESlib next to nothing."""
    key = (x.shape, x[0].tobytes(), x[-1].tobytes())
    if key not in ROWS:
        wanted = x @ np.random.default_rng(0).random(x.shape[1])
        ROWS[key] = ORDER[np.searchsorted(KEYS[ORDER], wanted - 1e-11)]
    return ROWS[key]


class Stored(ClassifierMixin, BaseEstimator):
    def __init__(self, member):
        self.member, self.classes_ = member, CLASSES

    def fit(self, x, y):
        return self

    def predict(self, x):
        return VOTES[self.member, rows_of(x)]

    def predict_proba(self, x):
        return SUPPORTS[self.member, rows_of(x)]


FIRST = {"selection_method": "best"}
RULES = {
    "{name: ola, ties: first}": (dcs.OLA, FIRST),
    "{name: lca, ties: first}": (dcs.LCA, FIRST),
    "{name: mla, ties: first}": (dcs.MLA, FIRST),
    "{name: rank, ties: first}": (dcs.Rank, FIRST),
    "{name: a-priori, ties: first, tolerance: 0.0}": (dcs.APriori, FIRST),
    "{name: a-posteriori, ties: first, tolerance: 0.0}": (dcs.APosteriori, FIRST),
    "{name: mcb, ties: first, tolerance: 0.0}": (dcs.MCB, FIRST),
    "knora-e": (des.KNORAE, {}),
    "knora-u": (des.KNORAU, {}),
    "knop": (des.KNOP, {}),
    "des-p": (des.DESP, {}),
    "des-knn": (des.DESKNN, {}),
    "des-clustering": (des.DESClustering, {"clustering": KMeans(5, n_init=1, random_state=0)}),
    "des-rrc": (RRC, {}),
    "des-kl": (DESKL, {}),
    "des-mi": (des.DESMI, {}),
    "meta-des": (des.METADES, {}),
    "{name: knora-u, frienemy: true}": (des.KNORAU, {"DFP": True}),
    "{name: des-p, weighting: true}": (des.DESP, {"mode": "hybrid"}),
}

found = {}
for name, (kind, options) in RULES.items():
    times = []
    while sum(times) < 0.3 and len(times) < 3:
        start = time.perf_counter()
        rule = kind([Stored(member) for member in range(len(SUPPORTS))], **options)
        labels = rule.fit(STORED["x"], STORED["y"]).predict(STORED["test"])
        times.append(time.perf_counter() - start)
    found[name] = [min(times), labels.tolist()]
print(json.dumps(found))
