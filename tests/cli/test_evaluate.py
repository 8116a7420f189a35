"""`mcs evaluate`, against scikit-learn's metrics and its permutation importance."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, flat, table, write
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.inspection import permutation_importance

from mcs_cli import Ensemble, load

SPEC = "member: [logistic, {name: forest, trees: 5, min_leaf: 5}]\nfusion: optimal"


def customers(seed, rows=500):
    """Short tenure and a monthly plan make a customer leave. The other columns tell nothing."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "tenure": rng.integers(1, 72, rows),
            "plan": rng.choice(["monthly", "yearly"], rows),
            "calls": rng.normal(100, 20, rows).round(1),
            "joined": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(rng.integers(700, size=rows), "D"),
        }
    )
    logits = 1 - frame["tenure"] / 12 + 1.5 * (frame["plan"] == "monthly")
    return frame.assign(churn=np.where(rng.logistic(size=rows) < logits, "yes", "no"))


def fit(mcs, out="m.mcs", *options, spec=SPEC):
    customers(0).to_csv("train.csv", index=False)
    return mcs("fit", "train.csv", "--spec", write("s.yaml", spec), "--out", out, *options).out


@pytest.fixture
def march():
    frame = customers(1)
    frame.to_csv("march.csv", index=False)
    return frame


def as_json(mcs, *arguments):
    return json.loads(mcs("evaluate", *arguments, "--format", "json").out)


def test_scores_and_confusions_are_scikit_learns_and_stand_beside_the_estimate(mcs, march):
    estimate = re.search(r"[\d.]+ ± [\d.]+", fit(mcs))[0]
    model = load("m.mcs")
    truth = march["churn"]
    answers = model.predict(march)
    scores = model.predict_proba(march)[:, 1]
    expected = {
        "accuracy": metrics.accuracy_score(truth, answers),
        "balanced-accuracy": metrics.balanced_accuracy_score(truth, answers),
        "log-loss": metrics.log_loss(truth, scores),
        "roc-auc": metrics.roc_auc_score(truth, scores),
    }
    summary = table(mcs("evaluate", "m.mcs", "march.csv", "--format", "csv").out)
    assert summary.columns.tolist() == ["dataset", "method", "metric", "mean", "std", "trials"]
    assert dict(zip(summary["metric"], summary["mean"], strict=True)) == pytest.approx(expected)

    printed = flat(mcs("evaluate", "m.mcs", "march.csv").out)
    assert re.search(rf"m.mcs {100 * expected['accuracy']:.2f} \S+ to \S+ {estimate}", printed)
    (true_no, true_yes) = metrics.confusion_matrix(truth, answers)
    assert f"no {true_no[0]} {true_no[1]} yes {true_yes[0]} {true_yes[1]}" in printed
    assert "No column has clearly moved" in printed
    assert "Caution" not in printed


def test_cost_coverage_and_abstentions_are_those_of_the_predicted_rows(mcs, march):
    spec = "member: logistic\nfusion: {name: mean, abstain: 0.6}"
    fit(mcs, "m.mcs", "--costs", "{yes: 4}", "--coverage", 0.9, spec=spec)
    predicted = table(mcs("predict", "m.mcs", "march.csv").out)
    is_wrong = predicted["prediction"] != march["churn"]
    expected = {
        "expected cost": np.mean(is_wrong * march["churn"].map({"yes": 4, "no": 1})),
        "coverage": np.mean(list(map(str.__contains__, predicted["set"], march["churn"]))),
        "coverage of answers": np.mean(predicted["prediction"] != ""),
        "accuracy if answered": 1 - is_wrong[predicted["prediction"] != ""].mean(),
    }
    (model,) = as_json(mcs, "m.mcs", "march.csv", "--metric", "f1")["models"]
    for name, value in expected.items():
        assert model["scores"][name]["score"] == pytest.approx(value)
        assert model["scores"][name]["estimate"] == pytest.approx(value, abs=0.15)
    assert "(no answer)" in mcs("evaluate", "m.mcs", "march.csv").out


@pytest.mark.parametrize("labelled", [True, False])
def test_tenure_in_years_is_named_with_or_without_labels(mcs, march, labelled):
    fit(mcs)
    march["tenure"] = march["tenure"] / 12
    march.iloc[:, : 4 + labelled].to_csv("march.csv", index=False)
    printed = flat(mcs("evaluate", "m.mcs", "march.csv").out)
    assert "Moved since m.mcs was trained: 'tenure'." in printed
    assert ("clearly worse than its estimate in accuracy" in printed) == labelled
    assert ("has no true classes" in printed) != labelled
    assert "'tenure'" in mcs("evaluate", "m.mcs", "march.csv", "--format", "csv").err


def test_the_training_table_gets_a_caution(mcs):
    fit(mcs)
    assert "Caution: m.mcs was trained on these rows" in mcs("evaluate", "m.mcs", "train.csv").out


def test_a_better_model_is_named_and_a_copy_is_not_beaten(mcs, march):
    fit(mcs, "good.mcs")
    fit(mcs, "poor.mcs", "--drop", "tenure")
    Path("copy").write_bytes(Path("good.mcs").read_bytes())
    for order in (["good.mcs", "poor.mcs"], ["poor.mcs", "good.mcs"]):
        findings = as_json(mcs, *order, "march.csv")["findings"]
        assert findings[-1].startswith("good.mcs is the best in log-loss: it beats poor.mcs")

    report = as_json(mcs, "poor.mcs", "good.mcs", "copy", "march.csv", "--metric", "roc-auc")
    assert report["findings"][-1] == "good.mcs and copy are equal in roc-auc."
    assert [one["p"] < 0.01 for one in report["differences"]] == [False, True, True]


def test_rows_of_one_group_count_as_one_case(mcs, march):
    customers(0).assign(home=np.arange(500) // 2).to_csv("homes.csv", index=False)
    spec = write("s.yaml", "member: logistic")
    mcs(
        "fit", "homes.csv", "--target", "churn", "--group", "home", "--spec", spec, "--out", "m.mcs"
    )
    visits = pd.concat([march[:100].assign(home=range(100))] * 9)
    visits["calls"] += np.arange(900) / 1000  # so that the rows are no copies

    def width(frame):
        frame.to_csv("visits.csv", index=False)
        accuracy = as_json(mcs, "m.mcs", "visits.csv")["models"][0]["scores"]["accuracy"]
        return accuracy["high"] - accuracy["low"]

    assert width(visits) == pytest.approx(3 * width(visits.drop(columns="home")), rel=0.25)


def test_importance_is_scikit_learns_and_is_of_the_users_own_columns(mcs, march):
    fit(mcs)
    (model,) = as_json(mcs, "m.mcs", "march.csv", "--importance")["models"]
    found = {one["column"]: one["mean"] for one in model["importance"]}
    assert list(found)[:2] == ["tenure", "plan"]

    truth = march.pop("churn")
    expected = permutation_importance(
        load("m.mcs"), march, truth, scoring="neg_log_loss", n_repeats=10, random_state=0
    )
    assert_allclose([found[name] for name in march], expected.importances_mean, 0.15, 0.01)


def test_a_member_adds_what_the_mean_of_the_others_lacks(mcs, march):
    fit(mcs, spec="member: [logistic, naive-bayes, tree]\npool: single")
    (model,) = as_json(mcs, "m.mcs", "march.csv", "--importance", "--metric", "brier")["models"]
    scores = np.array([member.predict_proba(march)[:, 1] for member in load("m.mcs").estimators_])

    def brier(members):
        return np.mean((scores[members].mean(axis=0) - (march["churn"] == "yes")) ** 2)

    for place, member in enumerate(model["members"]):
        others = [other for other in range(3) if other != place]
        assert member["alone"] == pytest.approx(brier([place]))
        assert member["added"] == pytest.approx(brier(others) - brier([0, 1, 2]))


def test_without_data_the_model_is_described_with_the_estimate_that_fit_printed(mcs):
    estimate = flat(fit(mcs, "m.mcs", "--metric", "f1").split("\n\n")[1])
    printed = flat(mcs("evaluate", "m.mcs").out)
    for part in (estimate, "Target churn", "Categories plan", "Dates joined", "Threshold:"):
        assert part in printed
    summary = table(mcs("evaluate", "m.mcs", "--format", "csv").out)
    assert f"{100 * summary['mean'][0]:.2f} ± {100 * summary['std'][0]:.2f}" in estimate
    assert sum(as_json(mcs, "m.mcs")["models"][0]["classes"].values()) == 500
    assert "--importance needs DATA" in mcs("evaluate", "m.mcs", "--importance", status=2).err


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda rows: rows.rename(columns={"churn": "left"}), [], "add --target left if"),
        (lambda rows: rows.replace("yes", "maybe"), [], "class on line 2 .* 'maybe'"),
        (lambda rows: rows.assign(churn=1), [], "has '1' on line 2, where training has 'no'"),
        (lambda rows: rows.drop(columns="plan"), [], "lacks the column.* 'plan'"),
        (lambda rows: rows.assign(churn=None), ["--importance"], "needs true classes"),
        (lambda rows: rows, ["--target", "plan"], "a column that the model predicts from"),
        (lambda rows: rows, ["--metric", "fit-time"], "measured only in a run"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(mcs, march, change, options, message):
    fit(mcs, "m.mcs", "--no-estimate", spec="member: logistic")
    change(march.sort_values("churn", ascending=False)).to_csv("march.csv", index=False)
    done = mcs("evaluate", "m.mcs", "march.csv", *options, status=2)
    assert re.search(message, done.err)
    assert done.out == ""


def test_models_of_different_targets_are_not_compared(mcs, march):
    fit(mcs, "a.mcs", "--no-estimate")
    fit(mcs, "b.mcs", "--no-estimate", "--target", "plan")
    refusal = mcs("evaluate", "a.mcs", "b.mcs", "march.csv", status=2).err
    assert "a.mcs predicts 'churn', and b.mcs 'plan'" in refusal


def test_a_model_from_python_is_told_its_target_and_rows_without_a_label_are_left_out(mcs, march):
    Ensemble("logistic").fit(march.drop(columns="churn"), march["churn"]).save("m.mcs")
    march.loc[:99, "churn"] = "NA"
    march.to_csv("march.csv", index=False)
    assert "add --target churn" in mcs("evaluate", "m.mcs", "march.csv", status=2).err
    assert as_json(mcs, "m.mcs", "march.csv", "--target", "churn")["rows"] == 400
    assert as_json(mcs, "m.mcs", "march.csv", "--target=")["target"] is None


@pytest.mark.parametrize("form", ["table", "markdown", "latex", "csv", "json"])
def test_a_few_rows_get_scores_without_intervals_in_every_format(mcs, march, form):
    fit(mcs, "m.mcs", "--no-estimate", spec="member: [logistic, tree]")
    march[march["churn"] == "no"][:3].to_csv("march.csv", index=False)
    printed = mcs("evaluate", "m.mcs", "m.mcs", "march.csv", "--importance", "--format", form).out
    assert "accuracy" in printed
    assert not re.search(r"(?i)\bnan\b", printed)


def test_a_released_model_is_scored_described_and_explained(mcs):
    folder = ROOT / "tests/saved/format-2"
    model = folder / "model-costs.mcs"
    printed = flat(mcs("evaluate", model, folder / "visits.csv", "--importance").out)
    assert "expected cost" in printed
    assert "too old to tell which columns have moved" in printed
    assert "It keeps no estimate" in mcs("evaluate", model).out
    assert "reason(1)" in mcs("predict", model, folder / "visits.csv", "--explain").out
