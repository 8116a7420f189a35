"""Times with a zone are read on the clock of the training file."""

import numpy as np
import pandas as pd
import pytest
from helpers import dataset
from numpy.testing import assert_allclose, assert_array_equal
from sided_tables import fit_logistic, sided_table
from small_frames import frame_of, refusal

from mcs_cli.data.kinds import Column, SpellingOverrides

INSTANTS = pd.date_range("2023-01-01", periods=80, freq="109h", tz="UTC")  # through a whole year


def local_days(times):
    return (times.tz_localize(None) - pd.Timestamp(0)) / pd.Timedelta(days=1)


@pytest.mark.parametrize("zone", ["+09:00", "-03:30", "Europe/Berlin", "America/New_York"])
def test_a_columns_zone_is_found_from_its_offsets_and_others_are_converted_to_it(zone):
    local = INSTANTS.tz_convert(zone)
    found = dataset(sided_table(seen=local))
    column = found.schema.columns[0]
    assert column.zone == zone
    assert_allclose(found.values[0], local_days(local), rtol=1e-12)

    for written in (INSTANTS, INSTANTS.tz_convert("Australia/Sydney"), local.tz_localize(None)):
        frame = frame_of({"seen": written.astype(str)})
        assert_array_equal(column.read(frame, SpellingOverrides()), found.values[0])


def test_a_type_names_its_region_though_the_rows_have_only_seen_winter():
    winter = pd.date_range("2023-01-01", periods=80, freq="7h", tz="Europe/Oslo")
    pd.DataFrame({"seen": winter, "y": ["a", "b"] * 40}).to_parquet("t.parquet")
    assert dataset("t.parquet").schema.columns[0].zone == "Europe/Oslo"


def test_offsets_that_no_region_explains_are_converted_to_the_commonest():
    written = [str(time.tz_convert("+02:00")) for time in INSTANTS]
    written[:30] = [str(time.tz_convert("-07:00")) for time in INSTANTS[:30]]
    found = dataset(sided_table(seen=written))
    assert_allclose(found.values[0], local_days(INSTANTS.tz_convert("+02:00")), rtol=1e-12)


def test_a_zone_is_kept_below_a_long_run_of_gaps():
    times = [None] * 1500 + ["2024-03-19T23:30:00-08:00", "2024-03-20T23:30:00-08:00"]
    pd.DataFrame({"seen": times, "x": 0.5, "y": ["a", "b"] * 751}).to_csv("t.csv", index=False)
    found = dataset("t.csv")
    assert found.schema.columns[0].zone == "-08:00"
    assert_allclose(found.values[0][-2:] % 1 * 24, 23.5)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_time_orders_rows_by_their_instant_when_the_clock_is_put_back(suffix):
    night = pd.date_range("2023-10-28 23:00", periods=20, freq="11min", tz="UTC")
    frame = pd.DataFrame({"seen": night.tz_convert("Europe/Berlin"), "y": ["a", "b"] * 10})
    getattr(frame, f"to_{suffix}")(f"t.{suffix}", index=False)
    found = dataset(f"t.{suffix}", time="seen")
    assert np.diff(found.values[0]).min() < 0
    assert_allclose(np.diff(found.times) * 24 * 60, 11, rtol=1e-6)


def test_a_model_without_a_zone_reads_each_clock_as_written_and_says_so(mcs):
    local = INSTANTS.tz_convert("+09:00")
    fit_logistic(mcs, sided_table(seen=local.tz_localize(None)))
    plain = mcs("predict", "m.mcs", "t.csv")
    zoned = mcs("predict", "m.mcs", sided_table("zoned.csv", seen=local))
    assert zoned.out == plain.out
    assert "'seen' has a time zone" in zoned.err
    assert "zone" not in plain.err


def test_a_placeholder_in_the_far_future_is_converted_too():
    frame = frame_of({"x": ["9999-12-31 00:00Z"]})
    days = Column("x", "date", zone="Asia/Tokyo").read(frame, SpellingOverrides())
    assert_allclose(days, np.datetime64("9999-12-31").astype(int) + 9 / 24, rtol=1e-12)


@pytest.mark.parametrize("zone", ["Mars/Olympus", "../passwd", "+99:00", ""])
def test_an_unknown_zone_in_a_model_is_refused(zone):
    frame = frame_of({"x": ["2024-01-01 00:00Z"]})
    assert "is unknown" in refusal(Column("x", "date", zone=zone).read, frame, SpellingOverrides())
