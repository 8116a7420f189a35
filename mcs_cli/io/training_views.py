"""A training table with its views' files as further columns, none of which repeats the labels."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from mcs_cli.data import targets
from mcs_cli.data.frame import Cells, ColumnLookup
from mcs_cli.data.source import DataSource
from mcs_cli.io.sheet import Sheet, is_unnamed
from mcs_cli.io.view_files import (
    JoinedView,
    agreement,
    join_view,
    open_view,
    prefixed,
    with_columns,
)

GLANCE = 100  # rows, in which nearly every column shows that it is not the labels


def with_view_files(main: Sheet, source: DataSource, files: Mapping[str, Path]) -> Sheet:
    """The joined table. It declares the main table's target, and each of these views' columns."""
    target = _main_target(main, source)
    labels = main.read([target]).columns[target]
    # A view's file may repeat these, and they are no features there either.
    roles = [target, source.group, source.time, source.weight, source.folds]
    role_lookup = ColumnLookup([name for name in roles if name in main.names], main.path)

    views: dict[str, list[str]] = {}
    joined = []
    for name, path in files.items():
        if path.resolve() == main.path.resolve():
            views[name] = list(main.names)
            continue
        view = join_view(name, open_view(path, source), main, source.nominal + source.text)
        joined.append(_without_repeats(view, target, labels, role_lookup))

    times_used = Counter(main.names)
    for view in joined:
        times_used.update(list(view.columns))
    columns: dict[str, Cells] = {}
    notes = []
    nominal = set(main.declared.nominal)
    features = set(main.declared.features)
    for view in joined:
        new_names = _names_in_joined_table(view, times_used, source.drop)
        for own, new in new_names.items():
            columns[new] = view.columns[own]
            if own in view.sheet.declared.nominal:
                nominal.add(new)
            if own in view.sheet.declared.features:
                features.add(new)
        views[view.name] = list(new_names.values())
        notes += view.notes

    declared = replace(
        main.declared,
        target=target,
        nominal=frozenset(nominal),
        features=frozenset(features),
        views={**main.declared.views, **views},
    )
    return replace(with_columns(main, columns, notes), declared=declared)


def _main_target(main: Sheet, source: DataSource) -> str:
    """The label column, which is settled before any view's columns follow it."""
    named = source.target or main.declared.target
    if named:
        return main.lookup().require(named)
    others = {*source.drop, source.group, source.time, source.weight, source.folds}
    candidates = [name for name in main.names if name not in others]
    if len(candidates) > 1:
        candidates = [name for name in candidates if not is_unnamed(name)] or candidates
    if len(candidates) < 2:
        return (candidates or main.names)[-1]
    return targets.default_target(main.read(candidates[-1:]), candidates, main.declared.nominal)


def _without_repeats(
    view: JoinedView, target: str, labels: Cells, roles: ColumnLookup
) -> JoinedView:
    """The view without the labels, under any name, and without the columns of other roles."""
    columns = {}
    notes = list(view.notes)
    for name, cells in view.columns.items():
        if roles.find(name) == target and view.sheet.has_header:
            _require_same_labels(view, name, labels)
        elif _repeats_labels(cells, labels):
            notes.append(f"left out {name!r} of {view.sheet.path.name}, which repeats the labels")
        elif not view.sheet.has_header or not roles.find(name):
            columns[name] = cells
    return replace(view, columns=columns, notes=notes)


def _require_same_labels(view: JoinedView, name: str, labels: Cells) -> None:
    differing = np.count_nonzero(~agreement(view.columns[name], labels))
    if differing:
        raise view.sheet.error(
            f"its {name!r} differs from the labels on {differing:,} row(s), so the rows may not "
            "line up; give the files the same ids or order, or remove that column"
        )


def _repeats_labels(cells: Cells, labels: Cells) -> bool:
    first_rows = np.arange(min(GLANCE, len(labels)))
    if not agreement(cells[first_rows], labels[first_rows]).all():
        return False
    agrees = agreement(cells, labels)
    return bool(len(agrees) and agrees.all())


def _names_in_joined_table(
    view: JoinedView, times_used: Counter[str], dropped: Collection[str]
) -> dict[str, str]:
    """What each column is called. All are prefixed if any is a mere number, or in another file."""
    has_clash = any(times_used[name] > 1 for name in view.columns)
    if view.sheet.has_header and not has_clash:
        return {name: name for name in view.columns}
    return {name: prefixed(view.name, name) for name in view.columns if name not in dropped}
