"""Exporting a net to ONNX."""

import json

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from helpers import messy, write
from numpy.testing import assert_allclose
from sided_tables import SIDE, fit_logistic, sided_table

from mcs_cli import load


@pytest.mark.parametrize(
    "options", [["--distil", "bp"], ["--spec", "s.yaml"], ["--spec", "s.yaml", "--costs", "{a: 9}"]]
)
def test_an_exported_net_answers_alike_in_onnxruntime(mcs, options):
    frame, _ = messy()
    write("s.yaml", "member: bp")
    mcs("fit", "t.csv", "--out", "m.mcs", "--no-estimate", *options)
    mcs("export", "m.mcs", "--out", "m.onnx")
    frame.loc[0, "shop"] = "unseen"
    frame.loc[1, "x0"] = 1e9
    session = onnxruntime.InferenceSession("m.onnx")
    model = load("m.mcs")
    names = {
        key: json.loads(own) for key, own in session.get_modelmeta().custom_metadata_map.items()
    }
    days = (frame["day"] - pd.Timestamp(0)) / pd.Timedelta(days=1)
    inputs = {
        "numbers": frame.assign(day=days)[names["numbers"]].to_numpy(float),
        "categories": frame[names["categories"]].fillna("").to_numpy(object),
    }
    labels, shares = session.run(None, inputs)
    assert_allclose(shares, model.predict_proba(frame), atol=1e-5)
    assert (labels == model.predict(frame)).all()


def test_exporting_anything_else_shows_how_to_distil(mcs):
    mcs("fit", "iris", "--spec", write("s.yaml", "member: c45"), "--out", "m.mcs")
    assert "--distil bp" in mcs("export", "m.mcs", "--out", "m.onnx", status=2).err


def test_a_bounds_flag_is_an_input_of_its_own(mcs):
    doses = [">20" if side else str(row % 23) for row, side in enumerate(SIDE)]
    fit_logistic(mcs, sided_table(dose=doses), "--no-estimate", "--missing", "1")
    mcs("export", "m.mcs", "--out", "m.onnx")
    session = onnxruntime.InferenceSession("m.onnx")
    names = json.loads(session.get_modelmeta().custom_metadata_map["numbers"])
    assert names == ["dose", "noise", "dose (bound)"]
    _, shares = session.run(None, {"numbers": np.array([[20.0, 0, 1], [20, 0, 0]])})
    rows = pd.DataFrame({"dose": [">20", "20"], "noise": 0})
    assert_allclose(shares, load("m.mcs").predict_proba(rows), atol=1e-5)
