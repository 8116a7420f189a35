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


def as_one_probability(chances, model):
    return save_from_one(pd.DataFrame({"prediction": chances}), f"{model}.csv")


def as_for_kaggle(chances, model):
    frame = pd.DataFrame({"target": chances})
    return save_from_one(frame, f"{model}.csv", index_label="PassengerId")


def with_prefixes(chances, model):
    names = [("p0", "p1"), ("proba_0.0", "proba_1.0")][model]
    return save_from_one(two_columns(chances, names), f"{model}.csv")


def without_ids(chances, model):
    return save_from_one(two_columns(chances), f"{model}.csv", index=False)


def as_npy(chances, model):
    np.save(f"{model}.npy", two_columns(chances).to_numpy() if model == 0 else chances)
    return f"{model}.npy"


def as_parquet(chances, model):
    two_columns(chances).to_parquet(f"{model}.parquet")
    return f"{model}.parquet"


FORMS = {
    "one probability": as_one_probability,
    "Kaggle": as_for_kaggle,
    "prefixes": with_prefixes,
    "no ids": without_ids,
    "npy": as_npy,
    "parquet": as_parquet,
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
    expected = CHANCES.mean(axis=0)
    wide = save_from_one(pd.DataFrame(CHANCES.T, columns=["lgbm", "net"]), "wide.csv")
    assert_allclose(fused_mean(mcs, wide), expected)
    np.savez("all.npz", a=CHANCES[0], b=CHANCES[1])
    assert_allclose(fused_mean(mcs, "all.npz"), expected)
    files = []
    for model, chances in enumerate(CHANCES):
        files.append(save_from_one(np.log(two_columns(chances)) + 3, f"{model}.csv"))
    assert_allclose(fused_mean(mcs, *files, "--logits"), expected)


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
    files = (write("first.csv", TWO_PREDICTIONS), write("second.csv", second))
    assert message in mcs("fuse", *files, "--rule", "mean", status=2).err
