"""Columns that give the label away: by naming a group of rows, or by deciding it alone.

Both show when the rows are sorted by the column: neighbours then hardly ever differ in label. Each
test compares how many neighbours differ with how many would by chance.
"""

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.copies import count_repeats
from mcs_cli.data.kinds import Column

SAMPLE_ROWS = 2000  # enough to clear an ordinary column
LARGE_SAMPLE_ROWS = 30_000  # and one of so many values that few meet in the smaller sample
FEWEST_CHANCES = 10  # unless chance would have this many neighbours differ, nothing is shown
GROUP_SLACK = 0.1  # a group's rows may differ in label this often, as a share of chance
DECIDING_SLACK = 0.03  # and so may the neighbours under a column that decides the label
ROWS_PER_VALUE = 5  # with this many, a column may decide value by value, and not by thresholds
LARGEST_GROUP = 0.2  # a value with more of the rows than a fold has is a category
RANDOM_CHANGES = 0.5  # labels that change this often, as a share of chance, follow no thresholds
COUNTER_FILLED = 0.9  # a counter has a value in at least this share of the rows


def rows_share_labels(values: Array, labels: Array, fewest_chances: float = FEWEST_CHANCES) -> bool:
    """Whether rows with the same value nearly always have the same label."""
    for size in (SAMPLE_ROWS, LARGE_SAMPLE_ROWS):  # with twice the slack, these clear most columns
        if len(values) <= size:
            break
        sample = _sample_rows(len(values), size)
        differing, by_chance = _disagreements(values[sample], labels[sample])
        if differing > max(FEWEST_CHANCES, 2 * GROUP_SLACK * by_chance):
            return False
    if count_repeats(values) == 0:
        return False
    differing, by_chance = _disagreements(values, labels)
    return by_chance > fewest_chances and differing <= GROUP_SLACK * by_chance


def could_name_groups(column: Column, values: Array, labels: Array) -> bool:
    """Whether a column's values look like names of groups, and not amounts that set the label."""
    known = ~np.isnan(values)
    known_values = values[known]
    _, first_rows, counts = np.unique(known_values, return_index=True, return_counts=True)
    if counts.max() > LARGEST_GROUP * len(values):
        return False
    rises_down_the_file = (known_values[1:] >= known_values[:-1]).all()
    if column.kind == "category" or rises_down_the_file:
        return True
    # Under an amount, the label changes at a few thresholds. Under a name, it changes at random.
    label_of_value = labels[known][first_rows]
    by_chance = _chance_to_differ(label_of_value) * len(label_of_value)
    return _count_changes(label_of_value) > RANDOM_CHANGES * by_chance


def decides_label(column: Column, values: Array, labels: Array) -> bool:
    """Whether a column alone tells the label: by its categories, by thresholds, or by its gaps."""
    sample = _sample_rows(len(values))
    values = values[sample]
    labels = labels[sample]
    by_chance = _chance_to_differ(labels) * len(labels)
    if by_chance < FEWEST_CHANCES:
        return False

    distinct, codes = np.unique(values, return_inverse=True)  # all gaps are one value
    allowed = DECIDING_SLACK * by_chance
    if len(distinct) <= len(labels) / ROWS_PER_VALUE:
        differing, might_differ = _disagreements(codes, labels)
        return differing <= allowed and might_differ > by_chance / 2
    if column.kind == "category":  # coded by first appearance, which in a sorted file is by class
        codes = np.random.default_rng(0).permutation(len(distinct))[codes]
    thresholds = labels.max()  # even perfect ones change the label between each two classes
    return _count_changes(labels[_rows_by_value(codes)]) <= allowed + thresholds


def counts_rows(column: Column, values: Array) -> bool:
    """Whether a column runs one way down the file and never repeats, like a counter or a clock."""
    known = values[~np.isnan(values)]
    if column.kind == "category" or len(known) < COUNTER_FILLED * len(values):
        return False
    if column.kind == "number" and not are_whole(known):
        return False
    steps = np.diff(known)
    return bool((steps > 0).all() or (steps < 0).all())


def are_whole(values: Array) -> bool:
    """Whether all values are whole numbers, which an infinite one is not."""
    return bool(np.isfinite(values).all() and (values == np.floor(values)).all())


def _sample_rows(rows: int, size: int = SAMPLE_ROWS) -> Array:
    """Up to `size` positions, spread evenly over the table."""
    return np.linspace(0, rows - 1, min(rows, size)).astype(int)


def _rows_by_value(values: Array) -> Array:
    """The rows by rising value. Equal ones are shuffled, as a file may be sorted by class."""
    shuffled = np.random.default_rng(0).permutation(len(values))
    return shuffled[values[shuffled].argsort(kind="stable")]


def _disagreements(values: Array, labels: Array) -> tuple[int, float]:
    """Among neighbours with one value: how many differ in label, and how many would by chance."""
    order = _rows_by_value(values)
    same_value = values[order[1:]] == values[order[:-1]]
    first = labels[order[:-1][same_value]]
    second = labels[order[1:][same_value]]
    return int(np.count_nonzero(first != second)), _chance_to_differ(first) * len(first)


def _count_changes(labels: Array) -> int:
    """How many labels differ from the one before."""
    return int(np.count_nonzero(labels[1:] != labels[:-1]))


def _chance_to_differ(labels: Array) -> float:
    """The probability that two of the labels, drawn at random, differ."""
    shares = np.bincount(labels) / len(labels)
    return float(1 - shares @ shares)
