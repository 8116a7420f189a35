"""Support vector machines: fitted by scikit-learn's libsvm, and kept as plain arrays."""

import functools
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, State, normalise, one_hot
from mcs_cli.core.bounds import Count, Positive
from mcs_cli.data.encoding import Scale, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.folds import deal
from mcs_cli.members.kernel_machine import default_gamma, expansion, fit_sharpness
from mcs_cli.members.member import Member, Sample

CALIBRATION_ROWS = 1500


@dataclass(kw_only=True, eq=False)
class SVM(Member):
    """One SVM per pair of classes, with supports calibrated on held-out rows."""

    kernel: Annotated[Literal["rbf", "linear"], "Gaussian or linear"] = "rbf"
    C: Annotated[Positive, "the cost of a margin error"] = 1.0
    gamma: Annotated[Positive | None, "the kernel's width; by default 1 / summed variance"] = None
    scale: Annotated[Scale, "standard scores, or the range [0, 1]"] = "standard"
    max_rows: Annotated[Count | None, "train on a sample of this many rows"] = None

    def train(self, sample: Sample) -> State:
        sample = sample.drawn(self.max_rows)
        encoding = fit_encoding(sample.table, self.scale)
        points = encode(encoding, sample.table)
        gamma = self.gamma or default_gamma(points)
        machine = self._fit(points, sample.labels, sample.counts, gamma)
        sharpness = self._calibrate(sample.drawn(CALIBRATION_ROWS), encoding, gamma)
        return {"encoding": encoding, "sharpness": sharpness, "classes": sample.classes, **machine}

    def apply(self, state: State, table: Features) -> Array:
        margins = _margins(state, encode(state["encoding"], table))
        return _coupled(state["sharpness"] * margins, state["classes"])

    def check(self, features: int, classes: int) -> None:
        limits.require(classes, limits.SVM_CLASSES, "classes for an svm", "use lssvm")

    def is_quadratic(self, rows: int, features: int) -> bool:
        return min(rows, self.max_rows or rows) > 15_000

    def _fit(self, points: Array, labels: Array, counts: Array, gamma: float) -> State:
        """Coefficients are (support vector, pair); a positive margin favours the pair's first."""
        from sklearn.svm import SVC

        svc = SVC(kernel=self.kernel, C=self.C, gamma=gamma, random_state=0)
        svc.fit(points, labels, sample_weight=counts)
        classes, owner = len(svc.classes_), labels[svc.support_]
        first, second = np.triu_indices(classes, 1)
        coefficients = (owner[:, None] == first) * svc.dual_coef_[second - 1].T
        coefficients += (owner[:, None] == second) * svc.dual_coef_[first].T
        sign = -1 if classes == 2 else 1  # scikit-learn turns the two-class case around
        machine = {"coefficients": sign * coefficients, "bias": sign * svc.intercept_}
        if self.kernel == "linear":
            return machine | {"coefficients": svc.support_vectors_.T @ machine["coefficients"]}
        return machine | {"centres": points[svc.support_], "gamma": gamma}

    def _calibrate(self, sample: Sample, encoding: State, gamma: float) -> float:
        points, labels = encode(encoding, sample.table), sample.labels
        folds = deal(labels, 3, sample.seed)
        folds[np.bincount(labels)[labels] == 1] = -1  # a one-row class is never held out
        margins = np.zeros((len(labels), sample.classes * (sample.classes - 1) // 2))
        for fold in np.unique(folds[folds >= 0]):
            rest = folds != fold
            machine = self._fit(points[rest], labels[rest], sample.counts[rest], gamma)
            margins[~rest] = _margins(machine, points[~rest])
        supports = functools.partial(_coupled, classes=sample.classes)
        return fit_sharpness(supports, margins[folds >= 0], labels[folds >= 0])


def _margins(machine: State, points: Array) -> Array:
    if "centres" not in machine:
        return points @ machine["coefficients"] + machine["bias"]
    sums = expansion(points, machine["centres"], machine["gamma"], machine["coefficients"])
    return sums + machine["bias"]


def _coupled(logits: Array, classes: int) -> Array:
    """Pairwise log-odds as class supports (Price et al. 1995): p = 1 / (1 + Σ odds against)."""
    first, second = (one_hot(side, classes) for side in np.triu_indices(classes, 1))
    odds = np.exp(logits.clip(-50, 50))
    return normalise(1 / (1 + (1 / odds) @ first + odds @ second))
