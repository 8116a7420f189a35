"""How a dataset's views are named, joined and refused."""

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, dataset
from scipy import sparse
from scipy.io import savemat

from mcs_cli import InputError
from mcs_cli.data.source import DataSource
from mcs_cli.io import loading

X, Y = blobs([20, 20, 20], features=5)
X = X.round(4)
IDS = [f"case-{row}" for row in range(60)]
WHOLE = pd.DataFrame(X, columns=["radar_1", "radar_2", "a [m]", "b", "other"]).assign(label=Y)


def values_of(loaded, view):
    return loaded.rows.features.values[:, loaded.schema.view_columns[view]]


def write_labels():
    pd.DataFrame({"id": IDS, "label": Y}).to_csv("labels.csv", index=False)
    return "labels.csv"


def test_views_are_named_by_pattern_or_list_and_a_pattern_never_takes_the_target():
    WHOLE.to_csv("t.csv", index=False)
    loaded = dataset("t.csv", views={"radar": "radar_*", "sonar": ["a [m]", "B"], "l": "*[m]"})
    assert loaded.schema.view_columns == {"radar": (0, 1), "sonar": (2, 3), "l": (2,)}
    assert "1 feature(s) are in no view: 'other'" in loaded.notes
    assert dataset("t.csv", views={"all": "*"}).schema.views == {"all": list(WHOLE)[:-1]}
    assert loaded.digest != dataset("t.csv", views={"radar": "radar_1"}).digest


def test_a_view_has_its_dates_parts_and_its_flags_and_is_absent_where_its_cells_are_empty():
    days = pd.date_range("2024-01-01", periods=60, freq="37D").astype(str)
    table = WHOLE.assign(day=days, dose=["<0.5", *X[1:, 0].astype(str)])
    table.loc[[3, 4], ["day", "dose"]] = None
    table.loc[5, "dose"] = None
    table.to_csv("t.csv", index=False)
    loaded = dataset("t.csv", target="label", keep=["day"], views={"lab": ["day", "dose"]})
    inputs = [loaded.schema.inputs[position] for position in loaded.schema.view_columns["lab"]]
    assert {"day", "day (month)", "dose", "dose (bound)"} <= set(inputs)
    assert "the view 'lab' is absent on 2 row(s), and says nothing there" in loaded.notes


@pytest.mark.parametrize(
    ("view", "message"),
    [
        ("lidar_*", "the pattern 'lidar_\\*' of the view 'v' matches no column; they are radar_1"),
        (["radar_3"], "unknown column of the view 'v': 'radar_3'; did you mean"),
        ("label", "the view 'v' has no feature column, but only 'label'"),
        ([], "the view 'v' has no feature column"),
        ("camera.npy", "there is no file camera.npy"),
    ],
)
def test_a_view_that_names_nothing_is_refused(view, message):
    WHOLE.to_csv("t.csv", index=False)
    with pytest.raises(InputError, match=message):
        dataset("t.csv", views={"v": view})


def test_tables_are_joined_by_id_and_arrays_by_order():
    shuffled = pd.DataFrame(X[:, :2], columns=["x", "y"]).assign(id=IDS).sample(50, random_state=0)
    stranger = pd.DataFrame({"x": [0.0], "y": [0.0], "id": ["case-99"]})
    pd.concat([shuffled, stranger]).to_csv("radar.csv", index=False)
    pd.DataFrame({"ID": IDS, "x": X[:, 2], "label": Y})[::-1].to_parquet("sonar.parquet")
    np.save("camera.npy", X[:, 3:].reshape(60, 1, 2))
    views = {"radar": "radar.csv", "sonar": "sonar.parquet", "camera": "camera.npy"}
    loaded = dataset(write_labels(), views=views)

    assert loaded.schema.names == ["radar.x", "radar.y", "sonar.x", "camera.1", "camera.2"]
    expected = X.copy()
    expected[~np.isin(np.arange(60), shuffled.index), :2] = np.nan
    np.testing.assert_array_equal(loaded.rows.features.values, expected)
    assert "the view 'radar' is absent on 10 row(s), and says nothing there" in loaded.notes
    assert "left out 1 row(s) of radar.csv, whose ids are in no other" in loaded.notes


def test_rows_without_a_label_do_not_shift_an_array():
    pd.DataFrame({"id": IDS, "label": [None, *Y[1:]]}).to_csv("labels.csv", index=False)
    np.save("v.npy", X)
    assert (values_of(dataset("labels.csv", views={"v": "v.npy"}), "v") == X[1:]).all()


def test_files_without_headers_that_each_end_in_the_labels_need_no_main_table():
    np.savetxt("first.txt", np.c_[X[:, :2], Y], fmt="%.4f %.4f %d")
    np.savetxt("second.txt", np.c_[X[:, 2:], Y], fmt="%.4f %.4f %.4f %d")
    loaded = loading.load(DataSource.parse({"views": {"a": "first.txt", "b": "second.txt"}}))
    assert (values_of(loaded, "a") == X[:, :2]).all()
    assert (values_of(loaded, "b") == X[:, 2:]).all()


def test_a_key_that_is_not_named_like_an_id_joins_and_a_group_is_no_feature():
    main = pd.DataFrame({"file": IDS, "patient": np.arange(60) // 2, "label": Y})
    main.to_csv("labels.csv", index=False)
    main.drop(columns="label").assign(x=X[:, 0])[::-1].to_csv("v.csv", index=False)
    loaded = dataset("labels.csv", group="patient", views={"v": "v.csv"})
    assert loaded.schema.names == ["x"]
    assert (values_of(loaded, "v") == X[:, :1]).all()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"x": X[1:, 0], "y": 1.5}, "the view 'v' has 59 rows, and labels.csv has 60; give both"),
        ({"id": [*IDS[1:], IDS[1]], "x": X[:, 0]}, "the id 'case-1' comes again in row 60"),
        ({"id": np.arange(60), "x": X[:, 0]}, "none of its values of 'id' is in labels.csv"),
        ({"x": X[:, 0], "label": Y[::-1]}, "its 'label' differs from the labels on 40 row"),
    ],
)
def test_a_table_that_does_not_line_up_is_refused(table, message):
    pd.DataFrame(table).to_csv("v.csv", index=False)
    with pytest.raises(InputError, match=message):
        dataset(write_labels(), views={"v": "v.csv"})


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (X[1:], "the view 'v' has 59 rows, and labels.csv has 60; give it a row for each"),
        (np.array([{}] * 60), "is no array of numbers"),
        (np.array(IDS), "holds no rows of numbers"),
    ],
)
def test_an_array_of_another_length_or_of_objects_is_refused(array, message):
    np.save("v.npy", array)
    with pytest.raises(InputError, match=message):
        dataset(write_labels(), views={"v": "v.npy"})


def test_files_of_views_are_refused_beside_a_test_file():
    with pytest.raises(InputError, match="mark the test rows in a column for `folds`"):
        dataset(write_labels(), test="labels.csv", views={"v": "v.npy"})


def cell(*items):
    array = np.empty(len(items), object)
    for position, item in enumerate(items):
        array[position] = item
    return array


@pytest.mark.parametrize(
    "variables",
    [
        {"X": cell(X[:, :2], X[:, 2:]), "Y": Y[:, None]},
        {"X": cell(X[:, :2].T, sparse.csc_matrix(X[:, 2:].T)), "gt": Y + 1},
        {"data": cell(X[:, :2].T, X[:, 2:].T), "truelabel": cell(Y, Y)},
        {"X1": X[:, :2], "X2": X[:, 2:], "gnd": np.eye(3)[Y]},
        {"X": cell(X[:, :2], X[:, 2:]), "labels": cell(*np.array(["a", "b", "c"])[Y])},
    ],
)
def test_a_matlab_file_is_read_in_each_of_the_fields_layouts(variables):
    savemat("t.mat", variables)
    loaded = dataset("t.mat")
    assert (values_of(loaded, "view1") == X[:, :2]).all()
    assert (values_of(loaded, "view2") == X[:, 2:]).all()
    assert (loaded.labels == Y).all()


def test_a_matlab_file_may_name_its_views_or_have_none():
    savemat("t.mat", {"X": cell(X[:, :2], X[:, 2:]), "Y": Y, "feas": cell("pix", "fou")})
    assert list(dataset("t.mat").schema.views) == ["pix", "fou"]
    savemat("t.mat", {"X": X, "Y": Y})
    assert (dataset("t.mat").schema.views, len(dataset("t.mat").schema.names)) == ({}, 5)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"X": cell(X, X[1:]), "Y": Y}, r"unequal length \(60 x 5, 59 x 5, 60 labels\)"),
        ({"Z": X, "Y": Y}, "needs a matrix of numbers, or a cell array of them, named X"),
        ({"X": cell(X, X), "other": Y}, "t.mat has no labels named Y or gt"),
    ],
)
def test_a_matlab_file_of_another_shape_is_refused(variables, message):
    savemat("t.mat", variables)
    with pytest.raises(InputError, match=message):
        dataset("t.mat")
