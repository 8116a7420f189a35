"""Tables that are stored as bare matrices: NumPy's .npy, and MATLAB's .mat with its views."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError, describe_error
from mcs_cli.data.frame import FormatDeclarations, TextColumn, cells_from_values
from mcs_cli.io import text
from mcs_cli.io.sheet import Sheet, Stored, distinct_names

TARGET = "class"
# What the field calls the variables of a .mat file, in lower case and by preference.
DATA_NAMES = ("x", "data", "fea", "features", "views")
LABEL_NAMES = ("y", "gt", "gnd", "label", "labels", "truth", "truelabel", "groundtruth")
_NUMBERED_VIEW = re.compile(r"(x|view)_?\d+", re.IGNORECASE)


def open_npy(path: Path) -> Sheet:
    """An array of numbers with a row for each case. Its columns are numbered from 1."""
    try:
        array = np.load(io.BytesIO(text.read_bytes(path)), allow_pickle=False)
    except InputError:
        raise
    except (ValueError, OSError, EOFError, MemoryError) as error:
        raise InputError(
            f"{path} is no array of numbers ({describe_error(error)}); write it with numpy.save"
        ) from None
    if not _is_numeric(array) or not array.ndim or not array.size:
        raise InputError(f"{path} holds no rows of numbers; write it with numpy.save")
    columns = _columns_of(array.reshape(len(array), -1))
    names = [str(number) for number in range(1, len(columns) + 1)]
    declared = FormatDeclarations(features=frozenset(names))
    return Sheet(path, names, lambda as_text: columns, header_line=0, declared=declared)


def open_matlab(path: Path, content: bytes) -> Sheet:
    """A MATLAB file's matrices side by side, and any labels. Several matrices are views."""
    variables = _load_variables(path, content)
    matrices = _matrices(path, variables)
    labels = _labels(variables)
    cases = _count_cases(path, matrices, labels)

    views = {}
    columns: list[Stored] = []
    for view, matrix in zip(_view_names(variables, len(matrices)), matrices, strict=True):
        if _has_cases_across(matrix, matrices, cases):
            matrix = matrix.T
        views[view] = [f"{view}.{number}" for number in range(1, matrix.shape[1] + 1)]
        columns += _columns_of(matrix)
    names = [name for view_columns in views.values() for name in view_columns]
    declared = FormatDeclarations(
        target=None if labels is None else TARGET,
        features=frozenset(names),
        views=views if len(views) > 1 else {},
    )
    if labels is not None:
        names.append(TARGET)
        columns.append(labels)
    return Sheet(path, names, lambda as_text: columns, declared=declared)


def _load_variables(path: Path, content: bytes) -> dict[str, Any]:
    """The file's variables, by their names in lower case."""
    from scipy.io import loadmat

    try:
        variables = loadmat(io.BytesIO(content))
    except NotImplementedError:
        raise InputError(f"{path} is in MATLAB's format 7.3; save it again with -v7") from None
    except Exception as error:  # the reader fails in many ways on a file that is not MATLAB's
        raise InputError(
            f"{path} is not a readable MATLAB file ({describe_error(error)}); save it again"
        ) from None
    return {name.lower(): value for name, value in variables.items() if not name.startswith("__")}


def _matrices(path: Path, variables: dict[str, Any]) -> list[Array]:
    """The matrices of features: a cell array's, a lone one, or those named like X1 and X2."""
    found = [variables[name] for name in DATA_NAMES if name in variables][:1]
    if found and found[0].dtype == object:
        found = list(found[0].ravel())
    if not found:
        found = [value for name, value in variables.items() if _NUMBERED_VIEW.fullmatch(name)]
    if not found or not all(_is_numeric(matrix) and matrix.ndim == 2 for matrix in found):
        raise InputError(
            f"{path} needs a matrix of numbers, or a cell array of them, named X, and labels named "
            "Y or gt; save it so, or as CSV"
        )
    cells = sum(matrix.shape[0] * matrix.shape[1] for matrix in found)
    limits.require(cells, limits.TABLE_CELLS, f"cells in {path}", "keep fewer of its columns")
    return [matrix.toarray() if hasattr(matrix, "toarray") else matrix for matrix in found]


def _labels(variables: dict[str, Any]) -> Array | TextColumn | None:
    """The labels, which may be a vector, one for each view, a cell array of words, or one-hot."""
    found = [variables[name] for name in LABEL_NAMES if name in variables]
    if not found or not isinstance(found[0], np.ndarray) or not found[0].size:
        return None
    labels = found[0]
    if _is_cell_of_words(labels):
        return cells_from_values(_words(labels))
    if labels.dtype == object:
        labels = labels.ravel()[0]
    if not _is_numeric(labels):
        return None
    if min(labels.shape) == 1:
        return labels.ravel().astype(float)
    one_hot = labels if labels.shape[0] > labels.shape[1] else labels.T
    if ((one_hot > 0).sum(axis=1) != 1).any():
        return None
    return one_hot.argmax(axis=1) + 1.0


def _count_cases(path: Path, matrices: list[Array], labels: Array | TextColumn | None) -> int:
    """The length that the labels and all matrices share. Without labels, rows come first."""
    lengths = list(matrices[0].shape) if labels is None else [len(labels)]
    for length in lengths:
        if all(length in matrix.shape for matrix in matrices):
            return length
    shapes = [f"{matrix.shape[0]:,} x {matrix.shape[1]:,}" for matrix in matrices]
    if labels is not None:
        shapes.append(f"{len(labels):,} labels")
    raise InputError(
        f"{path} has views of unequal length ({', '.join(shapes)}); give each a row for every "
        "case, with NaN where it is absent"
    )


def _has_cases_across(matrix: Array, matrices: list[Array], cases: int) -> bool:
    """Whether a matrix has a column for each case. A square one lies as the others do."""
    if matrix.shape != (cases, cases):
        return bool(matrix.shape[0] != cases)
    return any(other.shape[0] != cases for other in matrices)


def _view_names(variables: dict[str, Any], count: int) -> list[str]:
    """The words of a cell array that has one for each view, or else view1, view2 and so on."""
    if count == 1:
        return ["x"]
    for name, value in variables.items():
        if "class" not in name and _is_cell_of_words(value) and value.size == count:
            return distinct_names(_words(value))
    return [f"view{number}" for number in range(1, count + 1)]


def _is_numeric(value: Any) -> bool:
    return hasattr(value, "dtype") and value.dtype.kind in "biuf"


def _is_cell_of_words(value: Any) -> bool:
    if value.dtype != object:
        return False
    return all(item.dtype.kind == "U" and item.size == 1 for item in value.ravel())


def _words(cell: Array) -> list[str]:
    return [str(item.item()).strip() for item in cell.ravel()]


def _columns_of(matrix: Array) -> list[Stored]:
    return list(np.ascontiguousarray(matrix.T, float))
