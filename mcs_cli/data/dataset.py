"""A named, labelled table."""

import functools
import hashlib
import logging
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypedDict

import numpy as np

from mcs_cli.core.advice import Choice, advise
from mcs_cli.core.arrays import Array, take_rows
from mcs_cli.core.errors import InputError
from mcs_cli.core.words import listing
from mcs_cli.data.copies import count_repeats, find_twins, first_of_each, has_notable_repeats
from mcs_cli.data.features import ClassList, LabelledRows, relative_weights
from mcs_cli.data.folds import by_appearance
from mcs_cli.data.giveaways import decides_label
from mcs_cli.data.kinds import FEWEST_NAMED_ROWS
from mcs_cli.data.schema import Schema
from mcs_cli.data.texts import as_codes
from mcs_cli.data.views import Views, notes_on_views

log = logging.getLogger(__name__)

MOST_NAMED = 4  # columns in a caution


class ColumnUse(NamedTuple):
    """What became of one of a table's columns, and why."""

    name: str
    kind: str  # number, date, category or text
    role: str  # feature, target, id, group, time, weight, folds or not used
    reason: str


class Summary(TypedDict):
    """A dataset's description, as `mcs data show` prints it and a run's header keeps it."""

    name: str
    rows: int
    features: int
    nominal: int
    missing: int
    target: str
    classes: dict[str, int]
    nominal_columns: list[str]
    date_columns: list[str]
    text_columns: list[str]
    unused_columns: list[str]
    group: str | None
    positive: str | None
    cautions: list[str]


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table as it was read: its columns' values, its labels, and what was guessed."""

    name: str
    schema: Schema
    values: list[Array]  # for each of the schema's columns, as `Column.read` gives them
    labels: Array  # codes into the class list
    class_list: ClassList
    target: str = "y"  # the name of the label column
    declared_positive: str | None = None  # the positive class, if the user has named it
    group: str | None = None  # the name of the group column
    groups: Array | None = None  # each row's group, as a code
    weights: Array | None = None
    times: Array | None = None
    test_rows: int = 0  # with a fixed test file, its rows are the last ones
    folds: Array | None = None  # if given, the fold that tests each row, from 0; or -1 for none
    unused: list[str] = field(default_factory=list)  # columns that were read and set aside
    notes: list[str] = field(default_factory=list)  # what the reader guessed or left out
    uses: list[ColumnUse] = field(default_factory=list)  # of all columns, in the table's order
    row_names: list[Array] = field(default_factory=list)  # left-out ids that tell cases apart

    def __len__(self) -> int:
        return len(self.labels)

    @functools.cached_property
    def rows(self) -> LabelledRows:
        """The rows as training sees them."""
        features = self.schema.features(self.values)
        weights = relative_weights(self.weights)
        return LabelledRows(
            features, self.labels, self.class_list, self.groups, weights, self.times, self.folds
        )

    @functools.cached_property
    def coded_values(self) -> list[Array]:
        """The `values`, with a code in the place of each text."""
        _, coded = as_codes(self.values)
        return coded

    def rows_for(self, wants_raw: bool) -> LabelledRows:
        """The rows, with the raw columns too if some member prepares them itself."""
        return self._with_raw if wants_raw else self.rows

    @functools.cached_property
    def _with_raw(self) -> LabelledRows:
        raw = self.schema.as_dataframe(self.values)
        return replace(self.rows, features=replace(self.rows.features, raw=raw))

    @functools.cached_property
    def digest(self) -> str:
        """A hash of the coded values, so neither a file's name nor a label's spelling counts."""
        features = self.rows.features
        # NaN and 0 have several patterns of bits, which must hash alike.
        values = np.where(np.isnan(features.values), np.nan, features.values + 0.0)
        content = hashlib.sha256(str(self.test_rows).encode())
        for array in (values, features.levels, by_appearance(self.labels), self.groups):
            if array is None:
                content.update(b"-")
            else:
                content.update(repr(array.shape).encode() + array.tobytes())
        optional = {"weights": self.weights, "times": self.times, "folds": self.folds}
        for role, array in optional.items():
            if array is not None:
                content.update(role.encode() + array.tobytes())
        if self.schema.views:
            content.update(repr(self.schema.view_columns).encode())
        if features.texts is not None:
            content.update(features.texts.digest)
        return content.hexdigest()

    @functools.cached_property
    def twins(self) -> Array | None:
        """A code for each row that rows with the same features share, if there are any.

        Rows that chance has made alike are no twins if an id tells them apart.
        """
        twins = find_twins(self.coded_values)
        if twins is None or not self.row_names or self.rows.copies is not None:
            return twins
        return find_twins([twins, *self.row_names])

    @property
    def repeated_rows(self) -> int:
        """How many rows have the features of an earlier one."""
        return 0 if self.twins is None else count_repeats(self.twins)

    @property
    def has_notable_copies(self) -> bool:
        """Whether rows have evidently been copied, and enough of them to flatter an estimate."""
        return has_notable_repeats(self.rows.copies, self.labels)

    @property
    def has_own_splits(self) -> bool:
        """Whether it brings a test file or folds, which take the place of a protocol's splits."""
        return self.test_rows > 0 or self.folds is not None

    @functools.cached_property
    def deciding_columns(self) -> list[str]:
        """The names of the columns that each tell the label alone."""
        names = []
        for column, values in zip(self.schema.columns, self.values, strict=True):
            if column.kind == "text" or column.source in names:  # a text is meant to decide it
                continue
            if decides_label(column, values, self.labels):
                names.append(column.source)
        return names

    @property
    def cautions(self) -> list[str]:
        """Why scores on this table may say little about new rows."""
        deciding = [repr(name) for name in self.deciding_columns]
        if not deciding:
            return []
        remedy = advise(Choice("drop", self.deciding_columns[:MOST_NAMED]))
        return [
            f"{listing(deciding, MOST_NAMED)} alone decides the label; if that is not known when "
            f"predicting, the scores are too high, so {remedy}"
        ]

    def with_views(self, views: Views) -> "Dataset":
        """The dataset with these views of its columns, and with notes on them."""
        if not views:
            return self
        schema = replace(self.schema, views=views)
        notes = notes_on_views(self.rows.features, schema.view_columns, schema.inputs)
        return replace(self, schema=schema, notes=notes + self.notes)

    def take(self, rows: Array) -> "Dataset":
        """The dataset with only the rows at these positions."""
        return replace(
            self,
            values=[values[rows] for values in self.values],
            row_names=[codes[rows] for codes in self.row_names],
            labels=self.labels[rows],
            groups=take_rows(self.groups, rows),
            weights=take_rows(self.weights, rows),
            times=take_rows(self.times, rows),
            folds=take_rows(self.folds, rows),
        )

    def without_rare_categories(self) -> "Dataset":
        """The dataset as a model may keep it: a category of very few rows becomes a gap."""
        if not self.schema.nominal:
            return self
        copies = self.rows.copies
        originals = slice(None) if copies is None else first_of_each(copies)
        kept_columns = []
        kept_values = []
        losses = []
        for column, values in zip(self.schema.columns, self.values, strict=True):
            if column.categories is None:
                kept_columns.append(column)
                kept_values.append(values)
                continue
            common, codes = _common_categories(column.categories, values, originals)
            lost = len(column.categories) - len(common)
            if lost:
                losses.append(f"{lost:,} of {column.name!r}")
            if common:
                kept_columns.append(replace(column, categories=common))
                kept_values.append(codes)

        if not kept_columns:
            raise InputError(
                f"{self.name}: no category is seen in {FEWEST_NAMED_ROWS} rows, and a model keeps "
                "no rarer one; give more rows, or a column of numbers"
            )
        if not losses:
            return self
        log.info(
            f"Categories seen in fewer than {FEWEST_NAMED_ROWS} rows count as missing, so that the "
            f"model does not name them: {listing(losses, 5)}."
        )
        return replace(self, schema=replace(self.schema, columns=kept_columns), values=kept_values)

    def summary(self) -> Summary:
        """Describe the dataset in plain values."""
        names = self.class_list.names
        positive = self.class_list.positive
        date_columns = [column.name for column in self.schema.columns if column.kind == "date"]
        counts = np.bincount(self.labels, minlength=len(names)).tolist()
        return {
            "name": self.name,
            "rows": len(self),
            "features": len(self.schema.names) + len(self.unused),
            "nominal": len(self.schema.nominal),
            "missing": sum(self.gap_counts),
            "target": self.target,
            "classes": dict(zip(names, counts, strict=True)),
            "nominal_columns": self.schema.nominal,
            "date_columns": date_columns,
            "text_columns": self.schema.text,
            "unused_columns": self.unused,
            "group": self.group,
            "positive": None if positive is None else names[positive],
            "cautions": self.cautions,
        }

    @functools.cached_property
    def gap_counts(self) -> list[int]:
        """How many values are missing in each column."""
        return [int(np.count_nonzero(~np.isfinite(values))) for values in self.coded_values]


def _common_categories(
    names: list[str], codes: Array, counted_rows: Array | slice
) -> tuple[list[str], Array]:
    """The categories that enough of the counted rows have, and each row's code among them."""
    places = np.nan_to_num(codes, nan=len(names)).astype(int)  # a gap has the last place
    counts = np.bincount(places[counted_rows], minlength=len(names) + 1)[:-1]
    common = np.flatnonzero(counts >= FEWEST_NAMED_ROWS)
    new_codes = np.full(len(names) + 1, np.nan)
    new_codes[common] = np.arange(len(common))
    return [names[place] for place in common], new_codes[places]
