"""`fuse` and `rules` on arrays: what they take, and what they refuse."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mcs_cli
from mcs_cli import InputError, fuse, rules

SUPPORTS = [[[3, 1, 0]], [[1, 1, 2]]]  # two members, one row and three classes
KNOWN = np.tile(np.eye(3), (2, 1, 1))
LABELLED = {"known": KNOWN, "truth": [0, 1, 2]}


def test_supports_are_scaled_to_sum_to_one():
    assert_allclose(fuse(SUPPORTS).scores, [[0.5, 0.25, 0.25]])
    assert_allclose(fuse([[[1, 1]]]).scores, [[0.5, 0.5]])


def test_a_rule_learns_from_the_known_rows_and_their_features():
    def by_truth(truth, features, known_features):
        return [[truth[2], truth[1], features.shape[1] + known_features.shape[1]]]

    features = {"features": [[1, 2]], "known_features": [[1, 2], [3, 5], [0, 1]]}
    assert_allclose(
        fuse(SUPPORTS, by_truth, **LABELLED, **features).scores, [[2 / 7, 1 / 7, 4 / 7]]
    )


def test_the_seed_is_0_unless_it_is_given():
    def drawn(rng):
        return rng.random((1, 3))

    by_default = fuse(SUPPORTS, drawn).scores.tolist()
    assert by_default == fuse(SUPPORTS, drawn, seed=0).scores.tolist()
    assert by_default != fuse(SUPPORTS, drawn, seed=1).scores.tolist()


def test_bad_supports_are_refused():
    for supports in ([[1, 0]], [[[]]], [[[-0.1, 1]]], [[[np.inf, 1]]], [[[np.nan, 1]]]):
        with pytest.raises(InputError, match=r"supports must be an array \(member, row, class\)"):
            fuse(supports)


def test_arrays_that_do_not_match_are_refused():
    other_rows = "features must be an array .* with the rows of the supports"
    other_shape = "`known` must have the same members and classes"
    other_columns = "`features` and `known_features` must both be given, with the same columns"
    cases = [
        ({"features": [1]}, other_rows),
        ({"features": [[1], [2]]}, other_rows),
        ({"known": KNOWN[:1]}, other_shape),
        ({"truth": [0, 1]}, other_shape),
        ({"truth": [[0], [1], [2]]}, other_shape),
        ({"truth": [0, 1, 3]}, other_shape),
        ({"features": [[1]]}, other_columns),
        ({"features": [[1]], "known_features": KNOWN[0]}, other_columns),
        ({"truth": None}, "pass `known` supports and `truth`"),
        ({"known": None}, "pass `known` supports and `truth`"),
    ]
    for changes, message in cases:
        with pytest.raises(InputError, match=message):
            fuse(SUPPORTS, "weighted-vote", **LABELLED | changes)


def test_every_rule_is_a_function_with_its_options_as_keywords():
    assert_allclose(rules.weighted_mean(SUPPORTS, weights=[1, 3]), [[0.375, 0.25, 0.375]])
    assert "knora_e" in dir(rules)
    with pytest.raises(AttributeError, match="there is no rule 'luck'"):
        _ = rules.luck


def test_the_package_has_only_the_names_that_it_exports():
    with pytest.raises(AttributeError, match="module 'mcs_cli' has no attribute 'load_file'"):
        _ = mcs_cli.load_file
    assert mcs_cli.KNNClassifier.__module__ == "mcs_cli.api.estimators"
    assert mcs_cli.rule.__module__ == "mcs_cli.registry.plugins"
