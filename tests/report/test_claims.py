"""The verdicts on a paper's claims."""

import json
import re

import numpy as np
import pytest
from reported import NET_AND_BAYES, WOBBLE, report_on

from mcs_cli import run
from mcs_cli.report.claims import Finding


def test_the_worst_loss_is_quoted_and_not_a_tie():
    scores = {
        "ours": np.full(10, 0.8),
        "twin": np.full(10, 0.8),
        "near": 0.81 + WOBBLE,
        "far": 0.9 + WOBBLE,
    }
    found = report_on(scores, claims=[{"method": "ours", "beats": ["twin", "near", "far"]}])
    assert "against far" in found["claims"][0]["measured"]


def test_claims_get_their_verdicts_and_published_values_stand_beside_ours():
    spec = NET_AND_BAYES | {"metrics": ["accuracy", "log-loss"]}
    spec["published"] = {"vehicle": {"NB": 12.34}}
    spec["claims"] = [
        {"method": "Net", "beats": "NB", "by": 20},
        {"method": "Net", "beats": "NB", "by": 60},
        {"method": "Twin", "beats": ["NB", "Net"]},
        {"method": "Net", "reaches": 81},
        {"method": "NB", "beats": "Net", "metric": "log-loss"},
    ]
    done = run(spec)
    scores = done.trials.groupby("method")["accuracy"].apply(np.array)
    gains = 100 * (scores["Net"] - scores["NB"])
    reach = 2.262157 * np.sqrt((1 / 10 + 1) * gains.var(ddof=1))  # t on 9 degrees of freedom
    interval = f"[{gains.mean() - reach:+.2f}, {gains.mean() + reach:+.2f}]"
    assert interval in done.table("markdown").replace("\\", "")
    verdicts = [claim["verdict"] for claim in json.loads(done.table("json"))["claims"]]
    assert verdicts == ["holds", "does not hold", "does not hold", "inconclusive", "does not hold"]
    assert re.search(r"published +12.34\n +ours +4\d", done.table())


@pytest.mark.parametrize(
    ("low", "high", "figure", "is_level", "verdict"),
    [
        (1, 3, None, False, "holds"),
        (-1, 3, None, False, "inconclusive"),
        (-3, -1, None, False, "does not hold"),
        (0, 0, None, False, "does not hold"),
        (1, 5, 4, False, "lead shown, size unconfirmed"),
        (4.5, 9, 4, False, "holds"),
        (1, 3, 4, False, "does not hold"),
        (-1, 5, 4, False, "inconclusive"),
        (90, 95, 88, True, "holds"),
        (85, 95, 88, True, "inconclusive"),
        (80, 85, 88, True, "does not hold"),
    ],
)
def test_the_rule_for_verdicts(low, high, figure, is_level, verdict):
    assert Finding("", (low + high) / 2, low, high, figure, is_level).verdict == verdict
