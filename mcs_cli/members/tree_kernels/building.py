"""The kernel that builds a tree node by node, depth first."""

import numpy as np
from numpy import uint64 as unsigned

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import inlined, lean_kernel
from mcs_cli.members.tree_kernels.layout import (
    Bins,
    DrawnRows,
    GrowingSpace,
    Growth,
    LocalClasses,
    NodeSummary,
    TreeArrays,
)
from mcs_cli.members.tree_kernels.splitting import NO_COLUMN, BinarySplit, find_split
from mcs_cli.members.trees import LEAF


@lean_kernel
def build_tree(
    bins: Bins, rows: DrawnRows, growth: Growth, space: GrowingSpace, tree: TreeArrays
) -> tuple[int, int, int]:
    """Write a tree into `tree`. Returns how many nodes, words of sets and leaf values it has."""
    for column in range(len(space.columns)):
        space.columns[column] = column
    node_count = 1
    word_count = 0
    value_count = 0
    stack = space.stack
    waiting = _push(stack, 0, 0, 0, len(rows.indices), 0)  # the root, with all rows
    while waiting:
        waiting -= 1
        place = stack[waiting, 0]
        node = _summarise(rows, stack[waiting, 1], stack[waiting, 2], space.classes)
        depth = stack[waiting, 3]

        split = BinarySplit(NO_COLUMN, 0, 0.0, False)
        is_large = (
            node.weight > 2 * growth.weight_to_exceed
            and node.end - node.start >= 2 * growth.min_rows
        )
        if is_large and node.classes > 1 and depth < growth.max_depth:
            split = find_split(bins, rows, node, growth, space)
        if split.column == NO_COLUMN:
            _write_leaf(tree, place, value_count, node, space.classes, growth.prior_weight)
            value_count += node.classes
            continue

        left_child = node_count
        node_count += 2
        tree.tests[place] = 2 * split.column + int(split.gap_goes_right)
        tree.links[place] = left_child - place
        categories = bins.levels[split.column]
        if categories:
            tree.cuts[place] = word_count
            word_count += _write_set(tree.sets, word_count, space.goes_right, categories)
        else:
            tree.cuts[place] = split.threshold

        middle = _partition(bins, rows, node, split, space)
        waiting = _push(stack, waiting, left_child + 1, middle, node.end, depth + 1)
        waiting = _push(stack, waiting, left_child, node.start, middle, depth + 1)
    return node_count, word_count, value_count


@inlined
def _push(stack: Array, waiting: int, place: int, start: int, end: int, depth: int) -> int:
    """Put a node on a stack of `waiting` others, and return the stack's new height."""
    stack[waiting, 0] = place
    stack[waiting, 1] = start
    stack[waiting, 2] = end
    stack[waiting, 3] = depth
    return waiting + 1


@inlined
def _summarise(rows: DrawnRows, start: int, end: int, classes: LocalClasses) -> NodeSummary:
    """Number the classes in a stretch of rows as they appear, and add up their weights."""
    present = 0
    for i in range(unsigned(start), unsigned(end)):
        label = rows.labels[i]
        if classes.of_label[label] < 0:
            classes.of_label[label] = present
            classes.labels[present] = label
            classes.weights[present] = 0.0
            present += 1
        local_class = unsigned(classes.of_label[label])
        classes.of_row[i] = local_class
        classes.weights[local_class] += rows.weights[i]

    weight = 0.0
    commonest = 0
    for k in range(present):
        classes.of_label[classes.labels[k]] = -1
        weight += classes.weights[k]
        if classes.weights[k] > classes.weights[commonest]:
            commonest = k
    return NodeSummary(start, end, weight, present, commonest)


@inlined
def _write_leaf(
    tree: TreeArrays, place: int, first_value: int, node: NodeSummary, classes: LocalClasses,
    prior_weight: float,
) -> None:  # fmt: skip
    """Make a node a leaf, whose values are the shares of the classes that it holds."""
    tree.tests[place] = LEAF
    tree.links[place] = node.classes
    tree.cuts[place] = first_value
    for k in range(node.classes):
        tree.labels[first_value + k] = classes.labels[k]
        tree.values[first_value + k] = classes.weights[k] / (node.weight + prior_weight)


@inlined
def _write_set(sets: Array, start: int, goes_right: Array, categories: int) -> int:
    """Write a count of words, then a bit for each category that goes left. Returns the length."""
    words = categories // 32 + 1
    sets[start] = words
    for word in range(words):
        sets[start + 1 + word] = 0
    for category in range(categories):
        goes_left = int(not goes_right[category + 1])
        sets[start + 1 + (category >> 5)] |= goes_left << (category & 31)
    return 1 + words


@inlined
def _partition(
    bins: Bins, rows: DrawnRows, node: NodeSummary, split: BinarySplit, space: GrowingSpace
) -> np.int64:
    """Move the rows that go left to the front of a node's stretch. Returns where they end."""
    codes = bins.codes[split.column]
    is_nominal = bins.levels[split.column] > 0
    left_end = unsigned(node.start)
    right_count = unsigned(0)
    for i in range(unsigned(node.start), unsigned(node.end)):
        index = rows.indices[i]
        label = rows.labels[i]
        weight = rows.weights[i]
        code = codes[index]
        goes_right = space.goes_right[code] if is_nominal else code > split.last_left_bin
        # Each row is written to both sides, and one side advances: no jump can be mispredicted.
        _put_row(rows, left_end, index, label, weight)
        _put_row(space.right_rows, right_count, index, label, weight)
        left_end += unsigned(not goes_right)
        right_count += unsigned(goes_right)
    right = space.right_rows
    for i in range(right_count):
        _put_row(rows, left_end + unsigned(i), right.indices[i], right.labels[i], right.weights[i])
    return np.int64(left_end)


@inlined
def _put_row(rows: DrawnRows, place: int, index: int, label: int, weight: float) -> None:
    rows.indices[place] = index
    rows.labels[place] = label
    rows.weights[place] = weight
