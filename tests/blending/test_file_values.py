"""The names that prediction files go by, and the values that are read from them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax
from small_files import csv, read, refusal, with_ids

from mcs_cli.blending.files import named_paths, numbered_apart
from mcs_cli.blending.forms import Form, SourceForm

GAP = [np.nan, np.nan]


def values_of(text, **options):
    (file,) = read(text, **options)
    (values,) = file.values.values()
    return values


def test_a_file_goes_by_the_users_name_or_by_as_much_of_its_path_as_tells_it_apart():
    csv("", "lr=0.1.csv")
    for argument, name, path in zip(
        named_paths(["net=x/a.csv", "lr=0.1.csv", "=b", "c=", "r/x/o.csv", "r/y/o.csv", "d", "d"]),
        ["net", "lr=0.1.csv", "=b", "c=", "x/o.csv", "y/o.csv", "d", "d#2"],
        ["x/a.csv", "lr=0.1.csv", "=b", "c=", "r/x/o.csv", "r/y/o.csv", "d", "d"],
        strict=True,
    ):
        assert (argument.name, argument.path.as_posix()) == (name, path)
    assert numbered_apart(["a", "b", "a", "a"]) == ["a", "b", "a#2", "a#3"]


def test_one_name_for_two_files_is_refused():
    message = refusal(named_paths, ["net=a.csv", "net=b.csv"])
    assert message == "the name 'net' is given to two files; give each its own"


@pytest.mark.parametrize(
    ("text", "logits", "expected"),
    [
        ("svm / b / a /  / b", False, [[1, 0], [0, 1], GAP, [1, 0]]),
        ("p / 0 / .25 /  / 1", False, [[1, 0], [0.75, 0.25], GAP, [0, 1]]),
        ("z / -1.5 / 9999", True, [[expit(1.5), expit(-1.5)], [0, 1]]),
        ("a,b / .3,.72 / , / 0,1", False, [[0.3 / 1.02, 0.72 / 1.02], GAP, [0, 1]]),
        ("a,b / 30,70", False, [[0.3, 0.7]]),
        ("a,b / -1.5,4 / inf,3", True, [softmax([-1.5, 4]), [1, 0]]),
    ],
)
def test_every_kind_of_source_becomes_rows_that_sum_to_one(text, logits, expected):
    assert_allclose(values_of(with_ids(*text.split(" / ")), logits=logits), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p / .5 / 1.01", "'p' has 1.01 on line 3; give probabilities from 0 to 1"),
        ("p / .5 / -.01", "'p' has -0.01 on line 3"),
        ("a,b / .5,.5 / .5,.25", "the scores on line 3 sum to 0.75 and the least is 0.25; give"),
        ("a,b / 0,1 / 1.25,-.25", "the scores on line 3 sum to 1 and the least is -0.25"),
        ("a,b / .5,.25 / 1.25,-.25", "the scores on line 2 sum to 0.75"),
        ("a,b,c / .5,.5,0 / ,, / .5,,.5 / ,1,0", "'b' is empty on line 4; fill it in"),
    ],
)
def test_the_first_bad_value_is_named_with_its_line(text, message):
    assert refusal(read, with_ids(*text.split(" / "))).startswith(f"a.csv: {message}")


def test_a_kept_column_must_be_a_source_in_some_file():
    files = read("id,p / 1,.5", "id,truth / 1,0", keep=("truth",))
    assert [file.form.columns for file in files] == [{"p"}, {"truth"}]
    assert "in --keep" in refusal(read, "id,p / 1,.5", keep=("truth",))


def test_a_learned_form_brings_its_id_column_and_its_logits():
    sources = (
        SourceForm("probability", ("z",), (), logits=True),
        SourceForm("probability", ("p",), ()),
    )
    (file,) = read("z,case / -1.5,7", learned=Form("case", sources))
    assert file.ids.to_pylist() == ["7"]
    assert_allclose(file.values[file.form.sources[0]][:, 1], [expit(-1.5)])


def test_the_logits_option_outranks_a_learned_form():
    learned = Form(None, (SourceForm("probability", ("z",), ()),))
    assert_allclose(values_of("z / .25", learned=learned)[:, 1], [0.25])
    assert_allclose(values_of("z / .25", learned=learned, logits=True)[:, 1], [expit(0.25)])


def test_a_source_that_is_left_out_keeps_its_reason():
    (file,) = read("id,svm,knn,fold / 1,a,b,0")
    svm, knn = file.form.sources
    expected = Form("id", (knn,), (("fold", "the fold"), ("svm", "unwanted")))
    assert file.without(svm, "unwanted").form == expected
