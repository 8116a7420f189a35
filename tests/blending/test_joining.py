"""Prediction files are joined by id and by class, whatever rows or classes some lack."""

import pytest
from helpers import TWO_PREDICTIONS, table, write
from numpy.testing import assert_allclose
from small_files import learned_from, refusal, with_ids


@pytest.mark.parametrize("rule", ["mean", "product", "min", "dempster", "vote", "median"])
def test_a_source_says_nothing_of_a_row_or_a_class_that_it_lacks(mcs, rule):
    first = write("a.csv", "id,a,b,c\n1,0.1,0.1,0.8\n2,0.2,0.7,0.1\n")
    done = mcs("fuse", first, write("b.csv", "id,a,b\n1.0,0.5,0.5\n"), "--rule", rule)
    assert table(done.out)["prediction"].tolist() == ["c", "b"]
    assert table(done.out).iloc[1].equals(table(mcs("fuse", first, "--rule", rule).out).iloc[1])
    assert "b.csv lacks 1 row" in done.err


def test_files_are_joined_by_id_and_class_name(mcs):
    second = write("second.csv", "c;ID;b;note\n0,5;1;0,5;ok\n0,9;01;0,1;\n")
    fused = table(mcs("fuse", write("first.csv", TWO_PREDICTIONS), second, "--rule", "mean").out)
    assert fused.columns.tolist() == ["id", "prediction", "a", "b", "c"]
    assert fused[["id", "prediction"]].to_numpy().tolist() == [["01", "c"], ["1", "b"]]
    assert_allclose(fused[["a", "b", "c"]], [[0.4, 0.15, 0.45], [0.2, 0.55, 0.25]])


def joined(*texts, **options):
    return learned_from(*texts, **options).joined


def test_a_source_is_named_for_its_file_or_in_a_file_of_several_for_its_column():
    two_models = "id,net,svm / x,.1,.2"
    for texts, names in [
        (["id,net / x,.1"], ["a.csv"]),
        ([two_models], ["net", "svm"]),
        ([two_models, "id,net / x,.1"], ["net", "svm", "b.csv"]),
        ([two_models, "id,net,knn / x,.1,.2"], ["a.csv:net", "svm", "b.csv:net", "knn"]),
        (["id,net,b.csv / x,.1,.2", "id,p / x,.1"], ["net", "a.csv:b.csv", "b.csv"]),
        (["id,net,won / x,.1,1"], ["net"]),
        (["id,net,won / x,.1,1", "id,p / x,.1"], ["a.csv", "b.csv"]),
    ]:
        both = joined(*texts)
        assert list(both.sources) == names
        assert both.members == sorted(names)


def test_a_file_of_true_classes_is_passed_over_and_is_not_enough():
    truth = with_ids("won", 0, 1, rows=20)
    both = joined(truth, with_ids("p", 0.5, rows=20), labels=truth)
    assert list(both.forms) == ["b.csv"]
    assert refusal(joined, truth, labels=truth).startswith("the files hold only the true classes")


def test_the_log_says_what_each_column_was_taken_for(caplog):
    texts = [
        ",a,b,c,fold,cv,y_true / x,.1,.2,.7,1,1,a / y,.1,.2,.7,1,1,a",
        "case,a,a|b / x,.5,.5 / y,.5,.5",
        "svm,knn / a,b / a,c",
    ]
    with caplog.at_level("INFO", "mcs_cli"):
        joined(*texts)
        joined("id,a,b / x,-1.5,3 / y,0,0", "id,b / x,2.5 / y,0", options={"logits": True})
    assert caplog.messages[1:] == [
        "a.csv: ids in the first column; each class's probability in 'a', 'b' and 'c'; "
        "left out 'fold' and 'cv' (the fold); left out 'y_true' (the true class).",
        "b.csv: ids in 'case'; masses in 'a' and 'a|b'.",
        "c.csv: no ids; predicted labels in 'svm' and 'knn'.",
        "Read 4 sources: 2 rows, 3 classes (a, b and c).",
        "b.csv says nothing of c.",
        "a.csv: ids in 'id'; each class's logit in 'a' and 'b'.",
        "b.csv: ids in 'id'; the logit of b in 'b'.",
        "Read 2 sources: 2 rows, 2 classes (a and b).",
    ]


def test_a_missing_row_gets_the_mean_of_the_others_and_a_missing_class_nothing(caplog):
    texts = [
        "id,a,b,c / x,.1,.2,.7 / y,.5,.25,.25 / z,,,",
        "id,c,a / z,.4,.6 / y,1,0 / x,.5,.5",
        "id,svm / y,b",
    ]
    with caplog.at_level("INFO", "mcs_cli"):
        outputs = joined(*texts).outputs
    expected = [
        [[0.1, 0.2, 0.7], [0.5, 0.25, 0.25], [0.6, 0, 0.4]],
        [[0.5, 0, 0.5], [0, 0, 1], [0.6, 0, 0.4]],
        [[0.3, 0.1, 0.6], [0, 1, 0], [0.6, 0, 0.4]],
    ]
    assert_allclose(outputs.supports, expected)
    assert outputs.present.astype(int).tolist() == [[1, 1, 0], [1, 1, 1], [0, 1, 0]]
    assert outputs.knows_class.astype(int).tolist() == [[1, 1, 1], [1, 0, 1], [1, 1, 1]]
    assert outputs.masses is None
    assert caplog.messages[-2:] == [
        "a.csv lacks 1 row, and says nothing there.",
        "c.csv lacks 2 rows, and says nothing there.",
    ]


def test_masses_are_vacuous_in_a_missing_row_and_count_as_pignistic_probabilities():
    outputs = joined("id,a,b,c / x,.1,.2,.7 / y,1,0,0", "id,c,a|b / y,.4,.6").outputs
    supports, masses = outputs.masses
    assert supports is None
    mass_of = dict(zip(masses.sets, masses.values.T.tolist(), strict=True))
    assert mass_of == {0b100: [0, 0.4], 0b011: [0, 0.6], 0b111: [1, 0]}
    assert_allclose(outputs.supports[1], [[0.1, 0.2, 0.7], [0.3, 0.3, 0.4]])
    assert outputs.knows_class is None


def test_each_source_knows_only_the_classes_in_its_header():
    outputs = joined("id,b,c / x,.5,.5", "id,a,b / x,.5,.5").outputs
    assert outputs.knows_class.astype(int).tolist() == [[0, 1, 1], [1, 1, 0]]


def test_a_row_that_every_source_lacks_is_refused():
    message = refusal(joined, "id,p / x,.1 / y, / z,.1", "id,p / x,.1")
    assert message.startswith("no file has a prediction for the id 'y'; add one to a.csv and b.csv")


def test_labelled_rows_come_first_in_the_outputs_but_not_in_the_ids():
    both = joined("id,p / x,.1 / y,.2 / z,.3 / w,.4", labels="id,y / w,1 / x,0")
    assert both.ids.to_pylist() == ["x", "y", "z", "w"]
    assert_allclose(both.outputs.supports[0, :, 1], [0.4, 0.1, 0.2, 0.3])
    assert_allclose(both.outputs_for(slice(1, 4)).supports[0, :, 1], [0.2, 0.3, 0.4])
    assert both.outputs.present is None
