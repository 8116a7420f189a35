"""Titles, comments and other rows that stand above a table's header."""

from itertools import compress, pairwise

from mcs_cli.data.numbers import parse_number
from mcs_cli.io.raw_rows import (
    JUDGED_CELLS,
    RawRow,
    columns_of,
    count_filled,
    has_words_above_numbers,
    is_numeric,
    is_word,
)
from mcs_cli.io.subheadings import is_marked_by_survey_tool, is_unlike_data, likeness_to_columns

MOST_TITLES = 20  # a table is looked for among this many rows


def count_titles(rows: list[RawRow], width: int, every_row_counts: bool) -> int:
    """How many of the first rows are neither the header nor data. If all seem so, none is.

    `every_row_counts` is for a file to predict on, where even a nearly empty row needs an answer.
    """
    # The second half of the sample is surely data, and shows what data looks like.
    body = rows[len(rows) // 2 :][:JUDGED_CELLS]
    columns = columns_of(body, width)
    numeric = [is_numeric(column) for column in columns]
    used_columns = [column for column in columns if any(column)]

    candidates = rows[: MOST_TITLES + 1]  # the last is only looked at as the row that follows
    for count, (row, following) in enumerate(pairwise(candidates)):
        if _looks_like_data(row.cells, width, numeric, every_row_counts):
            return count
        if width == 2 and len(row.cells) == 2 and not row.cells[0]:
            return count  # the header of a pandas Series, whose index has no name
        if is_marked_by_survey_tool(following.cells):
            return count
        is_title = (
            _is_comment(row.cells, width)
            or _is_mostly_empty(row.cells, width, len(used_columns))
            or _is_set_apart(row, following, numeric)
            or _has_fuller_header_below(rows[count:], width)
        )
        if not is_title:
            return count
    return 0


def _looks_like_data(
    cells: list[str], width: int, numeric: list[bool], every_row_counts: bool
) -> bool:
    """Whether a row may be data, though it has gaps or too few cells."""
    in_numeric_columns = compress(cells, numeric)
    if cells[0].startswith("#") or any(map(is_word, in_numeric_columns)):
        return False
    filled = [cell for cell in cells if cell]
    if len(filled) > 1 and any(numeric):
        return True  # even if it is ragged: it must then be refused, and not skipped
    if len(cells) != width:
        return False
    return every_row_counts or any(parse_number(cell) for cell in filled)


def _is_comment(cells: list[str], width: int) -> bool:
    """Whether a row is a comment. One as wide as the table may be a header that starts with #."""
    return cells[0].startswith("#") and len(cells) != width


def _is_mostly_empty(cells: list[str], width: int, used_width: int) -> bool:
    """Whether a row fills at most half of `used_width`, the columns that the data fills."""
    filled = [cell for cell in cells if cell]
    # A full row that starts with a gap and has several names is a header above an index.
    may_be_header = len(cells) == width and not cells[0] and len(filled) > 1
    return len(filled) <= used_width / 2 and not may_be_header


def _has_fuller_header_below(rows: list[RawRow], width: int) -> bool:
    """Whether the first row is a note: before any data comes a row that fills more cells."""
    filled = count_filled(rows[0].cells)
    if filled >= width:
        return False
    for position, row in enumerate(rows[1:MOST_TITLES], start=1):
        below = rows[position + 1 :]
        if any(likeness_to_columns(row.cells, below, width)):
            return False
        if count_filled(row.cells) > filled and is_unlike_data(row.cells, below, width):
            return True
    return False


def _is_set_apart(row: RawRow, following: RawRow, numeric: list[bool]) -> bool:
    """Whether a blank line parts a row from a header below it."""
    has_blank_below = following.line > row.line + 1
    return has_blank_below and has_words_above_numbers(following.cells, numeric)
