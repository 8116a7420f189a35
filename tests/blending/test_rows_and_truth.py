"""The files' rows are lined up, and get their true classes and their groups."""

import pytest
from small_files import csv, read, refusal, with_ids

from mcs_cli.blending.rows import line_up
from mcs_cli.blending.table import ReadingOptions
from mcs_cli.blending.truth import read_truth, without_truth
from mcs_cli.core.threads import serial_map

THREE_ROWS = "id,p / x,.1 / z,.2 / y,.3"
NO_IDS = "p / .1 / .2 / .3"


def of_ids(ids):
    """The text of a prediction file with an id for each letter."""
    return "id,p" + "".join(f" / {letter},.5" for letter in ids)


def lined_up(*texts):
    ids, positions_by_file = line_up(read(*texts), serial_map)
    return "".join(ids.to_pylist()), [positions.tolist() for positions in positions_by_file]


def test_ids_that_the_first_file_lacks_follow_its_own():
    expected = ("bacde", [[0, 1], [2, 0, 3], [3, 1, 4]])
    assert lined_up(of_ids("ba"), of_ids("cbd"), of_ids("dae")) == expected


def test_rows_are_joined_by_position_if_any_file_has_no_ids(caplog):
    with caplog.at_level("INFO", "mcs_cli"):
        assert lined_up(NO_IDS) == ("123", [[0, 1, 2]])
    assert caplog.messages == ["Joined the rows by position, as not every file has ids."]
    assert lined_up(NO_IDS, THREE_ROWS) == ("xzy", [[0, 1, 2]] * 2)
    assert lined_up(THREE_ROWS, NO_IDS, THREE_ROWS) == ("xzy", [[0, 1, 2]] * 3)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([of_ids("aba")], "a.csv: the id 'a' comes again in row 3"),
        ([of_ids("ab"), of_ids("bb")], "b.csv: the id 'b' comes again in row 2"),
        ([of_ids("ab"), of_ids("acc")], "b.csv: the id 'c' comes again in row 3"),
        ([of_ids("ab"), of_ids("cd")], "b.csv shares no id with a.csv"),
        ([of_ids("ab"), NO_IDS], "b.csv has 3 rows and a.csv 2, and a file without ids"),
        ([of_ids("abc"), NO_IDS, of_ids("acb")], "some files have no ids, and the others differ"),
    ],
)
def test_rows_that_cannot_be_lined_up_are_refused(texts, message):
    assert refusal(lined_up, *texts).startswith(message)


def files_and_truth(texts, labels, **options):
    """The files, without any true classes among their sources, and the truth."""
    files = read(*texts, **options)
    ids, positions_by_file = line_up(files, serial_map)
    truth = None
    if labels or "target" in options:
        path = csv(labels, "y.csv") if labels else None
        truth = read_truth(path, files, ids, ReadingOptions(**options))
    for index, positions in enumerate(positions_by_file):
        files[index] = without_truth(files[index], positions, truth, ReadingOptions(**options))
    return files, truth


def truth_of(texts, labels, **options):
    return files_and_truth(texts, labels, **options)[1]


def labelled_rows(truth):
    """Each labelled row's position and class, in the truth's order."""
    names = [truth.labels.spellings[code] for code in truth.labels.codes]
    return list(zip(truth.rows.tolist(), names, strict=True))


@pytest.mark.parametrize(
    ("texts", "labels", "options", "expected"),
    [
        ([THREE_ROWS], "id,won / y,b / w, / x,a", {}, [(2, "b"), (0, "a")]),
        ([THREE_ROWS], "won / b / b / a", {}, [(0, "b"), (1, "b"), (2, "a")]),
        ([NO_IDS], "id,won / z,b / y,b / x,a", {}, [(0, "b"), (1, "b"), (2, "a")]),
        (["p,q,case / .1,.2,x"], "label,age,case / a,3,x", {"id_column": "case"}, [(0, "a")]),
        (["0.1 / 0.2"], "won,case / a,x / a,y", {"id_column": "case"}, [(0, "a"), (1, "a")]),
        (["case,p / x,.1 / y,.2"], "label,case / a,y", {}, [(1, "a")]),
        ([NO_IDS], "y,won / a,b / a,b / a,", {"target": "Won"}, [(0, "b"), (1, "b")]),
    ],
)
def test_labels_are_joined_by_id_or_else_by_position(texts, labels, options, expected):
    assert labelled_rows(truth_of(texts, labels, **options)) == expected


def test_a_target_column_is_read_from_the_longest_file_in_the_order_of_its_ids():
    texts = ["id,p,won / x,.1,b / z,.2,a / y,.3,b", "id,p,won / x,.1,c", of_ids("xyzw")]
    truth = truth_of(texts, None, target="won")
    assert (truth.path.name, truth.column) == ("a.csv", "won")
    assert labelled_rows(truth) == [(0, "b"), (2, "b"), (1, "a")]
    truth = truth_of(["p,won / .1,b / .2,a"], None, target="won")
    assert labelled_rows(truth) == [(0, "b"), (1, "a")]


@pytest.mark.parametrize(
    ("predictions", "labels", "column"),
    [
        ("id,p / x,.1", "id,age,y_true / x,3,a", "y_true"),
        ("id,p / x,.1", "id,y,label / x,.5,a", "label"),
        ("id,Won / x,.1", "id,age,won / x,3,a", "won"),
        ("id,pred / x,a", "id,pred,label / x,b,a", "label"),
        ("id,age,b / x,.4,.6", "id,age,label / x,3,a", "label"),
    ],
)
def test_the_true_classes_have_a_usual_name_or_that_of_the_predictions(predictions, labels, column):
    assert truth_of([predictions], labels).column == column


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (None, {"target": "won"}, "there is no file won, nor a column of true classes"),
        ("id,y / x,a / w,a / z,b", {}, "no file has the id 'w' of y.csv; add it, or remove"),
        ("id,y / x,a / x,b", {}, "y.csv: the id 'x' comes again in row 2"),
        ("y / a / b", {}, "y.csv: it has 2 rows for 3, and no ids join them; add ids"),
        ("id,y / x,.5", {}, "y.csv: 'y' holds fractions, not classes"),
        ("id,y / x,", {}, "y.csv: the column 'y' is empty; fill in some labels"),
        ("id,y,age,label / x,a,3,a", {}, "y.csv: any of y and label may hold the true classes"),
        ("id,won,age / x,a,3", {}, "y.csv: any of won and age may hold the true classes"),
        ("id,y,shop / x,a,s / y,a, / z,a,s", {"group": "shop"}, "y.csv: the labelled row 'y' has"),
        ("id,y / x,a", {"group": "shop"}, "unknown column"),
    ],
)
def test_labels_that_cannot_be_used_are_refused(labels, options, message):
    assert refusal(truth_of, [THREE_ROWS], labels, **options).startswith(message)


def test_labels_without_ids_need_files_in_one_order():
    message = refusal(truth_of, [of_ids("xyz"), of_ids("xzy")], "y / a / b / a")
    assert message == "y.csv: it has no ids, and the files differ in order; add ids to it"


def test_groups_stand_beside_the_labels_or_else_in_a_prediction_file():
    with_shops = "id,p,shop / x,.1,s / z,.2,t / y,.3,s"
    beside_labels = "id,won,shop / w,,u / y,a,t / z,b,t / x,a,s / v,,t"
    assert truth_of([with_shops], beside_labels, group="shop").groups.tolist() == [0, 0, 1]
    labels = "id,won / z,a / y,b / x,a"
    assert truth_of([with_shops], labels, group="shop").groups.tolist() == [0, 1, 1]
    assert truth_of([with_shops], labels).groups is None
    texts = [THREE_ROWS, "id,p,shop / x,.1,s / z,.2,t"]
    message = refusal(truth_of, texts, labels, group="shop")
    assert message == "b.csv: the labelled row 'y' has no 'shop'; fill it in"


EQUALS = "it equals the labels; --keep overrides"
DOUBTFUL = "labels beside probabilities; --keep overrides"


@pytest.mark.parametrize(
    ("header", "lines", "rows", "options", "left_out"),
    [
        ("svm", ["1", "0"], 20, {}, {"svm": EQUALS}),
        ("svm", ["1", "0"], 19, {}, {}),
        ("svm", ["", "0", "1", "0"], 27, {}, {"svm": EQUALS}),
        ("svm", ["1", "0", "1", "1"], 20, {}, {}),
        ("svm", ["1", "0"], 20, {"keep": ("SVM",)}, {}),
        ("pred", ["1", "0"], 20, {}, {}),
        ("net,svm", [".5,1", ".5,0"], 4, {}, {"svm": EQUALS}),
        ("net,svm", [".5,0", ".5,1"], 4, {}, {}),
        ("net,svm", [".5,1", ".5,2"], 4, {}, {"svm": DOUBTFUL}),
    ],
)
def test_labels_that_are_or_may_be_the_truth_are_no_source(header, lines, rows, options, left_out):
    predictions = with_ids(header, *lines, rows=rows)
    (file,), _ = files_and_truth([predictions], with_ids("y", 1, 0, rows=rows), **options)
    assert dict(file.form.left_out) == left_out


def test_one_label_that_is_always_right_is_the_truth_too():
    (file,), _ = files_and_truth(["id,net,svm / x,.5,1"], "id,y / x,1")
    assert file.form.left_out == (("svm", EQUALS),)


def test_without_true_classes_labels_beside_probabilities_are_left_out():
    files, _ = files_and_truth(["id,net,svm / x,.5,1", "id,knn / x,1"], None)
    assert [file.form.left_out for file in files] == [(("svm", DOUBTFUL),), ()]
