"""Dynamic selection, against DESlib and cases worked by hand."""

import numpy as np
import pytest
import yaml
from helpers import local_experts, reference
from known_supports import sure_of
from numpy.testing import assert_allclose

from mcs_cli import fuse

# Equally accurate members are ordered differently, and k-means starts elsewhere.
AGREEMENT = {"des-knn": 0.95, "des-mi": 0.97, "des-clustering": 0.8}


@pytest.mark.parametrize(("rule", "labels"), reference("deslib")["labels"].items())
def test_dynamic_rules_agree_with_deslib_where_the_vote_is_not_tied(rule, labels):
    x, supports, truth = local_experts()
    known = {"known": supports[:, :400], "truth": truth[:400], "known_features": x[:400]}
    found = fuse(supports[:, 400:], yaml.safe_load(rule), features=x[400:], **known)
    clear = np.diff(np.sort(found.scores))[:, -1] > 1e-9
    assert clear.mean() > 0.7
    assert (found.labels == np.array([*labels], int))[clear].mean() >= AGREEMENT.get(rule, 1)


@pytest.mark.parametrize("rule", ["knora-e", "knora-u", "des-p", "knop"])
def test_where_no_member_is_competent_all_of_them_vote(rule):
    always_wrong = np.eye(2)[np.ones((3, 9), int)]
    decision = fuse(sure_of([0], [1], [1]), rule, known=always_wrong, truth=[0] * 9)
    assert_allclose(decision.scores, [[1 / 3, 2 / 3]])


@pytest.mark.parametrize(
    ("second_member", "by_count", "by_nearness"),
    [([0, 1, 1, 1, 1, 1], 1, 0), ([1, 1, 1, 1, 1, 1], 1, 1)],
)
def test_lca_and_mla_differ_only_where_no_member_is_flawless(second_member, by_count, by_nearness):
    """The first member says 0 and has the nearer of two 0s right. The second says 1."""
    first_member = [1, 0, 1, 1, 1, 1]
    truth = [1, 0, 1, 1, 1, 0]
    known = {"known": np.eye(2)[[first_member, second_member]], "truth": truth}
    places = {"known_features": [[1], [2], [3], [4], [5], [20]], "features": [[0]]}
    for rule, expected in {"lca": by_count, "mla": by_nearness}.items():
        found = fuse(np.eye(2)[[[0], [1]]], {"name": rule, "neighbours": 6}, **known, **places)
        assert found.labels.tolist() == [expected]


@pytest.mark.parametrize(
    ("name", "expected"),
    {"ola": [0, 1, 0], "knora-e": [1, 0, 0], "knora-u": [2 / 6, 3 / 6, 1 / 6]}.items(),
)
def test_dynamic_rules_worked_by_hand(name, expected):
    votes = [[0, 0, 1, 1, 0], [1, 0, 0, 0, 1], [0, 1, 1, 1, 0]]  # the truth is 0; nearest first
    decision = fuse(
        sure_of([0], [1], [2], classes=3),
        {"name": name, "neighbours": 4},
        known=sure_of(*votes, classes=3),
        truth=np.zeros(5, int),
        features=[[-1.0]],
        known_features=np.arange(5.0)[:, None],
    )
    assert_allclose(decision.scores, [expected])
