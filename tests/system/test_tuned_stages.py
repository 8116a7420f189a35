"""`tune` past the members: on the steps, the pool and the distilled net."""

import json

import numpy as np
import pytest
from helpers import LIGHT_PROBE, blobs, fits, local_experts, means, random_rows, write, write_rows
from numpy.testing import assert_allclose

from mcs_cli import Ensemble, InputError, fuse, load, run
from mcs_cli.combine.combiner import Combiner
from mcs_cli.system.method import Method

POOL = {"member": "perceptron", "pool": {"name": "bagging", "size": 6}}
# For each stage: a component, the option to tune, and a poor value and a good one.
CHOICES = {
    "pool": ({"name": "bagging", "size": 6}, "rows", [0.01, 1.0]),
    "select": ({"name": "top"}, "keep", [1, 6]),
    "correct": ({"name": "som", "steps": 50}, "neighbours", [1, 30]),
    "fusion": ({"name": "mean"}, "abstain", [1.0, 0.0]),
    "decide": ({"name": "costs"}, "costs", [{"0": 1e9}, {"0": 1}]),
    "distil": ({"name": "bp"}, "decay", [1e6, 1.0]),
}


@pytest.mark.parametrize("stage", CHOICES)
def test_tuning_a_stage_gives_the_model_of_its_better_value(stage):
    x, y = blobs([50, 50, 50], spread=3)
    choice, option, (poor, good) = CHOICES[stage]
    plain = Ensemble(**POOL | {stage: choice | {option: good}}).fit(x, y)
    for values in ([poor, good], [good, poor]):
        grid = {option: values, "by": "accuracy" if stage in ("fusion", "decide") else "log-loss"}
        tuned = Ensemble(**POOL | {stage: choice | {"tune": grid}}).fit(x, y)
        assert tuned.system_.tuned == (f"{choice['name']}: {option}={good}",)
        assert_allclose(tuned.predict_proba(x), plain.predict_proba(x))
    tuned.save("m.mcs")
    assert (load("m.mcs").predict(x) == plain.predict(x)).all()


def test_a_small_pool_is_the_start_of_the_largest_that_is_tried():
    x, y = blobs([50, 50, 50], spread=4)
    stump = {"name": "tree", "max_depth": 1}
    tuned = Ensemble(stump, {"name": "adaboost", "tune": {"size": [1, 12]}}).fit(x, y)
    plain = Ensemble(stump, {"name": "adaboost", "size": 12}).fit(x, y)
    assert_allclose(tuned.predict_proba(x), plain.predict_proba(x))


def test_tuning_a_step_trains_no_member_again(mcs):
    write("probe.py", LIGHT_PROBE)
    spec = {"dataset": "iris", "protocol": {"name": "holdout", "repeats": 1}, "member": "probe"}
    spec["pool"] = {"name": "bagging", "size": 2}
    mcs("run", write("s.yaml", json.dumps(spec | {"fusion": "ola"})), "--plugin", "probe.py")
    untuned = len(fits())
    spec["fusion"] = {"name": "ola", "tune": {"neighbours": [3, 5, 9]}}
    done = mcs("run", write("s.yaml", json.dumps(spec)), "--plugin", "probe.py")
    assert len(fits()) == untuned
    assert "ola (tuned)  ola: neighbours=" in done.out


def test_tuning_never_sees_the_test_rows():
    """The best of forty members on the test rows themselves would be right on about 60%."""
    write_rows("noise.csv", *random_rows(200))
    rule = {"name": "member", "tune": {"index": list(range(40))}}
    pool = {"name": "random-patches", "size": 40, "rows": 0.2}
    spec = {"dataset": "noise.csv", "member": "tree", "pool": pool, "fusion": rule}
    (accuracy,) = means(run(spec, repeats=1, cache=False)).values()
    assert accuracy < 0.56


def test_a_tuned_pool_runs_under_the_oracle_and_the_report_says_what_it_chose():
    pool = {"name": "bagging", "tune": {"size": [1, 4]}}
    spec = {"dataset": "glass", "member": "tree", "pool": pool, "fusion": "oracle"}
    done = run(spec, repeats=1, cache=False)
    assert json.loads(done.table("json"))["tuned"][0]["chosen"] == {"bagging: size=4": 2}


TUNED_MEMBER = {"name": "naive-bayes", "tune": {"smoothing": [0.5]}}
TUNED_POOL = {"name": "bagging", "tune": {"size": [2, 3]}}


@pytest.mark.parametrize(
    "stages",
    [{"pool": TUNED_POOL}, {"distil": "bp"}, {"pool": TUNED_POOL, "distil": "bp"}],
    ids=["tuned pool", "distilled", "both"],
)
def test_what_a_member_chose_is_told_whatever_follows_it(mcs, stages):
    spec = {"dataset": "iris", "protocol": {"name": "holdout", "repeats": 1}}
    spec |= POOL | {"member": TUNED_MEMBER} | stages
    write("s.yaml", json.dumps(spec))
    assert "naive-bayes: smoothing=0.5 (100%)" in mcs("run", "s.yaml").out
    done = mcs("fit", "iris", "--spec", "s.yaml", "--out", "m.mcs", "--no-estimate")
    assert "naive-bayes: smoothing=0.5" in done.err


def test_the_caption_gives_no_size_to_a_pool_whose_size_is_tuned():
    spec = {"dataset": "iris", "member": "tree", "pool": TUNED_POOL}
    assert "Pool: bagging (tuned) of tree." in run(spec, repeats=1, cache=False).table()


def test_fusing_tunes_on_the_labelled_rows_and_needs_some():
    _, supports, truth = local_experts(rows=100, members=2)
    supports[1] = np.eye(3)[truth]
    rule = {"name": "member", "tune": {"index": [0, 1]}}
    assert_allclose(fuse(supports, rule, known=supports, truth=truth).scores, supports[1])
    with pytest.raises(InputError, match="labelled rows"):
        fuse(supports, rule)


def test_an_option_for_the_metric_leaves_the_rest_of_a_grid():
    combiner = Combiner.of({"fusion": {"name": "greedy", "tune": {"rounds": [2, 5]}}})
    rule = combiner.optimised_for("log-loss").steps["fusion"]
    assert (rule.options["loss"], rule.grid) == ("log-loss", {"rounds": [2, 5]})
    combiner = Combiner.of({"fusion": {"name": "greedy", "tune": {"loss": ["brier", "error"]}}})
    with pytest.raises(InputError, match="both set and tuned"):
        combiner.optimised_for("log-loss")


def test_what_any_candidate_cannot_do_is_refused_before_training(mcs):
    rule = {"name": "dempster", "tune": {"decision": ["belief", "dominance"]}}
    with pytest.raises(InputError, match="both make sets"):
        Method.of({"member": "bp", "fusion": rule, "decide": {"coverage": 0.9}})
    rule = {"name": "member", "tune": {"index": [0, 7]}}
    with pytest.raises(InputError, match="no member 7"):
        run({"dataset": "iris", **POOL, "fusion": rule})
    write("s.yaml", "member: tree\npool: {name: bagging, tune: {size: [2, 3]}}")
    done = mcs("fit", "iris", "--spec", "s.yaml", "--out", "m.mcs", "--time-limit", 9, status=2)
    assert "--time-limit and `tune`" in done.err
