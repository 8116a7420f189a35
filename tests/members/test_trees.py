"""Trees and forests: their supports, and the least number of rows in a leaf."""

from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import ROOT, blobs, write
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from mcs_cli import Ensemble, ForestClassifier
from mcs_cli.data.features import Features
from mcs_cli.io.dataframes import features_from_dataframe
from mcs_cli.members.preparation import prepare
from mcs_cli.members.trees import check_trees, leaf_sums
from mcs_cli.members.trees.distinct import without_thin_leaves
from mcs_cli.members.trees.lightgbm_text import read_trees
from mcs_cli.system.model_file import SavedModel


@pytest.mark.parametrize(
    ("extra", "peer"), [(False, RandomForestClassifier), (True, ExtraTreesClassifier)]
)
def test_a_forest_gives_the_supports_of_scikit_learns(extra, peer):
    x, y = blobs([200, 200, 200], features=9, spread=5)
    ours = ForestClassifier(extra=extra, trees=1000).fit(x[::2], y[::2]).predict_proba(x[1::2])
    theirs = peer(400, random_state=0).fit(x[::2], y[::2]).predict_proba(x[1::2])
    assert np.abs(ours - theirs).mean() < 0.03


@pytest.mark.parametrize("member", ["c45", "tree"])
def test_a_small_pure_leaf_keeps_its_say_among_many_classes(member):
    y = np.repeat(np.arange(10), 4)
    found = Ensemble(member, "single").fit(y[:, None], y).predict_proba([[0]])
    assert found[0, 0] == pytest.approx((4 + 2 / 10) / (4 + 2))


def rows_by_leaf(trees, features):
    """For each leaf of each tree, how many of these rows reach it."""
    leaves = np.flatnonzero(trees["tests"] < 0)
    counted = trees | {"links": trees["links"].copy(), "cuts": trees["cuts"].copy()}
    counted["links"][leaves] = 1
    counted["cuts"][leaves] = np.arange(len(leaves))
    counts = []
    for first in range(0, len(leaves), 5000):  # each leaf of a block becomes a class of its own
        places = np.arange(len(leaves)) - first
        inside = (places >= 0) & (places < 5000)
        counted["labels"] = np.where(inside, places, 0).astype(np.int16)
        counted["values"] = inside.astype(np.float32)
        counted["classes"] = inside.sum()
        counts.extend(leaf_sums(counted, features).sum(axis=0))
    return np.array(counts)


@pytest.mark.parametrize("rows", [200, 700, 2100])
def test_no_leaf_of_the_default_model_rests_on_under_three_distinct_rows(mcs, rows):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows * 4 // 5, 3)).round(3)
    # More colours would become shares, which differ between a row in training and after it.
    distinct = pd.DataFrame(x).add_prefix("x").assign(colour=rng.choice(list("abcd"), len(x)))
    distinct["weight"] = np.where(rng.random(len(x)) < 0.05, 30, 1)
    distinct["label"] = (x[:, 0] > 0) ^ (rng.random(len(x)) < 0.05)
    pd.concat([distinct, *[distinct[: rows // 20]] * 4]).to_csv("t.csv", index=False)
    spec = yaml.safe_load((ROOT / "configs/recommended.yaml").read_text("utf-8"))
    method = spec["methods"]["recommended"] | {"fusion": "mean"}  # which keeps every member
    spec = {"dataset": {"path": "t.csv", "weight": "weight"}, **method}
    mcs("fit", "t.csv", "--spec", write("s.yaml", yaml.dump(spec)), "--out", "m", "--no-estimate")

    saved = SavedModel.load(Path("m"))
    features = features_from_dataframe(distinct, saved.schema, True, set())
    models = [model for member in saved.system.members for model in member["models"]]
    forests = [model for model in models if "roots" in model["state"]]
    assert len(forests) >= 10
    for model in forests:
        assert rows_by_leaf(model["state"], prepare(model, features)).min() >= 3


def test_undoing_thin_leaves_changes_only_what_those_leaves_rows_get():
    x, y = blobs([150, 150], spread=5)
    features = Features(np.column_stack([x, np.arange(300) % 7]), np.array([0, 0, 0, 0, 7]))
    settings = {"objective": "binary", "min_data_in_leaf": 1, "min_data_per_group": 1}
    data = lightgbm.Dataset(features.values, y, categorical_feature=[4])
    booster = lightgbm.train(settings | {"verbosity": -1, "num_threads": 1}, data, 1)
    leaf = booster.predict(features.values, pred_leaf=True).ravel()
    sizes = np.bincount(leaf)
    before = read_trees(booster.model_to_string(), 2)
    after = without_thin_leaves(before, sizes, 3, features.levels)
    check_trees(after, features.levels)
    assert sizes.min() < 3 <= rows_by_leaf(after, features).min()
    assert len(after["values"]) == np.sum(after["tests"] < 0)
    moved = np.abs(leaf_sums(after, features) - leaf_sums(before, features))[:, 1]
    assert (moved <= 0.4 * 4 / sizes[leaf]).all()  # values span 0.4, and few rows join a leaf
