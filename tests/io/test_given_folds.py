"""A dataset's own folds: a column, or KEEL's files."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, dataset, write, write_rows
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB

import mcs_cli
from mcs_cli import InputError
from mcs_cli.data.source import DataSource
from mcs_cli.io import loading

X, Y = blobs([30, 30], spread=4)
X = X.round(4)
FOLDS = np.arange(60) % 3
BAYES = "sklearn.naive_bayes.GaussianNB"
KEEL_HEADER = """@relation r
@attribute a real
@attribute b real
@attribute colour {red, blue}
@attribute Class {positive, negative}
@data
"""


def write_with(**columns):
    write_rows("t.csv", X, Y).assign(**columns).to_csv("t.csv", index=False)
    return {"path": "t.csv", "target": "label", "folds": "fold"}


def write_keel(folder="set-3-fold", stem="set-3", shift=0):
    """Write KEEL's six files of 60 rows, two of which are equal. Returns the folder."""
    Path(folder).mkdir(exist_ok=True, parents=True)
    lines = []
    for row, (a, b, *_) in enumerate(X + shift):
        colour = "red" if row % 7 else "blue"
        lines.append(f"{a}, {b}, {colour}, {'positive' if Y[row] else 'negative'}\n")
    lines[1] = lines[0]
    for fold in range(3):
        for part, rows in {"tra": fold != FOLDS, "tst": fold == FOLDS}.items():
            text = KEEL_HEADER + "".join(np.array(lines)[rows])
            Path(folder, f"{stem}-{fold + 1}{part}.dat").write_text(text)
    return Path(folder)


def load(path):
    return loading.load(DataSource.parse({"path": str(path)}))


@pytest.mark.parametrize("folds", [FOLDS, FOLDS - 1, 10 - 4 * FOLDS])
def test_a_column_of_folds_gives_scikit_learns_scores(folds):
    run = mcs_cli.run({"dataset": write_with(fold=folds), "member": BAYES})
    expected = cross_val_score(GaussianNB(), X, Y, cv=PredefinedSplit(folds))
    assert run.trials["accuracy"].tolist() == pytest.approx(expected)
    assert f"{len(expected)} given folds" in run.table()


def test_the_column_is_no_feature_and_is_in_the_digest():
    write_with(fold=FOLDS, other=FOLDS[::-1])
    first = dataset("t.csv", target="label", folds="fold", drop=["other"])
    second = dataset("t.csv", target="label", folds="other", drop=["fold"])
    assert first.schema.names == second.schema.names == ["x0", "x1", "x2", "x3"]
    assert first.digest != second.digest


def test_of_train_valid_and_test_only_the_last_is_tested_and_no_test_is_made_of_its_repeats():
    entry = write_with(fold=np.array(["train", "valid", "Test"])[FOLDS])
    spec = {"dataset": entry, "baseline": "A", "methods": {"A": {"member": "bp"}, "B": None}}
    run = mcs_cli.run(spec | {"member": "knn"}, repeats=3)
    assert run.trials["fold"].tolist() == [0] * 6
    assert "No test against A is possible" in run.table()


def test_repeating_the_same_folds_makes_no_difference_more_significant():
    spec = {"dataset": write_with(fold=FOLDS), "baseline": "A"}
    spec["methods"] = {"A": {"member": "knn"}, "B": {"member": BAYES}}
    tests = []
    for repeats in (1, 4):
        (test,) = json.loads(mcs_cli.run(spec, repeats=repeats).table("json"))["marks"]
        tests.append(test["p"])
    assert tests[0] == pytest.approx(tests[1]) and tests[0] < 1


def test_a_run_on_given_folds_is_repeated_with_its_repeats_and_conditions(mcs):
    write_with(fold=FOLDS)
    write(
        "s.yaml",
        "dataset: {path: t.csv, target: label, folds: fold}\n"
        "member: bp\nsweep: {protocol.train: [0.5, 1]}",
    )
    first = mcs("run", "s.yaml", "--repeats", 2, "--format", "csv").out
    assert mcs("run", "results/s/resolved-spec.yaml", "--format", "csv").out == first
    assert first.count(",6\n") == 2


@pytest.mark.parametrize(
    ("columns", "keys", "message"),
    [
        ({"fold": np.where(Y, FOLDS, np.nan)}, {}, "'fold' is empty on line 2"),
        ({"fold": 1}, {}, "'fold' has one value"),
        ({"fold": np.where(Y, "train", "-1")}, {}, "marks no row for testing"),
        ({"fold": FOLDS}, {"test": "t.csv"}, "`folds` and `test` would each choose"),
        (
            {"fold": FOLDS, "who": np.arange(60) // 2},
            {"group": "who"},
            r"the folds overlap: 30 value\(s\) of 'who' are in several, the first on line 2",
        ),
    ],
)
def test_bad_folds_are_refused(columns, keys, message):
    with pytest.raises(InputError, match=message):
        mcs_cli.run({"dataset": write_with(**columns) | keys, "member": "knn"})


def test_a_table_that_lists_every_row_in_each_fold_is_refused_and_a_few_copies_get_a_caution():
    rows = write_rows("t.csv", X, Y)
    spec = {"dataset": {"path": "t.csv", "target": "label", "folds": "fold"}, "member": "knn"}
    pd.concat([rows.assign(fold=1), rows.assign(fold=2)]).to_csv("t.csv", index=False)
    with pytest.raises(InputError, match="the folds overlap: 120 of the 120 rows have a copy"):
        mcs_cli.run(spec)
    pd.concat([rows.assign(fold=FOLDS), rows[:5].assign(fold=3)]).to_csv("t.csv", index=False)
    assert "10 of 65 rows have a duplicate in another" in mcs_cli.run(spec).warnings[0]


def test_no_sweep_may_move_given_folds():
    spec = {"dataset": write_with(fold=FOLDS), "member": "knn", "protocol": "kfold"}
    with pytest.raises(InputError, match="it brings its own splits"):
        mcs_cli.run(spec | {"sweep": {"protocol.folds": [2, 3]}})


@pytest.mark.parametrize("entry", ["set-3-fold/", {"folds": "set-3-fold"}])
def test_keels_folder_is_one_dataset_that_scores_as_its_pairs_of_files_do(entry):
    folder = write_keel()
    whole = mcs_cli.run({"dataset": entry, "member": "naive-bayes"})
    pairs = []
    for fold in (1, 2, 3):
        pairs.append(
            {"path": f"{folder}/set-3-{fold}tra.dat", "test": f"{folder}/set-3-{fold}tst.dat"}
        )
    apart = mcs_cli.run({"dataset": pairs, "member": "naive-bayes"})
    assert whole.trials["dataset"].nunique() == 1
    assert whole.trials["accuracy"].tolist() == apart.trials["accuracy"].tolist()


def append_line(target, source):
    last_line = source.read_text().splitlines()[-1]
    target.write_text(target.read_text() + last_line + "\n")


def test_a_test_row_in_its_training_file_is_refused():
    folder = write_keel()
    append_line(folder / "set-3-2tra.dat", folder / "set-3-2tst.dat")
    with pytest.raises(InputError, match=r"2tst.dat: the folds overlap: 1 of .* in set-3-2tra.dat"):
        load(folder)


def test_a_row_in_two_test_files_is_refused():
    folder = write_keel()
    append_line(folder / "set-3-2tst.dat", folder / "set-3-1tst.dat")
    with pytest.raises(InputError, match="the folds overlap: 1 of its rows are in another fold's"):
        load(folder)


def test_a_missing_file_or_fold_is_refused():
    folder = write_keel()
    (folder / "set-3-3tst.dat").unlink()
    with pytest.raises(InputError, match=r"there is no file .*set-3-3tst.dat"):
        load(folder)
    (folder / "set-3-3tra.dat").unlink()
    with pytest.raises(InputError, match="as when a fold is missing"):
        load(folder)
