"""Every member and rule on 150 rows and on 200,000, and the recommended system's accuracy."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import UNSEEN, data, percent, show, split, timed
from mcs_cli import Ensemble, fuse, run
from mcs_cli.data import bundled
from mcs_cli.experiment.comparisons import all_rules
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.registry.catalog import CATALOG

PEERS = {
    "logistic": [LogisticRegression()],
    "naive-bayes": [GaussianNB()],
    "knn": [KNeighborsClassifier()],
    "svm": [CalibratedClassifierCV(SVC(), ensemble=False)],
    "lssvm": [Nystroem(n_components=600), RidgeClassifier(0.1)],
    "forest": [RandomForestClassifier()],
    "tree": [DecisionTreeClassifier()],
}
FEWER_ROWS = {
    "svm": 10_000,
    "knn": 50_000,
    "lssvm": 20_000,
    "forest": 20_000,
}  # for the peer's sake


def members() -> None:
    def measure(model: Any, parts: list) -> tuple[float, float]:
        x, test, y, truth = parts
        seconds, labels = timed(lambda: model.fit(x, y).predict(test), 0.1)
        return seconds, percent(labels, truth)

    rows = []
    for name in CATALOG["member"]:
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
    rng, times = np.random.default_rng(0), {name: [] for name in all_rules() if name != "oracle"}
    for size in (150, 200_000):
        truth = rng.integers(5, size=size)
        supports = rng.dirichlet(np.ones(5), (10, size)) + 0.3 * np.eye(5)[truth]
        for name, found in times.items():
            work = partial(fuse, supports, name, known=supports[:, :20_000], truth=truth[:20_000])
            found.append(1e3 * timed(work, 0.05)[0])
    rows = [[name, *found] for name, found in times.items()]
    show(
        "Rules through fuse(), 10 members and 5 classes",
        ["rule", "150 rows, ms", "200,000 rows, ms"],
        rows,
    )


def recommended() -> None:
    system = SpecFile.read("recommended").data["methods"]["recommended"]
    methods = {"mcs": system, "forest": {"member": "sklearn.ensemble.RandomForestClassifier"}}
    spec = {"dataset": list(bundled.manifest()), "methods": methods}
    summary = run(
        spec | {"protocol": {"name": "kfold", "folds": 5, "repeats": 2}}, cache=False
    ).summary
    means = 100 * summary.pivot(index="dataset", columns="method", values="mean")[["mcs", "forest"]]
    rows = [*means.itertuples(), ("mean of the bundled sets", *means.mean())]
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for name in [*UNSEEN[:2], "made-2000"]:
        models = Ensemble(**system, n_jobs=-1), RandomForestClassifier(random_state=0, n_jobs=-1)
        rows.append(
            (name, *(100 * cross_val_score(m, *data(name), cv=folds).mean() for m in models))
        )
    show("The recommended system against a random forest", ["dataset", "mcs, %", "forest, %"], rows)
