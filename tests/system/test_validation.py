"""The estimate of a fitted system: what it costs, and that it is honest."""

from pathlib import Path

import numpy as np
import pytest
from helpers import PROBE, blobs, fits, labelled, pool_fit, random_rows, write

from mcs_cli.registry.plugins import load_file
from mcs_cli.system.method import Method
from mcs_cli.system.system import System
from mcs_cli.system.validation import held_out_answers


@pytest.mark.parametrize(("rule", "rounds"), [("greedy", 1), ("ola", 6), ("stacking", 6)])
def test_the_estimate_reuses_out_of_fold_outputs_only_for_weights(rule, rounds):
    write("probe.py", PROBE)
    load_file(Path("probe.py"))
    method = Method.of({"member": "probe.Probe", "pool": "single", "fusion": rule})
    pool = pool_fit(method, labelled(*blobs([30, 30])))
    System.fit(method, pool)
    assert sum(len(fold.truth) for fold in held_out_answers(method, pool, [0])) == 60
    assert len(fits()) == rounds * 6  # five out-of-fold fits, and one on all rows


@pytest.mark.parametrize(
    "stages", [{"fusion": "bks"}, {"fusion": "knora-u"}, {"fusion": "greedy", "distil": "bp"}, {}]
)
def test_the_estimate_finds_nothing_in_noise_however_much_the_selection_can_overfit(stages):
    method = Method.of({"member": "tree", "pool": {"name": "bagging", "size": 9}, **stages})
    folds = held_out_answers(method, pool_fit(method, labelled(*random_rows())), [*range(9)])
    assert sum(len(fold.truth) for fold in folds) == 300
    assert np.mean([np.mean(fold.truth == fold.predictions) for fold in folds]) < 0.58
