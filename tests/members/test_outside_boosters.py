"""LightGBM's, CatBoost's and XGBoost's own estimators as members."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import blobs, states, table, write
from sklearn.ensemble import BaggingClassifier

from mcs_cli import Ensemble, load

BOOSTERS = {
    "lightgbm": {"name": "lightgbm.LGBMClassifier", "n_estimators": 30, "min_data_per_group": 5},
    "catboost": {"name": "catboost.CatBoostClassifier", "iterations": 30, "learning_rate": 0.3},
    "xgboost": {"name": "xgboost.XGBClassifier", "n_estimators": 30},
}


def shops(rows=800):
    """The class is a set of towns, or a set of the shops' numbers. Some towns are missing."""
    rng = np.random.default_rng(0)
    town = rng.integers(40, size=rows)
    shop = rng.integers(6, size=rows)
    frame = pd.DataFrame({"size": rng.normal(size=rows), "town": [f"t{code}" for code in town]})
    frame["shop"] = 10 * shop
    frame.loc[::50, "town"] = None
    return frame, np.where((town % 2 == 0) | (shop == 3), "yes", "no")


@pytest.fixture(params=BOOSTERS)
def booster(request):
    pytest.importorskip(request.param)
    return BOOSTERS[request.param]


def test_a_booster_is_quiet_has_one_thread_and_gets_categories(booster, capfd):
    x, y = shops()
    model = Ensemble([booster]).fit(x[:600], y[:600])
    assert model.score(x[600:], y[600:]) > 0.9
    assert capfd.readouterr() == ("", "")
    state = states(model)[0]["state"]
    options = state["estimator"].get_params()
    assert options.get("n_jobs", options.get("thread_count")) == 1
    assert [known is not None for known in state["categories"]] == [False, True, False]


def test_a_boosters_own_options_win_and_a_nested_one_is_calmed_too(capfd):
    x, y = blobs([40, 40])
    own = Ensemble([lightgbm.LGBMClassifier(n_estimators=2, num_threads=2, verbosity=1)]).fit(x, y)
    assert states(own)[0]["state"]["estimator"].booster_.params["num_threads"] == 2
    assert "[LightGBM]" in capfd.readouterr().out
    nested = Ensemble([BaggingClassifier(lightgbm.LGBMClassifier(n_estimators=2), 2)]).fit(x, y)
    assert states(nested)[0]["state"]["estimator"].estimators_[0].n_jobs == 1
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("columns", [["town", "shop"], [1, 2]])
@pytest.mark.parametrize(
    ("library", "option"), [("lightgbm", "categorical_feature"), ("catboost", "cat_features")]
)
def test_a_boosters_list_of_categories_means_the_users_columns(mcs, library, option, columns):
    pytest.importorskip(library)
    x, y = shops()
    member = BOOSTERS[library] | {option: columns}
    categories = states(Ensemble([member]).fit(x, y))[0]["state"]["categories"]
    assert categories[2].tolist() == [0, 10, 20, 30, 40, 50]
    x.assign(label=y).to_csv("t.csv", index=False)
    write("s.yaml", yaml.dump({"dataset": "t.csv", "member": member, "protocol": "holdout"}))
    done = mcs("run", "s.yaml", "--repeats", 1, "--format", "csv")
    assert table(done.out)["mean"][0] > 0.9
    assert len(done.err.splitlines()) < 6
    distil = ("--distil", "{name: bp, augment: 50}", "--no-estimate")
    assert mcs("fit", "t.csv", "--spec", "s.yaml", "--out", "m.mcs", *distil).out.count("\n") < 6
    assert load("m.mcs").score(x, y) > 0.9
