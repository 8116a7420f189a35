"""Nets: training, the mayfly search, and predicting with a distilled one."""

from functools import partial

import numpy as np
from sklearn.base import clone
from sklearn.neural_network import MLPClassifier

from benchmarks.harness import SMALL, UNSEEN, compare, data, percent, race, split
from mcs_cli import BPClassifier, DirichletNetClassifier, Ensemble
from mcs_cli.core.arrays import Array
from mcs_cli.members.net_kernels import NetTraining
from mcs_cli.members.search.mayfly import ImprovedMayfly

Net = BPClassifier | DirichletNetClassifier


def training() -> None:
    _against_mlp("bp", BPClassifier())


def dirichlet() -> None:
    _against_mlp("dirichlet-net", DirichletNetClassifier())


def _against_mlp(member: str, net: Net) -> None:
    for title, names in {"small": SMALL, "large": ["magic", "satimage"], "unseen": UNSEEN}.items():
        rows = [_trained(net, name) for name in names]
        compare(f"{member} against MLPClassifier's fastest solver and dtype, {title} sets", rows)


def _trained(net: Net, name: str) -> tuple[str, float, float, float, float]:
    """The peer gets our width, decay and steps. Its accuracy is that of L-BFGS, its best solver."""

    def peer(ours: Net, rows: int, solver: str) -> MLPClassifier:
        state = ours.system_.members[0]["models"][0]["state"]
        return MLPClassifier(
            [state["shape"][1]], "tanh", solver=solver, alpha=ours.decay, batch_size=rows,
            learning_rate_init=0.05, max_iter=state["steps"], tol=0, n_iter_no_change=10**6,
            shuffle=False, random_state=0,
        )  # fmt: skip

    scores = []
    for seed in range(5):
        x, test, y, truth = split(name, seed)
        ours = clone(net).fit(x, y)
        models = ours, peer(ours, len(x), "lbfgs").fit(x, y)
        scores.append([percent(model.predict(test), truth) for model in models])
    peers = [
        partial(peer(ours, len(x), solver).fit, x.astype(dtype), y)
        for solver in ("lbfgs", "adam", "sgd")
        for dtype in (np.float32, np.float64)
    ]
    return name, *race(partial(clone(net).fit, x, y), *peers)[:2], *np.mean(scores, axis=0)


def mayfly() -> None:
    rows = [_searched(name) for name in ("vehicle", "iris", "digits")]
    compare("The mayfly search against the same with its fitness in batched NumPy", rows)


def _searched(name: str, hidden: int = 10) -> tuple[str, float, float, float, float]:
    x, y = data(name)
    classes, inputs = y.max() + 1, np.vstack([x.T, np.ones(len(x))]).astype(np.float32)
    net, cut = NetTraining(x, np.eye(classes)[y], hidden, 0), hidden * len(inputs)

    def batched(population: Array) -> Array:
        units = np.tanh(population[:, :cut].reshape(-1, len(inputs)) @ inputs)
        second = population[:, cut:].reshape(len(population), classes, hidden + 1)
        logits = second[:, :, :-1] @ units.reshape(len(population), hidden, -1) + second[:, :, -1:]
        return (logits[:, y, np.arange(len(y))] < logits.max(axis=1)).mean(axis=1)

    def search(fitness: object) -> float:
        rng = np.random.default_rng(0)
        return (
            100 - 100 * ImprovedMayfly().minimise(fitness, net.size, -1, 1, rng, np.float32).value
        )

    return name, *race(partial(search, net.error_rates), partial(search, batched))


def distilled() -> None:
    alike, teachers = [], []
    for name in ("iris", "glass", "vehicle", "magic", "satimage", *UNSEEN):
        x, test, y, truth = split(name)
        teacher = Ensemble("c45", {"name": "bagging", "size": 50}).fit(x, y)
        net = clone(teacher).set_params(distil="bp").fit(x, y)
        width = net.system_.members[0]["models"][0]["state"]["shape"][1]
        same = MLPClassifier([width], "tanh", solver="lbfgs", alpha=1, max_iter=100, random_state=0)
        for rows, peer in ((alike, same.fit(x, y)), (teachers, teacher)):
            *seconds, ours, theirs = race(partial(net.predict, test), partial(peer.predict, test))
            rows.append((name, *seconds, percent(ours, truth), percent(theirs, truth)))
    compare("Predicting with a distilled net against an MLPClassifier of the same width", alike)
    compare("Predicting with a distilled net against its teacher, 50 bagged c45 trees", teachers)
