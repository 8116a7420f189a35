"""The evidential paper's table in scikit-learn, imbalanced-learn, pyds and joblib.

Usage: evidential_table.py REPEATS FILE...   It prints dataset,method,accuracy.
"""

import functools
import itertools
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE, RandomOverSampler
from joblib import Parallel, delayed
from pyds import MassFunction
from sklearn.model_selection import train_test_split
from sklearn.neighbors import NearestNeighbors
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler


def net(x: np.ndarray, y: np.ndarray, seed: int) -> Pipeline:
    width = round((x.shape[1] + len(set(y))) ** 0.5) + 5
    mlp = MLPClassifier([width], "tanh", solver="lbfgs", alpha=1, max_iter=100, random_state=seed)
    return make_pipeline(StandardScaler(), mlp).fit(x, y)


def evidential_net(x: np.ndarray, y: np.ndarray, seed: int) -> Pipeline:
    sets = 1 << y
    for a, b in itertools.combinations(np.unique(y), 2):
        rows = np.flatnonzero((y == a) | (y == b))
        near = NearestNeighbors(n_neighbors=5).fit(x[rows]).kneighbors(return_distance=False)
        sets[rows[(y[rows][near] != y[rows, None]).sum(axis=1) >= 3]] |= 1 << a | 1 << b
    wanted = {
        label: max(6, count)
        for label, count in zip(*np.unique(sets, return_counts=True), strict=True)
    }
    x, sets = RandomOverSampler(sampling_strategy=wanted, random_state=seed).fit_resample(x, sets)
    return net(*SMOTE(random_state=seed).fit_resample(x, sets), seed)


def masses(sets: np.ndarray, outputs: np.ndarray) -> list[MassFunction]:
    focal = [frozenset(i for i in range(8) if mask >> i & 1) for mask in sets]
    return [MassFunction(dict(zip(focal, row, strict=True))) for row in outputs]


def yager(a: MassFunction, b: MassFunction, frame: frozenset) -> MassFunction:
    both = a.combine_conjunctive(b, normalization=False)
    both[frame] += both.pop(frozenset(), 0)
    return both


def murphy(sources: tuple[MassFunction, ...]) -> MassFunction:
    mean = sum(sources[1:], sources[0]) * (1 / len(sources))
    return mean.combine_conjunctive([mean] * (len(sources) - 1))


def decide(combined: MassFunction) -> int:
    shares = combined.pignistic()
    return min(max(shares, key=shares.get))


def trial(x: np.ndarray, y: np.ndarray, seed: int) -> dict[str, float]:
    warnings.simplefilter("ignore")
    x, test, y, truth = train_test_split(x, y, test_size=0.4, stratify=y, random_state=seed)
    scaler, rng = MinMaxScaler().fit(x), np.random.default_rng(seed)
    x, test = scaler.transform(x), scaler.transform(test)
    plain = functools.cache(lambda block: net(x[:, block], y, seed))
    right = functools.cache(lambda block: plain(block).predict(x[:, block]) == y)
    orders = [rng.permutation(x.shape[1]) for _ in range(30)]
    blocks = max(
        ([tuple(sorted(order[i : i + 3])) for i in range(0, len(order), 3)] for order in orders),
        key=lambda cut: np.mean([right(a) != right(b) for a, b in itertools.combinations(cut, 2)]),
    )
    nets = {block: evidential_net(x[:, block], y, seed) for block in blocks}
    rows = list(
        zip(
            *(masses(n.classes_, n.predict_proba(test[:, b])) for b, n in nets.items()), strict=True
        )
    )
    supports = np.array([plain(block).predict_proba(test[:, block]) for block in blocks])
    fold = functools.partial(yager, frame=frozenset(y.tolist()))
    votes = np.eye(supports.shape[2])[supports.argmax(axis=2)].sum(axis=0)
    labels = {
        "MNE-DS": [decide(row[0].combine_conjunctive(row[1:])) for row in rows],
        "MNE-Yager": [decide(functools.reduce(fold, row)) for row in rows],
        "MNE-Mur": [decide(murphy(row)) for row in rows],
        "MaVot": (votes + supports.mean(axis=0) / 2).argmax(axis=1),
        "BBBA": supports.prod(axis=0).argmax(axis=1),
    }
    return {method: np.mean(truth == found) for method, found in labels.items()}


if __name__ == "__main__":
    with Parallel(-1) as parallel:
        for path in map(Path, sys.argv[2:]):
            table = pd.read_csv(path)
            x, y = table.iloc[:, :-1].to_numpy(), pd.factorize(table.iloc[:, -1])[0]
            trials = parallel(delayed(trial)(x, y, seed) for seed in range(int(sys.argv[1])))
            for method, accuracy in pd.DataFrame(trials).mean().items():
                print(f"{path.stem},{method},{accuracy}")
