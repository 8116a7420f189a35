"""A saved blend reads new files as it learned to, or refuses them."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import TESTS, table
from made_up import by_class, save, scored_files, three_classes, two_classes
from numpy.testing import assert_allclose
from scipy.special import logit
from sklearn.metrics import roc_auc_score

TRUTH, (STRONG, WEAK) = two_classes(skills=(2.5, 1))


def learn(mcs, *arguments, rule="stacking"):
    """The probabilities of 1 that the blend gives for the files that it is learned on."""
    labels = save("y.csv", {"label": TRUTH})
    options = ("--labels", labels, "--rule", rule, "--save", "b.mcs", "--format", "csv")
    return table(mcs("fuse", *arguments, *options).out)["1"]


def use(mcs, *arguments):
    return table(mcs("fuse", *arguments, "--using", "b.mcs").out)["1"]


def both(chances):
    return {"0": 1 - chances, "1": chances}


def test_a_lone_probability_is_not_that_of_the_rarer_class(mcs):
    learned = learn(mcs, save("a_oof2.csv", both(STRONG)), save("b_oof2.csv", both(WEAK)))
    files = [save("b_test.csv", {"Survived": WEAK}), save("a_test.csv", {"prob_0": 1 - STRONG})]
    assert_allclose(use(mcs, *files), learned, atol=1e-6)
    submitted = table(mcs("fuse", *files, "--using", "b.mcs", "--format", "input").out)
    assert_allclose(submitted["Survived"], learned, atol=1e-6)


@pytest.mark.parametrize("name", ["blend-threshold", "blend-sets"])
def test_nor_is_it_for_a_blend_of_format_2(mcs, name):
    saved = TESTS / "saved" / "format-2"
    files = []
    for file in ("test_forest.csv", "test_net.csv"):
        files.append(save(file, {"Survived": pd.read_csv(saved / file)["1"]}))
    fused = table(mcs("fuse", *files, "--using", saved / f"{name}.mcs").out)
    assert_allclose(fused["1"], pd.read_csv(saved / f"{name}.csv")["1"], atol=1e-4)


def test_what_was_declared_is_carried_over_and_a_row_alone_gets_its_answer(mcs):
    columns = {"cat": logit(1 - STRONG), "net": logit(1 - WEAK)}
    files = [save(f"oof_{name}.csv", {"z": own}, "case") for name, own in columns.items()]
    learned = learn(mcs, *files, "--logits", "--positive", 0, "--id", "case", rule="rank-mean")
    assert abs(learned.mean() - TRUTH.mean()) < 0.02
    for rows in (slice(None), [np.abs(columns["cat"] - 0.5).argmin()]):
        files = [
            save(f"test_{name}.csv", {"z": own[rows]}, "case") for name, own in columns.items()
        ]
        assert_allclose(use(mcs, *files), learned[rows], atol=1e-6)


def test_a_few_rows_of_a_wide_table_keep_its_form(mcs):
    columns = {"lgbm": STRONG, "net": WEAK, "svm": WEAK.round(), "Survived": TRUTH}
    learned = learn(mcs, save("oof.csv", columns))
    assert_allclose(use(mcs, save("holdout.csv", columns)), learned, atol=1e-6)
    row = np.abs(STRONG + WEAK + WEAK.round() - 1).argmin()
    alone = pd.DataFrame(columns).drop(columns="Survived").loc[[row]]
    assert_allclose(use(mcs, save("one.csv", alone)), learned[row], atol=1e-6)


def test_the_truth_stays_out_beside_labels(mcs):
    columns = [{"guess": own.round(), "Churn": TRUTH} for own in (STRONG, WEAK)]
    files = [save("a.csv", columns[0]), save("b.csv", columns[1])]
    learned = learn(mcs, *files, rule="bayes")
    assert_allclose(use(mcs, *files), learned, atol=1e-6)


def test_a_probability_that_may_be_of_either_class_is_refused(mcs):
    learned = learn(mcs, save("a.csv", {"prob_0": 1 - STRONG}), save("b.csv", both(WEAK)))
    files = [save("a.csv", {"pred": STRONG}), "b.csv"]
    assert "--positive" in mcs("fuse", *files, "--using", "b.mcs", status=2).err
    assert_allclose(use(mcs, *files, "--positive", 1), learned, atol=1e-6)


def test_order_alone_never_matches_and_the_refusal_shows_the_command(mcs):
    learned = learn(mcs, save("oof_cat.csv", {"p": STRONG}), save("oof_lr.csv", {"p": WEAK}))
    files = [save("baseline.csv", {"p": WEAK}), save("catboost.csv", {"p": STRONG})]
    refusal = mcs("fuse", *files, "--using", "b.mcs", status=2).err
    assert "mcs fuse cat=FILE lr=FILE --using b.mcs" in refusal
    assert_allclose(use(mcs, "lr=baseline.csv", "cat=catboost.csv"), learned, atol=1e-6)

    refusal = mcs("fuse", "oof_lr.csv", "catboost.csv", "--using", "b.mcs", status=2).err
    command = next(line for line in refusal.splitlines() if "=FILE" in line)
    done = mcs(*shlex.split(command.replace("FILE", "catboost.csv"))[1:])
    assert_allclose(table(done.out)["1"], learned, atol=1e-6)


def test_sources_are_named_by_the_user_or_by_their_folders(mcs):
    for folder, chances in {"cat": STRONG, "lr=0.1": WEAK}.items():
        Path(folder).mkdir()
        save(f"{folder}/oof.csv", {"p": chances})
        save(f"{folder}/test.csv", {"p": chances})
    learned = learn(mcs, "cat/oof.csv", "lr=0.1/oof.csv")
    assert_allclose(use(mcs, "lr=0.1/test.csv", "cat/test.csv"), learned, atol=1e-6)
    learn(mcs, "x=cat/oof.csv", "z=lr=0.1/oof.csv")
    assert_allclose(use(mcs, save("sub_z.csv", {"p": WEAK}), "x=cat/test.csv"), learned, atol=1e-6)


def test_labels_do_not_stand_in_for_probabilities_nor_new_classes_for_old(mcs):
    learn(mcs, save("a.csv", {"p": STRONG}), save("b.csv", {"p": WEAK}))
    command = ("fuse", "a.csv", "b.csv", "--using", "b.mcs")
    save("b.csv", {"Survived": WEAK.round()})
    assert "b.csv holds labels" in mcs(*command, status=2).err
    save("b.csv", by_class(three_classes()[1][0], "012"))
    assert "not learned on: '2'" in mcs(*command, status=2).err


@pytest.mark.parametrize(
    "options", [["--rule", "rank-mean"], ["--rule", "mean", "--correct", "som"]]
)
def test_what_depends_on_the_batch_is_not_saved(mcs, options):
    files = [save("a.csv", {"p": STRONG}), save("b.csv", {"p": WEAK})]
    assert "cannot be saved" in mcs("fuse", *files, *options, "--save", "b.mcs", status=2).err
    assert not Path("b.mcs").exists()


def test_a_blend_is_learned_for_a_metric_kept_and_applied_by_name(mcs):
    files, _ = scored_files("oof", 0)
    options = ("--labels", "labels.csv", "--metric", "roc-auc", "--rule", "optimal")
    learned = mcs("fuse", *files, *options, "--save", "blend.mcs")
    assert "Fusing helps" in learned.err
    assert learned.out.startswith("Weights of optimal: oof_a.csv 0.")
    assert learned.out.count("\n") == 1

    files, truth = scored_files("test", 1)
    printed = mcs("fuse", *files[1:], files[0], "--using", "blend.mcs", "--format", "input").out
    assert printed == mcs("fuse", *files, "--using", "blend.mcs", "--format", "input").out
    assert table(printed).columns.tolist() == ["PassengerId", "Survived"]
    best = roc_auc_score(truth, pd.read_csv(files[0])["Survived"])
    assert roc_auc_score(truth, table(printed)["Survived"]) > best + 0.02

    refusal = mcs("fuse", *files[:2], "--using", "blend.mcs", "--out", "o.csv", status=2).err
    assert "was learned on" in refusal
    assert not Path("o.csv").exists()
