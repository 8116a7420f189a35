"""Every member and rule on 150 rows and on 200,000; tuning; conformal sets."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Perceptron, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import compare, percent, show, split, timed
from mcs_cli import Ensemble, fuse
from mcs_cli.experiment.comparisons import rule_names
from mcs_cli.registry.catalog import CATALOG

PEERS = {
    "logistic": [LogisticRegression()],
    "naive-bayes": [GaussianNB()],
    "knn": [KNeighborsClassifier()],
    "svm": [SVC()],
    "lssvm": [Nystroem(n_components=600), RidgeClassifier(0.1)],
    "forest": [RandomForestClassifier()],
    "perceptron": [Perceptron(max_iter=10, tol=None)],
    "tree": [DecisionTreeClassifier()],
}
FEWER_ROWS = {
    "svm": 10_000,
    "knn": 50_000,
    "lssvm": 20_000,
    "forest": 20_000,
    "evidential-knn": 50_000,
    "evidential-net": 50_000,
    "boosting": 20_000,
}  # for the peer's sake


def members() -> None:
    def measure(model: Any, parts: list) -> tuple[float, float]:
        x, test, y, truth = parts
        seconds, labels = timed(lambda: model.fit(x, y).predict(test), 0.1)
        return seconds, percent(labels, truth)

    rows = []
    for name in CATALOG["member"]:
        if name == "text":  # which has a benchmark of its own
            continue
        for size in (150, FEWER_ROWS.get(name, 200_000)):
            parts = split(f"made-{size}")
            ours = measure(Ensemble(name, "single"), parts)
            row = [name, size, 1e3 * ours[0], ours[1]]
            if name in PEERS:
                peer = measure(make_pipeline(StandardScaler(), *PEERS[name]), parts)
                row += [1e3 * peer[0], peer[1], peer[0] / ours[0]]
            rows.append(row)
    header = ["member", "rows", "mcs, ms", "mcs, %", "peer, ms", "peer, %", "ratio"]
    show(
        "Members through the estimator against a scikit-learn pipeline: fit and predict",
        header,
        rows,
    )


def rules() -> None:
    rng, times = np.random.default_rng(0), {name: [] for name in rule_names() if name != "oracle"}
    for size in (150, 50_000):
        truth = rng.integers(5, size=size)
        supports = rng.dirichlet(np.ones(5), (10, size)) + 0.3 * np.eye(5)[truth]
        for name, found in times.items():
            work = partial(fuse, supports, name, known=supports[:, :20_000], truth=truth[:20_000])
            found.append(1e3 * timed(work, 0.05)[0])
    rows = [[name, *found] for name, found in times.items()]
    show(
        "Rules through fuse(), 10 members and 5 classes",
        ["rule", "150 rows, ms", "50,000 rows, ms"],
        rows,
    )


def tuning() -> None:
    grids = {
        "svm": ({"C": [0.3, 3, 30], "gamma": [0.01, 0.05, 0.25]}, SVC(), {}),
        "bp": (
            {"hidden": [4, 8, 16], "decay": [0.1, 1, 10]},
            MLPClassifier(activation="tanh", solver="lbfgs", max_iter=100, random_state=0),
            {"hidden": "hidden_layer_sizes", "decay": "alpha"},
        ),
    }
    rows = []
    for member, (grid, peer, renamed) in grids.items():
        search = GridSearchCV(peer, {renamed.get(key, key): values for key, values in grid.items()})
        for name in ("wine", "digits", "made-2000"):
            x, test, y, truth = split(name)
            ours, theirs = (
                timed(partial(_predicted, model, x, y, test), 0)
                for model in (Ensemble([{"name": member, "tune": grid}]), search)
            )
            scores = (percent(labels, truth) for _, labels in (ours, theirs))
            rows.append((f"{member}, {name}", ours[0], theirs[0], *scores))
    compare("Tuning over a grid of nine in five folds against GridSearchCV, one core", rows)


def _predicted(model: Any, x: np.ndarray, y: np.ndarray, test: np.ndarray) -> np.ndarray:
    return model.fit(x, y).predict(test)


def conformal_sets() -> None:
    from mapie.classification import CrossConformalClassifier

    rows = []
    for name in ("vehicle", "vowel", "made-2000"):
        found = []
        for x, test, y, truth in (split(name, seed) for seed in range(10)):
            ours = Ensemble(["logistic"], decide={"coverage": 0.9}).fit(x, y).predict_set(test)
            peer = CrossConformalClassifier(LogisticRegression(), 0.9, "lac", 5, random_state=0)
            theirs = peer.fit_conformalize(x, y).predict_set(test)[1][:, :, 0]
            found.append(
                [[s[np.arange(len(s)), truth].mean(), s.sum(1).mean()] for s in (ours, theirs)]
            )
        rows.append([name, *np.mean(found, axis=0).ravel()])
    header = ["dataset", "mcs, coverage", "mcs, size", "MAPIE, coverage", "MAPIE, size"]
    show("Sets at a coverage of 0.9 against MAPIE's, over ten splits", header, rows)
