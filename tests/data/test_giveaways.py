"""A column that gives the label away is named."""

import numpy as np
import pytest
from helpers import dataset, flat
from noise_tables import NOISE_ROWS, accuracies, fit, noise, saved
from sided_tables import SIDE, fit_logistic, sided_table

from mcs_cli import Ensemble, InputError
from mcs_cli.data.giveaways import could_name_groups, counts_rows, decides_label, rows_share_labels
from mcs_cli.data.kinds import Column

GIVEAWAYS = {
    "an amount for one class": lambda yes, rng: np.where(yes, rng.random(NOISE_ROWS) * 900, np.nan),
    "an amount that is 0 for one class": lambda yes, rng: yes * rng.integers(1, 900, NOISE_ROWS),
    "a date for one class": lambda yes, rng: np.where(yes, "2024-01-01", ""),
    "a score": lambda yes, rng: yes + rng.random(NOISE_ROWS),
    "a reason": lambda yes, rng: np.where(yes, rng.choice(list("pqrstuv"), NOISE_ROWS), "none"),
}


@pytest.mark.parametrize("kind", GIVEAWAYS)
def test_a_column_that_decides_the_label_is_named_in_place_of_the_assurance(mcs, kind):
    frame = noise()
    frame["late"] = GIVEAWAYS[kind](frame["label"] == "yes", np.random.default_rng(1))
    printed = flat(fit(mcs, frame).out)
    assert "'late' alone decides the label" in printed
    assert "Neither the members" not in printed
    assert "Neither the members" in flat(fit(mcs, frame, "--drop", "late").out)


def test_no_column_of_noise_is_said_to_decide_the_label_of_a_sorted_file():
    rng = np.random.default_rng(0)
    columns = {"town": [f"t{n}" for n in rng.integers(400, size=NOISE_ROWS)], "same": 1}
    assert not dataset(saved(noise(**columns).sort_values("label"))).cautions


def test_a_counter_that_decides_the_label_must_be_kept_or_dropped(mcs):
    frame = noise().sort_values("label")
    frame["ticket"] = 5000 + np.random.default_rng(0).integers(1, 90, NOISE_ROWS).cumsum()
    assert "`--drop ticket`" in fit(mcs, frame, status=2).err
    assert accuracies(fit(mcs, frame, "--drop", "ticket").out)[0] < 60
    assert "'ticket' alone decides" in flat(fit(mcs, frame, "--keep", "ticket").out)
    with pytest.raises(InputError, match="'ticket' runs through the rows"):
        Ensemble("logistic").fit(frame.drop(columns="label"), frame["label"])


def test_a_copy_of_the_label_is_named_beside_the_estimate(mcs):
    assert (
        "Caution: 'copy' alone decides the label" in fit_logistic(mcs, sided_table(copy=SIDE)).out
    )


NUMBER = Column("x")
CATEGORY = Column("x", "category")


def pairs(count, mixed=0):
    """Values that two rows share, and labels. The first `mixed` pairs differ in their label."""
    values = np.arange(count).repeat(2)
    labels = values % 2
    labels[: 2 * mixed] = [0, 1] * mixed
    return values.astype(float), labels


def runs(*lengths):
    """Labels of two classes that take turns, in runs of these lengths."""
    return (np.arange(len(lengths)) % 2).repeat(lengths)


def test_shared_labels_show_only_where_chance_would_have_over_ten_neighbours_differ():
    assert rows_share_labels(*pairs(22))
    assert not rows_share_labels(*pairs(20))
    assert rows_share_labels(*pairs(2), fewest_chances=0)
    assert not rows_share_labels(np.arange(50.0), runs(25, 25), fewest_chances=0)


def test_rows_of_a_group_may_differ_a_tenth_as_often_as_by_chance():
    assert rows_share_labels(*pairs(100, mixed=4))
    assert not rows_share_labels(*pairs(100, mixed=6))
    assert rows_share_labels(*pairs(1200, mixed=55))
    assert not rows_share_labels(*pairs(1200, mixed=65))


def test_a_value_with_over_a_fifth_of_the_rows_names_no_group():
    assert could_name_groups(CATEGORY, *pairs(5))
    assert not could_name_groups(CATEGORY, np.array([0.0, 0, 0, 1, 2, 3, 4, 5, 6, 7]), runs(5, 5))


def test_numbers_name_groups_if_they_rise_down_the_file_or_their_labels_change_at_random():
    rising = np.arange(8.0).repeat(2)
    falling = rising[::-1]
    assert could_name_groups(NUMBER, rising, runs(8, 8))
    assert could_name_groups(CATEGORY, falling, runs(8, 8))
    # Among eight values, the label would change four times by chance.
    assert not could_name_groups(NUMBER, falling, runs(4, 8, 4))
    assert could_name_groups(NUMBER, falling, runs(4, 4, 4, 4))
    zigzag = np.tile(np.arange(8.0), 2)
    assert not could_name_groups(NUMBER, zigzag, runs(4, 4, 4, 4))


def test_a_column_decides_the_label_only_in_twenty_balanced_rows_or_more():
    assert decides_label(NUMBER, np.arange(20.0), runs(10, 10))
    assert not decides_label(NUMBER, np.arange(19.0), runs(10, 9))


def test_thresholds_may_be_wrong_three_times_in_a_hundred_chances():
    values = np.arange(200.0)
    assert decides_label(NUMBER, values, runs(40, 50, 30, 50, 30))
    assert not decides_label(NUMBER, values, runs(40, 40, 30, 30, 30, 30))
    assert not decides_label(CATEGORY, values, runs(100, 100))


def test_with_five_rows_for_each_value_a_column_may_decide_value_by_value():
    values = np.arange(25) // 5
    assert decides_label(NUMBER, values, values % 2)
    assert not decides_label(NUMBER, values[:24], values[:24] % 2)


def test_values_that_decide_may_be_wrong_three_times_in_a_hundred_chances():
    for mixed, expected in [(3, True), (4, False)]:
        pure = runs(100 - mixed, 100 - mixed)
        values, labels = pairs(mixed, mixed)
        assert (
            decides_label(NUMBER, np.append(pure, values + 2), np.append(pure, labels)) == expected
        )


def test_values_that_mostly_occur_once_in_a_class_decide_nothing():
    for rare_values, expected in [(11, True), (12, False)]:
        values = np.append(np.full(80, -1), np.arange(20) % rare_values)
        assert decides_label(NUMBER, values, runs(80, 20)) == expected


def test_a_counter_is_whole_nearly_full_and_never_repeats_or_turns():
    for values in ([1, 2, 5], [5, 2, 1], [*range(9), np.nan]):
        assert counts_rows(NUMBER, np.array(values, float)), values
    for values in ([1, 2, 2], [2, 2, 1], [1, 3, 2], [1, 2.5], [1, np.inf], [*range(8), np.nan]):
        assert not counts_rows(NUMBER, np.array(values, float)), values
    assert counts_rows(Column("x", "date"), np.array([1, 2.5]))
    assert not counts_rows(CATEGORY, np.arange(3.0))
