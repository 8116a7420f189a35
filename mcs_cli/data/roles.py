"""What a column is for: an id, a group of rows, or a feature.

Files are often sorted by class, so an id that is taken for a feature gives the label away.
"""

import re
from typing import Literal, NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.column_inference import GLANCE
from mcs_cli.data.giveaways import (
    are_whole,
    could_name_groups,
    counts_rows,
    decides_label,
    rows_share_labels,
)
from mcs_cli.data.kinds import FEWEST_NAMED_ROWS, Column

ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|uuid|guid)"
    r"|(row[ _.-]?)?(idx|index|key)"
    r"|row[ _.-]?names?"
    r"|(row|case|sample|record|serial|patient|subject)?[ _.-]?(no\.?|nr|number|id)"
    r"|(employee|customer|client|account|member|invoice|roll)[ _.-]?(no\.?|nr|num|number)"
    r"|row|#|unnamed.*|__index_level_0__|编号|序号)"
    r"|.*[a-z](Id|ID)"  # here case counts: PassengerId, but not "acid"
    r"|(?i:id[ _.-].*)"
)
# Names that mark an id only if the column rises down the file.
_SERIAL_NAME = re.compile(
    r"(?i:(.*[ _.-])?(no\.?|nr|num|number|code|seq|ref|ticket|invoice|order|receipt|serial))"
    r"|.*[a-z](No|Nr|Num|Number|Code|Seq|Ref)"
)

# A column is an id if less than this share of its rows have a value that a model would keep.
LEARNABLE_SHARE = 0.01
LEARNABLE_SHARE_OF_NAMED_ID = 0.5
FEWEST_IDS = 20  # with fewer values, an id must be named like one
FEWEST_NAMED_IDS = 5  # with fewer, a column is a category though it is named like an id
FEWEST_GROUPS = 10  # for a column of words; with fewer it is a category that decides the label
GROUPS_PER_CLASS = 2  # with fewer, no class could have a group on both sides of a split
COUNTER_SPAN = 1.1  # row numbers span at most this many times the rows, as a few may be gone
SMALLEST_SERIAL = 1000  # distinct numbers from here up, in an unnamed first column, are serials
CHANCE_REPEATS = 9  # an amount would repeat so often by chance, where a counter never does
RISING_SHARE = 0.75  # of the steps down a file, where an amount has half


class Role(NamedTuple):
    """What a column is for, and the sign that shows it."""

    # A "category" is a feature that must be read as categories, though it may hold numbers.
    name: Literal["feature", "category", "id", "group", "empty"]
    reason: str = ""


FEATURE = Role("feature")
GROUP = Role("group", "each value has one label")


def role_of(column: Column, values: Array, labels: Array, unnamed_first: bool) -> Role:
    """A column's role by its name and values. `unnamed_first`: it opens a file with no header."""
    if column.kind == "date" or _has_fractions(values[:GLANCE]):
        return FEATURE
    if ID_NAME.fullmatch(column.name):
        return _role_of_named_id(values, labels)

    if column.categories is not None:
        if len(column.categories) >= FEWEST_IDS and _learnable_share(values) < LEARNABLE_SHARE:
            return Role("id", "values hardly repeat")
    elif _numbers_the_rows(column, values, labels, unnamed_first):
        return Role("id", "numbers the rows")
    return FEATURE


def names_cases(column: Column, values: Array) -> bool:
    """Whether an id belongs to the cases. A row number does not: a copy would get a new one."""
    if column.kind == "category":
        return True
    return bool(np.nanmax(values) - np.nanmin(values) >= COUNTER_SPAN * len(values))


def names_groups(column: Column, values: Array, labels: Array) -> bool:
    """Whether a column of any name is one of groups: rows with one value share their label."""
    if column.kind == "date" or _has_fractions(values[:GLANCE]):
        return False
    fewest = FEWEST_GROUPS if column.kind == "category" else FEWEST_IDS
    if column.categories is not None and len(column.categories) < fewest:
        return False
    if not rows_share_labels(values, labels):
        return False
    groups = len(np.unique(values[~np.isnan(values)]))
    classes = labels.max() + 1
    if groups < max(fewest, GROUPS_PER_CLASS * classes):
        return False
    return could_name_groups(column, values, labels)


def _has_fractions(values: Array) -> bool:
    """Whether some value is a fraction. A gap or an infinite value is none."""
    return bool((values > np.floor(values)).any())


def _learnable_share(values: Array) -> float:
    """The share of the filled rows whose value enough other rows have too."""
    _, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return float(counts[counts >= FEWEST_NAMED_ROWS].sum() / counts.sum())


def _role_of_named_id(values: Array, labels: Array) -> Role:
    """The role of a column that is named like an id. Its numbers are never amounts."""
    distinct = len(np.unique(values[~np.isnan(values)]))
    if distinct >= FEWEST_NAMED_IDS:
        classes = labels.max() + 1
        if distinct > classes and rows_share_labels(values, labels, fewest_chances=0):
            return GROUP
        if _learnable_share(values) < LEARNABLE_SHARE_OF_NAMED_ID:
            return Role("id", "named like an id")
    return Role("category", "named like an id, but repeats")


def _numbers_the_rows(column: Column, values: Array, labels: Array, unnamed_first: bool) -> bool:
    """Whether a column of numbers holds serial numbers, and not amounts."""
    first_values = values[:GLANCE]
    if len(np.unique(first_values)) < len(first_values) / 2:  # which spares most columns a sort
        return False
    known = values[~np.isnan(values)]
    distinct = np.unique(known)
    if len(distinct) < FEWEST_IDS or not are_whole(distinct):
        return False
    if unnamed_first and _open_a_headerless_file(known, distinct):
        return True
    if len(distinct) < len(known):
        return False

    span = np.ptp(distinct)
    lie_close = span < COUNTER_SPAN * len(known)
    step_evenly = np.ptp(np.diff(known)) == 0
    if lie_close or step_evenly:
        return True

    # A file may be sorted by a real amount. If that decides the label, the user is asked.
    if not counts_rows(column, values) or decides_label(column, values, labels):
        return False
    repeats_by_chance = len(known) ** 2 / (2 * span)
    return bool(repeats_by_chance > CHANCE_REPEATS or _SERIAL_NAME.fullmatch(column.name))


def _open_a_headerless_file(known: Array, distinct: Array) -> bool:
    """Whether numbers are like the serials of UCI's files: a few may repeat or be out of order."""
    if distinct[0] < SMALLEST_SERIAL:
        return False
    if len(distinct) == len(known):
        return True
    seldom_repeat = _learnable_share(known) < LEARNABLE_SHARE_OF_NAMED_ID
    mostly_rise = np.mean(np.diff(known) >= 0) >= RISING_SHARE
    return bool(seldom_repeat and mostly_rise)
