"""Where a table starts among a file's rows: below its titles, with or without a header."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mcs_cli.core.advice import overridden_by
from mcs_cli.core.errors import InputError
from mcs_cli.core.words import listing
from mcs_cli.data.source import Format
from mcs_cli.io import header_row
from mcs_cli.io.raw_rows import RawRow, SampleColumn, columns_of, usual_width
from mcs_cli.io.sheet import Expected, distinct_names
from mcs_cli.io.subheadings import count_subheadings
from mcs_cli.io.title_rows import count_titles

# The shape is guessed from a file's first rows: at most this many, and fewer if they are wide.
SAMPLE_ROWS = 1000
SAMPLE_CELLS = 10_000
MOST_RENAMED = 4  # that a note lists
_PAST_THE_END = 2**62  # the first line of data in a file that has none


@dataclass(frozen=True)
class Shape:
    """A table's column names, and the lines of its header and its first row of data."""

    names: list[str]
    header_line: int  # 0 without a header
    first_line: int
    columns: list[SampleColumn]  # a sample of the data; none if the sample has no whole row
    notes: list[str] = field(default_factory=list)  # what was guessed
    subheadings: list[list[str]] = field(default_factory=list)  # the header's further rows


class _Top(NamedTuple):
    """Where a table starts, and how many columns it has."""

    titles: int  # the rows above it
    width: int
    is_known_header: bool = False


def find_shape(sample: list[RawRow], form: Format, expected: Expected | None) -> Shape:
    """Work out a table's shape from the first rows of its file.

    The user's settings in `form` come first, then what training leads us to expect, and last the
    rows' own look.
    """
    rows = [row for row in sample if any(row.cells)]  # an empty one is no title and no header
    if not rows:
        raise InputError("it holds no rows; check the file")

    titles, width, is_known_header = _find_top(rows, form, expected)
    notes = []
    if titles:
        notes.append(f"skipped {titles} title row(s)" + overridden_by("skip"))

    top = rows[titles]
    below = rows[titles + 1 :]
    if is_known_header or _has_header(top, columns_of(below, width), form, expected):
        is_dataset = form.is_of_dataset or expected is not None
        subheadings = count_subheadings(below, width, form, expected)
        shape = _shape_below_header(rows[titles:], subheadings, width, sample)
        names = distinct_names(shape.names)
        notes += shape.notes + _notes_on_repeats(shape, names, are_allowed=is_dataset)
        return replace(shape, names=names, notes=notes)

    if form.header is None and expected is None:
        notes.append("found no header, so columns are named 1, 2, ..." + overridden_by("header"))
    names = [str(number) for number in range(1, width + 1)]
    first_line = top.line if titles else sample[0].line  # rows of gaps above it are data too
    return Shape(names, 0, first_line, columns_of(rows[titles:], width), notes)


def _find_top(rows: list[RawRow], form: Format, expected: Expected | None) -> _Top:
    """The table's top row: training's header if that is there, or the first below any titles."""
    if expected is not None and form.header is not False:
        position = header_row.find_training_header(rows, expected)
        if position is not None:
            # If the header has the more names, the short rows are refused later, each by its line.
            named = [number for number, cell in enumerate(rows[position].cells, start=1) if cell]
            width = max(usual_width(rows[position:]), named[-1])
            return _Top(position, width, is_known_header=True)

    width = usual_width(rows)
    if form.skip is not None:
        return _Top(0, width)
    return _Top(count_titles(rows, width, every_row_counts=expected is not None), width)


def _shape_below_header(
    rows: list[RawRow], subheading_count: int, width: int, sample: list[RawRow]
) -> Shape:
    """The shape of a table whose `rows` are its header, the header's further rows, and its data."""
    header = rows[0]
    subheadings = [row.cells for row in rows[1 : subheading_count + 1]]
    columns = columns_of(rows[subheading_count + 1 :], width)
    names = header_row.column_names(header, subheadings, width, columns)
    first_line = _line_after(rows[subheading_count], sample)
    notes = []
    if subheadings:
        notes.append(f"passed over {subheading_count} further row(s) of the header")
    return Shape(names, header.line, first_line, columns, notes, subheadings)


def _notes_on_repeats(shape: Shape, numbered: list[str], are_allowed: bool) -> list[str]:
    """A note on the names that got a number, if any. Elsewhere a name stands for one thing."""
    renamed = [repr(new) for old, new in zip(shape.names, numbered, strict=True) if new != old]
    if not renamed:
        return []
    if not are_allowed:
        name, _ = Counter(shape.names).most_common(1)[0]
        raise InputError(f"line {shape.header_line} names the column {name!r} twice; rename one")
    return [f"numbered the names that come again: {listing(renamed, MOST_RENAMED)}"]


def _has_header(
    top: RawRow, columns_below: list[SampleColumn], form: Format, expected: Expected | None
) -> bool:
    """Whether the table's top row is its header."""
    if form.header is not None:
        return form.header
    if expected is not None and header_row.looks_like_training_data(top.cells, expected):
        return False
    return header_row.looks_like_header(top.cells, columns_below)


def _line_after(header: RawRow, sample: list[RawRow]) -> int:
    """The line of the row that follows the header, even if all its cells are empty."""
    for row in sample:
        if row.line > header.line:
            return row.line
    return _PAST_THE_END
