"""C4.5, against Weka and on awkward weights and gaps."""

import numpy as np
import pytest
from helpers import blobs, dataset, labelled, reference, whole
from numpy.testing import assert_allclose

from mcs_cli import C45Classifier
from mcs_cli.data.features import ClassList, Features, LabelledRows
from mcs_cli.members.c45 import C45
from mcs_cli.members.member import Sample


@pytest.mark.parametrize(("name", "weka"), reference("c45")["datasets"].items())
def test_c45_grows_the_tree_that_weka_grows(name, weka):
    rows = dataset(name).rows
    tree = C45().fit(whole(rows))
    supports = C45().predict_proba(tree, rows.features)
    assert (len(tree["nodes"]), np.sum(tree["nodes"][:, 0] < 0)) == (weka["nodes"], weka["leaves"])
    clear = (supports >= supports.max(axis=1, keepdims=True) - 1e-9).sum(axis=1) == 1
    wrong_for_weka = np.isin(np.arange(len(supports)), weka["wrong_rows"])
    assert ((supports.argmax(axis=1) != rows.labels) == wrong_for_weka)[clear].all()


@pytest.mark.parametrize("name", ["glass", "labor", "breast-cancer", "australian"])
def test_a_bootstrap_as_weights_gives_the_tree_of_its_repeated_rows(name):
    rows = dataset(name).rows
    counts = np.random.default_rng(0).poisson(1, len(rows.labels)).astype(float)
    sample = Sample(rows.features, rows.labels, counts, rows.class_list, 0)
    weighted = C45().predict_proba(C45().fit(sample), rows.features)
    repeated = C45().predict_proba(C45().fit(sample.repeated()), rows.features)
    assert_allclose(weighted, repeated, atol=1e-6)


def test_a_missing_value_follows_every_branch_by_its_share():
    model = C45Classifier().fit(np.arange(12.0)[:, None], [0] * 9 + [1] * 3)
    found = model.predict_proba([[8.0], [8.4], [np.nan]])
    assert_allclose(found[:2], [[10 / 11, 1 / 11], [1 / 5, 4 / 5]])  # with Laplace's correction
    assert 0.65 < found[2, 0] < 0.75


def test_many_gaps_and_many_branches_make_the_workspace_grow():
    rng = np.random.default_rng(0)
    codes = rng.integers(20, size=(600, 3)).astype(float)
    labels = (codes.sum(axis=1) > 28).astype(int)
    codes[rng.random(codes.shape) < 0.5] = np.nan
    rows = LabelledRows(Features(codes, np.full(3, 20)), labels, ClassList.numbered(2))
    supports = C45().predict_proba(C45(prune=False).fit(whole(rows)), rows.features)
    assert_allclose(supports.sum(axis=1), 1, atol=1e-5)
    assert np.mean(supports.argmax(axis=1) == labels) > 0.7


def test_tiny_units_give_the_same_tree():
    x, y = blobs([60, 60], spread=4)
    sizes = [len(C45().fit(whole(labelled(x * unit, y)))["nodes"]) for unit in (1, 1e-9)]
    assert sizes[0] == sizes[1] > 1


def test_weights_too_small_for_float32_leave_no_empty_leaf():
    rng = np.random.default_rng(0)
    codes = rng.integers(4, size=(300, 12)).astype(float)
    weights = np.where(codes[:, 0] == 0, 1e-60, rng.random(300))
    features = Features(codes, np.full(12, 4))
    labels = np.nan_to_num(codes[:, 0]).astype(int)
    tree = C45().fit(
        Sample(features, labels, 3000 * weights / weights.sum(), ClassList.numbered(4), 0)
    )
    assert tree["counts"].sum(axis=1).min() > 0
    assert_allclose(C45().predict_proba(tree, features).sum(axis=1), 1)
