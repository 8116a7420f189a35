"""A member written as one function. Like k-NN, it keeps its rows and works when it predicts."""

from typing import TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, non_negative_scores, normalise
from mcs_cli.data.encoding import Encoding, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.evidence.mass_function import MassFunction
from mcs_cli.members.member import Member, Sample
from mcs_cli.registry.from_function import FromFunction


class KeptRows(TypedDict):
    """The training rows, with their features encoded as points (row, input)."""

    encoding: Encoding
    points: Array
    labels: Array
    weights: Array
    seed: int


class FunctionMember(FromFunction, Member[KeptRows]):
    """Calls a user's function with those of the `inputs` that its parameters name."""

    inputs = ("features", "known_features", "truth", "weights", "rng")
    keeps_rows = True

    def fit(self, sample: Sample) -> KeptRows:
        if self.asks_for("weights"):
            rows = sample.nonzero_rows()
        else:
            rows = sample.repeated()
        encoding = fit_encoding(rows.features)
        points = encode(encoding, rows.features)
        return KeptRows(
            encoding=encoding,
            points=points,
            labels=rows.labels,
            weights=rows.weights,
            seed=rows.seed,
        )

    def predict_proba(self, state: KeptRows, features: Features) -> Array | MassFunction:
        result = self.call_with_inputs(
            features=lambda: encode(state["encoding"], features).astype(float),
            known_features=lambda: state["points"].astype(float),
            truth=lambda: state["labels"],
            weights=lambda: state["weights"],
            rng=lambda: np.random.default_rng(state["seed"]),
        )
        if isinstance(result, MassFunction):
            return result
        classes = int(state["labels"].max()) + 1
        meaning = "one MassFunction or scores (rows, classes)"
        scores = self.checked_array(result, meaning, (len(features), classes))
        return normalise(non_negative_scores(scores))
