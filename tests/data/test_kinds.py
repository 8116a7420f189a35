"""Which columns are numbers and which are categories, in files and in data frames."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
from helpers import dataset, table
from numpy.testing import assert_allclose
from sided_tables import NOISE, SIDE, fit_logistic, sided_table

from mcs_cli import Ensemble, load


def test_units_infinities_and_codes():
    amounts = 1000 + 37.5 * np.arange(80)
    found = dataset(
        sided_table(
            price=[f"${one:,.2f}" for one in amounts],
            mass=[f"{one} kg" for one in amounts],
            ratio=[np.inf, *NOISE[1:]],
            ticket=[f"QZ {i % 9}" if i % 4 == 0 else 58100 + i % 15 for i in range(80)],
        )
    )
    assert_allclose(found.rows.features.values[:, :2].T, [amounts, amounts])
    assert np.isnan(found.rows.features.values[0, 2])
    assert found.schema.nominal == ["ticket"]


def test_a_dataframe_gets_the_kinds_that_its_file_does(mcs):
    days = [datetime.date(2024, 1, 1) + datetime.timedelta(3 * i) for i in range(80)]
    columns = {
        "day": days,
        "pay": [Decimal(i) / 8 for i in range(80)],
        "kind": ["a", "b", "c", None] * 20,
    }
    frame = pd.DataFrame(columns).assign(noise=NOISE.astype(object))
    fit_logistic(mcs, sided_table(**columns))
    expected = table(mcs("predict", "m.mcs", "t.csv").out)[["no", "yes"]]
    assert_allclose(load("m.mcs").predict_proba(frame), expected, atol=1e-6)
    assert_allclose(load("m.mcs").predict_proba(frame[5:6]), expected[5:6], atol=1e-6)
    for rows in (frame, pl.read_csv("t.csv", try_parse_dates=True).drop("y")):
        assert_allclose(
            Ensemble(["logistic"]).fit(rows, SIDE).predict_proba(rows), expected, atol=1e-6
        )
