"""`tune` chooses a member's options on held-out rows."""

import json

import numpy as np
from helpers import (
    blobs,
    near_copies,
    write_rows,
)

from mcs_cli import Ensemble, run


def test_tuning_respects_groups_and_reports_its_choice():
    x, y = blobs([200, 200], spread=3)
    write_rows("t.csv", near_copies(x, 3), y.repeat(3)).assign(who=np.arange(1200) // 3).to_csv(
        "t.csv", index=False
    )
    member = {"name": "knn", "tune": {"neighbours": [1, 45]}}
    for key, chosen in {"group": "neighbours=45", "drop": "neighbours=1"}.items():
        done = run(
            {"dataset": {"path": "t.csv", key: "who"}, "member": member, "protocol": "kfold"}
        )
        assert next(iter(json.loads(done.table("json"))["tuned"][0]["chosen"])) == f"knn: {chosen}"


def test_tuning_by_a_loss_takes_the_least():
    member = {"name": "logistic", "tune": {"decay": [1e6, 1], "by": "log-loss"}}
    assert (
        Ensemble([member]).fit(*blobs([40, 40])).system_.members[0]["models"][0]["state"]["chosen"]
        == 1
    )
