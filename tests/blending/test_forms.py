"""Each file is read by itself, and the same predictions give the same rows in any form."""

import itertools

import numpy as np
import pandas as pd
import pytest
from helpers import table, write
from made_up import by_class, save, three_classes, two_classes
from numpy.testing import assert_allclose
from scipy.special import logit

TRUTH, (FIRST, SECOND) = two_classes()
ROWS = np.arange(len(TRUTH))

FORMS_OF_TWO = {
    "named for the target": lambda p: {"Survived": p},
    "of the other class": lambda p: {"prob_0": 1 - p},
    "under the other class's name": lambda p: {"0": 1 - p},
    "of the other class, by model": lambda p: {"lgbm_proba_0": 1 - p},
    "of the other class, in words": lambda p: {"P(negative)": 1 - p},
    "both, backwards": lambda p: {"1": p, "0": 1 - p},
    "both, with a suffix": lambda p: {"0_prob": 1 - p, "1_prob": p},
    "both, after the target": lambda p: {"Survived_0": 1 - p, "Survived_1": p},
    "percentages": lambda p: {"0": 100 - 100 * p, "1": 100 * p},
    "percent signs": lambda p: {"chance": [f"{100 * value:.9f}%" for value in p]},
    "as H2O writes it": lambda p: {"predict": (p > 0.5).astype(int), "p0": 1 - p, "p1": p},
    "beside its label": lambda p: {"y_pred": (p > 0.5).astype(int), "lgbm": p},
    "beside the truth": lambda p: {"pred": p, "Survived": TRUTH},
    "beside the truth, by model": lambda p: {"lgbm": p, "Survived": TRUTH},
    "both, beside the truth": lambda p: {"Survived": TRUTH, "0": 1 - p, "1": p},
    "beside the truth and the fold": lambda p: {"fold_id": ROWS % 5, "y_true": TRUTH, "oof": p},
    "beside a leftover index": lambda p: {"Unnamed: 0": ROWS, "lgbm": p, "kfold": ROWS % 2},
}


@pytest.mark.parametrize("form", FORMS_OF_TWO)
@pytest.mark.usefixtures("without_verdict")
def test_two_classes_in_any_form_and_order(mcs, form):
    files = [save("a.csv", FORMS_OF_TWO[form](FIRST)), save("b.csv", {"target": SECOND})]
    labels = save("labels.csv", {"label": TRUTH})
    for arguments in (files, [*files[::-1], "--labels", labels]):
        fused = table(mcs("fuse", *arguments, "--rule", "mean").out)
        assert fused.columns.tolist() == ["id", "prediction", "0", "1"]
        assert_allclose(fused["1"], (FIRST + SECOND) / 2, atol=1e-8)


@pytest.mark.parametrize(
    "header", ["prediction_{}", "y_pred_proba_{}", ".pred_{}", "prob.{}", "P({})", "net_{}"]
)
def test_words_around_the_classes_are_taken_off(mcs, header):
    _, (first, second) = three_classes(40)
    names = [header.format(name) for name in ("ash", "elm", "oak")]
    files = [save("a.csv", by_class(first, names)), save("b.csv", by_class(second))]
    fused = table(mcs("fuse", *files, "--rule", "mean").out)
    assert_allclose(fused[["ash", "elm", "oak"]], (first + second) / 2, atol=1e-8)
    as_input = table(mcs("fuse", *files, "--rule", "mean", "--format", "input").out)
    assert as_input.columns[1:].tolist() == names


@pytest.mark.parametrize("names", [["c0", "c1", "c2"], ["Iris-a", "Iris-b", "Iris-c"]])
def test_classes_that_begin_alike_keep_their_names(mcs, names):
    _, (first, second) = three_classes(5)
    prefixed = [f"proba_{name}" for name in names]
    files = [save("a.csv", by_class(first, names)), save("b.csv", by_class(second, prefixed))]
    assert table(mcs("fuse", *files, "--rule", "mean").out).columns[2:].tolist() == names


def test_a_column_that_names_its_class_outranks_positive(mcs):
    files = [save("a.csv", {"prob_1": FIRST}), save("b.csv", {"pred": 1 - SECOND})]
    done = mcs("fuse", *files, "--rule", "mean", "--positive", 0)
    assert_allclose(table(done.out)["1"], (FIRST + SECOND) / 2, atol=1e-8)
    assert "a.csv: ids in 'id'; the probability of 1 in 'prob_1'." in done.err
    assert "b.csv: ids in 'id'; the probability of 0 in 'pred'." in done.err


def test_the_input_form_keeps_the_first_columns_class(mcs):
    files = [save("a.csv", {"prob_0": 1 - FIRST}), save("b.csv", {"Survived": SECOND})]
    options = ("--rule", "mean", "--format", "input", "--labels", save("y.csv", {"y": TRUTH}))
    mean = (FIRST + SECOND) / 2
    assert_allclose(table(mcs("fuse", *files, *options).out)["prob_0"], 1 - mean, atol=1e-8)
    assert_allclose(table(mcs("fuse", *files[::-1], *options).out)["Survived"], mean, atol=1e-8)


def test_a_probability_of_no_evident_class_is_refused(mcs):
    words = save("words.csv", {"label": np.array(["cat", "dog"])[TRUTH]})
    for arguments in (
        [save("a.csv", {"pred": FIRST}), save("b.csv", {"dog": SECOND}), "--labels", words],
        [save("c.csv", {"Survived_0": 1 - FIRST})],
        [save("d.csv", {"prob_ham": 1 - FIRST}), save("e.csv", {"prob_spam": SECOND})],
    ):
        assert "--positive" in mcs("fuse", *arguments, "--rule", "mean", status=2).err


@pytest.mark.parametrize("name", ["Passed", None])
@pytest.mark.parametrize("values", [FIRST, FIRST.round()])
def test_a_pandas_series_keeps_its_header(mcs, name, values):
    pd.Series(values, name=name).to_csv("a.csv")
    assert_allclose(table(mcs("fuse", "a.csv", "--rule", "mean").out)["1"], values, atol=1e-8)
    printed = mcs("fuse", "a.csv", "--rule", "mean", "--format", "input").out
    assert printed.startswith(f",{name or 0}\n0,")


@pytest.mark.parametrize("gap", ["", "NA", "nan", "NULL"])
def test_gaps_among_numeric_labels_are_unlabelled_rows(mcs, gap):
    labels = pd.Series(TRUTH, dtype=float).mask(ROWS % 4 == 0)
    arguments = (save("a.csv", {"p": FIRST}), "--labels", save("y.csv", {"y": labels}, na_rep=gap))
    done = mcs("fuse", *arguments, "--rule", "mean")
    assert done.out.startswith("id,prediction,0,1\n")
    assert "300 true classes" in done.err


@pytest.mark.usefixtures("without_verdict")
def test_the_truth_is_never_a_source(mcs):
    guesses = np.where(ROWS % 5, TRUTH, 1 - TRUTH)
    wide = save("wide.csv", {"lgbm": FIRST, "net": SECOND, "svm": guesses, "Churn": TRUTH})
    labels = save("y.csv", {"label": TRUTH})
    with_svm = (FIRST + SECOND + guesses) / 3
    for options, expected in [
        ([], (FIRST + SECOND) / 2),
        (["--keep", "svm"], with_svm),
        (["--labels", labels], with_svm),
        ([labels, "--labels", labels], with_svm),
        (["--labels", "Churn"], with_svm),
        (["--target", "churn"], with_svm),
    ]:
        done = mcs("fuse", wide, *options, "--rule", "mean")
        assert_allclose(table(done.out)["1"], expected, atol=1e-8)
        assert "'Churn' (" in done.err


def test_labels_come_from_a_whole_training_table(mcs):
    training = {"age": ROWS % 60, "class": ROWS % 3, "Survived": TRUTH, "Passenger": ROWS}
    pd.DataFrame(training).to_csv("train.csv", index=False)
    files = [save(f"{i}.csv", {"Survived": p}, "Passenger") for i, p in enumerate([FIRST, SECOND])]
    assert "--target" in mcs("fuse", *files, "--labels", "train.csv", status=2).err
    named = mcs("fuse", *files, "--labels", "train.csv", "--target", "Survived")
    assert named.out == mcs("fuse", *files, "--labels", save("y.csv", {"y": TRUTH})).out


def test_the_confidence_in_an_answer_is_no_class_probability(mcs):
    answers = FIRST.round().astype(int)
    columns = {"prediction_label": answers, "prediction_score": np.maximum(FIRST, 1 - FIRST)}
    fused = table(mcs("fuse", save("a.csv", columns), "--rule", "mean").out)
    assert fused["1"].tolist() == answers.tolist()


def test_logits_and_probabilities_mix(mcs):
    files = [save("a.csv", {"z": logit(FIRST), "y": TRUTH}), save("b.csv", {"p": SECOND})]
    fused = table(mcs("fuse", *files, "--logits", "--rule", "mean").out)
    assert_allclose(fused["1"], (FIRST + SECOND) / 2, atol=1e-8)


def test_a_table_of_each_models_class_scores(mcs):
    truth, (first, second) = three_classes(40)
    columns = by_class(first, ["rf_a", "rf_b", "rf_c"]) | {"quality": truth}
    columns |= by_class(second[:, ::-1], ["net_c", "net_b", "net_a"])
    fused = table(mcs("fuse", save("all.csv", columns), "--rule", "mean").out)
    assert_allclose(fused[["a", "b", "c"]], (first + second) / 2, atol=1e-8)


def test_a_table_of_hard_labels_that_often_sum_to_one(mcs):
    rows = write("votes.csv", "id,svm,knn,tree\n1,1,0,0\n2,0,1,0\n3,1,1,0\n4,0,0,1\n")
    assert table(mcs("fuse", rows, "--rule", "vote").out)["1"].round().tolist() == [0, 0, 1, 0]


@pytest.mark.parametrize(
    "options",
    [
        ["--rule", "vote"],
        ["--rule", "greedy", "--labels", "y.csv", "--metric", "macro-f1"],
        ["--rule", "ola", "--labels", "truth", "--coverage", 0.8],
    ],
)
@pytest.mark.usefixtures("without_verdict")
def test_the_order_of_the_files_changes_no_row(mcs, options):
    truth, chances = three_classes(90, (1, 1, 1))
    names = np.array(["oak", "elm", "ash"])
    save("y.csv", {"label": names[truth]})
    files = []
    for place, own in enumerate(chances):
        frame = pd.DataFrame({"prediction": names[own.argmax(axis=1)], "truth": names[truth]})
        files.append(save(f"{place}.csv", frame.sample(frac=1, random_state=place)))
    printed = set()
    for order in itertools.permutations(files):
        printed.add(frozenset(mcs("fuse", *order, *options).out.splitlines()))
    assert len(printed) == 1
