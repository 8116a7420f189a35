"""KEEL's files of training and test rows, as one table with a column of folds."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.data.frame import Cells, Frame, as_text_column, concatenated
from mcs_cli.data.source import Format
from mcs_cli.io.keel_names import FOLD_FILE
from mcs_cli.io.reading import open_sheet
from mcs_cli.io.sheet import Sheet, Stored, distinct_names

APART = "to use the files as they are, list each pair as a dataset with `path` and `test`"


class _Fold(NamedTuple):
    training: Frame
    test: Frame


def open_keel_folds(path: Path, files: list[Path], form: Format) -> Sheet:
    """The rows of all test files. Each training file must hold exactly the other folds' rows."""
    folds = _read_folds(path, files, form)
    _require_partition(folds)

    tests = [fold.test for fold in folds]
    first = tests[0]
    names = distinct_names([*first.columns, "fold"])
    sizes = [len(test) for test in tests]
    fold_of_row = np.repeat(np.arange(len(tests)), sizes)
    columns: list[Stored] = [*_end_to_end(tests), fold_of_row + 1.0]

    def describe_row(row: int) -> str:
        fold = fold_of_row[row]
        line = tests[fold].describe_row(row - sum(sizes[:fold]))
        return f"{line} of {Path(tests[fold].origin).name}"

    declared = replace(first.declared, folds=names[-1])
    return Sheet(path, names, lambda as_text: columns, describe_row, decimal=".", declared=declared)


def _read_folds(path: Path, files: list[Path], form: Format) -> list[_Fold]:
    """Each fold's two files, in the order of their numbers. A file that is missing is an error."""
    numbers = set()
    for file in files:
        parts = FOLD_FILE.fullmatch(file.name)
        assert parts is not None
        numbers.add(parts["fold"])
        stem = parts["stem"]
    if len(numbers) < 2:
        raise InputError(f"{path} has only one fold; {APART}")

    folds = []
    for number in sorted(numbers, key=int):
        training = open_sheet(files[0].with_name(f"{stem}-{number}tra.dat"), form).read()
        test = open_sheet(files[0].with_name(f"{stem}-{number}tst.dat"), form).read()
        folds.append(_Fold(training, test))
        for frame in (training, test):
            if list(frame.columns) != list(folds[0].training.columns):
                raise frame.error(f"its columns are not those of {files[0].name}; mend its header")
    return folds


def _end_to_end(frames: list[Frame]) -> list[Cells]:
    """The columns of frames that have the same ones, with one frame's rows after another's."""
    columns = []
    for name in frames[0].columns:
        columns.append(concatenated([frame.columns[name] for frame in frames]))
    return columns


def _row_counts(frames: list[Frame]) -> Array:
    """How often each distinct row is in each frame, as (frame, distinct row)."""
    codes = [as_text_column(cells).merged().codes for cells in _end_to_end(frames)]
    distinct, row_codes = np.unique(np.column_stack(codes), axis=0, return_inverse=True)
    frame_of_row = np.repeat(np.arange(len(frames)), [len(frame) for frame in frames])
    counts = np.zeros((len(frames), len(distinct)), int)
    np.add.at(counts, (frame_of_row, row_codes.ravel()), 1)
    return counts


def _require_partition(folds: list[_Fold]) -> None:
    """Refuse folds that overlap. Rows are counted, since a dataset may have equal ones."""
    counts = _row_counts([fold.training for fold in folds] + [fold.test for fold in folds])
    in_training, in_test = np.split(counts, 2)
    in_all_tests = in_test.sum(axis=0)
    for fold, trained, tested in zip(folds, in_training, in_test, strict=True):
        surplus = trained + tested - in_all_tests
        if not surplus.any():
            continue
        trained_too = np.minimum(surplus.clip(0), tested).sum()
        tested_twice = np.minimum((-surplus).clip(0), tested).sum()
        if trained_too:
            where = Path(fold.training.origin).name
            raise _overlap(fold.test, trained_too, where)
        if tested_twice:
            raise _overlap(fold.test, tested_twice, "another fold's test file")
        raise fold.training.error(
            "its rows are not those of the other folds' test files, as when a fold is missing or "
            f"rows were resampled; {APART}"
        )


def _overlap(test: Frame, rows: int, where: str) -> InputError:
    return test.error(
        f"the folds overlap: {rows:,} of its rows are in {where} too; test each row in one fold, "
        "and train on it in the others"
    )
