"""Exporting a net to ONNX."""

import json

import onnxruntime
import pandas as pd
import pytest
from helpers import messy, write
from numpy.testing import assert_allclose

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
