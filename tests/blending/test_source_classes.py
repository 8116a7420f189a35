"""The sources and the labels agree on one list of classes, whatever their order."""

from pathlib import Path

import numpy as np
from small_files import refusal

from mcs_cli.blending.classes import (
    class_list_of,
    named_class,
    require_distinct_models,
    source_of,
    usual_positive,
)
from mcs_cli.blending.forms import SourceForm
from mcs_cli.blending.truth import Truth
from mcs_cli.data.features import ClassList
from mcs_cli.data.frame import cells_from_values


def form(kind, readings, model=""):
    """A source whose header has these readings, such as "a b a|b"."""
    spellings = []
    for reading in readings:
        spelling = [tuple(column.split("|")) for column in reading.split()]
        spellings.append(tuple(spelling))
    return SourceForm(kind, ("column",), tuple(spellings), model)


def scores(*readings):
    return form("scores", readings)


def labels(reading):
    return form("labels", [reading])


def lone(*readings, model=""):
    return form("probability", readings, model)


def gathered(forms, true_labels=None, positive=None):
    truth = None
    if true_labels is not None:
        column = cells_from_values(true_labels.split())
        truth = Truth(Path("y.csv"), "y", np.arange(len(column)), column, None)
    return class_list_of(dict(zip("fgh", forms, strict=False)), truth, positive)


def assert_classes(cases):
    for forms, true_labels, expected in cases:
        assert gathered(forms, true_labels).names == expected.split()
        assert gathered(forms[::-1], true_labels).names == expected.split()


def classes(names):
    return ClassList(names.split(), np.arange(len(names.split())))


def test_the_classes_are_those_of_all_sources_and_labels():
    assert_classes(
        [
            ([scores("b c"), labels("a b")], None, "a b c"),
            ([scores("0 2")], None, "0 2"),
            ([labels("a"), labels("b")], None, "a b"),
            ([scores("a b c"), scores("d|e f")], None, "a b c d e f"),
            ([lone("net")], "dog cat", "cat dog"),
            ([scores("a b")], "c a", "a b c"),
        ]
    )


def test_a_header_spells_the_classes_and_of_several_the_fullest_and_then_the_shortest():
    assert_classes(
        [
            ([labels("CAT DOG emu"), scores("cat dog")], "Cat", "cat dog emu"),
            ([scores("CAT DOG"), scores("cat dog emu")], None, "cat dog emu"),
            ([scores("01 02"), scores("1 2")], None, "1 2"),
            ([scores("CAT DOG"), scores("cat dog")], None, "CAT DOG"),
        ]
    )


def test_an_ambiguous_header_is_read_as_the_other_files_suggest():
    with_c = scores("c0 c1", "0 1")
    assert_classes(
        [
            ([with_c], None, "c0 c1"),
            ([with_c, scores("c1 c2", "1 2")], None, "c0 c1 c2"),
            ([with_c], "0", "0 1"),
            ([with_c, labels("c1"), lone("1")], None, "c0 c1"),
            ([with_c, labels("1")], None, "0 1"),
            ([with_c, scores("p0 p1", "0 1")], None, "0 1"),
            ([with_c, lone("c1")], None, "0 1"),
        ]
    )


def test_fewer_than_two_classes_are_completed_to_a_usual_pair():
    assert_classes(
        [
            ([lone("net")], None, "0 1"),
            ([lone("prob_yes", "yes")], None, "no yes"),
            ([lone("no", "prob")], None, "no yes"),
            ([lone("y")], None, "0 1"),
            ([labels("-1")], None, "-1 1"),
            ([labels("True")], None, "false True"),
            ([labels("cat"), lone("yes")], None, "cat"),
        ]
    )
    assert gathered([lone("net")], positive="true").names == ["false", "true"]


def test_ties_go_by_the_order_of_the_labels_and_the_rarer_class_is_positive():
    assert gathered([scores("d b a c")], "c b c").by_appearance.tolist() == [2, 1, 0, 3]
    assert gathered([scores("a b")], "b a b").positive == 0
    assert gathered([scores("a b")], "b a a").positive == 1
    assert gathered([scores("a b")], "b a a", positive="a").positive == 0


def test_classes_that_look_misspelt_are_refused():
    for forms, true_labels, message in [
        ([scores("a b"), labels("a b.")], None, "g has the class 'b.' where another file has 'b'"),
        ([scores("a b"), labels("x y")], None, "g has the class 'x' where another file has 'a'"),
        ([scores("a b"), labels("x")], None, "g has the class 'x' where another file has 'a'"),
        ([scores("a b")], "a NA", "y.csv has the label 'NA', which no file predicts; if those"),
        ([scores("cat dog")], "cat dog.", "unknown class in y.csv: 'dog.'; did you mean 'dog'?"),
        ([scores("a b")], "x y", "unknown class in the labels, 'y' of y.csv: 'x'; choose from a"),
    ]:
        assert refusal(gathered, forms, true_labels).startswith(message)


def test_over_1000_classes_are_refused():
    many = " ".join(map(str, range(1001)))
    assert refusal(gathered, [scores(many)]).startswith("1,001 classes is over the limit")


def test_a_true_class_that_no_file_names_is_warned_of(caplog):
    gathered([lone("net")], "a b")
    gathered([scores("a b")], "a b")
    gathered([scores("a b")], "a c d")
    assert caplog.messages == ["no file gives support to c and d, which the labels have"]


def test_each_column_supports_a_set_of_the_classes():
    source = source_of("f", scores("c a|b", "x y"), classes("a b c"), None)
    assert (source.sets, source.has_masses, source.is_assumed) == ((0b100, 0b011), True, False)
    source = source_of("f", scores("pb pa", "b a"), classes("a b c"), None)
    assert (source.sets, source.has_masses) == ((0b010, 0b001), False)
    message = refusal(source_of, "f", labels("a z"), classes("a b"), None)
    assert message.startswith("unknown class in f, which the blend was not learned on: 'z'")


def test_a_lone_probability_is_of_the_class_in_its_header_or_the_declared_or_the_usual_one():
    for source_form, names, positive, code, is_assumed in [
        (lone("prob_cat", "cat"), "cat dog", "dog", 0, False),
        (lone("dog"), "cat dog", None, 1, False),
        (lone("net"), "cat dog", "cat", 0, False),
        (lone("p_neg", "neg"), "no yes", None, 0, False),
        (lone("0"), "no yes", None, 0, False),
        (lone("net"), "no yes", None, 1, True),
        (lone(), "0 1", None, 1, True),
        (lone("net_1"), "0 1", None, 1, True),
        (lone("net_0", model="net_0"), "0 1", None, 1, True),
    ]:
        source = source_of("f", source_form, classes(names), positive)
        assert (source.lone_class, source.is_assumed) == (code, is_assumed)
        assert source.sets == [(0b10, 0b01), (0b01, 0b10)][code]


def test_a_lone_probability_of_no_evident_class_is_refused():
    for source_form, names, message in [
        (lone("net"), "cat dog", ", of 'cat' or of 'dog'; name it with --positive"),
        (lone("won_0"), "0 1", ", of '0' or of '1'; name it with --positive"),
        (lone("a"), "a b c", ", but there are 3 classes (a, b and c); give a column for each"),
    ]:
        refused = refusal(source_of, "f", source_form, classes(names), None)
        assert refused == f"f has one probability{message}"


def test_only_a_usual_pair_has_a_usual_positive_class():
    for names in ("0 1", "-1 1", "False True", "No Yes", "N Y"):
        assert usual_positive(classes(names)) == 1
    for names in ("1 2", "0 1 2", "cat dog"):
        assert usual_positive(classes(names)) is None
    assert named_class(lone("neg"), classes("cat dog")) is None


def test_models_that_are_named_like_two_classes_are_refused():
    pets = classes("cat dog")
    require_distinct_models([lone("cat"), lone("net"), labels("dog")], pets, "a.csv")
    message = refusal(require_distinct_models, [lone("cat"), lone("dog")], pets, "a.csv")
    assert message.startswith("a.csv: the columns are named like the classes, but do not sum to 1")
