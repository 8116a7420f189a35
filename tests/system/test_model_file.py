"""A saved model answers as it did, and a damaged one is refused."""

from pathlib import Path

import pandas as pd
import pytest
from helpers import LABOR, TABLE_MEMBERS, blobs, fit_method, table, write
from numpy.testing import assert_allclose

from mcs_cli import Ensemble, InputError, load
from mcs_cli.core import archive
from mcs_cli.experiment.comparisons import rule_names

SMALL = ["naive-bayes", "knn", "c45"]
METHODS = [
    {"member": list(TABLE_MEMBERS), "fusion": "dempster"},
    {
        "member": [
            "sklearn.ensemble.ExtraTreesClassifier",
            "sklearn.neighbors.KNeighborsClassifier",
            "sklearn.svm.SVC",
        ]
    },
    {
        "member": "evidential-net",
        "pool": "subspaces",
        "select": {"name": "margin", "keep": 3},
        "correct": "som",
        "fusion": "murphy",
    },
    {"member": SMALL, "correct": "som"},
    {"member": SMALL, "distil": {"name": "bp", "augment": 50}},
]
for rule in rule_names():
    if rule not in ("oracle", "majority"):
        METHODS.append({"member": SMALL, "fusion": rule})


@pytest.mark.parametrize(
    "method", METHODS, ids=lambda method: str(method.get("fusion", method))[:30]
)
def test_a_saved_model_predicts_as_the_estimator_does(mcs, method):
    fit_method(mcs, method)
    predicted = table(mcs("predict", "model.mcs", LABOR).out)
    frame = pd.read_csv(LABOR)
    x = frame.drop(columns="class")
    y = frame["class"]
    model = Ensemble(**{"fusion": None} | method).fit(x, y)
    assert predicted.columns.tolist() == ["id", "prediction", "bad", "good"]
    assert (predicted["prediction"] == model.predict(x)).all()
    assert_allclose(predicted[["bad", "good"]], model.predict_proba(x), atol=1e-6)


def edited(change):
    content = archive.read(Path("model.mcs"))
    change(content)
    archive.write(Path("model.mcs"), content)


def test_a_member_whose_outputs_have_changed_is_refused_with_the_version_to_install(mcs):
    def as_if_upgraded(content):
        content["versions"]["scikit-learn"] = "1.2.3"
        content["members"][0]["models"][0]["state"]["estimator"]["outputs"] += 0.1

    fit_method(mcs, {"member": "sklearn.tree.DecisionTreeClassifier"})
    edited(as_if_upgraded)
    assert "install scikit-learn==1.2.3" in mcs("predict", "model.mcs", LABOR, status=2).err


def test_damaged_newer_and_foreign_files_get_clear_errors(mcs):
    fit_method(mcs, {"member": "c45"})
    content = Path("model.mcs").read_bytes()
    for damaged in (content[:-30], content[:100] + b"\xff\xff" + content[102:], b"", b"id,a\n"):
        Path("broken.mcs").write_bytes(damaged)
        assert "is damaged" in mcs("predict", "broken.mcs", LABOR, status=2).err
    edited(lambda content: content.update(kinds=[{"name": "stranger.Thing"}]))
    assert (
        "stranger.Thing; give its file with --plugin"
        in mcs("predict", "model.mcs", LABOR, status=2).err
    )
    edited(lambda content: content.update(format=99))
    assert "upgrade mcs" in mcs("predict", "model.mcs", LABOR, status=2).err


def test_what_answers_a_row_by_its_batch_is_not_saved(mcs):
    method = {"member": SMALL, "correct": {"name": "som", "reference": "agreement"}}
    spec = write("spec.yaml", str(method))
    assert "rows beside it" in mcs("fit", LABOR, "--spec", spec, "--out", "m.mcs", status=2).err
    with pytest.raises(ValueError, match="rows beside it"):
        Ensemble(**method).fit(*blobs([20, 20])).save("m.mcs")
    assert not Path("m.mcs").exists()


@pytest.mark.parametrize(
    ("member", "key"), [("forest", "links"), ("boosting", "tests"), ("c45", "nodes")]
)
def test_a_tree_with_edited_indices_is_refused(member, key):
    Ensemble([member]).fit(*blobs([30, 30], spread=4)).save("m.mcs")
    content = archive.read(Path("m.mcs"))
    content["members"][0]["models"][0]["state"][key][0] = 10**8
    archive.write(Path("m.mcs"), content)
    with pytest.raises(InputError, match="damaged"):
        load("m.mcs")
