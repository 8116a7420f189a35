"""Regions of competence: which rows are nearest, and how the members did on them."""

import numpy as np
from known_supports import as_known, as_outputs, binary
from numpy.testing import assert_allclose

from mcs_cli.combine.region import Region, output_profiles, shared_references

PLACES = [0, 1, 3, 6]
SUPPORTS = binary([0.9, 0.4, 0.2, 0.7], [0.8, 0.6, 0.3, 0.1])
TRUTH = [1, 1, 0, 0]


def region_of(x, **options):
    """The two nearest of four rows to a new one at 2.5, on which the members give 0.7 and 0.2."""
    references = shared_references(as_known(SUPPORTS, TRUTH, x), 10, np.random.default_rng(0))
    return Region.nearest_to(references, as_outputs(binary([0.7], [0.2]), [[2.5]]), 2, **options)


def test_a_region_has_the_nearest_rows_by_scaled_features():
    region = region_of(np.c_[PLACES])
    assert region.neighbours.tolist() == [[2, 1]]
    assert_allclose(region.distances * np.std(PLACES), [[0.5, 1.5]], atol=1e-4)
    assert region.truth.tolist() == [[0, 1]]
    assert region.votes.tolist() == [[[0, 0]], [[0, 1]]]
    assert region.right.tolist() == [[[True, False]], [[True, True]]]
    assert_allclose(region.true_supports, [[[0.8, 0.4]], [[0.7, 0.6]]])
    assert_allclose(region.supports[:, 0], SUPPORTS[:, [2, 1]])


def test_a_region_may_be_found_by_output_profiles():
    region = region_of(np.c_[PLACES], by_profiles=True)
    assert region.neighbours.tolist() == [[3, 1]]
    assert_allclose(region.distances, [[0.1, 0.5]], atol=1e-4)


def test_rows_without_features_are_placed_by_all_their_supports():
    for by_profiles in (False, True):
        region = region_of(None, by_profiles=by_profiles)
        assert region.neighbours.tolist() == [[3, 1]]
        assert_allclose(region.distances / np.sqrt(2), [[0.1, 0.5]], atol=1e-4)


def test_a_profile_has_each_members_supports_in_turn():
    assert output_profiles(np.arange(12).reshape(2, 2, 3))[0].tolist() == [0, 1, 2, 6, 7, 8]


def test_rules_share_one_sample_of_references():
    known = as_known(SUPPORTS, TRUTH)
    references = shared_references(known, 3, np.random.default_rng(0))
    assert len(references["truth"]) == 3
    assert shared_references(known, 3, np.random.default_rng(1)) is references
