"""`mcs export`, and what it refuses."""

import json
import re
import shlex

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from helpers import messy, write
from made_texts import reviews
from numpy.testing import assert_allclose
from onnx_running import onnx_answers
from sided_tables import SIDE, fit_logistic, sided_table

from mcs_cli import load


def assert_exports_alike(mcs, frame):
    mcs("export", "m.mcs", "--out", "m.onnx")
    outputs = onnx_answers("m.onnx", frame)
    model = load("m.mcs")
    assert_allclose(outputs["probabilities"], model.predict_proba(frame), atol=1e-5)
    assert (outputs["label"] == model.predict(frame).astype(str)).all()


@pytest.mark.parametrize("options", [[], ["--distil", "bp"], ["--costs", "{a: 9}"]])
def test_the_recommended_system_answers_alike_in_onnxruntime(mcs, options):
    frame, _ = messy()
    mcs("fit", "t.csv", "--out", "m.mcs", "--no-estimate", *options)
    frame.loc[0, "shop"] = "unseen"
    frame.loc[1, "x0"] = 1e9
    assert_exports_alike(mcs, frame)


def test_a_category_may_be_spelt_as_a_data_frame_spells_it(mcs):
    frame = sided_table(code=np.where(SIDE, "07", "12"), member=np.where(SIDE, "true", "false"))
    fit_logistic(mcs, frame, "--no-estimate", "--nominal", "code", "--nominal", "member")
    new = pd.DataFrame({"code": [7.0, 12.0, np.nan], "member": [True, False, True], "noise": 0})
    assert_exports_alike(mcs, new)


@pytest.mark.parametrize(
    ("spec", "has_text", "named"),
    [
        ("member: [knn, c45]", False, "the member knn and the member c45"),
        ("member: logistic\nfusion: stacking\npool: {name: bagging, size: 2}", False, "stacking"),
        ("member: [logistic, text]", True, "the text in 'review'"),
        ("member: knn", True, "the text in 'review'"),
    ],
)
def test_what_cannot_be_exported_is_named_with_a_remedy_that_works(mcs, spec, has_text, named):
    frame = reviews(120)
    frame.insert(0, "x", np.random.default_rng(0).normal(size=len(frame)))
    if not has_text:
        del frame["review"]
    frame.to_csv("t.csv", index=False)
    spec = spec.replace("text]", "{name: text, when: {text: [1, null]}}]")
    fit = ["fit", "t.csv", "--spec", write("s.yaml", spec), "--out", "m.mcs", "--no-estimate"]
    mcs(*fit)
    refusal = mcs("export", "m.mcs", "--out", "m.onnx", status=2).err
    assert named in refusal

    remedy = re.search("again with `(.*?)`", refusal)[1]
    mcs(*fit, *shlex.split(remedy))
    assert_exports_alike(mcs, frame)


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
