"""Reading every test row's answer from a result folder, so that any metric can be computed."""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np

from mcs_cli.core.arrays import one_hot
from mcs_cli.core.errors import InputError
from mcs_cli.core.files import unreadable
from mcs_cli.core.words import without_formula_guard
from mcs_cli.evaluation.metric import Answers
from mcs_cli.results.header import PREDICTIONS, SCORES, DatasetInfo, TrialKey
from mcs_cli.results.results import Results
from mcs_cli.results.scores_file import read_scores_file


def read_answers(results: Results, scores_needed_by: str | None = None) -> dict[TrialKey, Answers]:
    """The answers of every trial that did not fail.

    `scores_needed_by` names the metric or figure, if any, that cannot do with predicted classes
    alone. A folder without class scores is then refused.
    """
    folder = results.folder
    assert folder is not None
    try:
        saved = _saved_answers(results, folder, scores_needed_by)
        answers = {}
        for record in results.records:
            if "error" not in record:
                trial = TrialKey.of(record)
                answers[trial] = saved[trial]
        return answers
    except InputError:
        raise
    except PermissionError as error:
        raise unreadable(Path(error.filename or folder / SCORES), error) from None
    except (OSError, ValueError, LookupError) as error:
        raise InputError(
            f"the rows' scores in {folder} are damaged or unfinished "
            f"({type(error).__name__}); run the spec again"
        ) from None


def _saved_answers(
    results: Results, folder: Path, scores_needed_by: str | None
) -> dict[TrialKey, Answers]:
    """The answers from the file of class scores, or else from the file of predicted classes."""
    if results.header["format"] > 1 and (folder / SCORES).is_file():
        positives = {}
        for name, dataset in results.datasets.items():
            if "classes" in dataset:
                positives[name] = _positive_code(dataset)
        return read_scores_file(folder / SCORES, positives)

    if scores_needed_by:
        need = f"{scores_needed_by} needs each row's class scores"
    elif (folder / PREDICTIONS).is_file() and not _has_several_splittings(results):
        return _read_predictions(results, folder / PREDICTIONS)
    else:
        need = "this needs each row's predictions"
    if results.header["format"] == 1:
        reason = "it was written by mcs 0.1.0"
    else:
        reason = f"{SCORES} is gone"
    raise InputError(f"{need}, which {folder} lacks, as {reason}; run the spec again")


def _has_several_splittings(results: Results) -> bool:
    """Whether a repeat and a fold may stand for several splits, as under a swept protocol."""
    splits: dict[tuple[str, int, int], str | None] = {}
    for record in results.records:
        place = (record["dataset"], record["repeat"], record["fold"])
        if splits.setdefault(place, record.get("split")) != record.get("split"):
            return True
    return False


def _positive_code(dataset: DatasetInfo) -> int | None:
    """The position of a dataset's positive class among its classes, if it has one."""
    class_sizes = dataset["classes"]
    classes = list(class_sizes)
    if "positive" in dataset:
        if dataset["positive"] is None:
            return None
        return classes.index(dataset["positive"])
    # An old header does not say. Of two classes it is the rarer, or on a tie the later by name.
    if len(classes) != 2:
        return None
    rarer = min(sorted(classes, reverse=True), key=lambda name: class_sizes[name])
    return classes.index(rarer)


def _read_predictions(results: Results, path: Path) -> dict[TrialKey, Answers]:
    """The answers in predictions.csv. The predicted class gets a score of 1, and the others 0."""
    lines_of_split = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        lines = csv.reader(file)
        next(lines, None)  # the header
        for dataset, repeat_text, fold_text, _row, *labels in lines:
            split = (without_formula_guard(dataset), int(repeat_text), int(fold_text))
            lines_of_split[split].append(labels)

    answers = {}
    for (dataset, repeat, fold), split_lines in lines_of_split.items():
        classes = results.datasets[dataset]["classes"]
        positive = _positive_code(results.datasets[dataset])
        code_of = {name: code for code, name in enumerate(classes)}
        code_of[""] = -1  # no answer
        codes = []
        for labels in split_lines:
            line_codes = [code_of[without_formula_guard(label)] for label in labels]
            codes.append(line_codes)
        truth, *method_columns = np.array(codes).T
        for method, predictions in zip(results.methods, method_columns, strict=True):
            scores = one_hot(predictions, len(classes))
            trial = TrialKey(dataset, method, repeat, fold)
            answers[trial] = Answers(truth, predictions, scores, positive)
    return answers
