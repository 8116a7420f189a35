"""The evidential net: its mixed classes and its balancing."""

import numpy as np
import pytest
from helpers import blobs, dataset, labelled, whole

from mcs_cli.evidence.masses import singletons
from mcs_cli.members.evidential_net import EvidentialNet, mixed_classes, relabel


@pytest.mark.parametrize(
    ("counts", "neighbours"), [([30, 25, 20], 5), ([12, 3, 1, 2], 5), ([9, 9], 4)]
)
def test_mixed_classes_follow_their_definition(counts, neighbours):
    x, y = blobs(counts, features=2, spread=3)
    expected = np.eye(len(counts), dtype=bool)[y]
    for row, other in zip(*np.nonzero(~expected), strict=True):
        pair = [i for i in range(len(y)) if i != row and y[i] in (y[row], other)]
        near = sorted(pair, key=lambda i: ((x[i] - x[row]) ** 2).sum())[:neighbours]
        expected[row, other] = 2 * sum(y[near] == other) >= len(near)
    assert (mixed_classes(x, y, len(counts), neighbours) == expected).all()


def test_a_row_in_a_rare_mixed_set_keeps_its_own_class():
    mixed = np.array([[1, 1, 0], [1, 1, 0], [0, 1, 1], [1, 0, 0]], bool)
    sets, labels = relabel(mixed, np.array([0, 1, 2, 0]), most=1)
    assert [sets[label] for label in labels] == [0b011, 0b011, 0b100, 0b001]


def test_an_evidential_net_puts_mass_on_a_pair_where_its_classes_overlap():
    rows = dataset("iris").rows
    table = rows.features.columns((0, 1))  # by their sepals, only setosa stands apart
    masses = EvidentialNet().predict_proba(
        EvidentialNet().fit(whole(labelled(table.values, rows.labels))), table
    )
    doubt = masses.values[:, masses.sets.index(0b110)]
    assert doubt[rows.labels == 0].mean() < 0.05 < 0.25 < doubt[rows.labels > 0].mean()


def test_an_evidential_net_balances_its_classes():
    rng = np.random.default_rng(0)
    rows = labelled(
        np.r_[rng.normal(0, 1, (400, 1)), rng.normal(2, 1, (20, 1))], [0] * 400 + [1] * 20
    )
    member = EvidentialNet(mixed_sets=0)
    masses = member.predict_proba(member.fit(whole(rows)), rows.features)
    assert masses.pignistic()[400:, 1].mean() > 0.6  # about 0.3 without balancing


def test_an_evidential_net_on_26_overlapping_classes_keeps_32_mixed_sets():
    state = EvidentialNet(max_iter=3).fit(whole(labelled(*blobs([30] * 26, features=3, spread=2))))
    assert len(set(state["sets"]) - set(singletons(26))) == 32
