"""Which column is the target, an id, a group or the time."""

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, dataset, write, write_rows
from noise_tables import NOISE_ROWS, fit, noise, saved
from sided_tables import NOISE, sided_table
from small_frames import words

from mcs_cli import InputError
from mcs_cli.data.kinds import Column
from mcs_cli.data.roles import names_groups, role_of


@pytest.mark.parametrize("spelling", ["P{:03d}", "{}", "7{}"])
@pytest.mark.parametrize("order", ["by patient", "by class", "shuffled"])
def test_a_column_whose_rows_share_their_label_is_the_group_whatever_its_name(spelling, order):
    rng = np.random.default_rng(1)
    labels = rng.choice(["no", "yes"], 60)
    if order == "by class":
        labels.sort()
    frame = noise(label=labels.repeat(5), who=[spelling.format(n // 5) for n in range(NOISE_ROWS)])
    if order == "shuffled":
        frame = frame.sample(frac=1, random_state=0)
    found = dataset(saved(frame))
    assert (found.group, found.schema.names) == ("who", list("abc"))


def test_an_amount_with_a_threshold_and_a_copied_category_are_not_groups():
    age = np.random.default_rng(0).integers(18, 80, NOISE_ROWS)
    assert dataset(saved(noise(age=age, label=np.where(age > 50, "yes", "no")))).group is None
    frame = noise(town=[f"t{n % 250}" for n in range(NOISE_ROWS)])
    assert dataset(saved(pd.concat([frame] * 12))).group is None


def test_a_time_that_orders_nothing_is_refused(mcs):
    assert "'day' has one value" in fit(mcs, noise(day=1), "--time", "day", status=2).err


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("n", range(60)),
        ("n", range(1000, 1420, 7)),
        ("who", [f"p{i}" for i in range(60)]),
        ("patient_id", [i * 7919 % 101 for i in range(60)]),
    ],
)
def test_an_id_column_is_set_aside_unless_it_is_kept(name, ids):
    frame = write_rows("sorted.csv", *blobs([30, 30]))
    frame.insert(0, name, ids)
    frame.to_csv("sorted.csv", index=False)
    assert dataset("sorted.csv").unused == [name]
    assert name in dataset("sorted.csv", keep=name).schema.names


def test_ids_groups_and_features_that_look_like_them():
    rng = np.random.default_rng(0)
    found = dataset(
        sided_table(
            labels=np.arange(80) // 4 % 2,
            income=np.sort(rng.permutation(90_000)[:80]),
            patient_id=np.arange(80) // 4,
            shop_id=np.arange(80) % 7,
            **{"air quality index": rng.permutation(400)[:80]},
        )
    )
    assert found.schema.names == ["income", "shop_id", "air quality index", "noise"]
    assert (found.group, found.schema.nominal) == ("patient_id", ["shop_id"])


def test_a_doubtful_target_is_refused_and_rs_row_names_are_read():
    with pytest.raises(InputError, match="'4', but '1' looks more like the classes"):
        dataset(write("t.data", "cat,1,2,3\ndog,2,3,1\n" * 9))
    rows = "".join(f'"car {i}" {NOISE[i]} "{"ab"[i % 2]}"\n' for i in range(30))
    assert dataset(write("r.txt", '"x" "y"\n' + rows)).schema.names == ["x"]


def role(values, name="x", kind="number", labels=None, unnamed_first=False):
    values = np.array(values, float)
    if labels is None:
        labels = np.arange(len(values)) % 2
    categories = words(int(np.nanmax(values)) + 1) if kind == "category" else None
    return role_of(Column(name, kind, categories), values, np.array(labels), unnamed_first).name


def test_dates_and_fractions_are_features_whatever_their_name():
    assert role(range(30), "id", "date") == "feature"
    assert role([0.5, *range(30)], "id") == "feature"


def test_a_column_named_like_an_id_is_one_unless_half_its_rows_have_a_value_of_three_rows():
    assert role([0, 1, 2, 3, 4, np.nan, np.nan], "id") == "id"
    assert role([0, 1, 2, 3], "id") == "category"
    assert role([0, 0, 0, 1, 1, 1, *range(2, 9)], "id") == "id"
    assert role([0, 0, 0, 1, 1, 1, *range(2, 8)], "id") == "category"


def test_a_named_id_whose_rows_share_labels_is_a_group_if_it_has_more_values_than_classes():
    values = np.arange(5).repeat(2)
    assert role(values, "id", labels=values % 4) == "group"
    assert role(values, "id", labels=values) == "id"
    assert role([0, 0, 1, 1, 2, 3, 4], "id", labels=[0, 0, 1, 1, 0, 1, 0]) == "group"


def test_twenty_words_are_an_id_if_next_to_none_of_them_come_three_times():
    assert role([*range(20), *range(20), np.nan], kind="category") == "id"
    assert role([*range(299), 0, 0], kind="category") == "id"
    assert role([*range(298), 0, 0], kind="category") == "feature"
    assert role(range(19), kind="category") == "feature"


@pytest.mark.parametrize("name", ["street", "street_id"])
@pytest.mark.parametrize("repeated", [1, 7, 70])
def test_the_share_of_distinct_values_has_no_edge_at_four_fifths(name, repeated):
    labels = np.random.default_rng(0).integers(2, size=300)
    found = set()
    for distinct in (237, 243):
        codes = [*range(distinct), *np.arange(300 - distinct) % repeated]
        found.add(role(codes, name, "category", labels))
    assert len(found) == 1


def test_rising_numbers_are_an_id_by_their_name_or_if_an_amount_would_have_repeated():
    steps = np.random.default_rng(0).integers(1, 4, 100)
    assert role(steps.cumsum()) == "id"
    assert role(steps.cumsum() ** 2) == "feature"
    for name in ("EmployeeNumber", "TicketNo", "invoice", "part code"):
        assert role(steps.cumsum() ** 2, name) == "id"
    assert role((steps.cumsum() ** 2).reshape(10, 10).T.ravel(), "wave number") == "feature"
    assert role(steps.cumsum(), labels=np.arange(100) // 50) == "feature"  # to be refused


def test_serials_that_open_a_file_without_a_header_may_repeat_if_they_mostly_rise():
    serials = 1000 + np.arange(60) ** 2 // 20
    assert role(serials, unnamed_first=True) == "id"
    assert role(np.random.default_rng(0).permutation(serials), unnamed_first=True) == "feature"


def test_rows_that_an_id_tells_apart_are_no_duplicates_unless_it_only_numbers_them():
    named = pd.DataFrame({"who": words(300), "x": np.arange(300) % 3, "label": np.arange(300) % 2})
    assert dataset(saved(named)).repeated_rows == 0
    assert dataset(saved(named.assign(who=range(300)))).repeated_rows == 297


def test_twenty_distinct_whole_numbers_are_an_id_if_they_lie_close_or_step_evenly():
    for values in ([*range(19), 21, np.nan], range(0, 140, 7)):
        assert role(values) == "id"
    for values in (
        range(19),
        [*range(9), 22, *range(9, 19)],
        [*range(250), 7],
        [*range(250), 250.5],
    ):
        assert role(values) == "feature"


def test_scattered_numbers_from_1000_up_are_an_id_only_in_an_unnamed_first_column():
    squares = np.arange(20) ** 2
    assert role(1000 + squares, unnamed_first=True) == "id"
    assert role(999 + squares, unnamed_first=True) == "feature"
    assert role(1000 + squares) == "feature"


def is_group_column(groups, kind, classes=2, shift=0.0):
    codes = np.arange(groups).repeat(5)
    categories = words(groups) if kind == "category" else None
    return names_groups(Column("x", kind, categories), codes + shift, codes % classes)


def test_groups_take_ten_words_or_twenty_whole_numbers_and_two_for_each_class():
    assert is_group_column(10, "category")
    assert not is_group_column(9, "category")
    assert is_group_column(20, "number")
    assert not is_group_column(19, "number")
    assert not is_group_column(20, "number", shift=0.5)
    assert not is_group_column(20, "date")
    assert is_group_column(12, "category", classes=6)
    assert not is_group_column(11, "category", classes=6)
