"""Views: the columns of one source each, such as a sensor, a feature set or an embedding.

A view is absent on a row where all of its columns are missing.
"""

import fnmatch
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError, unknown_name
from mcs_cli.core.words import listing
from mcs_cli.data.features import Columns, Features
from mcs_cli.data.frame import ColumnLookup

Views = dict[str, list[str]]  # the names of each view's columns
WILDCARDS = "*?"
MOST_NAMED = 5  # columns in a message


def match_views(
    choices: Mapping[str, Sequence[str]], names: Sequence[str], features: Collection[str]
) -> Views:
    """Each view's columns, from its list of names and patterns.

    `names` are all of the table's columns. Only the `features` among them can be in a view.

    >>> match_views({"radar": ["r*"]}, ["r1", "s1", "r2", "result"], {"r1", "s1", "r2"})
    {'radar': ['r1', 'r2']}
    """
    lookup = ColumnLookup(names, "the table")
    views = {}
    for view, items in choices.items():
        matched = []
        for item in items:
            matched += _matching_columns(view, item, lookup)
        views[view] = [name for name in dict.fromkeys(matched) if name in features]
        if not views[view]:
            quoted = [repr(name) for name in matched]
            held = f", but only {listing(quoted, MOST_NAMED)}" if quoted else ""
            raise InputError(f"the view {view!r} has no feature column{held}; name one that is")
    return views


def _matching_columns(view: str, item: str, lookup: ColumnLookup) -> list[str]:
    """The column of this name, or else those that match it as a pattern."""
    name = lookup.find(item)
    if name is not None:
        return [name]
    if not any(sign in item for sign in WILDCARDS):
        raise unknown_name(f"column of the view {view!r}:", item, lookup.exact)
    pattern = item.replace("[", "[[]")  # a unit in brackets is just text
    matches = [name for name in lookup.exact if fnmatch.fnmatchcase(name, pattern)]
    if not matches:
        columns = listing(list(lookup.exact), MOST_NAMED)
        raise InputError(
            f"the pattern {item!r} of the view {view!r} matches no column; they are {columns}"
        )
    return matches


def presence(features: Features, columns: Columns) -> Array:
    """For each row, whether the view of these columns is present on it."""
    if not features.has_gaps:
        return np.ones(len(features), bool)
    is_gap = np.isnan(features.values.take(columns, axis=1))
    return np.count_nonzero(is_gap, axis=1) < len(columns)


def notes_on_views(
    features: Features, view_columns: Mapping[str, Columns], inputs: Sequence[str]
) -> list[str]:
    """What the user should know: each view's width, its absences, and the columns in none."""
    widths = [f"{view} ({len(columns):,})" for view, columns in view_columns.items()]
    notes = [f"views, with their numbers of features: {listing(widths)}"]
    in_views: set[int] = set()
    for view, columns in view_columns.items():
        in_views.update(columns)
        absent = np.count_nonzero(~presence(features, columns))
        if absent:
            notes.append(
                f"the view {view!r} is absent on {absent:,} row(s), and says nothing there"
            )
    others = [repr(name) for place, name in enumerate(inputs) if place not in in_views]
    if others:
        notes.append(f"{len(others):,} feature(s) are in no view: {listing(others, MOST_NAMED)}")
    return notes
