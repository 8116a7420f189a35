"""A new file is read as the model's training file was."""

from pathlib import Path

import numpy as np
import pytest
from helpers import dataset, table, write
from sided_tables import NOISE, SIDE, fit_logistic, predictions, sided_table

from mcs_cli import InputError


@pytest.mark.parametrize("gap", [",", "?,?", "NA,"])
def test_one_row_in_is_one_row_out(mcs, gap):
    fit_logistic(mcs, sided_table(x=SIDE + NOISE / 9))
    found = predictions(mcs, f"x,noise\n0,0\n{gap}\n\n1,0\n0,1\n,\n")
    assert found["id"].tolist() == ["1", "2", "3", "4"]
    assert found["prediction"][[0, 2, 3]].tolist() == ["no", "yes", "no"]
    assert len(predictions(mcs, "1,\n0,0\n")) == 2


def test_a_header_of_numbers_is_known_by_the_training_file(mcs):
    fit_logistic(mcs, write("t.csv", "400,410,420,label\n" + "1,2,3,a\n4,5,7,b\n" * 9))
    assert predictions(mcs, "400,410,420\n4,5,7\n")["prediction"].tolist() == ["b"]


def test_the_decimal_mark_is_the_models_and_a_doubtful_one_is_refused(mcs):
    lines = "".join(f"{900 + 8000 * side},25;{'ab'[side]}\n" for side in SIDE)
    fit_logistic(mcs, write("t.csv", "pay;y\n" + lines))
    assert predictions(mcs, "pay\n8.500\n")["prediction"].tolist() == ["b"]
    with pytest.raises(InputError, match="set `decimal`"):
        dataset(write("u.csv", "pay;y\n" + "8.500;a\n950;b\n" * 9))


def test_predict_warns_of_an_empty_or_rescaled_column_and_ignores_an_unused_one(mcs):
    fit_logistic(mcs, sided_table(price=10 + NOISE, note=np.nan))
    text = "price,note,noise\n" + "1000,some words,\n" * 3
    warning = mcs("predict", "m.mcs", write("new.csv", text)).err
    assert "'price' is around 1000" in warning
    assert "'noise' is wholly empty" in warning


def test_a_guessed_encoding_is_shown_and_kept_with_the_model(mcs):
    words = np.array(["aprovação", "rejeição"])[SIDE]
    Path("t.csv").write_bytes(Path(sided_table(situação=words)).read_text("utf-8").encode("cp1252"))
    assert "guessed the encoding cp1252, which gives 'situação'" in fit_logistic(mcs, "t.csv").err
    for encoding in ("cp1252", "utf-8"):
        new = write("new.csv", "situação,noise\nrejeição,0\n", encoding)
        assert table(mcs("predict", "m.mcs", new).out)["prediction"][0] == "yes"
