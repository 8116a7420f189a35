"""How a tree and a forest are grown, and what their leaves say."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from small_samples import output_of, sample_of, spy_on

from mcs_cli.members.forest import Forest, Tree
from mcs_cli.members.trees import check_trees
from mcs_cli.members.trees.growing import Grower


def cuts_of(trees):
    """The thresholds of the inner nodes."""
    return trees["cuts"][trees["tests"] >= 0].tolist()


def in_a_line(labels, weights=None, **fields):
    """A sample whose one column is the row's number."""
    return sample_of(range(len(labels)), labels, weights, **fields)


def test_a_stumps_leaves_get_two_more_rows_shared_among_the_classes():
    sample = in_a_line([0, 0, 1, 2], [2, 3, 3, 1])
    expected = [(np.array([5, 0, 0]) + 2 / 3) / 7, (np.array([0, 3, 1]) + 2 / 3) / 6]
    assert_allclose(output_of(Tree(max_depth=1), sample, [1.4, 1.6]), expected, rtol=1e-6)


def test_gini_and_entropy_choose_their_own_cuts():
    """The two cuts leave Gini impurities of 3.7 and 4, but entropies of 6.1 and 5.7 nats."""
    sample = in_a_line([0, 1, 0, 2], [4, 3, 2, 1])
    assert cuts_of(Tree(max_depth=1).fit(sample)) == [0.5]
    assert cuts_of(Tree(max_depth=1, criterion="entropy").fit(sample)) == [2.5]


@pytest.mark.parametrize(
    ("least", "weights", "cuts"),
    [(1, [0.1, 1, 1], [0.5]), (2, [2, 1, 1], [0.5]), (2, [1.9, 1, 2], [1.5]), (3, [2, 1, 2], [])],
)
def test_a_leaf_has_the_least_weight_if_that_is_over_1(least, weights, cuts):
    tree = Tree(min_samples_leaf=least, max_depth=1).fit(in_a_line([0, 1, 1], weights))
    assert cuts_of(tree) == cuts


def test_a_tree_can_give_every_row_a_leaf_by_its_last_column():
    values = np.zeros((12, 70))
    values[:, -1] = np.arange(12)
    tree = Tree().fit(sample_of(values, np.arange(12) % 2))
    assert sorted(cuts_of(tree)) == list(np.arange(11) + 0.5)
    assert set(tree["tests"] // 2) == {-1, 69}
    assert tree["roots"].tolist() == [0]


def test_a_tree_parts_more_categories_than_it_has_rows():
    categories = [[0, 0], [0, 33], [0, 64], [0, 99]]
    sample = sample_of(categories, [0, 1, 2, 3], levels=[0, 100])
    check_trees(Tree().fit(sample), sample.features.levels)
    assert_allclose(output_of(Tree(), sample, categories), (np.eye(4) + 0.5) / 3, rtol=1e-6)


@pytest.mark.parametrize(
    ("member", "bins"), [(Tree(), 4095), (Forest(trees=1, extra=True), 255)], ids=["tree", "forest"]
)
def test_a_column_can_be_cut_between_so_many_bins(member, bins):
    tree = member.fit(in_a_line(np.arange(bins + 1) % 2))
    assert sorted(cuts_of(tree)) == list(np.arange(bins - 1) + 1.5)  # two values share the first


def test_half_a_trees_vote_in_a_forest_is_shared_among_the_classes():
    found = output_of(Forest(trees=4, extra=True), in_a_line([0, 0, 1]), [0, 2])
    assert_allclose(found, np.array([[4.25, 0.25], [0.25, 4.25]]) / 4.5, rtol=1e-6)


def test_a_forest_past_its_deadline_stops_after_one_tree():
    forest = Forest(extra=True).fit(in_a_line([0, 1], deadline=-np.inf))
    assert_allclose(forest["values"], [1 / 1.5, 1 / 1.5])


@pytest.mark.parametrize(
    ("width", "share", "tries"),
    [(1, None, 1), (12, None, 3), (13, None, 4), (9, 0.01, 1), (9, 0.7, 6)],
)
def test_how_many_columns_a_node_tries(monkeypatch, width, share, tries):
    calls = spy_on(monkeypatch, Grower, "grow")
    Forest(trees=1, features=share).fit(sample_of(np.eye(2, width), [0, 1]))
    grower, _, _ = calls[0]
    assert grower.growth.tries == tries
    assert not grower.growth.entropy


@pytest.mark.parametrize(
    ("extra", "max_rows", "draws", "has_repeats"),
    [
        (False, None, 5, True),
        (False, 9, 5, True),
        (False, 4, 4, True),
        (True, 4, 4, False),
        (True, None, 5, False),
    ],
)
def test_each_tree_draws_among_the_rows_with_weight(
    monkeypatch, extra, max_rows, draws, has_repeats
):
    calls = spy_on(monkeypatch, Grower, "grow")
    sample = in_a_line([0, 1, 0, 1, 0, 1], [0, 2, 3, 5, 7, 11])
    Forest(trees=50, extra=extra, max_rows=max_rows).fit(sample)
    counts = np.array([weights[1:] / sample.weights[1:] for _, weights, _ in calls])
    assert counts.sum(axis=1).tolist() == [draws] * 50
    assert (counts.max() > 1) == has_repeats
    assert len({seed for _, _, seed in calls}) == 50


@pytest.mark.parametrize(("min_distinct", "leaves"), [(1, 2), (2, 1)])
def test_copies_of_a_row_are_one_distinct_row(min_distinct, leaves):
    sample = sample_of([0, 0, 1, 1], [0, 0, 1, 1])
    forest = Forest(trees=1, extra=True, min_distinct=min_distinct).fit(sample)
    assert np.sum(forest["tests"] < 0) == leaves


def test_a_damaged_tree_is_refused():
    tree = Tree().fit(in_a_line([0, 1]))
    with pytest.raises(ValueError, match="out of range"):
        Tree().check_state(tree | {"roots": np.array([3])}, np.array([0]), 2)
