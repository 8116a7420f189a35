"""The named groups of arrays and numbers that the tree kernels work on."""

from typing import NamedTuple

from mcs_cli.core.arrays import Array

GAP_BIN = 0  # in every column, the bin of the missing values


class Bins(NamedTuple):
    """Columns with each value replaced by the number of its bin. Category c is in bin c + 1."""

    codes: Array  # uint16 (column, row): each value's bin
    starts: Array  # (column + 1): where each column's bins start in `low` and `high`
    low: Array  # the least value in each bin of numbers
    high: Array  # and the greatest
    levels: Array  # (column): how many categories, or 0 for numbers


class Growth(NamedTuple):
    """The settings by which a tree is grown."""

    tries: int  # columns that each node tries
    max_depth: int
    random_cuts: bool  # whether a column offers one random cut, and not its best
    entropy: bool  # whether a split reduces entropy, and not Gini impurity
    weight_to_exceed: float  # by each side of a split
    min_rows: int  # on each side of a split, however much they weigh
    prior_weight: float  # added to a leaf's weight, so that its class shares sum to less than 1


class TreeArrays(NamedTuple):
    """The nodes and leaf values of one or more trees, as `trees.Trees` describes them."""

    tests: Array
    links: Array
    cuts: Array
    sets: Array
    labels: Array
    values: Array


class DrawnRows(NamedTuple):
    """A tree's training rows, which are kept in such an order that each node has one stretch."""

    indices: Array  # uint32: each row's place in `Bins.codes`
    labels: Array  # uint32
    weights: Array


class NodeSummary(NamedTuple):
    """A node's stretch of the drawn rows, and what those rows hold."""

    start: int
    end: int
    weight: float
    classes: int  # how many are present
    commonest: int  # the local class of the greatest weight


class LocalClasses(NamedTuple):
    """The classes in the current node, numbered afresh so that absent ones cost nothing."""

    of_label: Array  # (class): its local class, or -1; all -1 between nodes
    of_row: Array  # (drawn row): its local class
    labels: Array  # (local class): the class that it stands for
    weights: Array  # (local class)


class BinHistogram(NamedTuple):
    """The current node's rows by their bin in one column. Its counts are 0 between columns."""

    weights: Array  # (bin, local class), flat
    row_counts: Array  # (bin)
    marks: Array  # int64 words, with a bit for each bin that is occupied
    occupied: Array  # the bins that hold a row, in the order in which cuts are tried
    sort_keys: Array  # for each place in `occupied`, while categories are sorted
    left_weights: Array  # (local class): the weight on the left of the cut that is being scored


class GrowingSpace(NamedTuple):
    """All working memory for growing a tree. It can be used for one tree after another."""

    classes: LocalClasses
    histogram: BinHistogram
    columns: Array  # all columns, with those that the current node has tried first
    goes_right: Array  # (bin): each category's side, if the best split is of categories
    right_rows: DrawnRows  # the rows that go right, while a node's rows are partitioned
    stack: Array  # the nodes that are still to be grown: (place, start, end, depth) in each line
    random_state: Array  # one uint64
