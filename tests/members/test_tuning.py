"""`tune` chooses a member's options on held-out rows."""

import json

import numpy as np
from helpers import blobs, near_copies, states, write_rows

from mcs_cli import Ensemble, run


def test_tuning_respects_groups_and_reports_its_choice():
    x, y = blobs([200, 200], spread=3)
    frame = write_rows("t.csv", near_copies(x, 3), y.repeat(3))
    frame.assign(who=np.arange(1200) // 3).to_csv("t.csv", index=False)
    spec = {"member": {"name": "knn", "tune": {"neighbours": [1, 45]}}, "protocol": "kfold"}
    for role, expected in {"group": "neighbours=45", "drop": "neighbours=1"}.items():
        done = run(spec | {"dataset": {"path": "t.csv", role: "who"}})
        commonest, *_ = json.loads(done.table("json"))["tuned"][0]["chosen"]
        assert commonest == f"knn: {expected}"


def test_tuning_by_a_loss_takes_the_least():
    member = {"name": "logistic", "tune": {"decay": [1e6, 1], "by": "log-loss"}}
    model = Ensemble([member]).fit(*blobs([40, 40]))
    assert states(model)[0]["state"]["chosen"] == 1
