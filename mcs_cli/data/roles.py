"""What a column is for: the target, an id, a group of rows, or a feature.

Files are often sorted by class, so an id that is taken for a feature gives the label away.
"""

import re
from typing import Literal

import numpy as np

from mcs_cli.core.advice import Choice, advise
from mcs_cli.core.arrays import Array
from mcs_cli.data.column_inference import GLANCE
from mcs_cli.data.frame import Cells, Frame, TextColumn, as_text_column
from mcs_cli.data.giveaways import are_whole, could_name_groups, rows_share_labels
from mcs_cli.data.kinds import Column
from mcs_cli.data.numbers import parse_number
from mcs_cli.data.spelling import lookalikes

ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|uuid|guid)"
    r"|(row[ _.-]?)?(idx|index|key)"
    r"|row[ _.-]?names?"
    r"|(row|case|sample|record|serial|patient|subject)?[ _.-]?(no\.?|nr|number|id)"
    r"|row|#|unnamed.*|__index_level_0__|编号|序号)"
    r"|.*[a-z](Id|ID)"  # here case counts: PassengerId, but not "acid"
    r"|(?i:id[ _.-].*)"
)
# Names that mark a column as the target wherever it stands.
_TARGET_NAME = re.compile(
    r"(?i)(class|label|target|diagnosis|outcome|survived|species|churn)(es|s)?"
    r"([ _.-]?(label|class|name|variable))?"
)
# Names that are good enough for a column that stands last.
_MAY_BE_TARGET = re.compile(
    rf"{_TARGET_NAME.pattern}|y|kind|type|category|result|.*[ _.-](class|label|target)"
)
# A "category" is a feature that must be read as categories, though it may hold numbers.
Role = Literal["feature", "category", "id", "group"]

MOSTLY_DISTINCT = 0.8  # with more distinct values for each row than this, a column is an id
FEWEST_IDS = 20  # with fewer values, an id must be named like one
FEWEST_NAMED_IDS = 5  # with fewer, a column is a category though it is named like an id
FEWEST_GROUPS = 10  # for a column of words; with fewer it is a category that decides the label
GROUPS_PER_CLASS = 2  # with fewer, no class could have a group on both sides of a split
COUNTER_SPAN = 1.1  # row numbers span at most this many times the rows, as a few may be gone
SMALLEST_SERIAL = 1000  # distinct numbers from here up, in an unnamed first column, are serials

MANY_CLASSES = 10  # more values than this are one sign that a column is not the classes
# Fewer rows for each value are another sign. Numbers are the likelier to be measurements.
ROWS_PER_NUMBERED_CLASS = 4
ROWS_PER_NAMED_CLASS = 2


def role_of(column: Column, values: Array, labels: Array, unnamed_first: bool) -> Role:
    """A column's role by its name and values. `unnamed_first`: it opens a file with no header."""
    first_values = values[:GLANCE]
    if column.kind == "date" or _has_fractions(first_values):
        return "feature"
    if ID_NAME.fullmatch(column.name):
        return _role_of_named_id(values, labels)

    if column.kind == "category":
        distinct = len(column.categories or ())
        filled_rows = int(np.count_nonzero(~np.isnan(values)))
        is_id = distinct >= FEWEST_IDS and distinct > MOSTLY_DISTINCT * filled_rows
    else:
        starts_distinct = len(np.unique(first_values)) == len(first_values)
        is_id = starts_distinct and _are_serial_numbers(values, unnamed_first)
    return "id" if is_id else "feature"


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


def _role_of_named_id(values: Array, labels: Array) -> Role:
    """The role of a column that is named like an id. Its numbers are never amounts."""
    known = values[~np.isnan(values)]
    distinct = len(np.unique(known))
    if distinct < FEWEST_NAMED_IDS:
        return "category"
    classes = labels.max() + 1
    if distinct > classes and rows_share_labels(values, labels, fewest_chances=0):
        return "group"
    if distinct > MOSTLY_DISTINCT * len(known):
        return "id"
    return "category"


def _are_serial_numbers(values: Array, unnamed_first: bool) -> bool:
    """Whether the values are distinct whole numbers that lie close together or step evenly."""
    known = values[~np.isnan(values)]
    distinct = np.unique(known)
    if len(distinct) < max(FEWEST_IDS, len(known)) or not are_whole(distinct):
        return False
    lie_close = np.ptp(distinct) < COUNTER_SPAN * len(known)
    if lie_close or np.ptp(np.diff(known)) == 0:
        return True
    return bool(unnamed_first and distinct[0] >= SMALLEST_SERIAL)


def default_target(frame: Frame, candidates: list[str]) -> str:
    """The last of the candidate columns. If another looks more like the classes, it is an error."""
    *others, last = candidates
    if not frame.has_header:
        rivals = _rivals_by_content(frame, candidates)
    elif _MAY_BE_TARGET.fullmatch(last):
        rivals = []
    else:
        rivals = [name for name in others if _TARGET_NAME.fullmatch(name)]

    for rival in rivals:
        if not _why_not_classes(as_text_column(frame.columns[rival])):
            remedy = advise(Choice("target", rival), Choice("target", last))
            raise frame.error(
                f"the last column is {last!r}, but {rival!r} looks more like the classes; {remedy}"
            )
    return last


def _rivals_by_content(frame: Frame, candidates: list[str]) -> list[str]:
    """The first or second column, if it alone is the wordiest: labels often lead or follow ids."""
    wordiness = [_wordiness(frame.columns[name]) for name in candidates]
    most = max(wordiness)
    place = wordiness.index(most)
    is_last = place == len(candidates) - 1
    if wordiness.count(most) == 1 and place < 2 and not is_last:
        return [candidates[place]]
    return []


def _wordiness(cells: Cells) -> int:
    """A column's rank: 0 for numbers, 1 for single letters and 2 for words."""
    if not isinstance(cells, TextColumn):
        return 0
    lengths = [len(text) for text in cells.spellings[:GLANCE] if not parse_number(text)]
    longest = max(lengths, default=0)
    return min(longest, 2)


def check_target(frame: Frame, name: str, labels: TextColumn, declared_nominal: bool) -> None:
    """Refuse a target with one class and, unless it is declared nominal, one that looks wrong."""
    other_target = Choice("target", condition="to name the class column")
    if len(labels.spellings) < 2:
        remedy = advise(other_target)
        raise frame.error(
            f"the target {name!r} has the single class {labels.spellings[0]!r}; {remedy}"
        )
    if declared_nominal:
        return

    appearance = _why_not_classes(labels)
    if appearance:
        remedy = advise(other_target, Choice("nominal", [name], "if these are its classes"))
        raise frame.error(
            f"the target {name!r} looks {appearance} ({len(labels.spellings):,} values in "
            f"{len(labels):,} rows); {remedy}"
        )
    pair = lookalikes(labels.spellings)
    if pair:
        earlier, later = pair
        two_classes = Choice("nominal", [name], "if they are two classes")
        remedy = advise(two_classes, otherwise="spell them alike")
        raise frame.error(
            f"the target {frame.describe_cell(name, labels, later)} beside "
            f"{labels.spellings[earlier]!r}; {remedy}"
        )


def _why_not_classes(labels: TextColumn) -> str | None:
    """How a column looks if it does not look like classes: "continuous" or "like an id".

    It takes two of three signs: fractions, many values, and few rows for each value.
    """
    first_spellings = labels.spellings[:GLANCE]
    numbers = [number for number in map(parse_number, first_spellings) if number]
    is_numeric = len(numbers) == len(first_spellings)
    has_fractions = False
    if is_numeric:
        values = [number.under(number.mark) or 0 for number in numbers]
        has_fractions = any(value % 1 for value in values)

    distinct = len(labels.spellings)
    rows_per_class = ROWS_PER_NUMBERED_CLASS if is_numeric else ROWS_PER_NAMED_CLASS
    signs = [has_fractions, distinct > MANY_CLASSES, distinct > len(labels) / rows_per_class]
    if signs.count(True) < 2:
        return None
    return "continuous" if is_numeric else "like an id"
