"""Validation rows, learning curves, and sweeps whose levels are conditions and not methods."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from helpers import blobs, flat, labelled, means, write, write_rows
from sklearn.naive_bayes import GaussianNB

import mcs_cli
from mcs_cli import InputError
from mcs_cli.evaluation.treatment import Treatment, choose_training_rows
from mcs_cli.registry import plugins

X, Y = blobs([60, 40, 20], spread=3)
ROWS = labelled(X, Y)
TRAIN = np.arange(120)[np.arange(120) % 4 > 0]
FIELD = {"name": "holdout", "test": 0.25, "validation": 0.25}
TWO_METHODS = {"A": {"member": "naive-bayes"}, "B": {"member": "c45"}}


def test_validation_takes_its_share_of_all_rows_from_the_training_rows_class_by_class():
    positions, fold = choose_training_rows(ROWS, TRAIN, Treatment(validation=0.25), seed=0)
    assert (positions == TRAIN).all()
    assert np.bincount(Y[positions[fold.test]]).tolist() == [15, 10, 5]
    assert sorted([*fold.train, *fold.test]) == list(range(90))


def test_smaller_training_sets_lie_within_larger_ones_and_keep_every_class():
    sets = [
        choose_training_rows(ROWS, TRAIN, Treatment(train=share), 0)[0]
        for share in (0.01, 0.2, 0.6)
    ]
    assert [len(rows) for rows in sets] == [3, 18, 54]
    assert set(sets[0]) < set(sets[1]) < set(sets[2]) < set(TRAIN)
    assert set(Y[sets[0]]) == {0, 1, 2}


def test_both_options_keep_groups_whole():
    groups = np.arange(120) // 4
    rows = replace(ROWS, groups=groups)
    treatment = Treatment(validation=0.25, train=0.5)
    positions, fold = choose_training_rows(rows, np.arange(120), treatment, 0)
    assert set(groups[positions[fold.train]]).isdisjoint(groups[positions[fold.test]])
    assert set(np.bincount(groups[positions])) == {0, 4}


def test_steps_learn_from_the_very_members_that_predict_on_rows_that_those_never_saw():
    @plugins.member("noting")
    class Noting(GaussianNB):
        def fit(self, x, y):
            with Path("fits.log").open("a") as log:
                log.write(f"{len(y)}\n")
            return super().fit(x, y)

    def note(supports, known, truth):
        Path("known.log").write_text(f"{known.shape[1]} {supports.shape[1]}")
        return supports.mean(axis=0)

    write_rows("t.csv", X, Y)
    spec = {"dataset": "t.csv", "member": Noting, "pool": {"name": "restarts", "size": 3}}
    run = mcs_cli.run(spec | {"protocol": FIELD | {"repeats": 1}, "fusion": note})
    assert run.errors == []
    assert Path("fits.log").read_text().split() == ["60"] * 3
    assert Path("known.log").read_text() == "30 30"


def test_ola_beats_the_vote_on_glass_under_the_fields_protocol():
    spec = {"dataset": "glass", "member": "perceptron", "pool": {"name": "bagging", "size": 100}}
    scores = means(mcs_cli.run(spec | {"protocol": FIELD, "fusion": ["vote", "ola"]}, repeats=20))
    assert scores["ola"] > scores["vote"] + 0.02


def test_validation_that_leaves_nothing_to_train_on_is_refused():
    with pytest.raises(InputError, match="`validation` takes 75 of all 150 rows"):
        mcs_cli.run(
            {"dataset": "iris", "member": "bp", "protocol": {"name": "5x2cv", "validation": 0.5}}
        )


def report_of(**keys):
    spec = {"dataset": ["iris", "glass"], "methods": TWO_METHODS, "baseline": "A", **keys}
    return json.loads(mcs_cli.run(spec).table("json"))


@pytest.mark.parametrize(
    ("option", "values"), [("label_noise", [0, 0.3]), ("train", [0.3, 1]), ("folds", [2, 3])]
)
def test_each_level_has_the_statistics_of_a_run_of_its_own(option, values):
    protocol = {"name": "kfold", "folds": 4}
    swept = report_of(protocol=protocol, sweep={f"protocol.{option}": values})
    assert [level["level"] for level in swept["levels"]] == [{option: value} for value in values]
    for level in swept["levels"]:
        alone = report_of(protocol=protocol | level["level"])
        for key in ("averages", "mean_ranks", "marks", "win_tie_loss"):
            assert level[key] == alone[key]


def test_an_option_of_a_users_protocol_is_swept_too():
    def last(labels, rows=10):
        return [np.arange(len(labels))[-rows:]]

    swept = report_of(protocol=last, sweep={"protocol.rows": [5, 20]})
    assert {counts["rows"] for counts in swept["rows"]} == {5, 20}
    with pytest.raises(InputError, match="unknown option"):
        report_of(protocol=last, sweep={"protocol.row": [5]})


def test_a_methods_own_sweep_is_run_at_each_level():
    methods = {
        "A": {"member": "knn", "sweep": {"member.neighbours": [1, 3]}},
        "B": {"member": "c45"},
    }
    swept = report_of(methods=methods, baseline="B", sweep={"protocol.train": [0.5, 1]})
    for level in swept["levels"]:
        assert list(level["averages"]) == ["A (neighbours=1)", "A (neighbours=3)", "B"]


def test_the_table_has_a_row_and_the_figure_a_point_for_each_level(mcs):
    spec = {"dataset": "iris", "methods": TWO_METHODS, "baseline": "A"}
    spec |= {"sweep": {"protocol.train": [0.2, 1]}, "figures": [{"kind": "sweep"}]}
    done = mcs("run", write("s.yaml", yaml.dump(spec)), "--figures")
    assert "Dataset train A B" in flat(done.out)
    assert [line.split()[1] for line in done.out.splitlines() if line.startswith("iris")] == [
        "0.2",
        "1",
    ]
    assert "with 95% intervals" in Path("results/s/report.html").read_text("utf-8")


def test_a_claim_across_other_test_rows_is_refused():
    claim = {"method": "A (folds=2)", "beats": "B (folds=3)"}
    with pytest.raises(InputError, match="these methods are tested on different rows"):
        report_of(protocol="kfold", sweep={"protocol.folds": [2, 3]}, claims=[claim])
