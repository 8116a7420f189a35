"""Where a table has two readings, each choice that the refusal lists must work as it is typed."""

import re
import shlex
import zipfile

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import write
from sided_tables import NOISE, SIDE, fit_logistic, sided_table

from mcs_cli import Ensemble, InputError
from mcs_cli.core import shell

ROW = np.arange(80)
OPEN_DATES = ["03/04/2024", "05/06/2024", "07/08/2024", "07/08/2024"] * 20
THOUSANDS = [f"{row + 1}.500" for row in ROW * 7 % 31]
WITH_A_WORD = ["it's off", *NOISE[1:]]


@pytest.fixture(autouse=True)
def posix_quotes(monkeypatch):
    monkeypatch.setattr(shell, "ON_WINDOWS", False)


def with_last_column(**columns):
    pd.DataFrame({"x": NOISE, **columns}).to_csv("t.csv", index=False)
    return "t.csv"


def with_semicolons():
    lines = [f"{pay};{'ab'[side]}\n" for pay, side in zip(THOUSANDS, SIDE, strict=True)]
    return write("t.csv", "pay;y\n" + "".join(lines))


def with_two_tables():
    with zipfile.ZipFile("t.zip", "w") as archive:
        archive.write(sided_table(), "first part.csv")
        archive.write("t.csv", "second.csv")
    return "t.zip"


# Each doubt: what writes its file, and the number of choices.
DOUBTS = {
    "the order of dates": (lambda: sided_table(day=OPEN_DATES), 2),
    "the decimal mark": (with_semicolons, 2),
    "a word among numbers": (lambda: sided_table(**{"the dose": WITH_A_WORD}), 3),
    "two words": (lambda: sided_table(x=["tbd", "late", *NOISE[2:]]), 3),
    "many words": (lambda: sided_table(x=[*"uvwxyz", *NOISE[6:]]), 2),
    "a word among dates": (lambda: sided_table(day=["soon", *OPEN_DATES[:78], "13/1/2024"]), 3),
    "another unit": (lambda: sided_table(m=["3 km"] + [f"{n % 17} kg" for n in ROW[1:]]), 3),
    "NA as a label": (lambda: sided_table(labels=["a", "b", "NA", "b"] * 20), 2),
    "labels that are alike": (lambda: sided_table(labels=["no", "yes", "no", "Yes."] * 20), 1),
    "a named rival": (lambda: with_last_column(Status=SIDE, other=ROW // 2 % 2), 2),
    "a count": (lambda: with_last_column(left=SIDE, years=np.minimum(ROW // 5, 11)), 2),
    "a continuous target": (lambda: with_last_column(left=SIDE, pay=ROW % 16 / 2), 2),
    "a counter": (lambda: sided_table(ticket=ROW**2, labels=ROW // 40), 2),
    "only ids": (lambda: write("t.csv", "n,y\n" + "".join(f"{n},{n % 2}\n" for n in ROW)), 1),
    "several tables": (with_two_tables, 2),
}


def choices_in(message):
    return re.findall(r"`([^`]+)`", message.rpartition("; ")[2])


@pytest.mark.parametrize("doubt", DOUBTS)
def test_each_option_that_is_advised_settles_the_doubt(doubt, mcs):
    make_file, count = DOUBTS[doubt]
    path = make_file()
    choices = choices_in(mcs("data", "show", path, status=2).err)
    assert len(choices) == count
    assert choices == choices_in(mcs("fit", path, "--out", "m.mcs", status=2).err)
    shown = {mcs("data", "show", path, *shlex.split(choice)).out for choice in choices}
    assert len(shown) == count or doubt == "several tables"  # the readings really differ


@pytest.mark.parametrize("doubt", DOUBTS)
def test_each_key_that_is_advised_settles_the_doubt_in_a_spec(doubt, mcs):
    make_file, count = DOUBTS[doubt]
    path = make_file()

    def run(keys, status):
        spec = {"dataset": {"path": path, **keys}, "member": "c45", "protocol": "holdout"}
        return mcs("run", write("s.yaml", yaml.safe_dump(spec)), "--dry-run", status=status)

    choices = choices_in(run({}, status=2).err)
    assert len(choices) == count
    for choice in choices:
        run(yaml.safe_load(choice), status=0)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"dose": WITH_A_WORD}, [["--missing", "it's off"]]),
        ({"day": OPEN_DATES}, [["--dates", "day-first"], ["--dates", "month-first"]]),
    ],
)
def test_predict_advises_only_its_own_options(columns, expected, mcs):
    clean = {"dose": NOISE[::-1], "day": ["2024-01-02", "2024-03-04"] * 40}
    fit_logistic(mcs, sided_table(**clean), "--no-estimate")
    path = sided_table("new.csv", **clean | columns)
    choices = list(map(shlex.split, choices_in(mcs("predict", "m.mcs", path, status=2).err)))
    assert choices == expected
    for choice in choices:
        mcs("predict", "m.mcs", path, *choice)


def test_dates_in_both_orders_get_no_advice_that_would_fail(mcs):
    error = mcs("data", "show", sided_table(day=["13/1/2024", "1/13/2024"] * 40), status=2).err
    assert error.endswith("where dates are day-first; write the year first\n")


def test_compare_advises_its_target_option_and_a_spec_for_the_rest(mcs):
    def error(path):
        return mcs("compare", "rules", "--dataset", path, status=2).err

    assert "; use `--target Status`" in error(with_last_column(Status=SIDE, other=ROW // 2 % 2))
    assert "; in a spec's dataset, use `dates: day-first`" in error(sided_table(day=OPEN_DATES))


def test_a_table_of_costs_or_of_scores_is_not_told_of_a_datasets_options(mcs):
    costs = write("costs.csv", "true,no,yes\nno,0,1\nyes,dear,0\n")
    error = mcs("fit", sided_table(), "--costs", costs, "--out", "m.mcs", status=2).err
    assert error.endswith("'dear' on line 3; mend it\n")
    scores = write("scores.csv", "set,a,b\nu,1,2\nv,2,3\nw,1,4\nx,late,2\n")
    assert "--" not in mcs("compare", "scores", scores, status=2).err


def test_an_estimator_advises_its_parameter_or_a_change_to_the_table():
    frame = pd.DataFrame({"ticket": ROW**2, "x": NOISE})
    with pytest.raises(InputError, match=r"use `keep=\['ticket'\]` if it is .*, or remove it$"):
        Ensemble("logistic").fit(frame, ROW // 40)
    Ensemble("logistic", keep=["ticket"]).fit(frame, ROW // 40)
    with pytest.raises(InputError, match=r"month first; write the year first$"):
        Ensemble("logistic").fit(frame.assign(ticket=OPEN_DATES), SIDE)
