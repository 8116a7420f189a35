"""NumPy's .npy and .npz files, as tables of predictions."""

from pathlib import Path

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError, describe_error
from mcs_cli.core.files import unreadable
from mcs_cli.core.spared_inputs import note_input
from mcs_cli.data.frame import Cells, cells_from_values
from mcs_cli.io.sheet import Sheet

ARRAY_SUFFIXES = (".npy", ".npz")


def open_arrays(path: Path) -> Sheet:
    """Open a file of arrays as a table.

    Arrays called `id` and `classes` name the rows and the classes. Every other array holds
    predictions, of shape (row,), (row, class) or (model, row, class).
    """
    arrays = _load_arrays(path)
    classes = arrays.pop("classes", arrays.pop("classes_", None))
    ids = arrays.pop("id", arrays.pop("ids", None))
    models = _split_by_model(arrays)

    columns = {}
    if ids is not None:
        columns["id"] = ids.ravel()
    for model, array in models.items():
        if array.ndim != 2 or array.shape[1] == 1:
            columns[model or "prediction"] = array.ravel()
            continue
        prefix = f"{model}_" if len(models) > 1 else ""
        class_names = _class_names(path, classes, array)
        for name, column in zip(class_names, array.T, strict=True):
            columns[prefix + name] = column
    lengths = {len(column) for column in columns.values()}
    if len(lengths) != 1:
        raise InputError(f"the arrays of {path} need one row each for the same cases")

    cells = [_as_cells(column) for column in columns.values()]
    return Sheet(path, list(columns), lambda as_text: list(cells))


def _load_arrays(path: Path) -> dict[str, Array]:
    """The arrays in a file, by name. The one array of a .npy file has an empty name."""
    try:
        loaded = np.load(note_input(path), allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"": loaded}
        with loaded:
            return dict(loaded)
    except FileNotFoundError:
        raise InputError(f"there is no file {path}; check the path") from None
    except PermissionError as error:
        raise unreadable(path, error) from None
    except Exception as error:  # zip, zlib and NumPy's own header each fail in their way
        raise InputError(
            f"{path} holds no plain arrays ({describe_error(error)}); save them without pickle"
        ) from None


def _split_by_model(arrays: dict[str, Array]) -> dict[str, Array]:
    """One array for each model, where an array (model, row, class) holds several."""
    models = {}
    for name, array in arrays.items():
        if array.ndim == 3:
            for index, scores in enumerate(array):
                models[f"{name}model{index}"] = scores
        else:
            models[name] = array
    return models


def _class_names(path: Path, classes: Array | None, scores: Array) -> list[str]:
    """The class of each column of `scores`: from the file's `classes`, or else 0, 1, 2..."""
    count = scores.shape[1]
    if classes is None:
        return [str(index) for index in range(count)]
    if classes.shape != (count,):
        raise InputError(f"{path} has {classes.size} `classes` for {count} columns; give one each")
    return [str(name) for name in classes]


def _as_cells(column: Array) -> Cells:
    if column.dtype.kind == "f":
        return column.astype(float)
    return cells_from_values(column.tolist())
