"""How a frame becomes a dataset, and what the user is told about it."""

import numpy as np
from small_frames import frame_of, refusal, words

from mcs_cli.data.features import ClassList
from mcs_cli.data.kinds import SpellingOverrides
from mcs_cli.data.settling import UserDeclarations, build_dataset

ROWS = 120
NOISE = np.random.default_rng(0).normal(size=ROWS)
ROW = np.arange(ROWS)
LABELS = ROW // 4 % 2


def build(columns, labels=LABELS, has_header=True, classes=2, **declared):
    frame = frame_of(columns, has_header=has_header)
    class_list = ClassList.numbered(classes)
    return build_dataset(
        frame, labels, class_list, SpellingOverrides(), UserDeclarations(**declared)
    )


def test_the_coarsest_group_is_used_and_other_ids_and_empty_columns_are_left_out():
    columns = {"visit": ROW // 2, "who": ROW // 4, "n": ROW, "void": [None] * ROWS, "x": NOISE}
    dataset = build(columns)
    assert (dataset.name, dataset.schema.names, dataset.group) == ("t.csv", ["x"], "who")
    assert dataset.groups.tolist() == (ROW // 4).tolist()
    assert dataset.unused == ["n", "visit", "who", "void"]
    assert dataset.schema.identifier == "n"
    assert dataset.notes == [
        "took 'who' as the group, which no split separates, as its rows share their label "
        "(`keep` overrides)",
        "left out 'n', which looks like an id (`keep` overrides)",
        "left out 'visit', which looks like an id (`keep` overrides)",
        "left out 'void', which held nothing",
    ]


def test_each_row_without_a_group_is_a_group_by_itself():
    dataset = build({"who": [None, None, *ROW[2:] // 4], "x": NOISE})
    assert dataset.groups[:5].tolist() == [30, 31, 0, 0, 1]


def test_what_the_user_declares_overrides_the_guess_of_a_group():
    columns = {"who": ROW // 4, "x": NOISE}
    for declared in ({"kept": ["who"]}, {"time": "who"}):
        dataset = build(columns, **declared)
        assert (dataset.schema.names, dataset.schema.identifier) == (["who", "x"], None)
    dataset = build(columns, has_groups=True)
    assert (dataset.group, dataset.unused) == (None, ["who"])


def test_copied_rows_make_no_group_of_a_column():
    measured = dict.fromkeys("abcd", NOISE[ROW // 4])
    assert build({"town": ROW // 4, **measured}).group is None


def test_declared_columns_and_ids_with_few_values_are_categories():
    columns = {"a": ROW % 3, "shop_id": ROW % 3, "b": ROW % 3}
    assert build(columns, nominal=["a"]).schema.nominal == ["a", "shop_id"]


def test_an_id_in_text_is_not_parsed_unless_it_is_kept():
    columns = {"id": [f"{row}.5" for row in ROW], "x": NOISE}
    assert build(columns).unused == ["id"]
    assert build(columns, kept=["id"]).values[0][:2].tolist() == [0.5, 1.5]


def test_serials_are_an_id_only_in_the_first_column_of_a_file_without_a_header():
    serials = 1000 + np.random.default_rng(0).permutation(ROW) ** 2
    columns = {"1": serials, "2": serials}
    assert build(columns, has_header=False).unused == ["1"]
    assert build(columns).unused == []


def test_infinite_values_lookalikes_and_units_are_noted():
    columns = {"x": [np.inf, *NOISE[1:]], "c": ["no", "yes", "No"] * 40, "m": ["1 kg"] * ROWS}
    assert build(columns).notes == [
        "took 1 infinite value(s) of 'x' as missing",
        "took 'no' and 'No' of 'c' as two categories",
        "read 'm' as numbers in 'kg'",
    ]


def test_a_counter_is_refused_only_if_it_decides_the_label_and_is_not_vouched_for():
    columns = {"pay": ROW**2}
    assert "'pay' runs through the rows like a counter" in refusal(build, columns, ROW // 60)
    assert build(columns, ROW // 60, time="pay").schema.names == ["pay"]
    assert build(columns).schema.names == ["pay"]
    assert build({"copy": LABELS}).schema.names == ["copy"]


def test_a_table_of_one_row_is_settled():
    assert build({"x": [0.5]}, LABELS[:1]).schema.names == ["x"]


def test_a_table_without_features_or_with_too_many_classes_is_refused():
    message = (
        "t.csv: no feature column is left; in a spec's dataset, use `keep: [who]` if that is a "
        "feature, or add one"
    )
    assert refusal(build, {"name": words(ROWS)}) == message.replace("who", "name")
    some_twice = sorted(words(22) * 2)
    assert refusal(build, {"who": some_twice + words(98)[22:]}) == message
    assert refusal(build, {"x": NOISE}, classes=1001).startswith("1,001 classes is over the limit")
