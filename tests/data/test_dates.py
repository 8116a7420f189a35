"""Dates and times in a table."""

import datetime

import numpy as np
import pandas as pd
import pytest
from helpers import dataset, write
from numpy.testing import assert_allclose, assert_array_equal
from sided_tables import sided_table
from small_frames import frame_of

from mcs_cli import InputError, run
from mcs_cli.data import dates
from mcs_cli.data.kinds import Column, SpellingOverrides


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
    with pytest.raises(InputError, match="`dates: day-first`, or `dates: month-first`"):
        dataset("t.csv")
    assert dataset("t.csv", dates="day-first").rows.features.values[0, 2] == 4


def days(iso):
    return (np.datetime64(iso) - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")


def seconds(iso):
    return np.datetime64(iso, "s").astype(int)


@pytest.mark.parametrize(
    ("text", "iso", "hours_ahead"),
    [
        ("2024-03-31", "2024-03-31", None),
        ("2024/3/5", "2024-03-05", None),
        ("2024年3月5日", "2024-03-05", None),
        ("2024-03-31T13:05:09.5+02:00", "2024-03-31T13:05:09", 2),
        ("2024-03-31T13:05Z", "2024-03-31T13:05", 0),
        ("2024-03-31 13:05 -0330", "2024-03-31T13:05", -3.5),
        ("2021/03/23 8:07:22 PM GMT+5:30", "2021-03-23T20:07:22", 5.5),
        ("2021/03/23 8:07:22 PM EST", "2021-03-23T20:07:22", -5),
        ("2021/03/23 8:07:22 AM IST", "2021-03-23T08:07:22", None),
        ("2021-03-23 08:07+99:00", "2021-03-23T08:07", None),
        ("Tue Feb 24 11:35:52 +0000 2015", "2015-02-24T11:35:52", 0),
        ("31MAR24:10:00:00", "2024-03-31T10:00", None),
        ("Sun, 31 Mar 2024", "2024-03-31", None),
        ("January 2nd, 2024 12:30 am", "2024-01-02T00:30", None),
        ("5-Dec-68", "2068-12-05", None),
        ("5-Dec-69", "1969-12-05", None),
        ("0100-01-02", "0100-01-02", None),
        ("9999-12-31", "9999-12-31", None),
        ("2024-03", "2024-03-01", None),
        ("Dec-2011", "2011-12-01", None),
        ("12:15 pm", "1970-01-01T12:15", None),
        ("10:00-11:00", "1970-01-01T10:00", None),
    ],
)
def test_a_date_with_one_reading_gives_its_clock_and_its_offset(text, iso, hours_ahead):
    offset = np.nan if hours_ahead is None else 3600 * hours_ahead
    assert_array_equal(np.ravel(dates.parse_dates([text])), [seconds(iso), seconds(iso), offset])


def test_impossible_dates_versions_and_days_without_a_year_are_no_dates():
    texts = ["2023-02-29", "2024-13-01", "13/13/2024", "25:00", "1.2.10", "1-2-3", "soon", ""]
    texts += ["May", "Mar 5", "Dec-11", "market2020", "10-20", "10:00 2015", "12:30 min"]
    assert not dates.parse_dates(texts).is_date.any()


def test_the_first_date_with_one_possible_order_proves_it():
    either = dates.parse_dates(["soon", "3/4/24"])
    assert either.under("day-first")[1] == seconds("2024-04-03")
    assert either.under("month-first")[1] == either.under(None)[1] == seconds("2024-03-04")
    assert either.proven_order is None
    assert dates.parse_dates(["soon", "3/4/24", "31.3.2024", "3/31/24"]).proven_order == "day-first"
    assert dates.parse_dates(["3/31/24"]).proven_order == "month-first"


def test_a_times_weekday_month_and_hour_equal_those_of_pandas():
    times = np.array(["2024-12-29T18:30:09", "NaT", "1969-01-31T01:00:00"], "datetime64[s]")
    in_days = dates.seconds_of(times) / dates.SECONDS_PER_DAY
    assert_allclose(in_days, [days(time) for time in times], rtol=1e-12)
    assert_array_equal(dates.times_of(in_days), times)
    index = pd.DatetimeIndex(times)
    hours = index.hour + index.minute / 60 + index.second / 3600
    assert_allclose(dates.calendar_parts(in_days), [index.day_of_week, index.month, hours])


def test_a_spreadsheets_serials_are_dates_under_a_name_that_says_so():
    serials = 45_382.25 + np.arange(80) % 9  # from 2024-03-31 06:00
    found = dataset(sided_table(OrderDate=serials, update=serials, due_date=serials / 1000))
    assert [column.kind for column in found.schema.columns] == ["date"] + ["number"] * 3
    assert found.values[0][0] == days("2024-03-31T06:00")


@pytest.mark.parametrize(
    ("number", "hour"), [(45_382.25, 6), (1_711_864_800, 8), (1_711_864_800_000, 8)]
)
def test_a_column_of_dates_takes_serials_as_local_and_unix_times_as_utc(number, hour):
    found = Column("x", "date", zone="+02:00").read(frame_of({"x": [number]}), SpellingOverrides())
    assert found[0] == days(f"2024-03-31T{hour:02}:00")
