"""Models, blends and runs that earlier releases saved. They are never made again."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from helpers import LABOR, TESTS, table
from numpy.testing import assert_allclose

from mcs_cli import load
from mcs_cli.core import archive

FORMAT_1 = TESTS / "saved/format-1"


@pytest.mark.parametrize(
    "name", ["distilled", "distilled-abstaining", "ola", "knora-e", "knora-u", "single-best"]
)
def test_distilled_nets_and_dynamic_rules_answer_as_they_did(mcs, name):
    expected = table((FORMAT_1 / f"{name}.csv").read_text())
    found = table(mcs("predict", FORMAT_1 / f"{name}.mcs", FORMAT_1 / "rows.csv").out)
    pd.testing.assert_frame_equal(found, expected, atol=1e-4)


FORMAT_2 = TESTS / "saved" / "format-2"


def assert_as_recorded(printed, name):
    recorded = table((FORMAT_2 / f"{name}.csv").read_text())
    pd.testing.assert_frame_equal(table(printed), recorded, atol=1e-4)


@pytest.mark.parametrize("name", ["model-threshold", "model-sets", "model-costs", "model-ranks"])
def test_a_model_with_dates_answers_as_it_did(mcs, name):
    assert_as_recorded(mcs("predict", FORMAT_2 / f"{name}.mcs", FORMAT_2 / "visits.csv").out, name)


@pytest.mark.parametrize("name", ["blend-threshold", "blend-sets"])
def test_a_blend_answers_as_it_did(mcs, name):
    files = [FORMAT_2 / "test_forest.csv", FORMAT_2 / "test_net.csv"]
    assert_as_recorded(mcs("fuse", *files, "--using", FORMAT_2 / f"{name}.mcs").out, name)


def test_a_model_of_format_1_still_predicts_the_same(mcs):
    expected = table((TESTS / "saved/model-format-1.csv").read_text())
    predicted = table(mcs("predict", TESTS / "saved/model-format-1.mcs", LABOR).out)
    pd.testing.assert_frame_equal(predicted, expected, atol=1e-4)
    assert "mcs_cli" not in str(archive.read(TESTS / "saved/model-format-1.mcs"))


def test_a_result_folder_of_format_1_opens_whole(mcs):
    shutil.copytree(TESTS / "saved/run-format-1", "old")
    printed = mcs("report", "old", "--format", "csv", "--figures").out
    assert printed == Path("old/summary.csv").read_text("utf-8")
    assert "We compared" in Path("old/report.html").read_text("utf-8")
    header = Path("old/resolved-spec.yaml")
    header.write_text(header.read_text("utf-8").replace("format: 1", "format: 99"))
    assert "newer mcs" in mcs("report", "old", status=2).err
    header.write_text("{")
    assert "damaged" in mcs("report", "old", status=2).err


@pytest.mark.parametrize("name", ["model-format-1", "model-format-2"])
def test_a_model_of_every_format_opens_in_python(name):
    expected = table((TESTS / f"saved/{name}.csv").read_text())
    found = load(TESTS / f"saved/{name}.mcs").predict_proba(pd.read_csv(LABOR))
    assert_allclose(found, expected[["bad", "good"]], atol=1e-4)
