"""NumPy's files become tables, with a column for each model or class."""

from pathlib import Path

import numpy as np
import pytest
from small_files import refusal

from mcs_cli.blending.array_files import open_arrays

SCORES = np.array([[0.25, 0.75], [0.5, 0.5], [1.0, 0.0]])
FIRST = [0.25, 0.5, 1.0]
SECOND = [0.75, 0.5, 0.0]


def columns_of(name):
    columns = open_arrays(Path(name)).columns()
    return {name: cells.tolist() for name, cells in columns.items()}


def test_the_shape_of_one_array_says_what_it_holds():
    two_models = {"model0_0": FIRST, "model0_1": SECOND, "model1_0": SECOND, "model1_1": FIRST}
    for array, expected in [
        (SCORES[:, 0], {"prediction": FIRST}),
        (SCORES[:, :1], {"prediction": FIRST}),
        (SCORES, {"0": FIRST, "1": SECOND}),
        (SCORES[None], {"0": FIRST, "1": SECOND}),
        (np.array([SCORES, 1 - SCORES]), two_models),
    ]:
        np.save("a.npy", array)
        assert columns_of("a.npy") == expected


@pytest.mark.parametrize(("ids", "classes"), [("id", "classes"), ("ids", "classes_")])
def test_an_archive_names_its_rows_classes_and_models(ids, classes):
    np.savez("a.npz", net=SCORES, svm=SCORES[:, 0], **{ids: [7, 9, 8], classes: ["cat", "dog"]})
    expected = {"id": [7, 9, 8], "net_cat": FIRST, "net_dog": SECOND, "svm": FIRST}
    assert columns_of("a.npz") == expected


def test_an_array_of_words_holds_labels():
    np.save("a.npy", ["dog", "cat", "dog"])
    labels = open_arrays(Path("a.npy")).columns()["prediction"]
    assert (labels.spellings, labels.codes.tolist()) == (["dog", "cat"], [0, 1, 0])


def test_arrays_that_make_no_table_are_refused():
    assert refusal(columns_of, "a.npz") == "there is no file a.npz; check the path"
    for arrays, message in [
        ({"a": FIRST, "b": FIRST[:2]}, "the arrays of a.npz need one row each for the same cases"),
        ({"a": SCORES, "classes": [1, 2, 3]}, "a.npz has 3 `classes` for 2 columns; give one each"),
        ({"a": np.array([None, 1])}, "a.npz holds no plain arrays (ValueError"),
    ]:
        np.savez("a.npz", **arrays)
        assert refusal(columns_of, "a.npz").startswith(message)


def test_a_locked_file_is_not_called_damaged(monkeypatch):
    def locked(*arguments, **options):
        raise PermissionError(13, "in use")

    monkeypatch.setattr(np, "load", locked)
    assert refusal(columns_of, "a.npy").startswith("cannot read a.npy: in use; close any program")
