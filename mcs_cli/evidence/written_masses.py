"""Reading and checking the sets and the numbers that a user writes into a `MassFunction`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from mcs_cli.core.arrays import Array, row_sums
from mcs_cli.core.errors import unknown_name
from mcs_cli.data.spelling import classes_in
from mcs_cli.evidence.default_frame import MassError, default_frame
from mcs_cli.evidence.masses import Masses, bitmask, full_frame, merge_repeated_sets

Class = str | int  # a name or a position
Focal = Class | Iterable[Class]  # a set of classes, such as "A|C", ("A", "C") or (0, 2)

ROUNDING = 1e-6  # how far a mass may be below 0, or a sum from 1; float32 stays within it


def read_frame(masses: Mapping[Any, object], frame: Iterable[Class] | None) -> list[str]:
    """The frame that is given; or else the default one; or else the classes that the sets name."""
    if frame is not None:
        return [_class_name(written, frame=()) for written in frame]
    default = list(default_frame())
    if default and has_rows(masses):
        return default
    named: set[str] = set()
    for focal in masses:
        named.update(_class_names(focal, default) or [])
    if default and named.issubset(default):
        return default
    return sorted(named)


def has_rows(masses: Mapping[Any, Any]) -> bool:
    """Whether any mass is more than one number."""
    return any(isinstance(mass, list | tuple) or np.ndim(mass) > 0 for mass in masses.values())


def read_masses(masses: Mapping[Any, object], frame: Sequence[str], may_add_whole: bool) -> Masses:
    """The written masses, checked and with each row scaled to sum to exactly 1.

    If `may_add_whole`, the mass of "*" is added to that of a set which lists every class. Code that
    writes all pairs and "*" then works on two classes too.
    """
    if not masses:
        raise MassError('a mass function needs some set; write ignorance as {"*": 1}')
    values = _as_table(masses)
    sets = []
    columns = []
    listed_sets = set()
    for column, focal in enumerate(masses):
        focal_set = read_set(focal, frame)
        _check_mass(focal, focal_set, values[:, column])
        if focal_set == 0:
            continue
        is_whole = _class_names(focal, frame) is None
        if not (is_whole and may_add_whole):
            if focal_set in listed_sets:
                raise MassError(_repeated_set(focal, focal_set, frame))
            listed_sets.add(focal_set)
        sets.append(focal_set)
        columns.append(column)

    values = values.take(columns, axis=1).clip(0)
    totals = row_sums(values)
    require_unit_sums(totals[:, 0], may_be_zero=has_rows(masses) and bool(sets))
    return merge_repeated_sets(sets, values / np.where(totals > 0, totals, 1), len(frame))


def require_unit_sums(totals: Array, may_be_zero: bool) -> None:
    """Refuse rows whose masses do not sum to 1. Dempster's rule gives total conflict a sum of 0."""
    is_wrong = abs(totals - 1) > ROUNDING
    if may_be_zero:
        is_wrong &= totals != 0
    if is_wrong.any():
        raise MassError(
            f"masses must sum to 1, not {totals[is_wrong][0]:.7g}{_row_count(is_wrong)}; "
            'divide them by their sum, or give the rest to "*"'
        )


def read_set(focal: Focal, frame: Sequence[str]) -> int:
    """The bitmask of a written set."""
    names = _class_names(focal, frame)
    if names is None:
        return full_frame(len(frame))
    return bitmask(position_in(frame, name) for name in names)


def position_in(frame: Sequence[str], name: str) -> int:
    """The position of a named class, which must be in the frame."""
    if name not in frame:
        raise MassError(str(unknown_name("class", name, frame)))
    return frame.index(name)


def _class_names(focal: Focal, frame: Sequence[str]) -> list[str] | None:
    """The classes that a written set names, or None if it stands for all classes."""
    if not isinstance(focal, Iterable):
        return [_class_name(focal, frame)]
    if not isinstance(focal, str):
        return [_class_name(written, frame) for written in focal]

    # A class's name may hold "|", "*" or a comma, so the frame's own names are tried first.
    if focal in frame:
        return [focal]
    parts = focal.split("|")
    if all(part in frame for part in parts):
        return parts
    if focal == "∅":
        return []
    return classes_in(focal)


def _class_name(written: object, frame: Sequence[str]) -> str:
    """The name of a class that is written by its name or by its position.

    In a member or a rule a whole number is a position, as it is in their other inputs. Elsewhere
    it is a name if the frame's names are numbers too.
    """
    if isinstance(written, bool) or not isinstance(written, int | np.integer):
        return str(written)
    classes = default_frame()
    if not classes:
        if all(name.lstrip("-").isdigit() for name in frame):
            return str(written)
        classes = frame
    if not 0 <= written < len(classes):
        raise MassError(
            f"no class has the position {written}; count from 0 to {len(classes) - 1}, "
            "or write a class's name in quotes"
        )
    return classes[int(written)]


def _as_table(masses: Mapping[Any, object]) -> Array:
    """The masses as (row, set). A lone number stands for every row."""
    columns = []
    for focal, mass in masses.items():
        remedy = "give a number, or a flat array with one for each row"
        try:
            column = np.asarray(mass, float)
        except (TypeError, ValueError):
            raise MassError(f"the mass of {_shown(focal)} is not numeric; {remedy}") from None
        if column.ndim > 1:
            raise MassError(f"the mass of {_shown(focal)} has the shape {column.shape}; {remedy}")
        columns.append(column)
    common_length([len(column) for column in columns if column.ndim == 1])
    return np.column_stack(np.broadcast_arrays(*columns))


def common_length(lengths: Sequence[int]) -> int:
    """The number of rows of some arrays of masses, which must all have it. Without any it is 1."""
    if len(set(lengths)) > 1:
        raise MassError(
            f"some masses have {min(lengths):,} rows and others {max(lengths):,}; "
            "give each a number for every row"
        )
    return max(lengths, default=1)


def _check_mass(focal: Focal, focal_set: int, by_row: Array) -> None:
    """Refuse one set's masses if any is not finite, is negative or lies on the empty set."""
    is_undefined = ~np.isfinite(by_row)
    if is_undefined.any():
        raise MassError(
            f"the mass of {_shown(focal)} is NaN or infinite{_row_count(is_undefined)}; "
            "look for a division by 0"
        )
    is_negative = by_row < -ROUNDING
    if is_negative.any():
        raise MassError(
            f"the mass of {_shown(focal)} is negative{_row_count(is_negative)}, "
            f"down to {by_row.min():.3g}; keep masses from 0 to 1"
        )
    if focal_set == 0 and (by_row > ROUNDING).any():
        raise MassError(
            'the empty set has mass; move it to other sets or to "*", or drop it and '
            "divide the rest by their sum"
        )


def _repeated_set(focal: Focal, focal_set: int, frame: Sequence[str]) -> str:
    """The message for a set that is written in two ways."""
    message = f"the set {_shown(focal)} is given twice; add its masses together"
    if focal_set == full_frame(len(frame)):
        message += ", or give a `frame` if there are more classes"
    return message


def _shown(focal: Focal) -> str:
    """A set much as it was written, without the names of NumPy's types."""
    if isinstance(focal, str):
        return focal
    if not isinstance(focal, Iterable):
        return f"{{{focal}}}"
    return "{" + ", ".join(map(str, focal)) + "}"


def _row_count(is_faulty: Array) -> str:
    """Words for how many rows have a fault, if there are several rows."""
    if len(is_faulty) == 1:
        return ""
    return f" in {is_faulty.sum():,} of {len(is_faulty):,} rows"
