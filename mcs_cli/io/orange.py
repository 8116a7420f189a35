"""Orange's .tab files, whose second and third rows give each column's type and role."""

from pathlib import Path

from mcs_cli.data.frame import FormatDeclarations
from mcs_cli.io.raw_rows import RawRow

NAMES_LINE = 1
TYPES_LINE = 2
FLAGS_LINE = 3

_NOMINAL_TYPES = {"d", "discrete"}
_OTHER_TYPES = {"", "c", "continuous", "s", "string", "t", "time", "text"}
_TARGET_FLAGS = {"class", "c"}
_UNUSED_FLAGS = {"meta", "m", "ignore", "i"}
_WEIGHT_FLAGS = {"weight", "w"}
_FLAGS = _TARGET_FLAGS | _UNUSED_FLAGS | _WEIGHT_FLAGS


def split_orange_header(
    path: Path, sample: list[RawRow]
) -> tuple[list[RawRow], FormatDeclarations]:
    """The rows without those of types and flags, and what those two declare.

    Any file that is not Orange's is left as it is, and declares nothing.
    """
    cells_on = {row.line: row.cells for row in sample[:FLAGS_LINE]}
    names = cells_on.get(NAMES_LINE, [])
    types = cells_on.get(TYPES_LINE, [])
    if ".tab" not in path.suffixes or not any(types):
        return sample, FormatDeclarations()
    flags = [_flags_in(cell) for cell in cells_on.get(FLAGS_LINE, [])]
    are_types = all(_is_nominal(kind) or kind in _OTHER_TYPES for kind in types)
    are_flags = all(column_flags <= _FLAGS for column_flags in flags)
    if not are_types or not are_flags:
        return sample, FormatDeclarations()

    other_rows = [row for row in sample if row.line not in (TYPES_LINE, FLAGS_LINE)]
    return other_rows, _declarations(names, types, flags)


def _declarations(names: list[str], types: list[str], flags: list[set[str]]) -> FormatDeclarations:
    """What the columns' types and flags declare. The first target and the first weight count."""
    nominal = set()
    for name, kind in zip(names, types, strict=False):
        if _is_nominal(kind):
            nominal.add(name)

    target = None
    weight = None
    unused = set()
    for name, column_flags in zip(names, flags, strict=False):
        if target is None and column_flags & _TARGET_FLAGS:
            target = name
        if weight is None and column_flags & _WEIGHT_FLAGS:
            weight = name
        if column_flags & _UNUSED_FLAGS:
            unused.add(name)
    return FormatDeclarations(target, frozenset(nominal), frozenset(unused), weight)


def _is_nominal(kind: str) -> bool:
    """Whether a type is the nominal one, by its name or as a list of values with spaces between."""
    return kind in _NOMINAL_TYPES or " " in kind


def _flags_in(cell: str) -> set[str]:
    """A column's flags, without the user's annotations of the form key=value."""
    return {word for word in cell.split() if "=" not in word}
