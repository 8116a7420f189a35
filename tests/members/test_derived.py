"""`derived: true`: columns that are worked out from others, on the training rows alone."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score

from mcs_cli import Ensemble, InputError, load, run
from mcs_cli.core import archive
from mcs_cli.data.derived import fit_derived, with_derived
from mcs_cli.data.features import Features
from mcs_cli.data.folds import BareRows
from mcs_cli.members import boosting

DERIVED = {"name": "logistic", "derived": True}


def products(rows=600, seed=0):
    """The class is the sign of a product, which no plane separates."""
    x = np.random.default_rng(seed).normal(size=(rows, 4))
    return x, x[:, 0] * x[:, 1] > 0


def pairs(rows=1500, seed=0):
    """The class is a random function of two categories."""
    codes = np.random.default_rng(seed).integers(6, size=(rows, 3))
    label_of_pair = np.random.default_rng(0).integers(2, size=(6, 6))
    return pd.DataFrame(np.array(list("pqrstu"))[codes]), label_of_pair[codes[:, 0], codes[:, 1]]


@pytest.mark.parametrize("made", [products, pairs])
def test_a_linear_member_sees_how_columns_act_together(made):
    assert Ensemble("logistic").fit(*made()).score(*made(seed=1)) < 0.8
    model = Ensemble(DERIVED).fit(*made())
    new, truth = made(seed=1)
    assert model.score(new, truth) > 0.95
    model.save("m.mcs")
    assert_array_equal(load("m.mcs").predict_proba(new), model.predict_proba(new))


def test_the_arithmetic_is_the_sum_difference_product_and_ratio():
    values = np.array([[6, 3], [1, 0], [np.nan, 2], [2, 8]], float)
    rows = BareRows(np.array([0, 1, 0, 1]))
    derived, _ = fit_derived(Features.of_numbers(values), rows, np.array([0, 1]))
    found = with_derived(derived, Features.of_numbers(values[:3])).values
    assert_array_equal(found[:, 2:6], [[9, 3, 18, 2], [1, 1, 0, np.nan], [np.nan] * 4])


def noise(rows=1200):
    rng = np.random.default_rng(0)
    features = Features(rng.integers(15, size=(rows, 2)).astype(float), np.array([15, 15]))
    return features, rng.integers(2, size=rows)


def test_a_training_row_s_shares_do_not_know_its_label():
    features, labels = noise()
    derived, out_of_fold = fit_derived(features, BareRows(labels), np.array([0, 1]))

    def best_area(columns):
        return max(abs(roc_auc_score(labels, column) - 0.5) for column in columns.values.T)

    assert best_area(out_of_fold) < 0.06
    assert best_area(with_derived(derived, features)) > 0.15


def test_only_combinations_of_three_training_rows_are_kept():
    features, labels = noise(500)
    weights = (np.arange(500) < 400).astype(float)
    derived, prepared = fit_derived(features, BareRows(labels, weights=weights), np.array([0, 1]))
    common_pairs = (pd.DataFrame(features.values[:400]).value_counts() >= 3).sum()
    assert len(derived["keys"]) == 15 + 15 + common_pairs
    assert_allclose(prepared.values[400:], with_derived(derived, features).values[400:])


def test_columns_are_derived_once_a_fold_for_all_members(monkeypatch):
    ranked = []
    rank_columns = boosting.rank_columns
    monkeypatch.setattr(
        boosting, "rank_columns", lambda sample: ranked.append(1) or rank_columns(sample)
    )
    members = [DERIVED, {"name": "tree", "derived": True}, {"name": "boosting", "derived": True}]
    Ensemble(members, "folds").fit(*products(200))
    assert len(ranked) == 5


def test_it_can_be_tuned_and_swept():
    tuned = Ensemble({"name": "logistic", "tune": {"derived": [False, True]}}).fit(*products())
    assert tuned.score(*products(seed=1)) > 0.95

    x, y = products()
    pd.DataFrame(x).add_prefix("x").assign(label=y).to_csv("t.csv", index=False)
    spec = {"dataset": "t.csv", "member": "logistic", "sweep": {"member.derived": [False, True]}}
    plain, derived = run(spec, jobs=1, repeats=1).summary["mean"]
    assert plain < 0.7 < 0.95 < derived


@pytest.mark.parametrize(
    ("member", "message"),
    [
        ({"name": "text", "derived": True}, "reads its columns as they are; remove `derived`"),
        ({"name": "bp", "derived": "yes"}, "`derived` is true or false"),
    ],
)
def test_it_is_refused_where_it_has_no_meaning(member, message):
    with pytest.raises(InputError, match=message):
        Ensemble(member).fit(*products())


@pytest.mark.parametrize("part", ["pairs", "triples", "combined", "starts", "replaced"])
def test_a_file_that_derives_from_columns_that_do_not_exist_is_refused(part):
    x, y = pairs(300)
    numbers = pd.DataFrame(products(300)[0] + y[:, None]).add_prefix("x")
    Ensemble(DERIVED).fit(x.add_prefix("c").join(numbers), y).save("m.mcs")
    content = archive.read(Path("m.mcs"))
    content["members"][0]["models"][0]["derived"][part] += 1000
    archive.write(Path("m.mcs"), content)
    with pytest.raises(InputError, match="is damaged"):
        load("m.mcs")


def test_ratios_of_rotated_columns_are_the_same_for_a_row_alone():
    x, y = products(200)
    x = np.column_stack([x, x.sum(axis=1), x[:, 0] - x[:, 1]])
    model = Ensemble({"name": "naive-bayes", "derived": True}, {"name": "rotation", "size": 3})
    together = model.fit(x, y).predict_proba(x[:20])
    alone = [model.predict_proba(row[None])[0] for row in x[:20]]
    assert_allclose(alone, together, atol=1e-7)
