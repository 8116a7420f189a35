"""Columns that have moved, against SciPy's distance and against chance."""

import numpy as np
import pytest
from scipy.stats import ks_2samp

from mcs_cli.data.drift import moved_columns
from mcs_cli.data.kinds import Column
from mcs_cli.data.profile import Profile
from mcs_cli.data.schema import Schema

TOWNS = [f"t{number}" for number in range(300)]
SCHEMA = Schema(
    [
        Column("x"),
        Column("count"),
        Column("plan", "category", list("abc")),
        Column("town", "category", TOWNS),
        Column("day", "date", parts=2),
        Column("note", "text"),
    ]
)


def draw(rows, seed, **changes):
    rng = np.random.default_rng(seed)
    columns = {
        "x": np.where(rng.random(rows) < 0.2, np.nan, rng.normal(size=rows)),
        "count": rng.poisson(0.3, rows).astype(float),
        "plan": rng.choice(3, rows, p=[0.6, 0.3, 0.1]).astype(float),
        "town": rng.integers(len(TOWNS), size=rows).astype(float),
        "day": rng.integers(20_000, 20_365, rows).astype(float),
        "note": np.array(["word " * count for count in rng.integers(1, 9, rows)], object),
    }
    for name, change in changes.items():
        columns[name] = change(columns[name])
    return SCHEMA.features(list(columns.values()))


@pytest.mark.parametrize(("training_rows", "new_rows"), [(2, 900), (40, 40), (900, 1), (900, 900)])
def test_rows_like_trainings_raise_hardly_an_alarm(training_rows, new_rows):
    alarms = 0
    for seed in range(60):
        profile = Profile.of(draw(training_rows, seed))
        alarms += bool(moved_columns(profile, SCHEMA, draw(new_rows, 100 + seed)))
    assert alarms <= 1


@pytest.mark.parametrize(
    ("name", "change", "now"),
    [
        ("x", lambda x: x + 0.7, "0.68"),
        ("x", lambda x: x * 4, "(-5."),
        ("x", lambda x: x * np.nan, "100% missing"),
        ("count", lambda count: count * 12, "0 (0 to 12)"),
        ("plan", lambda plan: np.maximum(plan, 1), "90% 'b'"),
        ("town", lambda town: town % 100, "% 't"),
        ("day", lambda day: day + 365, "2026-0"),
        ("note", lambda note: note * 3, "characters"),
    ],
)
def test_only_the_column_that_was_changed_is_named(name, change, now):
    profile = Profile.of(draw(2000, seed=0))
    (moved,) = moved_columns(profile, SCHEMA, draw(1000, seed=1, **{name: change}))
    assert moved.name == name
    assert now in moved.now


def test_the_shift_of_numbers_is_the_kolmogorov_smirnov_distance():
    training = draw(2000, seed=0)
    new = draw(1000, seed=1, x=lambda x: x + 1)
    (moved,) = moved_columns(Profile.of(training), SCHEMA, new)
    distance = ks_2samp(training.values[:, 0], new.values[:, 0], nan_policy="omit").statistic
    assert moved.shift == pytest.approx(distance, abs=0.0125)
