"""Members that see one view each, in runs, estimators and saved models."""

import json

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import blobs, flat, table, write
from sklearn.naive_bayes import GaussianNB

import mcs_cli
from mcs_cli import Ensemble, InputError

X, Y = blobs([40, 30, 20], features=6, spread=3)
X = X.round(4)
FRAME = pd.DataFrame(X, columns=["r1", "r2", "s1", "s2", "c1", "c2"])
VIEWS = {"radar": "r*", "sonar": "s*", "camera": "c*"}
BAYES = "sklearn.naive_bayes.GaussianNB"


def without(frame, pattern, rows=slice(None)):
    """The frame with gaps in one view."""
    spoilt = frame.copy()
    spoilt.loc[frame.index[rows], frame.filter(regex=pattern).columns] = np.nan
    return spoilt


def reference(columns, rows=slice(None)):
    return GaussianNB().fit(X[rows, columns], Y[rows]).predict_proba(X[:, columns])


@pytest.mark.parametrize(
    ("data", "views"),
    [
        (FRAME, VIEWS),
        (FRAME, {"radar": ["r1", "r2"], "sonar": [2, 3], "camera": slice(4, None)}),
        (X, {"radar": range(2), "sonar": [2, 3], "camera": slice(4, None)}),
    ],
)
def test_the_pool_trains_a_member_on_each_view(data, views):
    model = Ensemble(BAYES, pool="views", views=views).fit(data, Y)
    expected = np.mean([reference(slice(start, start + 2)) for start in (0, 2, 4)], axis=0)
    assert model.predict_proba(data) == pytest.approx(expected, abs=1e-5)


def test_a_member_trains_on_the_rows_that_have_its_view_and_is_silent_on_the_others():
    gappy = without(FRAME, "r", slice(0, None, 2))
    members = [{"name": BAYES, "view": "radar"}, {"name": BAYES, "view": "sonar"}]
    scores = Ensemble(members, views=VIEWS).fit(gappy, Y).predict_proba(gappy)
    radar = reference(slice(2), rows=slice(1, None, 2))
    sonar = reference(slice(2, 4))
    assert scores[::2] == pytest.approx(sonar[::2], abs=1e-5)
    assert scores[1::2] == pytest.approx((radar + sonar)[1::2] / 2, abs=1e-5)


@pytest.mark.parametrize("pool", ["bagging", "adaboost", "smote-bagging", "folds"])
def test_a_tied_member_ignores_the_other_views_in_any_pool(pool):
    gappy = without(FRAME, "r", slice(10))
    model = Ensemble({"name": "c45", "view": "radar"}, pool=pool, views=VIEWS).fit(gappy, Y)
    scores = model.predict_proba(gappy)
    assert (model.predict_proba(gappy.assign(s1=0.0, c2=9.0)) == scores).all()
    assert scores[:10] == pytest.approx(np.tile([4 / 9, 3 / 9, 2 / 9], (10, 1)))


@pytest.mark.parametrize("member", ["dirichlet-net", BAYES])
@pytest.mark.parametrize("fusion", ["dempster", "single-best", "greedy", "knora-e", "stacking"])
def test_a_saved_model_answers_from_the_views_that_a_record_has(member, fusion):
    model = Ensemble(member, pool="views", fusion=fusion, views=VIEWS).fit(FRAME, Y)
    model.save("m.mcs")
    loaded = mcs_cli.load("m.mcs")
    for pattern in ("r|s", "r|c", "s|c"):
        gappy = without(FRAME, pattern)
        records = gappy.dropna(axis=1).to_dict("records")
        assert loaded.predict_proba(records) == pytest.approx(model.predict_proba(gappy))
        assert loaded.predict_proba(records[7]) == pytest.approx(model.predict_proba(gappy)[7:8])
        assert len(set(loaded.predict(records))) > 1  # even if that view has no weight


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pool": "views", "views": None}, "the dataset has no `views`; name some"),
        ({"member": {"name": "bp", "view": "rader"}}, "unknown view 'rader'; did you mean"),
        ({"member": {"name": "bp", "view": ["a"]}}, "`view` takes the name of one view"),
        ({"member": {"name": "bp", "view": "radar"}, "pool": "rotation"}, "each choose its col"),
        ({"pool": "views", "distil": "bp"}, "one net cannot pass over a view that is absent"),
        ({"views": ["r1"]}, "`views` is a dict"),
    ],
)
def test_what_cannot_go_with_views_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        Ensemble(**{"views": VIEWS} | options).fit(FRAME, Y)


def test_a_report_names_each_view_with_its_own_score_and_weight():
    without(FRAME, "c", slice(0, None, 3)).assign(label=Y).to_csv("t.csv", index=False)
    methods = {
        "fused": {"pool": "views", "fusion": "weighted-mean"},
        "pruned": {"pool": "views", "select": {"name": "top", "keep": 1}, "fusion": "greedy"},
    }
    spec = {"dataset": {"path": "t.csv", "views": VIEWS}, "member": "naive-bayes"}
    spec["protocol"] = {"name": "kfold", "folds": 3}
    run = mcs_cli.run(spec | {"methods": methods})
    radar, _, camera = views = json.loads(run.table("json"))["views"]
    alone = mcs_cli.run(spec | {"member": {"name": "naive-bayes", "view": "radar"}})
    assert [view["view"] for view in views] == list(VIEWS)
    assert radar["accuracy"] == pytest.approx(alone.summary["mean"][0])
    assert (radar["present"], camera["present"]) == (1, pytest.approx(2 / 3))
    for method in methods:
        assert sum(view["weights"][method] for view in views) == pytest.approx(1)
    assert f"t radar {100 * radar['accuracy']:.1f} 100.0" in flat(run.table())


@pytest.fixture
def fitted(mcs):
    """Fit m.mcs to views in three files of a folder, and return what the command printed."""
    ids = {"id": [f"n{row}" for row in range(90)]}
    FRAME[["r1", "r2"]].assign(**ids, label=Y).to_csv("main.csv", index=False)
    FRAME[["s1", "s2"]].assign(**ids)[::-1].to_csv("sonar.csv", index=False)
    np.save("camera.npy", X[:, 4:])
    views = {"radar": "r*", "sonar": "sonar.csv", "camera": "camera.npy"}
    spec = {"dataset": {"path": "main.csv", "views": views}, "member": BAYES, "pool": "views"}
    return mcs("fit", "main.csv", "--spec", write("s.yaml", yaml.dump(spec)), "--out", "m.mcs")


def test_predict_takes_each_views_file_and_does_without_those_that_are_not_given(mcs, fitted):
    def scores(*files):
        return table(mcs("predict", "m.mcs", *files).out).iloc[:, 2:].to_numpy()

    radar, sonar, camera = (reference(slice(start, start + 2)) for start in (0, 2, 4))
    assert "Views, out of fold" in fitted.out
    everything = scores("main.csv", "sonar=sonar.csv", "camera=camera.npy")
    assert everything == pytest.approx((radar + sonar + camera) / 3, abs=1e-5)
    assert scores("main.csv") == pytest.approx(radar, abs=1e-5)
    assert scores("sonar=sonar.csv") == pytest.approx(sonar[::-1], abs=1e-5)
    assert scores("camera=camera.npy") == pytest.approx(camera, abs=1e-5)
    assert "no row has the view(s) 'camera' and 'sonar'" in mcs("predict", "m.mcs", "main.csv").err


def test_predict_refuses_a_wrong_file_and_export_refuses_views(mcs, fitted):
    def refusal(*arguments):
        return mcs(*arguments, status=2).err

    np.save("wide.npy", X)
    FRAME[["r1"]].assign(z=1).to_csv("half.csv", index=False)
    assert "it has 6 columns, and the view 'camera' had 2" in refusal(
        "predict", "m.mcs", "camera=wide.npy"
    )
    assert "lacks 2 of the 2 columns" in refusal("predict", "m.mcs", "main.csv", "sonar=half.csv")
    assert "it lacks the column(s) 'r2'" in refusal("predict", "m.mcs", "half.csv")
    assert "unknown view 'sonr'" in refusal("predict", "m.mcs", "sonr=sonar.csv")
    assert "give a view's file as NAME=FILE" in refusal("predict", "m.mcs", "main.csv", "sonar.csv")
    assert "is one of the inputs" in refusal(
        "predict", "m.mcs", "main.csv", "sonar=sonar.csv", "--out", "sonar.csv"
    )
    pytest.importorskip("onnx")
    assert "tied to views cannot be exported" in refusal("export", "m.mcs", "--out", "m.onnx")


def test_a_run_on_views_files_is_repeated_from_its_folder(mcs, fitted):
    first = mcs("run", "s.yaml", "--repeats", 1).out
    assert mcs("run", "results/s/resolved-spec.yaml").out == first
