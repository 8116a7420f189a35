"""The file types and layouts that predictions come in, and files that are refused."""

import numpy as np
import pandas as pd
import pytest
from helpers import TWO_PREDICTIONS, table, write
from made_up import save_from_one
from numpy.testing import assert_allclose

CHANCES = np.array([[0.9, 0.2, 0.6], [0.7, 0.4, 0.1]])


def two_columns(chances, names=("0", "1")):
    return pd.DataFrame(dict(zip(names, (1 - chances, chances), strict=True)))


def arrays(name, **values):
    np.savez(name, **values) if name.endswith("z") else np.save(name, *values.values())
    return name


FORMS = {
    "one probability": lambda p, i: save_from_one(pd.DataFrame({"prediction": p}), f"{i}.csv"),
    "Kaggle": lambda p, i: save_from_one(
        pd.DataFrame({"target": p}), f"{i}.csv", index_label="PassengerId"
    ),
    "prefixes": lambda p, i: save_from_one(
        two_columns(p, [("p0", "p1"), ("proba_0.0", "proba_1.0")][i]), f"{i}.csv"
    ),
    "no ids": lambda p, i: save_from_one(two_columns(p), f"{i}.csv", index=False),
    "npy": lambda p, i: arrays(f"{i}.npy", x=p if i else two_columns(p).to_numpy()),
    "parquet": lambda p, i: two_columns(p).to_parquet(f"{i}.parquet") or f"{i}.parquet",
}


def fused_mean(mcs, *arguments):
    found = table(mcs("fuse", *arguments, "--rule", "mean").out)
    assert found.columns.tolist() == ["id", "prediction", "0", "1"]
    return found["1"]


@pytest.mark.parametrize("form", FORMS)
def test_a_file_for_each_model(mcs, form):
    files = [FORMS[form](chances, i) for i, chances in enumerate(CHANCES)]
    assert_allclose(fused_mean(mcs, *files), CHANCES.mean(axis=0))


def test_wide_tables_archives_and_logits(mcs):
    wide = pd.DataFrame(CHANCES.T, columns=["lgbm", "net"])
    for arguments in (
        [save_from_one(wide, "wide.csv")],
        [arrays("all.npz", a=CHANCES[0], b=CHANCES[1])],
        [
            *(save_from_one(np.log(two_columns(p)) + 3, f"{i}.csv") for i, p in enumerate(CHANCES)),
            "--logits",
        ],
    ):
        assert_allclose(fused_mean(mcs, *arguments), CHANCES.mean(axis=0))


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("id,a,b\nx,0.5,0.5\n", "second.csv shares no id"),
        (TWO_PREDICTIONS + "7,,\n", "no file has a prediction for the id '7'"),
        ("a,b\n0.5,0.5\n", "joined by position"),
        (TWO_PREDICTIONS + "01,0.5,0.5\n", "'01' comes again in row 3"),
        (TWO_PREDICTIONS.replace("0.4", "2.4"), "line 3 sum to 3"),
        (TWO_PREDICTIONS.replace("0.4,0.6", "-0.4,1.4"), "least is -0.4"),
        (TWO_PREDICTIONS.replace("0.4", ""), "'a' is empty on line 3"),
        (TWO_PREDICTIONS.replace("0.4", "high"), "'high' on line 3"),
        (TWO_PREDICTIONS.replace("a,b", "a.,b"), "spell them alike"),
        (TWO_PREDICTIONS.replace("a,b", "x,y"), "spell them alike"),
    ],
)
def test_a_bad_file_is_refused_by_name(mcs, second, message):
    assert (
        message
        in mcs(
            "fuse",
            write("first.csv", TWO_PREDICTIONS),
            write("second.csv", second),
            "--rule",
            "mean",
            status=2,
        ).err
    )
