"""A dataset's own test file: how it is matched, and that it is truly held out."""

import numpy as np
import pytest
from animals import CLEAN, HEADER, lines
from helpers import dataset, write
from noise_tables import NOISE_ROWS, noise, saved
from numpy.testing import assert_allclose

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
