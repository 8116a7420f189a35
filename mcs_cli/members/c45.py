"""C4.5 release 8 (Quinlan 1993, 1996)."""

from dataclasses import replace
from typing import Annotated, TypedDict

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core.arrays import TINY, Array, normalise
from mcs_cli.core.bounds import Count
from mcs_cli.data.features import Features
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.trees import PRIOR_ROWS, block_starts

# A column's gaps tell of the class if knowing them gains both this many nats over all rows, and
# this share of the classes' entropy.
TELLING_NATS = 15
TELLING_SHARE = 0.3


class C45State(TypedDict):
    """A tree, with a line in each of the first four arrays for each node."""

    nodes: Array  # (node, 3): its column or -1 for a leaf, its first child, its number of children
    cuts: Array  # in a column of numbers, greater values take the second branch
    counts: Array  # (node, class): the weight of its training rows
    shares: Array  # of its parent's weight, by which a missing value follows this branch
    flagged: Array  # columns whose gaps are a further column
    smoothing: float  # added to each class's count in a leaf


class C45(Member[C45State]):
    """A C4.5 tree: gain ratio, multiway splits, fractional rows and error-based pruning."""

    most_levels = None

    min_leaf: Annotated[Count, "rows in at least two branches of a split"] = 2
    confidence: Annotated[float, Ge(1e-9), Le(0.5), "lower prunes more"] = 0.25
    prune: Annotated[bool, "prune, with subtree raising"] = True

    def fit(self, sample: Sample) -> C45State:
        from mcs_cli.members.c45_kernels import fit_tree

        flagged = _columns_with_telling_gaps(sample)
        if len(flagged):
            sample = replace(sample, features=_with_flags(sample.features, flagged))
        confidence = self.confidence if self.prune else None
        tree, shares = fit_tree(sample, self.min_leaf, confidence)
        return C45State(
            nodes=tree.nodes,
            cuts=tree.cuts,
            counts=tree.counts,
            shares=shares,
            flagged=flagged,
            smoothing=PRIOR_ROWS / sample.classes,
        )

    def predict_proba(self, state: C45State, features: Features) -> Array:
        from mcs_cli.members.c45_kernels import apply_tree
        from mcs_cli.members.c45_kernels.rows import C45Tree

        features = _with_flags(features, state["flagged"])
        tree = C45Tree(state["nodes"], state["cuts"], state["counts"])
        supports, leaf_sizes = apply_tree(tree, state["shares"], features)
        return normalise(supports * leaf_sizes[:, None] + state["smoothing"])

    def check_state(self, state: C45State, levels: Array, classes: int) -> None:
        levels = np.pad(levels, (0, len(state["flagged"])))
        size = len(state["nodes"])
        is_sound = (
            size > 0
            and state["counts"].shape == (size, classes)
            and state["cuts"].shape == state["shares"].shape == (size,)
            and _nodes_are_sound(state["nodes"], levels)
        )
        if not is_sound:
            raise ValueError("a tree's indices are out of range")


def _nodes_are_sound(nodes: Array, levels: Array) -> bool:
    """Whether the nodes make a tree, with as many branches at each as its column needs."""
    columns, first_children, branch_counts = nodes.T
    if not ((columns >= -1) & (columns < len(levels))).all():
        return False
    inner = np.flatnonzero(columns != -1)
    branches = branch_counts[inner]
    branches_of_column = np.where(levels, levels, 2)  # a column of numbers is cut in two
    return bool(
        (branches == branches_of_column[columns[inner]]).all()
        # Children follow each other after the root, so that no node has two parents.
        and (first_children[inner] == 1 + block_starts(branches)).all()
        and (first_children[inner] > inner).all()
        and 1 + branches.sum() == len(nodes)
    )


def _columns_with_telling_gaps(sample: Sample) -> Array:
    """The columns whose gaps say much of the class, or are all that varies in them.

    C4.5 takes a gap for chance, and so could not use what these columns hold.
    """
    features = sample.features
    if not features.has_gaps:
        return np.zeros(0, int)
    targets = sample.targets()
    class_weights = targets.sum(axis=0)
    missing = np.isnan(features.by_column) @ targets  # (column, class)
    entropy = _entropy(class_weights)
    gains = entropy - _entropy(missing) - _entropy(class_weights - missing)
    is_telling = gains > max(TELLING_NATS, TELLING_SHARE * float(entropy))

    drawn_values = features.values[sample.weights > 0]
    has_one_value = np.fmin.reduce(drawn_values) == np.fmax.reduce(drawn_values)
    return np.flatnonzero(missing.any(axis=1) & (has_one_value | is_telling))


def _entropy(counts: Array) -> Array:
    """The entropy in nats of the counts along the last axis, times their sum."""
    log_shares = np.log(normalise(counts).clip(TINY))
    return -(counts * log_shares).sum(axis=-1)


def _with_flags(features: Features, columns: Array) -> Features:
    """The features, and for each of these columns a further one that is 1 where it has a gap."""
    if not len(columns):
        return features
    flags = np.isnan(features.values[:, columns])
    values = np.ascontiguousarray(np.hstack([features.values, flags]))
    levels = np.pad(features.levels, (0, len(columns)))
    return Features(values, levels)
