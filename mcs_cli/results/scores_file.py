"""Writing and reading scores.parquet, which has a row for each test row of each trial.

Its columns are the trial's `dataset`, `method`, `repeat` and `fold`; the `row`'s number; its
`truth` and `prediction` as class codes; and two lists with a value for each class, `scores` and
`set`. The last is empty unless the method answers with sets of classes. A trial's rows are
consecutive, and lie in one row group.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.evaluation.metric import Answers
from mcs_cli.results.header import Record, TrialKey

if TYPE_CHECKING:
    import pyarrow as pa
    from pyarrow import parquet

SCORES_PER_ROW_GROUP = 2_000_000  # bounds the memory that unwritten trials take


class _BufferedTrial(NamedTuple):
    key: TrialKey
    row_numbers: Array
    answers: Answers


class ScoreWriter:
    """Collects trials' answers, and writes them a row group at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._buffer: list[_BufferedTrial] = []
        self._buffered_scores = 0
        self._writer: parquet.ParquetWriter | None = None

    def add(self, record: Record, row_numbers: Array, answers: Answers) -> None:
        self._buffer.append(_BufferedTrial(TrialKey.of(record), row_numbers, answers))
        self._buffered_scores += answers.scores.size
        if self._buffered_scores > SCORES_PER_ROW_GROUP:
            self._flush()

    def close(self) -> None:
        """Write what is left and finish the file. A second call does nothing."""
        self._flush()
        writer = self._writer
        self._writer = None  # first, so that a close that fails is not tried again
        if writer is not None:
            writer.close()

    def _flush(self) -> None:
        if not self._buffer:
            return
        from pyarrow import parquet

        trials = self._buffer
        self._buffer = []
        self._buffered_scores = 0
        table = _as_table(trials)
        if self._writer is None:
            # Scores hardly repeat, and looking for their repeats would take most of the writing.
            repeating = [name for name in table.column_names if name not in ("scores", "set")]
            self._writer = parquet.ParquetWriter(
                self.path, table.schema, compression="zstd", use_dictionary=repeating
            )
        self._writer.write_table(table)


def _as_table(trials: Sequence[_BufferedTrial]) -> "pa.Table":
    """The trials' rows, one after another, in the file's columns."""
    import pyarrow as pa

    keys, row_numbers, all_answers = zip(*trials, strict=True)
    datasets, methods, repeats, folds = zip(*keys, strict=True)
    row_counts = [len(rows) for rows in row_numbers]
    truths = []
    predictions = []
    scores = []
    sets = []
    for answers in all_answers:
        truths.append(answers.truth)
        predictions.append(answers.predictions)
        scores.append(answers.scores)
        if answers.sets is None:
            sets.append(np.zeros((len(answers.truth), 0)))
        else:
            sets.append(answers.sets)
    columns = {
        "dataset": _name_column(datasets, row_counts),
        "method": _name_column(methods, row_counts),
        "repeat": _number_column([np.repeat(repeats, row_counts)], np.int32),
        "fold": _number_column([np.repeat(folds, row_counts)], np.int32),
        "row": _number_column(row_numbers, np.int32),
        "truth": _number_column(truths, np.int16),
        "prediction": _number_column(predictions, np.int16),
        "scores": _list_column(scores, np.float64),
        "set": _list_column(sets, np.int8),
    }
    return pa.Table.from_arrays(list(columns.values()), list(columns))


def _number_column(parts: Sequence[Array], dtype: type) -> "pa.Array":
    """The values of several arrays, flattened and joined."""
    from mcs_cli.io.arrow import arrow_numbers

    values = np.concatenate(parts, axis=None)
    return arrow_numbers(values.astype(dtype, copy=False))


def _name_column(names: Sequence[str], row_counts: list[int]) -> "pa.Array":
    """Each trial's name, once for each of its rows."""
    import pyarrow as pa

    from mcs_cli.io.arrow import arrow_texts

    distinct, codes = np.unique(names, return_inverse=True)
    indices = _number_column([np.repeat(codes, row_counts)], np.int32)
    return pa.DictionaryArray.from_arrays(indices, arrow_texts(distinct.tolist()))


def _list_column(matrices: Sequence[Array], dtype: type) -> "pa.Array":
    """A list for each row of each (row, class) matrix."""
    import pyarrow as pa

    shapes = [matrix.shape for matrix in matrices]
    row_counts, widths = np.transpose(shapes)
    list_ends = np.repeat(widths, row_counts).cumsum()
    offsets = _number_column([np.array([0]), list_ends], np.int32)
    return pa.ListArray.from_arrays(offsets, _number_column(matrices, dtype))


def read_scores_file(path: Path, positives: Mapping[str, int | None]) -> dict[TrialKey, Answers]:
    """Every trial's answers. `positives` has the code of each dataset's positive class."""
    from pyarrow import parquet

    file = parquet.ParquetFile(path)
    answers = {}
    for group in range(file.num_row_groups):
        answers.update(_answers_in(file.read_row_group(group), positives))
    return answers


def _answers_in(table: "pa.Table", positives: Mapping[str, int | None]) -> dict[TrialKey, Answers]:
    """The answers of the trials in one row group."""
    from mcs_cli.io.arrow import to_numpy

    columns = {name: table[name].combine_chunks() for name in table.column_names}
    truth = to_numpy(columns["truth"], np.int16).astype(int)
    predictions = to_numpy(columns["prediction"], np.int16).astype(int)
    # A column of lists is one flat array, and the offset at which each row's list starts.
    flat_scores = to_numpy(columns["scores"].values, np.float64)
    score_offsets = to_numpy(columns["scores"].offsets, np.int32)
    flat_sets = to_numpy(columns["set"].values, np.int8)
    set_offsets = to_numpy(columns["set"].offsets, np.int32)

    answers = {}
    for trial, rows in _rows_of_trials(columns).items():
        row_count = rows.stop - rows.start
        scores = flat_scores[score_offsets[rows.start] : score_offsets[rows.stop]]
        in_set = flat_sets[set_offsets[rows.start] : set_offsets[rows.stop]]
        sets = None
        if len(in_set):
            sets = in_set.reshape(row_count, -1) > 0
        answers[trial] = Answers(
            truth[rows],
            predictions[rows],
            scores.reshape(row_count, -1),
            positives[trial.dataset],
            sets,
        )
    return answers


def _rows_of_trials(columns: Mapping[str, "pa.Array"]) -> dict[TrialKey, slice]:
    """The stretch of a row group's rows that each trial has."""
    from mcs_cli.io.arrow import to_numpy

    datasets = columns["dataset"].dictionary.to_pylist()
    methods = columns["method"].dictionary.to_pylist()
    key_columns = [
        columns["dataset"].indices,
        columns["method"].indices,
        columns["repeat"],
        columns["fold"],
    ]
    key_parts = [to_numpy(column, np.int32) for column in key_columns]
    keys = np.array(key_parts)  # (part, row)
    key_changes = np.diff(keys, prepend=-1).any(axis=0)
    starts = np.flatnonzero(key_changes).tolist()
    stops = [*starts[1:], keys.shape[1]]

    rows_of_trial = {}
    for start, stop in zip(starts, stops, strict=True):
        dataset_code, method_code, repeat, fold = keys[:, start].tolist()
        trial = TrialKey(datasets[dataset_code], methods[method_code], repeat, fold)
        rows_of_trial[trial] = slice(start, stop)
    return rows_of_trial
