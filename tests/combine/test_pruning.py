"""The selectors of members, against their definitions."""

import itertools

import numpy as np
import pytest
from helpers import local_experts
from known_supports import noisy
from sklearn.metrics import cohen_kappa_score

from mcs_cli.combine import built_in_selectors
from mcs_cli.combine.built_in_selectors import margin as by_margin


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

    while len(chosen) < 6:
        others = [member for member in range(11) if member not in chosen]
        chosen.append(max(others, key=merit))
    assert list(getattr(built_in_selectors, name)(votes, truth, 6)) == chosen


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
