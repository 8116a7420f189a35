"""A sheet's target, groups, times and weights."""

import pytest
from small_sheets import opened, refusal

from mcs_cli.data.source import DataSource
from mcs_cli.io.training_table import read_training_table


def dataset_of(text, name="t.csv", **options):
    source = DataSource.parse({"path": name, **options})
    dataset, frame = read_training_table(opened(text, name), source)
    assert len(frame) == len(dataset)
    return dataset


def with_column(first, second, third):
    """A table whose column z holds these cells."""
    return f"x,z,y\n1.5,{first},a\n2.5,{second},b\n0.5,{third},a\n"


def test_the_target_is_the_last_column_that_has_no_other_role():
    text = "x,y,G,w,note,\n1.5,1.0,1.50,1,p,\n2.5,2.0,1.5,3,q,\n0.5,1.0,1.5,2,r,\n"
    dataset = dataset_of(text, group="g", weight="w", drop="note", keep="x")
    assert (dataset.name, dataset.target, dataset.group) == ("t", "y", "G")
    assert dataset.unused == ["G", "w", "note"]
    assert dataset.class_list.names == ["1.0", "2.0"]
    assert dataset.groups.tolist() == [0, 1, 1]
    assert dataset.weights.tolist() == [1, 3, 2]
    assert (dataset.schema.names, dataset.schema.target) == (["x"], "y")
    assert dataset.schema.header == ["x", "y", "G", "w", "note", "unnamed 6"]


def test_a_time_is_a_feature_and_never_the_default_target():
    dataset = dataset_of("x,y,day\n1.5,a,7\n2.5,b,5\n0.5,a,6\n", time="day")
    assert (dataset.target, dataset.schema.names) == ("y", ["x", "day"])
    assert dataset.times.tolist() == [7, 5, 6]


def test_a_named_target_keeps_its_spelling_even_if_it_is_dropped():
    dataset = dataset_of("y,x\n1.0,1.5\n2.0,2.5\n", target="Y", drop="y")
    assert (dataset.class_list.names, dataset.unused) == (["1.0", "2.0"], [])


def test_a_column_is_padding_only_without_a_name_and_without_values():
    dataset = dataset_of("x,,z,y\n1.5,2.5,,a\n2.5,,,b\n")
    assert (dataset.schema.names, dataset.unused) == (["x", "unnamed 2"], ["z"])


def test_the_user_overrides_what_the_format_declares():
    text = "a\tb\tw\tm\tn\nd\td\tc\tc\tc\nclass\t\tw\tm\tm\np\t1\t2\t1.5\t4\nq\t2\t3\t2.5\t5\n"
    dataset = dataset_of(text, "t.tab")
    assert (dataset.target, dataset.schema.names) == ("a", ["b"])
    assert dataset.weights.tolist() == [2, 3]
    dataset = dataset_of(text, "t.tab", target="b", weight="n", nominal="m")
    assert (dataset.target, dataset.schema.nominal) == ("b", ["a", "m"])
    assert dataset.weights.tolist() == [4, 5]


def test_rows_without_a_label_or_a_weight_are_left_out_and_noted():
    text = "Report\nx,w,y\n1.5,1,a\n,,\n,1,\n2.5,0,c\n3.5,1,none\n0.5,2,b\n"
    dataset = dataset_of(text, weight="w", missing="none")
    assert dataset.values[0].tolist() == [1.5, 0.5]
    assert (dataset.class_list.names, dataset.schema.missing) == (["a", "b"], ["none"])
    assert dataset.notes[1:] == [
        "left out 2 row(s) without a label, the first on line 5 of t.csv",
        "left out 1 row(s) of weight 0",
    ]
    assert dataset_of("x,w,y\n1.5,1,a\n,,\n0.5,2,b\n", weight="w").notes == []


def test_na_as_a_label_is_a_class_or_a_gap_as_the_user_says():
    text = "x,y\n1.5,a\n2.5,NA\n0.5,b\n"
    assert refusal(dataset_of, text) == (
        "t.csv: the target 'y' has 'NA' on line 3; in a spec's dataset, use `missing: [NA]` "
        "if that is no label, or `missing: []` if it is a class"
    )
    assert dataset_of(text, missing=[]).class_list.names == ["a", "b", "NA"]
    assert dataset_of(text, missing="NA").class_list.names == ["a", "b"]


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (("p", "", "q"), {"group": "z"}, "the group column 'z' is empty on line 3"),
        ((1, "", 2), {"time": "z"}, "the time column 'z' needs a date or a number on line 3"),
        (("p", "q", "p"), {"time": "z"}, "the time column 'z' needs a date or a number on line 2"),
        ((4, 4, 4), {"time": "z"}, "the time column 'z' has one value"),
        ((0.5, -1, 2), {"weight": "z"}, "the weight column 'z' needs a number from 0 up on line 3"),
        ((1, 2, ""), {"weight": "z"}, "the weight column 'z' needs a number from 0 up on line 4"),
        ((0, 0, 0), {"weight": "z"}, "the weight column 'z' needs a number from 0 up on line 2"),
        (("p", "q", "p"), {"weight": "z"}, "the weight column 'z' needs a number from 0 up"),
        (("", "", ""), {"target": "z"}, "the target 'z' is empty"),
        ((1, 1, 1), {"target": "z"}, "the target 'z' has the single class '1'"),
        ((1.5, 2.5, 3.5), {"target": "z"}, "the target 'z' looks continuous"),
        ((1, 2, 3), {"drop": ["x", "z"]}, "it needs a feature column and a label column"),
    ],
)
def test_a_column_that_does_not_suit_its_role_is_refused(cells, options, message):
    assert refusal(dataset_of, with_column(*cells), **options).startswith(f"t.csv: {message}")
