"""Which column is the target, an id, a group or the time."""

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, dataset, write, write_rows
from noise_tables import NOISE_ROWS, fit, noise, saved
from sided_tables import NOISE, sided_table
from small_frames import frame_of, refusal, words

from mcs_cli import InputError
from mcs_cli.data.frame import as_text_column
from mcs_cli.data.kinds import Column
from mcs_cli.data.roles import check_target, default_target, names_groups, role_of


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
    return role_of(Column(name, kind, categories), values, np.array(labels), unnamed_first)


def test_dates_and_fractions_are_features_whatever_their_name():
    assert role(range(30), "id", "date") == "feature"
    assert role([0.5, *range(30)], "id") == "feature"


def test_a_column_named_like_an_id_is_one_if_over_four_fifths_of_its_values_differ():
    assert role([0, 1, 2, 3, 4, np.nan, np.nan], "id") == "id"
    assert role([0, 1, 2, 3], "id") == "category"
    assert role([0, 0, *range(1, 9)], "id") == "id"
    assert role([0, 0, 1, 1, *range(2, 8)], "id") == "category"


def test_a_named_id_whose_rows_share_labels_is_a_group_if_it_has_more_values_than_classes():
    values = np.arange(5).repeat(2)
    assert role(values, "id", labels=values % 4) == "group"
    assert role(values, "id", labels=values) == "category"
    assert role([0, 0, 1, 1, 2, 3, 4], "id", labels=[0, 0, 1, 1, 0, 1, 0]) == "group"


def test_twenty_words_are_an_id_if_over_four_fifths_of_the_filled_rows_differ():
    assert role([*range(20), 0, 1, 2, 3, np.nan], kind="category") == "id"
    assert role([*range(20), 0, 1, 2, 3, 4], kind="category") == "feature"
    assert role(range(19), kind="category") == "feature"


def test_twenty_distinct_whole_numbers_are_an_id_if_they_lie_close_or_step_evenly():
    for values in ([*range(19), 21, np.nan], range(0, 140, 7)):
        assert role(values) == "id"
    for values in (range(19), [*range(19), 22], [*range(250), 7], [*range(250), 250.5]):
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


def target(columns, has_header=True):
    return default_target(frame_of(columns, has_header=has_header), list(columns))


def test_the_last_column_is_the_target_unless_another_is_named_and_filled_like_one():
    classes = [0, 1] * 10
    assert target({"class": classes, "type": classes}) == "type"
    assert target({"class": range(20), "a": classes, "b": classes}) == "b"
    assert refusal(target, {"a": classes, "Survived": classes, "b": classes}) == (
        "t.csv: the last column is 'b', but 'Survived' looks more like the classes; "
        "in a spec's dataset, use `target: Survived`, or `target: b`"
    )


def test_without_a_header_the_one_wordiest_column_is_a_rival_if_it_is_first_or_second():
    cells = {"n": [0, 1], "t": ["10", "11"], "l": ["a", "b"], "w": ["a", "no"], "W": ["yes", "no"]}

    def last_of(layout):
        columns = {str(place): cells[kind] for place, kind in enumerate(layout, start=1)}
        return target(columns, has_header=False)

    for layout in ["nnn", "nw", "nnwn", "Wnw", "lnw", "tn"]:
        assert last_of(layout) == str(len(layout)), layout
    for layout, rival in {"ln": "1", "lt": "1", "nwl": "2", "wnnn": "1"}.items():
        assert f"but '{rival}' looks more" in refusal(last_of, layout), layout


def check(labels, declared_nominal=False):
    frame = frame_of({"y": labels})
    check_target(frame, "y", as_text_column(frame.columns["y"]), declared_nominal)


def test_a_single_class_is_refused_even_if_it_is_declared():
    assert refusal(check, ["a", "a"], declared_nominal=True) == (
        "t.csv: the target 'y' has the single class 'a'; "
        "in a spec's dataset, use `target` to name the class column"
    )


@pytest.mark.parametrize(
    ("refused", "accepted", "appearance"),
    [
        ([*range(11)] + [0] * 32, [*range(11)] + [0] * 33, "continuous (11 values in 43 rows)"),
        (range(11), range(10), "continuous (11 values in 11 rows)"),
        (words(11) + ["wa"] * 10, words(11) + ["wa"] * 11, "like an id (11 values in 21 rows)"),
        ([0.5] + [0] * 6, [0.5] + [0] * 7, "continuous (2 values in 7 rows)"),
        (["0,5", "1"], ["0,5", "x"], "continuous (2 values in 2 rows)"),
    ],
)
def test_two_of_fractions_many_values_and_few_rows_refuse_a_target(refused, accepted, appearance):
    assert f"the target 'y' looks {appearance};" in refusal(check, refused)
    check(refused, declared_nominal=True)
    check(accepted)
