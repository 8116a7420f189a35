"""Which column is the target, and what is refused as one."""

import numpy as np
import pytest
from helpers import dataset, write
from small_frames import frame_of, refusal, words

from mcs_cli.data.frame import as_text_column
from mcs_cli.data.targets import check_target, default_target


def target(columns, has_header=True, nominal=()):
    frame = frame_of(columns, has_header=has_header)
    return default_target(frame, list(columns), frozenset(nominal))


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


TWO = [0, 1] * 100
COUNT = np.random.default_rng(0).poisson(9, 200)


@pytest.mark.parametrize(
    "name", ["default", "OVERALL_DIAGNOSIS", "Attrition", "Status", "LoanStatus", "Churned"]
)
def test_a_column_that_is_named_like_the_classes_is_offered_wherever_it_stands(name):
    assert f"use `target: {name}`, or `target: b`" in refusal(
        target, {"a": TWO, name: TWO, "b": TWO}
    )
    assert target({"a": TWO, name: TWO}) == name


def test_names_that_features_often_have_are_no_rivals():
    assert target({"marital-status": TWO, "work_class": TWO, "Pclass": TWO, "b": TWO}) == "b"
    assert target({"default": TWO, "deposit": TWO}) == "deposit"
    assert "`target: default`" in refusal(target, {"default": TWO, "income": COUNT})
    assert "`target: label`" in refusal(target, {"label": TWO, "deposit": TWO})


def test_a_count_is_refused_beside_the_columns_that_may_be_the_classes():
    three = np.arange(200) % 3
    columns = {"size": COUNT + 0.5, "age": COUNT, "shift": three, "left": TWO, "years": COUNT}
    assert refusal(target, columns) == (
        "t.csv: the last column, 'years', looks more like a count than like the classes; "
        "in a spec's dataset, use `target: left`, or `target: shift`, or `target: years`"
    )
    assert target(columns, nominal=["years"]) == "years"


def test_many_numbered_classes_pass_if_named_or_even_or_without_a_rival():
    assert target({"sex": TWO, "class": COUNT}) == "class"
    assert target({"sex": TWO, "letter": COUNT}) == "letter"
    assert target({"sex": TWO, "vowel": np.arange(200) % 20}) == "vowel"
    assert target({"size": COUNT + 0.5, "tumour": COUNT}) == "tumour"
    assert "like a count" in refusal(
        target, {"size": COUNT + 0.5, "n": COUNT * 3 + np.arange(200) % 3}
    )
    assert target({"sex": TWO, "grade": COUNT % 10}) == "grade"


def test_a_continuous_target_is_refused_with_the_likely_columns():
    frame = frame_of({"left": TWO, "pay": np.arange(200) / 3})
    message = refusal(check_target, frame, "pay", as_text_column(frame.columns["pay"]), False)
    assert message.endswith("use `target: left`, or `nominal: [pay]` if these are its classes")


@pytest.mark.parametrize(
    "last", [{"id": range(200)}, {"Remarks": TWO}, {"b": [1] * 200}, {"b": np.arange(200) / 3}]
)
def test_the_one_named_column_is_taken_where_the_last_cannot_be_meant(last):
    assert target({"diagnosis": TWO, "a": TWO, **last}) == "diagnosis"
    assert "looks more like" in refusal(target, {"diagnosis": TWO, "label": TWO, **last})
    assert "looks more like" in refusal(target, {"status": TWO, **last})
    assert "looks more like" in refusal(target, {"first diagnosis": TWO, **last})


def test_a_last_column_with_one_rare_row_is_no_constant():
    assert "looks more like" in refusal(target, {"label": TWO * 50, "b": [0] * 9999 + [1]})


def test_a_target_that_is_found_by_name_keeps_the_spelling_of_its_classes():
    found = dataset(write("t.csv", "label,x\n" + "".join(f"{n % 2}1,{n}.5\n" for n in range(40))))
    assert found.class_list.names == ["01", "11"]
    assert found.uses[0].reason == "named like the classes"
