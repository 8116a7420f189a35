"""Every dynamic rule, selector and pool copes with awkward tables and with noise."""

import numpy as np
import pandas as pd
import pytest
from helpers import SIZED_POOLS, blobs
from numpy.testing import assert_allclose
from sklearn.metrics import balanced_accuracy_score

from mcs_cli import Ensemble
from mcs_cli.experiment.comparisons import rule_names
from mcs_cli.registry.catalog import CATALOG

DYNAMIC = [name for name in rule_names(("dynamic",)) if name not in ("oracle", "single-best")]
CHOICES = [
    *[{"fusion": {"name": name, "frienemy": True, "weighting": True}} for name in DYNAMIC],
    *[{"select": name} for name in CATALOG["select"]],
    *[{"pool": name} for name in SIZED_POOLS],
]


def ensemble(choice, size):
    pool = {"name": choice.get("pool", "bagging"), "size": size}
    return Ensemble("c45", **choice | {"pool": pool})


@pytest.mark.parametrize("choice", CHOICES, ids=str)
@pytest.mark.parametrize("size", [1, 6])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_categories_gaps_a_class_of_one_row_and_a_pool_of_one(choice, size):
    x, y = blobs([40, 25, 1])
    frame = pd.DataFrame(x).add_prefix("x").assign(colour=np.array(list("rgb"))[y])
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.1)
    model = ensemble(choice, size).fit(frame, y)
    assert_allclose(model.predict_proba(frame).sum(axis=1), 1)
    assert model.score(frame, y) > (0.75 if size > 1 else 0.3)


@pytest.mark.parametrize("choice", CHOICES, ids=str)
def test_nothing_is_found_in_noise(choice):
    x = np.random.default_rng(0).normal(size=(4200, 4))
    y = np.tile([0, 0, 0, 1], 1050)
    predicted = ensemble(choice, 5).fit(x[:200], y[:200]).predict(x[200:])
    assert balanced_accuracy_score(y[200:], predicted) == pytest.approx(0.5, abs=0.03)
