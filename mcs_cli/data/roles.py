"""What a column is for: the target, an id, a group of rows, or a giveaway of the label."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.frame import Frame, Words, as_words
from mcs_cli.data.kinds import GLANCE, Column
from mcs_cli.data.numbers import written
from mcs_cli.data.spelling import lookalikes

ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|uuid|guid)|(row[ _.-]?)?(idx|index|key)|row[ _.-]?names?"
    r"|(row|case|sample|record|serial|patient|subject)?[ _.-]?(no\.?|nr|number|id)"
    r"|row|#|unnamed.*|__index_level_0__|编号|序号)|.*[a-z](Id|ID)|(?i:id[ _.-].*)"
)
_TARGET_NAME = re.compile(
    r"(?i)(class|label|target|diagnosis|outcome|survived|species|churn)(es|s)?"
    r"([ _.-]?(label|class|name|variable))?"
)
_MAY_BE_TARGET = re.compile(
    rf"{_TARGET_NAME.pattern}|y|kind|type|category|result|.*[ _.-](class|label|target)"
)
Role = Literal["feature", "category", "id", "group"]


def role_of(column: Column, values: Array, labels: Array, unnamed_first: bool) -> Role:
    """Files are often sorted by class, so an id would give the label away."""
    named, some = bool(ID_NAME.fullmatch(column.name)), values[:GLANCE]
    number = column.kind == "number"
    if column.kind == "date" or (number and (some != np.floor(some))[~np.isnan(some)].any()):
        return "feature"
    if not named and number and len(np.unique(some)) < len(some):
        return "feature"
    known = ~np.isnan(values)
    rows, (kinds, codes) = int(known.sum()), np.unique(values[known], return_inverse=True)
    if not named:
        if not number:
            return "id" if len(kinds) >= 20 and len(kinds) > 0.8 * rows else "feature"
        if len(kinds) < max(20, rows) or (kinds % 1).any():
            return "feature"
        counts_rows = np.ptp(kinds) < 1.1 * rows or np.ptp(np.diff(values[known])) == 0
        return "id" if counts_rows or (unnamed_first and kinds[0] >= 1000) else "feature"
    if len(kinds) < 5:
        return "category"
    if len(kinds) < rows and len(kinds) > labels.max() + 1 and _decides(codes, labels[known], 0.1):
        return "group"
    return "id" if len(kinds) > 0.8 * rows else "category"


def _decides(codes: Array, labels: Array, slack: float) -> bool:
    """Whether rows with the same code differ in label at most `slack` as often as any two do."""

    def pairs(keys: Array) -> int:
        counts = np.unique(keys, return_counts=True)[1]
        return int(counts @ (counts - 1))

    together, chance = pairs(codes), 1 - pairs(labels) / (len(labels) * (len(labels) - 1))
    apart = together - pairs(codes * (labels.max() + 1) + labels)
    return bool(together > 0 and apart <= slack * chance * together)


def default_target(frame: Frame, candidates: list[str]) -> str:
    """The last column, unless another is likelier."""
    *others, last = candidates
    if frame.has_header:
        rivals = [] if _MAY_BE_TARGET.fullmatch(last) else filter(_TARGET_NAME.fullmatch, others)
    else:
        levels = [_wordiness(frame.columns[name]) for name in candidates]
        lone = levels.count(max(levels)) == 1
        rivals = [
            name
            for name, level in zip(others[:2], levels, strict=False)
            if lone and level == max(levels)
        ]
    for rival in rivals:
        if not _why_not_classes(as_words(frame.columns[rival])):
            raise frame.error(
                f"the last column is {last!r}, but {rival!r} looks more like the classes; "
                "name the right one with `target`"
            )
    return last


def _wordiness(cells: Array | Words) -> int:
    """0 for numbers, 1 for single letters and 2 for words."""
    words = (
        [t for t in cells.spellings[:GLANCE] if not written(t)] if isinstance(cells, Words) else []
    )
    return min(2, max(map(len, words), default=0))


def check_target(frame: Frame, name: str, labels: Words, declared_nominal: bool) -> None:
    remedy = "name the class column with `target`"
    if len(labels.spellings) < 2:
        raise frame.error(
            f"the target {name!r} has the single class {labels.spellings[0]!r}; {remedy}"
        )
    if not declared_nominal and (why := _why_not_classes(labels)):
        raise frame.error(
            f"the target {name!r} looks {why} ({len(labels.spellings):,} values in "
            f"{len(labels):,} rows); {remedy}, or list this one under `nominal` if these are its "
            "classes"
        )
    if not declared_nominal and (pair := lookalikes(labels.spellings)):
        raise frame.error(
            f"the target {frame.quote(name, labels, pair[1])} beside "
            f"{labels.spellings[pair[0]]!r}; "
            "spell them alike, or list the column under `nominal` if they are two classes"
        )


def _why_not_classes(labels: Words) -> str | None:
    numbers, count = [*map(written, labels.spellings[:GLANCE])], len(labels.spellings)
    numeric = all(numbers)
    fractional = numeric and any(n and (n.under(n.mark) or 0) % 1 for n in numbers)
    sparse = count > len(labels) / (4 if numeric else 2)
    if sum([fractional, sparse, count > 10]) < 2:
        return None
    return "continuous" if numeric else "like an id"


def label_copies(columns: Sequence[Column], values: Sequence[Array], labels: Array) -> list[str]:
    """Columns of few values that alone decide the label."""
    rows = np.linspace(0, len(labels) - 1, min(len(labels), 2000)).astype(int)
    found = []
    for column, own in zip(columns, values, strict=True) if len(rows) >= 20 else ():
        kinds, codes = np.unique(own[rows], return_inverse=True)
        few = len(kinds) <= min(2 * (int(labels.max()) + 1), len(rows) / 5)
        found += [column.name] * (few and _decides(codes, labels[rows], 0.01))
    return found


def repeated_rows(values: Sequence[Array]) -> int:
    """How many rows have the features of an earlier one."""
    keys = np.zeros(len(values[0]), np.uint64)
    for done, own in enumerate(values, start=1):
        keys ^= keys >> 29
        keys += own.view(np.uint64)
        keys *= 0x9E3779B97F4A7C15
        if done in (3, len(values)):  # real measurements are all distinct long before the end
            ordered = np.sort(keys)
            if not (repeats := int(np.count_nonzero(ordered[1:] == ordered[:-1]))):
                break
    return repeats
