"""A trainer that fits nothing, so that a test can see what a pool gives each member."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from helpers import labelled

from mcs_cli.members.member import Sample
from mcs_cli.pools.pool import Trainer


@dataclass(frozen=True, eq=False)
class StubTrainer(Trainer):
    answer: Callable | None = None  # from a member's index and the sample, to its supports
    generator: object = None  # in place of every member's own

    def rng(self, index, purpose="rows"):
        return self.generator or super().rng(index, purpose)

    def fit(self, index, drawn=None, columns=None, projection=None):
        return {"index": index, "drawn": drawn, "columns": columns, "projection": projection}

    def predict_proba(self, member):
        return self.answer(member["index"], self.sample)


def stub_trainer(labels, weights=None, x=None, kinds=1, **stubs):
    """Unless `x` is given, a row's one feature is its position. So are its group and its time."""
    positions = np.arange(len(labels))
    rows = labelled(positions[:, None] if x is None else np.array(x), labels)
    weights = np.ones(len(labels)) if weights is None else np.array(weights, float)
    sample = Sample(rows.features, rows.labels, weights, rows.class_list, 0, positions, positions)
    return StubTrainer([None] * kinds, sample, rows, seed=0, **stubs)


def wrong_on(*rows_by_member):
    """An `answer` by which each member errs on its own list of rows, and on no others."""

    def answer(index, sample):
        is_wrong = np.isin(sample.times, rows_by_member[index])
        return np.eye(sample.classes)[(sample.labels + is_wrong) % sample.classes]

    return answer
