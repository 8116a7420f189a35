"""Features, class lists and labelled rows."""

import numpy as np
import pandas as pd
from numpy.testing import assert_array_equal
from small_frames import refusal

from mcs_cli.data.features import ClassList, Features, LabelledRows, relative_weights

nan = np.nan
VALUES = np.array([[3, 2, 10], [nan, 0, 30], [1, nan, 20], [2, 1, 5]])
LEVELS = np.array([0, 3, 0])


def test_features_are_sorted_by_each_numeric_column_with_gaps_last():
    features = Features(VALUES, LEVELS)
    assert (len(features), features.width) == (4, 3)
    assert features.sorted_rows.tolist() == [[2, 3, 0, 1], [3, 0, 2, 1]]
    assert features.has_gaps
    assert not features.rows(slice(1)).has_gaps
    assert Features.of_numbers(VALUES).levels.tolist() == [0, 0, 0]


def test_rows_are_taken_by_position_from_the_raw_table_too():
    for raw in (VALUES, pd.DataFrame(VALUES, index=[3, 2, 1, 0])):
        part = Features(VALUES, LEVELS, raw).rows(np.array([3, 0]))
        assert_array_equal(part.values, VALUES[[3, 0]])
        assert_array_equal(part.raw, VALUES[[3, 0]])


def test_only_the_latest_choice_of_columns_is_kept():
    features = Features(VALUES, LEVELS)
    chosen = features.columns((2, 1))
    assert_array_equal(chosen.values, VALUES[:, [2, 1]])
    assert chosen.levels.tolist() == [0, 3]
    assert features.columns(None) is features
    assert features.columns((2, 1)) is chosen
    features.columns((0,))
    assert features.columns((2, 1)) is not chosen


def test_a_column_with_no_category_in_training_stays_nominal():
    training, testing = Features(VALUES, LEVELS).split(np.array([2]), np.array([0]))
    assert training.levels.tolist() == testing.levels.tolist() == [0, 1, 0]
    assert_array_equal(testing.values, [[3, nan, 10]])


def test_a_split_gives_training_its_own_labels_groups_weights_and_times():
    numbers = np.array([1.0, 2, 3, 4])
    labels = np.array([1, 2, 0, 0])
    features = Features(VALUES, LEVELS)
    rows = LabelledRows(features, labels, ClassList.numbered(3), 10 * numbers, numbers, -numbers)
    training, testing = rows.split(np.array([0, 2]), np.array([3]))
    assert_array_equal(training.features.values, [[3, 0, 10], [1, nan, 20]])
    assert_array_equal(testing.values, [[2, nan, 5]])
    assert training.class_counts.tolist() == [1, 1, 0]
    assert_array_equal(
        [training.groups, training.weights, training.times], [[10, 30], [0.5, 1.5], [-1, -3]]
    )


def test_weights_have_a_mean_of_one_and_neither_overflow_nor_vanish():
    assert relative_weights(None) is None
    assert relative_weights(np.array([7.0])) is None
    assert relative_weights(np.array([5e307, 1.5e308])).tolist() == [0.5, 1.5]
    light, heavy = relative_weights(np.array([1e-200, 1e200]))
    assert 0 < light < 1e-30
    assert heavy == 2


def class_list(names, codes=(), positive=None):
    classes, _ = ClassList.from_names(names, np.array(codes, int), positive)
    return classes


def test_classes_are_sorted_and_remember_their_order_of_appearance():
    classes, labels = ClassList.from_names(["c", "a", "b"], np.array([0, 1, 2, 0]))
    assert (classes.names, classes.positive) == (["a", "b", "c"], None)
    assert labels.tolist() == [2, 0, 1, 2]
    assert classes.by_appearance.tolist() == [2, 0, 1]
    assert classes.appearance_ranks.tolist() == [1, 2, 0]
    assert [classes.code("A"), classes.code("c")] == [0, 2]
    assert refusal(classes.code, "z") == "unknown class 'z'; choose from a, b, c"


def test_the_positive_class_is_named_or_rarer_or_affirmative_or_the_second_to_appear():
    assert class_list(["a", "b"], [0, 1, 1], positive="b").positive == 1
    assert class_list(["no", "yes"], [0, 1, 1]).positive == 0
    assert class_list(["no", "yes"], [0, 0]).positive == 1
    assert class_list(["Yes", "No"], [0, 1]).positive == 1
    assert class_list(["1", "0"], [0, 1]).positive == 1
    assert class_list(["b", "a"], [0, 1]).positive == 0
    assert class_list(["b", "a"]).positive == 1
    assert [ClassList.numbered(count).positive for count in (2, 3)] == [1, None]


def test_python_sees_booleans_and_distinct_whole_numbers_as_such():
    expected = {
        "TRUE False": [False, True],
        "3 2.0": [2, 3],
        "1 2.5": ["1", "2.5"],
        "01 1": ["01", "1"],
        "1 a": ["1", "a"],
    }
    for names, labels in expected.items():
        assert repr(class_list(names.split()).labels.tolist()) == repr(labels)


def test_a_tie_goes_to_the_class_that_appeared_first():
    scores = np.array([[1, 1, 1], [2, 2, 0], [0, 3, 1], [0, 1, 1]])
    for names, expected in {"abc": [0, 0, 1, 1], "cab": [2, 0, 1, 2]}.items():
        assert class_list(list(names)).argmax(scores[None]).tolist() == [expected]
    assert class_list(["a", "c", "b"]).argmax(scores).tolist() == [0, 0, 1, 2]
    assert class_list(["b", "a", "c"]).argmax(scores).tolist() == [1, 1, 1, 1]


def test_a_subset_of_classes_is_coded_anew_and_keeps_the_positive_one():
    classes = class_list(["5", "6", "7"], positive="7")
    subset = classes.subset(np.array([2, 0]))
    assert (subset.names, subset.positive, subset.labels.tolist()) == (["7", "5"], 0, [7, 5])
    assert classes.subset(np.array([0, 1])).positive is None
