"""Captions stay short, and warnings have a place of their own."""

import json
import re
from pathlib import Path

import numpy as np
import yaml
from helpers import blobs, flat, write, write_rows
from reported import LOSS, ORACLE, around, by_dataset, comparison_of, results_of, scored

from mcs_cli import run
from mcs_cli.report.captions import caption, describe_setup, methods_paragraph, result_warnings
from mcs_cli.report.document import Document
from mcs_cli.results.header import Scale, new_header
from mcs_cli.results.results import Results


def test_a_pool_of_hundreds_of_named_columns_has_a_short_caption(mcs):
    write_rows("wide.csv", *blobs([15, 15], features=300))
    names = [f"x{column}" for column in range(300)]
    methods = {
        "Halves": {"pool": {"name": "subspaces", "blocks": [names[:150], names[150:]]}},
        "Combed": {"pool": {"name": "subspaces", "blocks": [names[::2], names[1::2]]}},
    }
    spec = {"dataset": "wide.csv", "member": "naive-bayes", "methods": methods}
    printed = mcs("run", write("s.yaml", yaml.dump(spec)), "--repeats", 1).out
    assert "subspaces (blocks=[...]) of naive-bayes for Halves" in flat(printed)
    for name in ("table.txt", "table.tex", "table.md"):
        assert "x299" not in Path("results/s", name).read_text("utf-8")
    assert "x299" in Path("results/s/resolved-spec.yaml").read_text("utf-8")


def test_many_long_errors_leave_a_short_caption():
    datasets = [{"name": f"d{i}", "trials": 1, "design": f"testing on {i} rows"} for i in range(40)]
    records = []
    for about in datasets:
        error = f"{about['name']} lacks " + ", ".join(map(str, range(649)))
        records.append({"dataset": about["name"], "method": "A", "error": error})
    header = new_header({}, [Scale("accuracy")], datasets, [{"name": "A"}])
    caption = " ".join(Document(Results(header, records)).score_tables[0].notes)
    assert "d0 lacks 0, 1, 2" in caption
    assert "34 other reasons" in caption
    assert len(caption) < 2000


def test_warnings_go_to_stderr_and_their_own_place_but_not_to_a_caption(mcs):
    x, y = blobs([20, 20], spread=4)
    write_rows("leak.csv", np.column_stack([x, y]), y)
    methods = {"A": {"member": "knn"}, "B": {"member": "naive-bayes"}}
    spec = {"dataset": "leak.csv", "methods": methods, "baseline": "A", "test": "paired-t"}
    mcs("run", write("s.yaml", yaml.dump(spec)), "--repeats", 1, "--figures")
    done = mcs("report", "results/s", "--format", "json")
    found = json.loads(done.out)
    tables, warnings = Path("results/s/table.md").read_text("utf-8").split("### Warnings")
    page = Path("results/s/report.html").read_text("utf-8")
    for words in ("alone decides the label", "rejects too often"):
        for place in (done.err, str(found["warnings"]), warnings):
            assert words in place
        for place in (str(found["notes"]), tables, Path("results/s/table.tex").read_text("utf-8")):
            assert words not in place
        assert page.count(words) == 1


def test_notes_follow_the_metric_and_a_sweep_over_two_options_keeps_every_value():
    spec = {"dataset": "pima", "member": "c45", "fusion": ["mean", "oracle"], "metrics": "log-loss"}
    assert "does not bound log-loss" in flat(run(spec, repeats=1).table())
    idle = {
        "dataset": "pima",
        "member": "sklearn.dummy.DummyClassifier",
        "metrics": "balanced-accuracy",
    }
    assert run(idle, repeats=1).warnings == []
    sweep = {"sweep": {"pool.size": [1, 3], "pool.rows": [0.2, 0.9]}, "tables": [{"at": [1, 3]}]}
    printed = run({"dataset": "iris", "member": "c45", "fusion": "vote"} | sweep, repeats=1).table()
    assert re.findall(r"vote \(rows=(0.\d)\)", printed) == ["0.2", "0.9"]


def setup_of(designs=(None,), pools=(None,)):
    """The notes where datasets d0, d1... have these designs, and methods m0, m1... these pools."""
    about = {}
    scores = {}
    for number, pool in enumerate(pools):
        about[f"m{number}"] = {"pool": pool}
        scores[f"m{number}"] = [0.5]
    trials = {}
    for number, design in enumerate(designs):
        about[f"d{number}"] = {"design": design}
        trials[f"d{number}"] = scores
    return describe_setup(comparison_of(trials, about=about))


def test_a_setting_names_its_users_unless_all_share_it():
    assert setup_of() == []
    assert setup_of(["5 folds"] * 2, ["trees"] * 3) == ["Protocol: 5 folds.", "Pool: trees."]
    assert setup_of(["5 folds", "holdout", "5 folds"]) == [
        "Protocol: 5 folds for d0 and d2; holdout for d1."
    ]
    assert setup_of(pools=["trees"] * 7 + [None]) == [
        "Pool: trees for m0, m1, m2, m3, m4, m5 and 1 more."
    ]


def test_a_caption_has_room_for_8_protocols_4_pools_and_240_characters_of_each():
    assert setup_of(designs="abcdefgh")[0].endswith("; h for d7.")
    assert setup_of(designs="abcdefghi") == ["The protocol varies by dataset."]
    assert setup_of(pools="abcd") == ["Pool: a for m0; b for m1; c for m2; d for m3."]
    assert setup_of(pools="abcde") == []
    assert setup_of(pools=["x" * 241]) == [f"Pool: {'x' * 240} [...]."]


PAIR = {"A": around(0.5), "B": around(0.6, 0.02)}


def test_the_marks_are_explained_by_their_test():
    assert caption(comparison_of({"d": PAIR})) == []
    assert caption(comparison_of({"d": PAIR}, baseline="A", trained=False)) == []
    assert caption(comparison_of({"d": PAIR}, baseline="A", alpha=0.1)) == [
        "+ and - mark a method as better or worse than A by Nadeau and Bengio's corrected "
        "resampled t test, Holm-adjusted per dataset, at α = 0.1."
    ]
    assert caption(comparison_of({"d": PAIR}, baseline="A", test="bayesian", rope=2)) == [
        "+ and - mark a method as better or worse than A by more than 2, with a probability over "
        "0.95 under the Bayesian correlated t test."
    ]


def test_datasets_with_different_tests_are_named():
    trials = {"d": PAIR, "once": {"A": [0.5], "B": [0.6]}}
    tested, untested, friedman, wilcoxon, wins = caption(comparison_of(trials, baseline="A"))
    assert tested.startswith("+ and - mark a method as better or worse than A on d by Nadeau")
    assert untested == "No test against A is possible on once: there are too few splits."
    assert friedman.startswith("Friedman over 2 datasets")
    assert wilcoxon.startswith("Wilcoxon with Holm, against A")
    assert wins == "W/T/L counts a method's wins, ties and losses against A."
    assert len(caption(comparison_of(trials))) == 2


def test_each_reason_for_a_missing_score_has_a_note():
    scores = {"A": [0.5, 0.5], "B": ["first", "second"], "C": [0.5], "D": [0.5, None], "E": []}
    about = {"d": {"skipped": {"E": "it needs two classes"}}, "far": {"unavailable": "get far"}}
    assert caption(comparison_of({"d": scores, "far": {}}, about=about)) == [
        "Failed (B on d): first.",
        "Unfinished (C on d): such cells take no part in tests.",
        "Undefined (D on d): accuracy has no value on some test rows, perhaps for want of a class.",
        "Skipped (E on d): it needs two classes.",
        "Not fetched: get far.",
    ]
    everywhere = comparison_of(by_dataset(A=["broke"] * 2, B=["broke"] * 2))
    assert caption(everywhere) == ["Failed (A and B on d1 and d2): broke."]


def test_reasons_after_the_sixth_are_only_counted():
    assert caption(comparison_of(by_dataset(A="abcdef")))[5:] == ["Failed (A on d6): f."]
    assert caption(comparison_of(by_dataset(A="abcdefg")))[5:] == [
        "Failed (A on d6): f.",
        "Further scores are missing for 1 other reason.",
    ]


def test_an_oracle_is_called_a_bound_only_of_a_metric_that_it_bounds():
    def notes(**options):
        return caption(comparison_of(by_dataset(A=[0.5], O=[1]), about={"O": ORACLE}, **options))

    assert notes() == ["O sees the test labels: an upper bound that takes no rank."]
    assert notes(scales=[LOSS]) == [
        "O sees the test labels: it does not bound loss, and takes no rank."
    ]
    assert notes(scales=[LOSS], trained=False) == ["O sees the test labels, and takes no rank."]


def test_pooled_folds_and_total_conflicts_are_noted():
    trials = {
        "d": {"A": [scored(0.5, spread={"accuracy": 0.4}, conflicts=1200)], "B": [0.5]},
        "e": {"A": [scored(0.5, conflicts=34)], "B": [0.5]},
    }
    assert caption(comparison_of(trials))[2:] == [
        "Some test folds of d lack a class, so accuracy is computed on each repeat's pooled rows.",
        "Rows in total conflict, decided by mean support: 1,234 under A.",
    ]


def test_the_paragraph_on_methods_states_the_design_and_the_tests():
    def paragraph(trials, **options):
        return methods_paragraph(
            comparison_of(trials, about={"d": {"design": "3 folds"}}, **options)
        )

    assert paragraph({"d": PAIR}, baseline="A") == (
        "We compared 2 methods on 1 dataset (d), by accuracy. Protocol: 3 folds. Splits were drawn "
        "from seed 7 and the same for all methods. All preprocessing was fitted on training rows "
        "only. Rules that learn were trained on five-fold out-of-fold outputs within the training "
        "rows. On each dataset, methods were tested against A by Nadeau and Bengio's corrected "
        "resampled t test, with Holm's adjustment, at α = 0.05. The results were computed with "
        "mcs 1.2."
    )
    assert "were tested" not in paragraph({"d": PAIR})
    assert "were tested" not in paragraph({"d": PAIR}, baseline="A", test="bayesian")
    assert "Friedman over 2 datasets" in paragraph({"d": PAIR, "e": PAIR})
    assert paragraph(by_dataset(A=[0.5] * 31), baseline="A", trained=False).endswith(
        "d29, d30 and 1 more), by accuracy. The results were computed with mcs 1.2."
    )


def test_warnings_are_the_cautions_a_lax_test_and_each_distinct_one_of_a_trial():
    trials = {"d": {"A": [scored(0.5, warnings=["slow", "odd"]), scored(0.5, warnings=["slow"])]}}
    assert result_warnings(results_of(trials)) == ["slow", "odd"]
    results = results_of(trials, about={"d": {"cautions": ["x leaks"]}}, test="paired-t")
    assert result_warnings(results) == [
        "in d, x leaks",
        "the plain paired t test rejects too often, as training sets overlap",
        "slow",
        "odd",
    ]


def test_a_finished_method_that_is_no_better_than_the_majority_class_is_warned_of():
    scores = {
        "better": [scored(0.5, right=2, majority=1), scored(0.5, right=0, majority=0)],
        "equal": [scored(0.5, right=1, majority=1), scored(0.5, right=0, majority=0)],
        "worse": [scored(0.5, right=1, majority=3)] * 2,
        "unfinished": [scored(0.5, right=1, majority=3)],
        "uncounted": [0.5, 0.5],
    }
    assert result_warnings(results_of({"d": scores})) == [
        "no better than the majority class on d: equal and worse"
    ]
    assert result_warnings(results_of({"d": scores}, [LOSS])) == []
