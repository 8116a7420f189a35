"""The selectors of members, against their definitions."""

import itertools
import math

import numpy as np
import pytest
from helpers import local_experts
from known_supports import as_known, as_outputs, binary, built, decided, noisy, sure_of
from sklearn.metrics import cohen_kappa_score

from mcs_cli import InputError
from mcs_cli.combine import built_in_selectors
from mcs_cli.combine.built_in_selectors import margin as by_margin
from mcs_cli.combine.select import checked_positions
from mcs_cli.registry.catalog import CATALOG


def votes_and_truth():
    _, supports, truth = local_experts(rows=60)
    return supports.argmax(axis=2), truth


def share_right(votes, truth):
    """For each row: the chance that the vote is right, with ties drawn at random."""
    tallies = np.eye(3)[votes].sum(axis=0)
    leaders = tallies == tallies.max(axis=1, keepdims=True)
    return leaders[np.arange(len(truth)), truth] / leaders.sum(axis=1)


@pytest.mark.parametrize("name", ["top", "reduce_error", "complementarity"])
def test_forward_selectors_follow_their_definitions(name):
    votes, truth = votes_and_truth()
    chosen = []

    def merit(member):
        is_right = votes[member] == truth
        if name == "top":
            return is_right.sum()
        if name == "reduce_error":
            return share_right(votes[[*chosen, member]], truth).sum().round(9)
        return np.sum(is_right & (share_right(votes[chosen], truth) < 1))

    while len(chosen) < 11:
        others = [member for member in range(11) if member not in chosen]
        chosen.append(max(others, key=merit))
    assert list(getattr(built_in_selectors, name)(votes, truth, 11)) == chosen


def test_kappa_orientation_and_drep_follow_their_definitions():
    votes, truth = votes_and_truth()
    pairs = list(itertools.combinations(range(11), 2))
    pairs.sort(key=lambda pair: cohen_kappa_score(votes[pair[0]], votes[pair[1]]))
    in_order_of_pairs = list(dict.fromkeys(itertools.chain(*pairs)))
    assert built_in_selectors.kappa(votes, 5) == in_order_of_pairs[:5]

    signatures = 2.0 * (votes == truth) - 1
    pool = signatures.mean(axis=0)
    reference = 1 + np.linalg.lstsq(pool[:, None], -np.ones(len(pool)))[0] * pool
    angles = np.arccos(signatures @ reference / np.linalg.norm(reference) / len(pool) ** 0.5)
    assert built_in_selectors.orientation(votes, truth, 4).tolist() == angles.argsort()[:4].tolist()

    assert set(built_in_selectors.drep(votes, truth, 4, rho=1)[:1]) == set(
        built_in_selectors.top(votes, truth, 1)
    )
    best, second = built_in_selectors.drep(votes, truth, 2, rho=0.01)
    assert second == (votes == votes[best]).sum(axis=1).argmin()


def test_margin_selection_follows_its_formula():
    supports, truth = noisy(12, 80, 3, 0)
    votes = supports.argmax(axis=2)
    chosen = [int((votes == truth).sum(axis=1).argmax())]

    def merit(member):
        total = 0
        for row, label in enumerate(truth):
            counts = np.bincount(votes[chosen, row], minlength=3)
            margin = (counts[label] - np.delete(counts, label).max()) / len(chosen)
            total += (1 if votes[member, row] == label else -1) / (abs(margin) + 1 / len(chosen))
        return total

    while len(chosen) < 6:
        chosen.append(max((member for member in range(12) if member not in chosen), key=merit))
    assert by_margin(votes, truth, keep=0.5) == chosen


def test_drep_adds_the_most_helpful_of_the_two_fifths_that_agree_least_with_the_vote():
    votes, truth = votes_and_truth()
    chosen = [(votes == truth).sum(axis=1).argmax()]

    def agreement(member):
        return share_right(votes[chosen], votes[member]).astype(bool).sum()

    def merit(member):
        return share_right(votes[[*chosen, member]], truth).sum().round(9)

    while len(chosen) < 9:
        others = sorted(set(range(11)) - set(chosen))
        candidates = sorted(others, key=agreement)[: math.ceil(0.4 * len(others))]
        chosen.append(max(candidates, key=merit))
    assert built_in_selectors.drep(votes, truth, 9) == chosen


@pytest.mark.parametrize("name", CATALOG["select"])
def test_a_selector_keeps_three_tenths_by_default_and_a_lone_member_always(name):
    rng = np.random.default_rng(0)
    assert len(set(built("select", name).fit(as_known(*noisy(10, 20, 3, 0)), rng))) == 3
    assert built("select", name).fit(as_known(*noisy(1, 20, 3, 0)), rng) == [0]


def test_keep_is_a_number_of_members_or_a_share():
    votes, truth = votes_and_truth()
    for keep, count in [(1, 1), (1.0, 11), (0.25, 3), (0.01, 1), (50, 11)]:
        assert len(built_in_selectors.reduce_error(votes, truth, keep)) == count


def test_greedy_selection_copes_with_a_class_that_only_the_votes_or_the_truth_have():
    votes = np.array([[0, 0, 1], [0, 1, 1]])
    assert built_in_selectors.reduce_error(votes, np.array([0, 1, 2]), 2) == [1, 0]
    assert built_in_selectors.reduce_error(votes, np.array([0, 0, 0]), 2) == [0, 1]


def test_where_the_members_cancel_out_orientation_orders_them_by_accuracy():
    votes = np.array([[1, 1, 0], [0, 0, 1]])
    assert built_in_selectors.orientation(votes, np.zeros(3, int), 2).tolist() == [1, 0]


def test_only_the_selected_members_are_fused():
    known = as_known(sure_of([1, 1], [0, 1], [0, 0]), [0, 1])
    outputs = as_outputs(binary([0.1], [0.2], [0.7]))
    assert decided(outputs, known=known, select={"name": "top", "keep": 1}).scores[0, 1] == 0.2


def test_a_selector_returns_positions_or_a_mask():
    assert checked_positions((2, 0), 3) == [2, 0]
    assert checked_positions(1, 3) == [1]
    assert checked_positions([True, False, True], 3) == [0, 2]
    assert checked_positions([2, 0, 1], 3) == [2, 0, 1]
    for selected in ([], [False] * 3, [True, False], [0.0], [-1, 1], [0, 3], None):
        with pytest.raises(InputError, match="one or more positions from 0 to 2"):
            checked_positions(selected, 3)
