"""Every test row's answer and class scores, kept so that any metric can be computed later."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from mcs_cli.core.arrays import Array, one_hot
from mcs_cli.core.errors import InputError
from mcs_cli.core.files import unreadable
from mcs_cli.core.words import unguarded
from mcs_cli.evaluation.metric import Answers
from mcs_cli.results.header import PREDICTIONS, SCORES, Record
from mcs_cli.results.results import Results

Place = tuple[str, str, int, int]  # dataset, method, repeat, fold
BUFFERED = 2_000_000  # scores in one row group
_PLACE = ("dataset", "method", "repeat", "fold")


def place_of(record: Record) -> Place:
    return record["dataset"], record["method"], record["repeat"], record["fold"]


class ScoreWriter:
    def __init__(self, path: Path) -> None:
        self.path, self.held = path, 0
        self.waiting: list[tuple[Place, Array, Answers]] = []
        self.writer: Any = None

    def add(self, record: Record, rows: Array, answers: Answers) -> None:
        self.waiting.append((place_of(record), rows, answers))
        self.held += answers.scores.size
        if self.held > BUFFERED:
            self._flush()

    def close(self) -> None:
        self._flush()
        if self.writer is not None:
            self.writer, writer = None, self.writer
            writer.close()

    def _flush(self) -> None:
        if not self.waiting:
            return
        import pyarrow as pa
        from pyarrow import parquet

        from mcs_cli.io.arrow import arrow_numbers, arrow_texts

        places, rows, answers = zip(*self.waiting, strict=True)
        self.waiting, self.held, sizes = [], 0, [*map(len, rows)]

        def whole(parts: Any, dtype: type) -> pa.Array:
            return arrow_numbers(np.concatenate(parts, axis=None).astype(dtype, copy=False))

        def lists(lengths: Array, values: pa.Array) -> pa.Array:
            return pa.ListArray.from_arrays(whole([[0], lengths.cumsum()], np.int32), values)

        columns = {}
        for name, values in zip(_PLACE, zip(*places, strict=True), strict=True):
            distinct, codes = np.unique(values, return_inverse=True)
            if isinstance(values[0], str):
                indices = whole([np.repeat(codes, sizes)], np.int32)
                columns[name] = pa.DictionaryArray.from_arrays(
                    indices, arrow_texts(distinct.tolist())
                )
            else:
                columns[name] = whole([np.repeat(values, sizes)], np.int32)
        sets = [np.zeros((len(one.truth), 0)) if one.sets is None else one.sets for one in answers]
        columns |= {
            "row": whole(rows, np.int32),
            "truth": whole([one.truth for one in answers], np.int16),
            "prediction": whole([one.predictions for one in answers], np.int16),
            "scores": lists(
                np.repeat([one.scores.shape[1] for one in answers], sizes),
                whole([one.scores for one in answers], np.float64),
            ),
            "set": lists(np.repeat([one.shape[1] for one in sets], sizes), whole(sets, np.int8)),
        }
        table = pa.Table.from_arrays([*columns.values()], [*columns])
        if self.writer is None:
            # Scores hardly repeat, and looking for their repeats took most of the writing.
            repeating = [name for name in columns if name not in ("scores", "set")]
            self.writer = parquet.ParquetWriter(
                self.path, table.schema, compression="zstd", use_dictionary=repeating
            )
        self.writer.write_table(table)


def read_answers(results: Results, needs_scores: str | None = None) -> dict[Place, Answers]:
    """Of every trial that did not fail. `needs_scores` names what cannot do with labels."""
    assert results.folder is not None
    try:
        if results.header["format"] > 1 and (results.folder / SCORES).is_file():
            found = _from_scores(results, results.folder / SCORES)
        elif needs_scores or not (results.folder / PREDICTIONS).is_file():
            kept = "class scores" if needs_scores else "predictions"
            why = (
                "it was written by mcs 0.1.0"
                if results.header["format"] == 1
                else f"{SCORES} is gone"
            )
            raise InputError(
                f"{needs_scores or 'this'} needs each row's {kept}, which {results.folder} lacks, "
                f"as {why}; run the spec again"
            )
        else:
            found = _from_predictions(results, results.folder / PREDICTIONS)
        return {place_of(r): found[place_of(r)] for r in results.records if "error" not in r}
    except InputError:
        raise
    except PermissionError as error:
        raise unreadable(Path(error.filename or results.folder / SCORES), error) from None
    except (OSError, ValueError, LookupError) as error:
        raise InputError(
            f"the rows' scores in {results.folder} are damaged or unfinished "
            f"({type(error).__name__}); run the spec again"
        ) from None


def _positive(results: Results, dataset: str) -> int | None:
    about = results.datasets[dataset]
    counts = about["classes"]
    if "positive" in about:
        return None if about["positive"] is None else [*counts].index(about["positive"])
    rarest = min(sorted(counts, reverse=True), key=counts.__getitem__)
    return [*counts].index(rarest) if len(counts) == 2 else None


def _from_scores(results: Results, path: Path) -> dict[Place, Answers]:
    from pyarrow import parquet

    from mcs_cli.io.arrow import numbers_of

    file, found = parquet.ParquetFile(path), {}
    positives = {
        name: _positive(results, name) for name, d in results.datasets.items() if "classes" in d
    }
    for group in range(file.num_row_groups):
        table = file.read_row_group(group)
        columns = {name: table[name].combine_chunks() for name in table.column_names}
        datasets, methods = (columns[name].dictionary.to_pylist() for name in _PLACE[:2])
        keys = np.array(
            [numbers_of(getattr(columns[n], "indices", columns[n]), np.int32) for n in _PLACE]
        )
        starts = np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))
        truth, said = (
            numbers_of(columns[name], np.int16).astype(int) for name in ("truth", "prediction")
        )
        scores, sets = (
            numbers_of(columns["scores"].values, np.float64),
            numbers_of(columns["set"].values, np.int8),
        )
        at, set_at = (numbers_of(columns[name].offsets, np.int32) for name in ("scores", "set"))
        for start, end, key in zip(
            starts, [*starts[1:], len(truth)], keys.T[starts].tolist(), strict=True
        ):
            dataset, own = datasets[key[0]], sets[set_at[start] : set_at[end]]
            found[dataset, methods[key[1]], key[2], key[3]] = Answers(
                truth[start:end],
                said[start:end],
                scores[at[start] : at[end]].reshape(end - start, -1),
                positives[dataset],
                own.reshape(end - start, -1) > 0 if len(own) else None,
            )
    return found


def _from_predictions(results: Results, path: Path) -> dict[Place, Answers]:
    splits = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        for dataset, repeat, fold, _, *labels in [*csv.reader(file)][1:]:
            splits[unguarded(dataset), int(repeat), int(fold)].append(labels)
    found = {}
    for (dataset, repeat_at, fold_at), lines in splits.items():
        codes = {name: code for code, name in enumerate(results.datasets[dataset]["classes"])}
        truth, *said = np.array(
            [[(codes | {"": -1})[unguarded(n)] for n in line] for line in lines]
        ).T
        for method, own in zip(results.methods, said, strict=True):
            answers = Answers(truth, own, one_hot(own, len(codes)), _positive(results, dataset))
            found[dataset, method, repeat_at, fold_at] = answers
    return found
