"""Judging columns: which only identify a row, and whether a target holds classes."""

import re

import numpy as np
import pandas as pd

from mcs_cli.data.sheet import Sheet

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


def refuse_continuous(sheet: Sheet, labels: pd.Series) -> None:
    classes = pd.Series(labels.unique())
    numbers = pd.to_numeric(classes.str.replace(",", "."), errors="coerce")
    fractional = numbers.notna().all() and (numbers % 1 != 0).any()
    sparse = len(classes) > len(labels) / 2 or (
        numbers.notna().all() and len(classes) > len(labels) / 4
    )
    if (fractional and (len(classes) > 10 or sparse)) or (sparse and len(classes) > 10):
        kind = "continuous" if numbers.notna().all() else "like an id"
        raise sheet.error(
            f"the target {labels.name!r} looks {kind} ({len(classes):,} values in "
            f"{len(labels):,} rows); name the class column with `target`, "
            "or list this one under `nominal` if these are its classes"
        )
