"""How a frame becomes a dataset: each column's kind, and whether it is a feature at all."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.advice import Choice, advise, overridden_by
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.core.words import listing
from mcs_cli.data import prose, roles
from mcs_cli.data.column_inference import GLANCE, as_categories, infer_column, reason_for_kind
from mcs_cli.data.copies import count_repeats, find_copies, first_of_each
from mcs_cli.data.dataset import ColumnUse, Dataset
from mcs_cli.data.features import ClassList
from mcs_cli.data.frame import Frame, TextColumn, as_text_column
from mcs_cli.data.giveaways import counts_rows, decides_label
from mcs_cli.data.kinds import Column, SpellingOverrides
from mcs_cli.data.schema import Schema
from mcs_cli.data.spelling import ERROR_CELLS, NOTED_GAPS, lookalikes

_EMPTY = roles.Role("empty", "holds nothing")
RECURRING_SHARE = 0.5  # names that share a label are groups if so many rows repeat an earlier one


@dataclass(frozen=True)
class UserDeclarations:
    """What the user has declared about columns, which no guess overrides."""

    nominal: Collection[str] = ()
    kept: Collection[str] = ()  # features, whatever they look like
    time: str | None = None
    has_groups: bool = False
    text: Collection[str] = ()

    def vouch_for(self, name: str) -> bool:
        """Whether a column may stay a feature though it seems to give the label away."""
        return name in self.kept or name == self.time


@dataclass(eq=False)
class _SettledColumn:
    """A column with its values and its role."""

    column: Column
    values: Array
    role: roles.Role
    is_text: bool = False  # it is held as categories until the groups are known

    @property
    def name(self) -> str:
        return self.column.name


def build_dataset(
    frame: Frame,
    labels: Array,
    class_list: ClassList,
    overrides: SpellingOverrides,
    declared: UserDeclarations,
) -> Dataset:
    """Settle the kind and the role of each column of the frame, which is without its target."""
    limits.require(len(class_list), limits.CLASSES, "classes", "check the target column")
    columns = [_settle_column(name, frame, labels, overrides, declared) for name in frame.columns]
    _mark_groups(columns, labels, declared)
    for settled in _with_role(columns, "feature"):
        if settled.is_text:
            settled.column = Column(settled.name, "text")
            settled.values = settled.column.read(frame, overrides)

    features = _with_role(columns, "feature")
    if not features:
        raise _no_features(frame, columns)
    notes = []
    for feature in features:
        _refuse_counter(feature, frame, labels, declared)
        notes += _notes_on(feature, frame)

    group = None if declared.has_groups else _coarsest_group(columns)
    ids = _with_role(columns, "id") + _with_role(columns, "group")
    identifiers = [settled.name for settled in ids if settled is not group]
    empty = [settled.name for settled in _with_role(columns, "empty")]
    notes += _notes_on_unused(group, identifiers, empty)
    if group is not None:
        identifiers.append(group.name)

    identifier = identifiers[0] if identifiers else None
    features += _flags_of_bounds(features, frame, overrides)
    schema = Schema([feature.column for feature in features], identifier=identifier)
    values = [feature.values for feature in features]
    row_names = [named.values for named in ids if roles.names_cases(named.column, named.values)]
    dataset = Dataset(
        frame.origin,
        schema,
        values,
        labels,
        class_list,
        unused=identifiers + empty,
        notes=notes,
        uses=[_use_of(settled, group) for settled in columns],
        row_names=row_names,
    )
    if group is None:
        return dataset
    return replace(dataset, group=group.name, groups=_group_codes(group.values))


def _use_of(settled: _SettledColumn, group: _SettledColumn | None) -> ColumnUse:
    """What `mcs data show` says of a column. Only one column can be the group."""
    role: str = settled.role.name
    if role == "empty" or (role == "group" and settled is not group):
        role = "not used"
    reason = settled.role.reason or reason_for_kind(settled.column)
    return ColumnUse(settled.name, settled.column.kind, role, reason)


def _flags_of_bounds(
    features: list[_SettledColumn], frame: Frame, overrides: SpellingOverrides
) -> list[_SettledColumn]:
    """A further feature for each one that has bounds, which tells <0.5 from 0.5."""
    flags = []
    for feature in features:
        if feature.column.has_bounds:
            flag = Column(f"{feature.name} (bound)", flag_of=feature.name)
            flags.append(_SettledColumn(flag, flag.read(frame, overrides), roles.FEATURE))
    return flags


def _no_features(frame: Frame, columns: list[_SettledColumn]) -> InputError:
    """The error for a table whose every column looks like an id, or is empty."""
    remedy = "add one"
    filled = [settled.name for settled in columns if settled.role != _EMPTY]
    if filled:
        remedy = advise(Choice("keep", [filled[0]], "if that is a feature"), otherwise=remedy)
    return frame.error(f"no feature column is left; {remedy}")


def _with_role(columns: list[_SettledColumn], role: str) -> list[_SettledColumn]:
    return [settled for settled in columns if settled.role.name == role]


def _coarsest_group(columns: list[_SettledColumn]) -> _SettledColumn | None:
    """The group column with the fewest groups, which keeps the finer ones whole too."""
    candidates = _with_role(columns, "group")
    return min(candidates, key=lambda settled: len(np.unique(settled.values)), default=None)


def _group_codes(values: Array) -> Array:
    """Each row's group as a code. A row without a value is a group by itself."""
    codes = as_text_column(values).codes.copy()
    is_gap = codes < 0
    codes[is_gap] = codes.max() + 1 + np.arange(np.count_nonzero(is_gap))
    return codes


def _settle_column(
    name: str, frame: Frame, labels: Array, overrides: SpellingOverrides, declared: UserDeclarations
) -> _SettledColumn:
    """A column's kind and role, as far as that column alone shows them."""
    is_kept = name in declared.kept
    # An id such as 12A or 03-04-05 is not to be parsed as a number or a date.
    is_text_id = isinstance(frame.columns[name], TextColumn) and roles.ID_NAME.fullmatch(name)
    if name in declared.nominal or name in declared.text or (is_text_id and not is_kept):
        column, values = as_categories(name, frame)
    else:
        column, values = infer_column(name, frame, overrides)

    # The first value nearly always spares a look at the rest.
    if not np.isfinite(values[0]) and not np.isfinite(values).any():
        return _SettledColumn(column, values, _EMPTY)
    if name in declared.text:
        return _SettledColumn(column, values, roles.Role("feature", "declared text"), is_text=True)
    if name in declared.nominal and is_kept:
        return _SettledColumn(column, values, roles.Role("feature", "declared nominal"))
    if name not in declared.nominal and not is_text_id and prose.is_text(column, values):
        return _SettledColumn(column, values, roles.FEATURE, is_text=True)
    if is_kept:
        return _SettledColumn(column, values, roles.Role("feature", "you kept it"))

    unnamed_first = not frame.has_header and name == next(iter(frame.columns))
    role = roles.role_of(column, values, labels, unnamed_first)
    if role.name == "category":
        column, values = as_categories(name, frame)
        role = role._replace(name="feature")
    return _SettledColumn(column, values, role)


def _mark_groups(columns: list[_SettledColumn], labels: Array, declared: UserDeclarations) -> None:
    """Give the role "group" to the columns whose rows share their label, whatever their names."""
    features = _with_role(columns, "feature")
    candidates = []
    for settled in columns:
        if declared.vouch_for(settled.name) or settled.role.name not in ("feature", "id"):
            continue
        if settled.is_text and not _may_name_groups(settled, features, declared):
            continue
        if roles.names_groups(settled.column, settled.values, labels):
            candidates.append(settled)
    if not candidates or not features:
        return

    # Copies of a row share every value and their label, which shows nothing about a column.
    feature_values = [feature.values for feature in features]
    copies = find_copies(np.column_stack(feature_values))
    originals = slice(None) if copies is None else first_of_each(copies)
    for candidate in candidates:
        if roles.names_groups(candidate.column, candidate.values[originals], labels[originals]):
            candidate.role = roles.GROUP


def _may_name_groups(
    text: _SettledColumn, features: list[_SettledColumn], declared: UserDeclarations
) -> bool:
    """Whether a column of text could be the names of people or things that each have many rows."""
    if text.name in declared.text or features == [text] or prose.has_sentences(text.column):
        return False
    codes = text.values[~np.isnan(text.values)]
    return count_repeats(codes) >= RECURRING_SHARE * len(codes)


def _refuse_counter(
    feature: _SettledColumn, frame: Frame, labels: Array, declared: UserDeclarations
) -> None:
    """Refuse a feature that may tell the label only because the file is sorted by class."""
    if declared.vouch_for(feature.name) or feature.is_text:
        return
    column = feature.column
    if decides_label(column, feature.values, labels) and counts_rows(column, feature.values):
        remedy = advise(
            Choice("keep", [feature.name], "if it is a real feature"),
            Choice("drop", [feature.name]),
            otherwise="remove it",
        )
        raise frame.error(
            f"{feature.name!r} runs through the rows like a counter, and alone decides the label, "
            f"as it would in any table sorted by class; {remedy}"
        )


def _notes_on(feature: _SettledColumn, frame: Frame) -> list[str]:
    """What the user should know about how a feature was read."""
    column = feature.column
    if column.kind == "text":
        return []
    notes = []
    infinite = np.count_nonzero(np.isinf(feature.values))
    if infinite:
        notes.append(f"took {infinite:,} infinite value(s) of {column.name!r} as missing")
    cells = frame.columns[column.name]
    if isinstance(cells, TextColumn):
        unusual_gaps = ERROR_CELLS if column.kind == "category" else NOTED_GAPS
        gaps = [repr(text) for text in sorted(unusual_gaps.intersection(cells.spellings))]
        if gaps:
            notes.append(f"took {listing(gaps)} in {column.name!r} as missing")
    categories = (column.categories or [])[:GLANCE]
    pair = lookalikes(categories)
    if pair:
        earlier, later = pair
        notes.append(
            f"took {categories[earlier]!r} and {categories[later]!r} of {column.name!r} as two "
            "categories"
        )
    if column.unit:
        notes.append(f"read {column.name!r} as numbers in {column.unit!r}")
    if column.has_bounds:
        notes.append(f"read each bound in {column.name!r} as its number, with a flag")
    return notes


def _notes_on_unused(group: _SettledColumn | None, ids: list[str], empty: list[str]) -> list[str]:
    """What the user should know about the columns that were not taken as features."""
    notes = []
    if group is not None:
        notes.append(
            f"took {group.name!r} as the group, which no split separates, as its rows share their "
            "label" + overridden_by("keep")
        )
    for name in ids:
        notes.append(f"left out {name!r}, which looks like an id" + overridden_by("keep"))
    if empty:
        quoted = [repr(name) for name in empty]
        notes.append(f"left out {listing(quoted)}, which held nothing")
    return notes
