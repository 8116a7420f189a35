"""The field's comparison with DESlib: deslib_study.py REPEATS DATA.npz... prints mean accuracies.

DESlib's examples calibrate each perceptron by cross-validation. A softmax is several times cheaper,
so that is what this peer gets.
"""

import json
import sys
import warnings

import numpy as np
from deslib import dcs, des
from deslib.des.probabilistic import DESKL, RRC
from joblib import Parallel, delayed
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import Perceptron
from sklearn.model_selection import train_test_split

RULES = [
    *(dcs.OLA, dcs.LCA, dcs.MLA, dcs.Rank, dcs.APriori, dcs.APosteriori, dcs.MCB),
    *(des.KNORAE, des.KNORAU, des.KNOP, des.DESP, des.DESKNN, des.DESClustering),
    *(RRC, DESKL, des.DESMI, des.METADES),
]


class SoftPerceptron(Perceptron):
    def predict_proba(self, x):
        margins = self.decision_function(x)
        if margins.ndim == 1:
            margins = np.column_stack([np.zeros(len(margins)), margins])
        return softmax(margins, axis=1)


def accuracies(path, seed):
    """Each rule's accuracy on one split."""
    warnings.simplefilter("ignore")
    with np.load(path) as stored:
        x, y = stored["x"], stored["y"]
    x, test, y, truth = train_test_split(x, y, test_size=1 / 4, stratify=y, random_state=seed)
    x, held, y, known = train_test_split(x, y, test_size=1 / 3, stratify=y, random_state=seed)
    pool = BaggingClassifier(SoftPerceptron(), n_estimators=100, random_state=seed).fit(x, y)
    scores = []
    for rule in RULES:
        options = {}
        if rule is des.DESClustering:
            options["clustering"] = KMeans(5, n_init=1, random_state=seed)
        scores.append(rule(pool, random_state=seed, **options).fit(held, known).score(test, truth))
    return scores


repeats, *paths = sys.argv[1:]
splits = [(path, seed) for path in paths for seed in range(int(repeats))]
scores = Parallel(n_jobs=-1)(delayed(accuracies)(*split) for split in splits)
means = np.mean(scores, axis=0).tolist()
print(json.dumps({rule.__name__: mean for rule, mean in zip(RULES, means, strict=True)}))
