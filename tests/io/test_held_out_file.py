"""A dataset's own test file: how it is matched, and that it is truly held out."""

import numpy as np
import pytest
from animals import CLEAN, HEADER, lines
from helpers import dataset, write
from noise_tables import NOISE_ROWS, noise, saved
from numpy.testing import assert_allclose
from small_sheets import refusal

from mcs_cli import InputError


@pytest.mark.parametrize(
    ("tested", "settings", "message"),
    [
        (slice(0, 100), {"drop": ["who", "day"]}, "are rows of the training file"),
        (slice(198, None), {"group": "who"}, "1 of its groups are in the training file"),
        (slice(190, None), {"time": "day", "drop": "who"}, "earlier than the last training row"),
    ],
)
def test_a_test_file_that_is_not_held_out_is_refused(tested, settings, message):
    frame = noise(who=np.arange(NOISE_ROWS) // 4, day=np.arange(NOISE_ROWS) // 2)
    with pytest.raises(InputError, match=f"test.csv: .*{message}"):
        dataset(saved(frame[:200]), test=saved(frame[tested], "test.csv"), **settings)
    assert dataset("t.csv", test=saved(frame[200:], "test.csv"), **settings).test_rows == 100


def test_training_loses_the_rows_that_a_test_file_repeats():
    frame = noise()
    found = dataset(saved(frame[:200]), test=saved(frame[150:], "test.csv"))
    assert (len(found), found.test_rows, found.repeated_rows) == (NOISE_ROWS, 150, 0)


def test_a_test_file_is_matched_by_column_name():
    write(
        "test.csv",
        lines(header=HEADER[::-1], rows=[["鸟", "green", "1", "2"], ["狗", "red", "3", "4"]]),
    )
    found = dataset(write("train.csv", CLEAN), test="test.csv")
    assert (found.test_rows, found.class_list.names) == (2, ["狗", "猫", "鸟"])
    assert_allclose(found.rows.features.values[-1], [4, 3, 0])


TRAINING = "x,who,day,w,y\n1.5,1.10,1,2,dog\n2.5,1.20,3,4,cat\n0.5,1.20,2,6,dog\n"


def with_test(text, training=TRAINING, **options):
    return dataset(write("train.csv", training), test=write("test.csv", text), **options)


def test_test_rows_follow_trainings_and_need_no_group_time_or_weight():
    joined = with_test(
        "x,y,day\n3.5,CAT,3\n1,,3\n0.75,cat,3\n", group="who", time="day", weight="w"
    )
    assert joined.values[0].tolist() == [1.5, 2.5, 0.5, 3.5, 0.75]
    assert (joined.labels.tolist(), joined.test_rows) == ([1, 0, 1, 0, 0], 2)
    assert joined.class_list.positive == 0  # the rarer in training
    assert joined.groups.tolist() == [0, 1, 1, 1, 1]
    assert joined.times.tolist() == [1, 3, 2, 2, 2]
    assert joined.weights.tolist() == [2, 4, 6, 6, 6]
    assert joined.notes == ["left out 1 row(s) without a label, the first on line 3 of test.csv"]


def test_new_classes_join_the_list_and_the_first_five_are_noted():
    new_classes = ["ant", "bee", "eel", "fox", "gnu", "hen"]
    rows = "".join(f"1.25,{name}\n" for name in [*new_classes, "dog"])
    joined = with_test("x,y\n" + rows, drop=["who", "day", "w"])
    names = np.array(joined.class_list.names)
    assert names[joined.labels].tolist() == ["dog", "cat", "dog", *new_classes, "dog"]
    assert names[joined.class_list.by_appearance].tolist() == ["dog", "cat", *new_classes]
    assert joined.notes == [
        f"the class {name!r} is in the test file alone" for name in new_classes[:5]
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,5,3,cat\n1,5,3,cat.", "the target 'y' has 'cat.' on line 3, where training has 'cat'"),
        ("1,5,3,hund", "the target 'y' has 'hund' on line 2, where training has 'cat'"),
        (
            "1,1.10,3,dog\n1,5,3,dog",
            "1 of its groups are in the training file too: 'who' has '1.10' on line 2",
        ),
        ("1,5,3,dog\n1,5,2,dog", "1 of its rows, the first on line 3, are earlier than the last"),
    ],
)
def test_a_refusal_names_the_line_of_the_test_file(rows, message):
    text = "x,who,day,y\n" + rows
    assert refusal(with_test, text, group="who", time="day", weight="w").startswith(
        f"test.csv: {message}"
    )


def measurements(numbers, width=4):
    """A table with a row for each number. Only wide rows are too alike to be equal by chance."""
    lines = [",".join("abcd"[:width]) + ",y"]
    for number in numbers:
        cells = [f"{np.sin(number * factor):.4f}" for factor in range(1, width + 1)]
        lines.append(",".join(cells) + "," + "pq"[number % 2])
    return "\n".join(lines)


@pytest.mark.parametrize(("seen", "left_out"), [(1, 0), (2, 2), (5, 5)])
def test_training_loses_its_copies_of_more_than_a_tenth_of_the_test_rows(seen, left_out):
    joined = with_test(measurements(range(20 - seen, 30 - seen)), measurements(range(20)))
    assert (len(joined), joined.test_rows) == (30 - left_out, 10)
    note = f"left out {left_out} training row(s) that the test file has too"
    assert joined.notes == ([note] if left_out else [])


def test_a_test_file_that_is_mostly_or_all_of_training_is_refused():
    assert refusal(with_test, measurements([21, 1, 2]), measurements(range(20))) == (
        "test.csv: 2 of its 3 rows are rows of the training file, the first on line 3; "
        "give `test` rows that were not trained on"
    )
    message = refusal(with_test, measurements(range(20)), measurements(range(8)))
    assert "it holds every training row" in message


def test_rows_may_recur_up_to_twice_as_often_as_they_do_within_training():
    training = measurements([1, 2, 3, 4, 5, 1, 2, 6, 7, 8, 9, 3, 10, 11, 12, 13], width=1)
    three_in_four = measurements([4, 5, 6, 20], width=1)  # and 6 of training's 16 have a twin
    assert len(with_test(three_in_four, training)) == 20
    four_in_five = measurements([4, 5, 6, 7, 20], width=1)
    assert "4 of its 5 rows" in refusal(with_test, four_in_five, training)


def test_labels_that_differ_in_punctuation_are_matched_only_one_to_one():
    write("train.csv", "x,y\n1,<=9K\n2,>9K\n3,>9K\n")
    found = dataset("train.csv", test=write("test.csv", "x,y\n4,>9K.\n5,<=9K.\n"))
    assert (found.class_list.names, found.labels.tolist()) == (["<=9K", ">9K"], [0, 1, 1, 1, 0])
    assert found.notes[0] == "took the test file's class '>9K.' for '>9K'"
    with pytest.raises(InputError, match="spell the classes alike"):
        dataset("train.csv", test=write("test.csv", "x,y\n4,>9K.\n5,>9K\n"))
