"""Members that scikit-learn, or any library in its style, trains and applies."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from mcs_cli.core.arrays import Array, State, normalise, one_hot
from mcs_cli.core.bounds import Count
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.members.member import Member, Sample

QUADRATIC = ("SVC", "NuSVC", "GaussianProcessClassifier", "LabelPropagation", "LabelSpreading")
NEED_NON_NEGATIVE = ("MultinomialNB", "ComplementNB")


class Wrapping(Member):
    """Hands an estimator complete, scaled numbers, and reads supports back."""

    def estimator(self) -> Any:
        raise NotImplementedError

    def train(self, sample: Sample) -> State:
        rows, estimator = sample.repeated(), self.estimator()
        if getattr(estimator, "random_state", 0) is None:
            estimator.random_state = sample.seed
        scale: Any = "range" if type(estimator).__name__ in NEED_NON_NEGATIVE else "standard"
        encoding = fit_encoding(rows.table, scale)
        estimator.fit(encode(encoding, rows.table).astype(float), rows.labels)
        return {"encoding": encoding, "estimator": estimator, "classes": sample.classes}

    def apply(self, state: State, table: Features) -> Array:
        estimator, inputs = state["estimator"], encode(state["encoding"], table).astype(float)
        if not hasattr(estimator, "predict_proba"):
            return one_hot(np.ravel(estimator.predict(inputs)).astype(int), state["classes"])
        supports = np.asarray(estimator.predict_proba(inputs), float)
        if supports.shape != (len(table), state["classes"]):
            raise ValueError(f"predict_proba gave the shape {supports.shape}, not (rows, classes)")
        if not (np.isfinite(supports).all() and supports.min() >= 0):
            raise ValueError("predict_proba gave NaN, infinite or negative values")
        return normalise(supports)


@dataclass(eq=False)
class Foreign(Wrapping):
    """A classifier given by its dotted name, or as an instance from Python."""

    kind: type
    options: dict[str, Any]

    def estimator(self) -> Any:
        from sklearn.base import clone

        return self.kind(**{key: clone(value, safe=False) for key, value in self.options.items()})

    def is_quadratic(self, rows: int, features: int) -> bool:
        return self.kind.__name__ in QUADRATIC and rows > 10_000


@dataclass(kw_only=True, eq=False)
class CART(Wrapping):
    """scikit-learn's decision tree."""

    criterion: Annotated[Literal["gini", "entropy"], "what a split reduces"] = "gini"
    max_depth: Annotated[Count | None, "levels at most"] = None
    min_samples_leaf: Annotated[Count, "rows in a leaf at least"] = 1

    def estimator(self) -> Any:
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier(
            criterion=self.criterion,
            max_depth=self.max_depth,
            min_samples_leaf=self.min_samples_leaf,
        )
