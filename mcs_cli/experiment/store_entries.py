"""The shapes of what the store keeps of a trial, which is also what a worker sends back."""

from typing import NotRequired, TypedDict

from mcs_cli.core.arrays import Array, JsonDict
from mcs_cli.evidence.masses import Masses


class MemberEntry(TypedDict):
    """One member's outputs, on the test rows or out of fold."""

    values: Array
    sets: list[int] | None  # the focal sets, if the values are masses
    weight: float | Array  # out of fold, perhaps one for each row
    fit_seconds: float
    # Only with the outputs on the test rows:
    seconds: NotRequired[float]  # of predicting them
    bytes: NotRequired[int]
    tuned: NotRequired[list[str]]  # the options that tuning chose, in words


class StoreEntry(TypedDict):
    """What every entry of the store has."""

    warnings: list[str]
    reads: dict[str, str]  # the files that users' code read, each with its digest


class PoolEntry(StoreEntry):
    """The outputs of a pool's first members, from which any method on that pool can start."""

    members: list[MemberEntry]


class MethodEntry(StoreEntry):
    """A method's decision on one split's test rows."""

    labels: Array
    scores: Array
    sets: Array | None
    costs: dict[str, float]  # by the name of their metric
    details: JsonDict  # these go into the method's record as they are


def member_entry(output: Array | Masses, weight: float | Array, fit_seconds: float) -> MemberEntry:
    """A member's output as plain data."""
    if isinstance(output, Masses):
        sets = list(output.sets)
        return MemberEntry(values=output.values, sets=sets, weight=weight, fit_seconds=fit_seconds)
    return MemberEntry(values=output, sets=None, weight=weight, fit_seconds=fit_seconds)


def member_output(entry: MemberEntry, classes: int) -> Array | Masses:
    """The output that `member_entry` was given."""
    if entry["sets"] is None:
        return entry["values"]
    return Masses(tuple(entry["sets"]), entry["values"], classes)
