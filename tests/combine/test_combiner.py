"""The groups, times and weights of rows reach the steps that learn from them."""

import numpy as np
import pytest
from helpers import write
from noise_tables import NOISE_ROWS, noise, saved

from mcs_cli import Ensemble, Rule, run
from mcs_cli.combine.combiner import Combiner
from mcs_cli.data.features import ClassList
from mcs_cli.pools.outputs import OutOfFold, Outputs


def test_steps_are_cross_fitted_on_whole_groups():
    """Each group has a label and a pattern of votes of its own, which `bks` learns by heart."""
    rng = np.random.default_rng(0)
    supports = rng.dirichlet([1, 1], (14, 100)).repeat(4, axis=1)
    truth = rng.integers(2, size=100).repeat(4)
    outputs = Outputs(supports, ClassList.numbered(2))
    combiner = Combiner.of({"fusion": "bks", "decide": {"coverage": 0.9}})
    new = Outputs(rng.dirichlet([1, 1], (14, 1000)), outputs.class_list)

    def coverage(**links):
        known = OutOfFold(outputs, truth, **links)
        sets = combiner.fit(known, known.class_counts, 0).decide(new).sets
        return sets.mean()  # as either class is the true one half of the time

    assert coverage() < 0.65
    for link in ("groups", "copies", "times"):
        assert coverage(**{link: np.arange(400) // 4}) > 0.85


class Witness(Rule):
    """It fails unless the rows that it learns from still carry what the table said of them."""

    def fit(self, known, rng):
        who, day = known.outputs.features.values[:, -2:].T
        assert len(set(zip(who, known.groups, strict=True))) == len(set(who))
        assert (known.times == day).all()
        assert np.ptp(known.weights / (1 + who % 2)) < 1e-6

    def predict_proba(self, state, outputs, rng):
        return outputs.supports[0]


def test_a_tables_groups_times_and_weights_reach_every_fit_of_a_step():
    who = np.arange(NOISE_ROWS) // 4
    frame = noise(group=who, w=1 + who % 2, who=who, day=np.arange(NOISE_ROWS) // 3)
    entry = {"path": saved(frame), "group": "group", "time": "day", "weight": "w", "keep": "who"}
    spec = {"dataset": entry, "member": ["logistic"], "fusion": Witness, "calibrate": "temperature"}
    done = run(spec, jobs=1)
    assert not done.errors
    assert len(done.trials) == 5


@pytest.mark.parametrize("rule", ["greedy", "stacking", "bayes", "bks", "decision-templates"])
def test_row_weights_reach_the_steps(rule):
    """Fixed members that each know one half of the rows. The weights say which half matters."""
    from sklearn.frozen import FrozenEstimator
    from sklearn.linear_model import LogisticRegression

    x = np.random.default_rng(0).normal(size=(600, 2))
    half = np.arange(600) % 2
    y = (x[np.arange(600), half] > 0).astype(int)
    experts = [FrozenEstimator(LogisticRegression().fit(x, x[:, k] > 0)) for k in (0, 1)]
    for k in (0, 1):
        model = Ensemble(experts, fusion=rule).fit(x, y > 0, sample_weight=1 + 50 * (half == k))
        assert np.mean(model.predict(x) == (x[:, k] > 0)) > 0.93


@pytest.mark.parametrize("name", ["f1", "log-loss"])
def test_a_metric_to_learn_for_is_refused_in_braces(mcs, name):
    scores = write("a.csv", "id,a,b\n1,0.2,0.8\n2,0.6,0.4\n")
    labels = write("labels.csv", "id,label\n1,b\n2,a\n")
    commands = [
        ("fit", "iris", "--out", "m.mcs"),
        ("fuse", scores, "--labels", labels, "--rule", "mean"),
        ("fuse", scores, "--labels", labels),
    ]
    for command in commands:
        refusal = mcs(*command, "--metric", f"{{name: {name}}}", status=2).err
        assert f"--metric takes no braces or options here; write --metric {name}" in refusal
