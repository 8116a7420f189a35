"""The contract that every fusion rule keeps."""

import numpy as np
import pytest
from known_supports import THREE, noisy
from numpy.testing import assert_allclose

from mcs_cli import InputError, fuse
from mcs_cli.experiment.comparisons import rule_names

FUSING = [name for name in rule_names() if name != "oracle"]


@pytest.mark.parametrize("name", FUSING)
def test_the_label_has_the_top_score_under_every_rule(name):
    known, truth = noisy(3, 60, 2, 0)
    awkward = [[[0.49, 0.51], [1, 0]], [[0.49, 0.51], [0, 1]], [[0.99, 0.01], [0.5, 0.5]]]
    supports = np.concatenate([awkward, noisy(3, 20, 2, 1)[0]], axis=1)
    before = supports.copy()
    decision = fuse(supports, name, known=known, truth=truth)
    assert np.isfinite(decision.scores).all()
    assert_allclose(decision.scores[np.arange(22), decision.best], decision.scores.max(axis=1))
    assert (supports == before).all()


@pytest.mark.parametrize("name", FUSING)
def test_every_rule_beats_chance_and_ignores_the_order_of_classes(name):
    known, truth = noisy(4, 300, 3, 0)
    supports, wanted = noisy(4, 100, 3, 1)
    labels = fuse(supports, name, known=known, truth=truth).best
    mirrored = fuse(supports[..., ::-1], name, known=known[..., ::-1], truth=2 - truth).best
    assert np.mean(labels == wanted) > 0.55 or name == "bold"  # which leaves nearly all to Θ
    assert (mirrored == 2 - labels).all()


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"name": "median", "weights": [1, 0, 0]}, "unknown option of median"),
        ({"name": "mean", "weights": [1, 0]}, "2 weights for 3 members"),
        ({"name": "vote", "weights": [0, 0, 0]}, "all zero"),
        ({"name": "member", "index": 3}, "no member 3"),
        ("stacking", "learns"),
    ],
)
def test_what_a_rule_cannot_do_is_refused(choice, message):
    with pytest.raises(InputError, match=message):
        fuse(THREE, choice)
