"""Coverage, conflicts and costs, as a run reports them."""

import json

import pytest
from reported import ORACLE, around, by_dataset, comparison_of, lines_of, results_of, scored

from mcs_cli import run
from mcs_cli.report import detail_tables


def test_coverage_conflict_and_the_majority_class_are_reported():
    methods = {
        "Shy": {"member": "logistic", "pool": "single", "fusion": {"name": "mean", "abstain": 0.7}},
        "Torn": {
            "member": "sklearn.tree.DecisionTreeClassifier",
            "pool": {"name": "bagging", "size": 2},
            "fusion": "dempster",
        },
        "Idle": {"member": "sklearn.dummy.DummyClassifier"},
    }
    done = run({"dataset": "pima", "methods": methods}, repeats=1)
    shy, torn, _ = json.loads(done.table("json"))["rows"]
    assert f"{100 * shy['coverage']:.2f}" in done.table()
    assert f"{torn['conflicts']} under Torn" in done.table()
    assert done.summary["mean"][0] == pytest.approx(shy["right"] / 768)
    assert "Idle" in done.warnings[0]
    assert "majority class" in done.warnings[0]


def test_a_distilled_net_costs_less_than_its_teacher():
    methods = {"Bagging": {}, "EBNN": {"distil": "bp"}, "EP": {"select": "margin"}}
    sizes = run(
        {"dataset": "glass", "member": "c45", "pool": "bagging", "methods": methods}, repeats=1
    ).costs["model_bytes"]
    assert sizes[1] < sizes[2] < 0.5 * sizes[0]


def test_the_table_of_datasets_has_those_that_were_described_or_not_fetched():
    sizes = {"rows": 90, "features": 5, "nominal": 2, "missing": 7}
    split = {"classes": {"a": 30, "b": 50, "c": 10}, "train_rows": 60, "test_rows": 30}
    about = {"d": sizes | split, "far": {"unavailable": "get it"}}
    table = detail_tables.dataset_table(results_of({"d": {}, "far": {}, "bare": {}}, about=about))
    assert lines_of(table) == [
        "Dataset|Rows|Features|Nominal|Missing|Classes|Class sizes|Train / test",
        "d|90|5|2|7|3|10 to 50|60 / 30",
        "far|not fetched||||||",
    ]


def pool_trial(accuracy, **measures):
    members = {"members": 2, "worst": 0.1, "mean": 0.2, "best": 0.3, "oracle": 0.9}
    diversity = {"disagreement": 0.4, "double_fault": 0.05, "q": None, "kappa": 0.25}
    return scored(accuracy, pool=members | diversity | measures)


def test_a_pools_measures_are_averaged_and_its_gap_is_to_its_best_true_method():
    scores = {
        "vote": [pool_trial(0.7, q=0.5, each=[0, 1]), pool_trial(0.8, worst=0.2, each=[1, 1])],
        "mean": [pool_trial(0.6)] * 2,
        "O": [pool_trial(0.9)] * 2,
        "unfinished": [pool_trial(1.0)],
        "plain": [0.99, 0.99],
        "lone": [pool_trial(0.5, members=1)] * 2,
    }
    about = {method: {"pool": "trees"} for method in scores}
    about["O"] |= ORACLE
    about["lone"] = {"pool": "one tree"}
    results = results_of({"d": scores}, about=about)
    (pool,) = detail_tables.pool_measures(results)
    assert (pool["fused"], pool["each"]) == (0.75, [0.5, 1])
    table = detail_tables.pool_table(results)
    assert lines_of(table) == [
        "Dataset|Worst|Mean|Best|Oracle|Gap|Disagree|Both wrong|Q|Correctness kappa",
        "d|15.0|20.0|30.0|90.0|15.0|40.0|5.0|0.50|0.25",
    ]
    assert table.label_columns == 1


def test_several_pools_are_named_and_an_abridged_one_by_its_first_method():
    blocks = f"subspaces (blocks={list(range(30))})"
    about = {"A": {"pool": "trees"}, "B": {"pool": blocks}, "C": {"pool": blocks}}
    scores = {method: [pool_trial(0.5)] for method in about}
    table = detail_tables.pool_table(results_of({"d": scores}, about=about))
    assert table.header[:3] == ["Dataset", "Pool", "Worst"]
    assert lines_of(table)[1:] == [
        "d|trees|10.0|20.0|30.0|90.0|40.0|40.0|5.0||0.25",
        "d|subspaces (blocks=[...]) for B|10.0|20.0|30.0|90.0|40.0|40.0|5.0||0.25",
    ]


def test_test_rows_are_summed_over_the_trials_of_cells_that_have_a_score():
    trial = scored(0.5, rows=10, right=5, tied=3, conflicts=2, abstained=1)
    results = results_of({"d": {"A": [trial, trial], "B": [trial, "broke"], "C": [0.5, 0.5]}})
    (counts,) = detail_tables.row_counts(results)
    totals = {"rows": 20, "right": 10, "tied": 6, "conflicts": 4, "abstained": 2}
    assert counts == {"dataset": "d", "method": "A", **totals, "coverage": 0.9}


def test_only_methods_that_left_rows_undecided_are_listed():
    scores = {
        "shy": [scored(0.5, rows=1000, right=600, tied=3, conflicts=2, abstained=200)],
        "mute": [scored(0.0, rows=5, abstained=5)],
        "tied": [scored(0.5, rows=5, right=1, tied=1)],
        "torn": [scored(0.5, rows=5, right=2, conflicts=1)],
        "sure": [scored(0.5, rows=5, right=3)],
    }
    results = results_of({"d": scores, "e": scores})
    expected = [
        "Method|Rows|Tied|Total conflict|Abstained|Coverage (%)|Right (%)",
        "shy|2,000|6|4|400|80.00|75.00",
        "mute|10|0|0|10|0.00|",
        "tied|10|2|0|0|100.00|20.00",
        "torn|10|0|2|0|100.00|40.00",
    ]
    assert lines_of(detail_tables.undecided_table(results, list(scores), False)) == expected
    assert lines_of(detail_tables.undecided_table(results, list(scores), True)) == expected[:3]


def test_costs_are_medians_beside_the_mean_accuracy():
    def trial(accuracy, factor):
        costs = {"model-size": 1500 * factor, "prediction-time": 3e-6 * factor}
        return {"scores": {"accuracy": accuracy, **costs, "fit-time": 2.0 * factor}}

    without_fit_time = {"scores": {"accuracy": 0.5, "model-size": 100, "prediction-time": 1e-6}}
    scores = {
        "A": [trial(0.5, 1), trial(0.5, 2), trial(0.8, 9)],
        "old": [without_fit_time],
        "failed": ["broke"],
        "uncosted": [0.5],
    }
    results = results_of({"d": scores})
    microseconds = detail_tables.median_costs(results)[0]["predict_microseconds_per_row"]
    assert microseconds == pytest.approx(6, rel=1e-9)
    table = detail_tables.cost_table(results)
    assert lines_of(table)[1:] == ["d|A|60.00|4,000.0|6.00|3.0", "d|old|50.00||1.00|0.1"]
    assert table.label_columns == 2


def test_the_three_settings_that_tuning_chose_most_often_are_shown():
    def chosen(*values):
        return scored(0.5, tuned=[f"knn: k={value}" for value in values])

    scores = {
        "three": [chosen(1, 2), chosen(2, 3)],
        "four": [chosen(1, 2, 3, 4, 4)],
        "two stages": [scored(0.5, tuned=["knn: k=1", "ola: k=7"])],
        "untuned": [0.5],
    }
    assert lines_of(detail_tables.tuning_table(results_of({"d": scores})))[1:] == [
        "d|three|knn: k=2 (50%); knn: k=1 (25%); knn: k=3 (25%)",
        "d|four|knn: k=4 (40%); knn: k=1 (20%); knn: k=2 (20%); ...",
        "d|two stages|knn: k=1 (100%)",
        "d|two stages|ola: k=7 (100%)",
    ]


def test_the_table_of_pairs_has_plain_p_above_and_adjusted_p_below():
    # Winning on all 11 datasets has p = 2 / 2**11, just under 0.001.
    trials = by_dataset(A=[0.9] * 11, B=[0.5] * 11, C=[0.5] * 11)
    assert lines_of(detail_tables.pairwise_table(comparison_of(trials))) == [
        "Method|A|B|C",
        "A||<0.001|<0.001",
        "B|0.003||1.000",
        "C|0.003|1.000|",
    ]
    assert detail_tables.pairwise_table(comparison_of(by_dataset(A=[1], B=[0]))).rows == []


def test_the_bayesian_table_has_the_test_across_datasets_first():
    scores = {"base": [0.5] * 3, "A": around(0.5, 0.02)}
    table = detail_tables.bayesian_table(
        comparison_of({"d": scores, "e": scores}, baseline="base", rope=2)
    )
    # The rope reaches one standard error, beyond which Student's t on 2 degrees has 0.211.
    assert lines_of(table) == [
        "Dataset|Method|Better|Equivalent|Worse",
        "all|A|0.000|1.000|0.000",
        "d|A|0.211|0.577|0.211",
        "e|A|0.211|0.577|0.211",
    ]
    assert table.label_columns == 2
    assert "better than base, within 2 of it, or worse" in table.notes[0]
