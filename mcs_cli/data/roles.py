"""Judging columns: which only identify a row, and whether a target holds classes."""

import re

import numpy as np
import pandas as pd

from mcs_cli.io.sheet import Sheet

_ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|idx|index|uuid|key)"
    r"|(row|case|sample|record|serial)?[ _.-]?(no\.?|nr|number)"
    r"|row|rowid|#|unnamed.*|编号|序号)|.*[a-z](Id|ID)|(?i:id[ _.-].*)"
)


def is_identifier(column: pd.Series) -> bool:
    """Files are often sorted by class, so a running number would give the label away."""
    cells = column.dropna()
    distinct, named = cells.nunique(), bool(_ID_NAME.fullmatch(str(column.name)))
    if distinct < 5 or distinct <= len(cells) / 2:
        return False
    if column.dtype.kind != "f":
        return named or (distinct >= 20 and distinct > 0.8 * len(cells))
    if (cells % 1 != 0).any():
        return False
    ordered = cells.is_monotonic_increasing or cells.is_monotonic_decreasing
    counts_rows = np.ptp(cells.to_numpy()) < 1.1 * len(cells)
    return named or (distinct == len(cells) >= 20 and (ordered or counts_rows))


def check_target(sheet: Sheet, labels: pd.Series, declared_nominal: bool) -> None:
    classes = pd.Series(labels.unique())
    likely = likely_target(sheet, str(labels.name))
    remedy = "name the class column with `target`" + (f" ({likely!r}?)" if likely else "")
    if len(classes) < 2:
        raise sheet.error(
            f"the target {labels.name!r} has the single class {classes[0]!r}; {remedy}"
        )
    numbers = pd.to_numeric(classes.str.replace(",", "."), errors="coerce")
    numeric = numbers.notna().all()
    fractional = numeric and (numbers % 1 != 0).any()
    sparse = len(classes) > len(labels) / (4 if numeric else 2)
    if not declared_nominal and sum([fractional, sparse, len(classes) > 10]) >= 2:
        raise sheet.error(
            f"the target {labels.name!r} looks {'continuous' if numeric else 'like an id'} "
            f"({len(classes):,} values in {len(labels):,} rows); {remedy}, "
            "or list this one under `nominal` if these are its classes"
        )


def likely_target(sheet: Sheet, target: str) -> str | None:
    """Another column whose name suggests that it holds the classes."""
    found = [name for name in map(sheet.find, ("class", "label", "target")) if name]
    return found[0] if found and target not in found else None
