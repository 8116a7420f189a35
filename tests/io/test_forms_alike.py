"""Whatever `fit` has read, `predict`, a `test` file and a DataFrame read alike, in every form."""

import gzip
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import dataset, table, write
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mcs_cli import load
from mcs_cli.data.source import Format
from mcs_cli.io.dataframes import features_from_dataframe
from mcs_cli.io.like_training import open_like_training, read_like_training

ROWS = 60  # in training, and as many new ones
ZONE = "+09:00"


def drawn(seed):
    """A table with a column of each kind, and the values that each must be read as."""
    rng = np.random.default_rng(seed)
    rows = 2 * ROWS
    seconds = 1_700_000_000 + rng.integers(0, 30_000_000, rows)
    amounts = np.where(rng.random(rows) < 0.1, np.nan, rng.integers(-999, 999, rows) / 4)
    waits = rng.integers(0, 300_000, rows)
    doses = rng.integers(1, 40, rows)
    months = rng.integers(1, 12, rows) * np.where(np.arange(rows) % 4, 1, 12)
    frame = pd.DataFrame(
        {
            "amount": amounts,
            "colour": rng.choice(["red", "dark blue", "grün"], rows),
            "seen": pd.to_datetime(seconds, unit="s", utc=True).tz_convert(ZONE),
            "day": pd.to_datetime(seconds // 86_400, unit="D"),
            "wait": pd.to_timedelta(waits, unit="s"),
            "dose": [">30" if dose > 30 else str(dose) for dose in doses],
            "age": [f"{n // 12} years" if n % 12 == 0 else f"{n} months" for n in months],
            "account": 2**60 + np.arange(rows) % 4,
            "label": np.array(["no", "yes"])[rng.permutation(rows) % 2],
        }
    )
    values = {
        "amount": amounts,
        "seen": (seconds + 9 * 3600) / 86_400,
        "day": seconds // 86_400,
        "wait": waits,
        "dose": np.minimum(doses, 30),
        "dose (bound)": doses > 30,
        "age": months,
    }
    return frame, values


def spelt_out(frame, columns=("seen", "day", "wait", "account")):
    return frame.astype(dict.fromkeys(columns, str))


def as_csv(frame, name, above="", below="", ending="", **options):
    header, rows = frame.to_csv(index=False, lineterminator="\n", **options).split("\n", 1)
    return write(f"{name}.csv", f"{above}{header}{ending}\n{below}{rows}")


def as_gzip(frame, name):
    Path(f"{name}.csv.gz").write_bytes(gzip.compress(frame.to_csv(index=False).encode()))
    return f"{name}.csv.gz"


def as_zip(frame, name):
    with zipfile.ZipFile(f"{name}.zip", "w") as archive:
        archive.writestr("table.csv", frame.to_csv(index=False))
    return f"{name}.zip"


def saved_by(method, suffix, prepare=lambda frame: frame, **options):
    def save(frame, name):
        getattr(prepare(frame), method)(name + suffix, **options)
        return name + suffix

    return save


def with_hours(frame):
    """The table with dates as an online form exports them."""
    return frame.assign(
        seen=frame["seen"].dt.strftime("%Y/%m/%d %I:%M:%S %p GMT+9"),
        day=frame["day"].dt.strftime("%d %b %Y"),
    )


def for_stata(frame):
    return spelt_out(frame, ["seen", "wait", "account"])


FORMS = {
    "csv": as_csv,
    "semicolons": lambda frame, name: as_csv(frame, name, sep=";", decimal=","),
    "quoted tabs": lambda frame, name: as_csv(frame, name, sep="\t", quoting=1),
    "an open header": lambda frame, name: as_csv(frame, name, ending=","),
    "notes above": lambda frame, name: as_csv(frame, name, above="a,note,,of,six,short,cells,,\n"),
    "questions": lambda frame, name: as_csv(frame, name, below="How much?," * 8 + "Well?\n"),
    "a form's dates": lambda frame, name: as_csv(with_hours(frame), name),
    "an index": saved_by("to_csv", ".csv"),
    "gzip": as_gzip,
    "zip": as_zip,
    "parquet": saved_by("to_parquet", ".parquet", index=False),
    "workbook": saved_by("to_excel", ".xlsx", for_stata, index=False),
    "json": saved_by("to_json", ".json", spelt_out, orient="records"),
    "json lines": saved_by("to_json", ".jsonl", spelt_out, orient="records", lines=True),
    "stata": saved_by("to_stata", ".dta", for_stata, write_index=False, version=118),
}
IN_MEMORY = {
    "pandas": lambda frame: frame,
    "as text": spelt_out,
    "objects": lambda frame: frame.astype(object),
    "polars": lambda frame: pl.from_pandas(frame.assign(seen=frame["seen"].dt.tz_convert("UTC"))),
}


def assert_read_right(schema, columns, frame, values, rows):
    assert {column.name for column in schema.columns} == {*values, "account", "colour"}
    for column, found in zip(schema.columns, columns, strict=True):
        if column.categories is None:
            assert_allclose(found, values[column.name][rows], rtol=1e-12, err_msg=column.name)
        else:
            names = [column.categories[int(code)] for code in found]
            assert names == frame[column.name][rows].astype(str).tolist()


@pytest.mark.parametrize("trained_form", FORMS)
@settings(max_examples=3)
@given(
    seed=st.integers(0, 1000),
    other_zone=st.sampled_from(["UTC", "America/New_York", ZONE]),
    memory_form=st.sampled_from(list(IN_MEMORY)),
    data=st.data(),
)
def test_every_form_gives_the_true_values(trained_form, seed, other_zone, memory_form, data):
    frame, values = drawn(seed)
    old = slice(ROWS)
    new = slice(ROWS, None)
    trained = dataset(FORMS[trained_form](frame[old], "train"))
    schema = trained.schema
    assert_read_right(schema, trained.values, frame, values, old)

    # Questions are passed over only where training had them, as every other row needs an answer.
    others = [form for form in FORMS if form != "questions"]
    new_form = data.draw(st.sampled_from([trained_form, *others]))
    later = frame[new]
    if new_form != "a form's dates":
        later = later.assign(seen=later["seen"].dt.tz_convert(other_zone))
    path = FORMS[new_form](later, "new")

    sheet = open_like_training(Path(path), Format(), schema, trained.class_list.names)
    predicted = read_like_training(sheet.read(schema.nominal), Format(), schema)
    assert_read_right(schema, predicted, frame, values, new)

    tested = dataset(FORMS[trained_form](frame[old], "train"), test=path)
    assert_read_right(schema, tested.values, frame, values, slice(None))

    expected = schema.features(predicted).values
    for rows in (slice(None), slice(1)):
        in_memory = IN_MEMORY[memory_form](later[rows])
        features = features_from_dataframe(in_memory, schema, by_name=True, warned=set())
        assert_allclose(features.values, expected[rows], rtol=1e-12)


def test_a_saved_model_gives_one_answer_to_every_form(mcs):
    frame, _ = drawn(0)
    spec = write("s.yaml", "member: logistic")
    mcs("fit", as_csv(frame, "train"), "--spec", spec, "--no-estimate", "--out", "m.mcs")
    model = load("m.mcs")
    expected = model.predict_proba(frame)
    assert np.ptp(expected[:, 0]) > 0.1
    for form, save in FORMS.items():
        if form != "questions":
            answers = table(mcs("predict", "m.mcs", save(frame, "new")).out)
            assert_allclose(answers.iloc[:, -2:], expected, atol=1e-5, err_msg=form)
    in_utc = frame.assign(seen=frame["seen"].dt.tz_convert("UTC"))
    assert_allclose(model.predict_proba(in_utc.to_dict("records")), expected, atol=1e-6)
