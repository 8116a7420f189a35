"""What a task gives for its methods. Members and steps here take set times on a stand-in clock."""

import pickle
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.dummy import DummyClassifier
from small_plans import case_of, last_three, write_table

from mcs_cli.combine.decide import Decider
from mcs_cli.experiment import trial
from mcs_cli.experiment.tasks import SharedWork, Task, run_task
from mcs_cli.members.member import Member
from mcs_cli.pools import training
from mcs_cli.pools.pool import Pool
from mcs_cli.registry import catalog
from mcs_cli.registry.identity import file_digest
from mcs_cli.system.distillation import Distillation

CLOCK = SimpleNamespace(now=0.0, fitted_labels=[])
FIT = 1 / 64  # seconds; a power of two, so that sums are exact
MEMBER_BYTES = 3 * 8 + 2 * 8 + 32  # its kind, weight and hardness, its two classes, and its state


class Slow(Member):
    """Fits in FIT seconds, predicts in 3 s, and always favours the second class."""

    warning: str = ""

    def fit(self, sample):
        CLOCK.now += FIT
        CLOCK.fitted_labels.append(sample.labels.tolist())
        if self.warning:
            warnings.warn(self.warning, stacklevel=1)
            warnings.warn("of no interest to users", DeprecationWarning, stacklevel=1)
        return np.zeros(4)

    def predict_proba(self, state, features):
        CLOCK.now += 3
        return np.tile([0.25, 0.75], (len(features), 1))


class Pondering(Decider):
    """Decides in 30 s."""

    def merits(self, policy, decision):
        CLOCK.now += 30


class Learning(Pondering):
    """Learns one number, in 100 s."""

    def fit_answers(self, known, rng):
        CLOCK.now += 100
        return {"rows": len(known)}


class Laborious(Distillation):
    """Takes 200 s to choose its targets."""

    def targets(self, scores, rows):
        CLOCK.now += 200
        return scores


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    CLOCK.now = 1000.0
    CLOCK.fitted_labels = []
    for module in (trial, training):
        monkeypatch.setattr(module, "time", SimpleNamespace(perf_counter=lambda: CLOCK.now))
    monkeypatch.setattr("mcs_cli.experiment.tasks._reads", {})
    write_table(labels="ab" * 5 + "abb")


def restarts(size, **stages):
    return {"pool": {"name": "restarts", "size": size}, **stages}


def run(methods, stored=None, repeat=0, metrics=None, **keys):
    """The result of one task that trains on ten rows, and tests on rows of the classes a, b, b."""
    case = case_of(**{"member": Slow, "protocol": last_three, "repeats": 2} | keys, methods=methods)
    split = list(case.splits())[repeat]
    keys_by_method = {name: case.keys(split, name) for name in case.methods}
    task = Task(0, split, keys_by_method, stored or {}, case.dataset)
    return run_task(SharedWork([case], metrics or {}), task)


def costs(entry):
    """Seconds to fit, seconds to predict all three rows, and bytes."""
    measured = entry["costs"]
    return measured["fit-time"], 3 * measured["prediction-time"], measured["model-size"]


def test_a_method_is_charged_for_its_own_members_and_steps_whichever_method_fitted_them():
    methods = {
        "A": restarts(3, decide=Learning),
        "B": restarts(2, decide=Pondering),
        "C": restarts(2, decide=Learning),
    }
    entries = run(methods).methods
    assert costs(entries["A"]) == (3 * 6 * FIT + 100, 3 * 3 + 30, 3 * MEMBER_BYTES + 8)
    assert costs(entries["B"]) == (2 * FIT, 2 * 3 + 30, 2 * MEMBER_BYTES)
    assert costs(entries["C"]) == (2 * 6 * FIT + 100, 2 * 3 + 30, 2 * MEMBER_BYTES + 8)
    assert len(CLOCK.fitted_labels) == 3 * 6
    assert [entry["details"]["pool"]["members"] for entry in entries.values()] == [3, 2, 2]


def test_a_shared_pool_is_made_as_large_as_its_largest_method_needs():
    class InTurn(Pool):
        shares_prefix = True
        size: int = 1

        def fit(self, trainer):
            return map(trainer.fit, range(self.size))

    run({"A": {"pool": InTurn, "sweep": {"pool.size": [2, 3, 1]}}})
    assert len(CLOCK.fitted_labels) == 3


def test_a_member_that_is_not_selected_costs_only_its_fits():
    (entry,) = run({"A": restarts(3, select=lambda known: [2])}).methods.values()
    assert costs(entry) == (3 * 6 * FIT, 3, MEMBER_BYTES + 8)  # with the selector's choice


@pytest.mark.parametrize(("decide", "steps_seconds"), [(None, 0), (Learning, 100)])
def test_the_fits_of_a_member_that_averages_its_folds_are_charged_once(decide, steps_seconds):
    (entry,) = run({"A": {"pool": "folds", "decide": decide}}).methods.values()
    assert entry["costs"]["fit-time"] == 5 * FIT + steps_seconds


def test_a_distilled_method_is_charged_for_its_teacher_once_and_predicts_by_its_net():
    stored = run({"A": restarts(2)}).pools
    method = restarts(2, distil={"name": Laborious, "max_iter": 1}, decide=Pondering)
    fit_seconds, predict_seconds, size = costs(run({"A": method}, stored).methods["A"])
    assert (fit_seconds, predict_seconds) == (2 * FIT + 2 * 3 + 200, 30)
    assert size > 2 * MEMBER_BYTES


def test_an_entry_has_the_decision_and_the_pools_accuracy_and_only_the_first_has_kappas():
    first = run({"A": restarts(2)}).methods["A"]
    assert first["labels"].tolist() == [1, 1, 1]
    assert_array_equal(first["scores"], [[0.25, 0.75]] * 3)
    assert first["details"]["pool"]["best"] == pytest.approx(2 / 3)
    assert set(first["details"]) == {"pool", "kappa_error", "tied", "conflicts", "tuned"}
    assert "kappa_error" not in run({"A": restarts(2)}, repeat=1).methods["A"]["details"]


def test_what_tuning_chose_is_listed_for_each_member():
    tuned = {"name": Slow, "tune": {"warning": [""]}}
    assert (
        run({"A": restarts(2)}, member=tuned).methods["A"]["details"]["tuned"]
        == ["Slow: warning="] * 2
    )


def test_stored_members_are_not_fitted_again_and_only_a_grown_pool_is_stored_again():
    stored = run({"A": restarts(2, decide=Learning)}).pools
    assert [len(pool["members"]) for pool in stored.values()] == [2, 2]
    CLOCK.fitted_labels.clear()
    assert run({"A": restarts(2, decide=Learning)}, stored).pools == {}
    assert CLOCK.fitted_labels == []
    ((key, grown),) = run({"A": restarts(3)}, stored).pools.items()
    assert (key.endswith("-test"), len(grown["members"]), len(CLOCK.fitted_labels)) == (True, 3, 1)


def test_a_members_warnings_reach_every_method_once_and_a_rules_reach_only_its_own():
    def uneasy(supports):
        warnings.warn("the rule\n  is uneasy", stacklevel=1)
        return supports[0]

    member = {"name": Slow, "warning": "w" * 400}
    methods = {"A": restarts(2, fusion=uneasy), "B": restarts(3)}
    with warnings.catch_warnings(action="ignore"):  # the caller's filters have no say
        fresh = run(methods, member=member)
    assert [pool["warnings"] for pool in fresh.pools.values()] == [["w" * 300]]
    for result in (fresh, run(methods, fresh.pools, member=member)):
        assert result.methods["A"]["warnings"] == ["w" * 300, "the rule is uneasy"]
        assert result.methods["B"]["warnings"] == ["w" * 300]


def test_a_method_that_fails_or_exits_stops_no_other():
    result = run({"A": restarts(2, fusion=lambda supports: sys.exit("enough")), "B": restarts(2)})
    assert result.errors["A"].startswith("SystemExit: enough")
    assert list(result.methods) == ["B"]


def test_noise_changes_its_share_of_the_training_labels():
    run({"A": {"sweep": {"label_noise": [0, 0.3]}}})
    clean, noisy = np.array(CLOCK.fitted_labels)
    assert clean.tolist() == [0, 1] * 5
    assert (clean != noisy).sum() == 3


def test_a_file_that_users_code_has_read_is_noted_from_then_on_but_not_for_built_in_methods():
    def reading(supports):
        return supports[0] ** int(Path("power.txt").read_text())

    Path("power.txt").write_text("2")
    digest = file_digest("power.txt")
    built_in = {"member": "naive-bayes"}
    first = run({"A": restarts(1), "B": restarts(1, fusion=reading)}, **built_in)
    Path("power.txt").write_text("3")
    later = run({"A": restarts(1)})
    for entry in (first.methods["B"], *first.pools.values(), later.methods["A"]):
        assert digest in entry["reads"].values()
    assert run({"A": restarts(1)}, **built_in).methods["A"]["reads"] == {}
    from_store = run({"A": restarts(1)}, first.pools, **built_in)
    assert digest in from_store.methods["A"]["reads"].values()


def test_a_worker_registers_the_metrics_that_come_with_its_work():
    run({"A": None}, metrics={"mine": len})
    assert catalog.CATALOG["metric"]["mine"] is len


def test_a_task_gets_the_raw_table_if_any_of_its_members_wants_it():
    class Raw(Slow):
        wants_raw = True

        def fit(self, sample):
            assert list(sample.features.raw.columns) == ["x", "z"]

    assert run({"A": None, "B": {"member": [Slow, Raw]}}).errors == {}


def test_an_estimators_size_is_that_of_its_pickle_or_else_of_its_own_attributes():
    estimator = DummyClassifier()
    assert trial._size_in_bytes(estimator) == len(pickle.dumps(estimator))
    unpicklable = DummyClassifier()
    vars(unpicklable).clear()
    unpicklable.function = lambda: None
    unpicklable.weights = np.zeros(5)
    unpicklable.itself = unpicklable
    assert trial._size_in_bytes(unpicklable) == 8 + 40
