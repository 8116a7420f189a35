"""Dates and times in a table."""

import datetime

import numpy as np
import pandas as pd
import pytest
from helpers import dataset, write
from numpy.testing import assert_allclose
from sided_tables import sided_table

from mcs_cli import InputError, run


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d %I:%M %p", "%m/%d/%Y %I:%M:%S %p", "%b %d, %Y %I:%M%p", "%I:%M %p"]
)
def test_am_and_pm_are_read_as_the_24_hour_clock(form):
    hours = np.random.default_rng(0).permutation(48) % 24
    text = "when,kind\n"
    for row, hour in enumerate(hours):
        moment = datetime.datetime(2024, 3, 13 + row % 5, hour, 7)
        label = "ab"[row % 2]
        text += f'"{moment.strftime(form)}",{label}\n'
    days = dataset(write("clock.csv", text)).values[0]
    assert_allclose(days % 1 * 24, hours + 7 / 60, atol=1e-6)


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y %H:%M", "%d %b %Y"])
def test_a_dates_weekday_can_be_learned(form):
    days = pd.date_range("2023-01-01", periods=80)
    sided_table(day=days.strftime(form), labels=days.day_of_week > 4)
    assert run({"dataset": "t.csv", "member": "tree"}, repeats=1).summary["mean"][0] == 1


def test_the_order_of_day_and_month_is_never_guessed():
    sided_table(day=["03/04/2024", "05/06/2024"] * 40)
    with pytest.raises(InputError, match="set `dates`"):
        dataset("t.csv")
    assert dataset("t.csv", dates="day-first").rows.features.values[0, 2] == 4
