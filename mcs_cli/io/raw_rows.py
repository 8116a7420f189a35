"""A file's rows as text, before it is known which are titles, the header, data or a footer.

Layout is guessed mostly from one contrast: a header or a note has words where data has numbers.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from mcs_cli.data.dates import looks_like_date
from mcs_cli.data.numbers import parse_number
from mcs_cli.data.spelling import MISSING_NUMBER

JUDGED_CELLS = 100  # of a column, enough to tell whether it is numeric
STRAY_WORD_SHARE = 0.2  # a column with fewer words than this is numeric
ROWS_PER_VALUE = 5  # a column with at least so many rows for each value holds categories


class RawRow(NamedTuple):
    """A row's stripped cells, and where it stands in its file."""

    line: int  # on which it starts, from 1
    cells: list[str]


SampleColumn = tuple[str, ...]  # one column's cells in some rows


def is_non_number(cell: str) -> bool:
    """Whether a cell is filled with something other than a number: a word or a date."""
    return cell not in MISSING_NUMBER and not parse_number(cell)


def is_word(cell: str) -> bool:
    """Whether a cell is filled with something that is neither a number nor a date."""
    return is_non_number(cell) and not looks_like_date(cell)


def is_numeric(column: Sequence[str], word_share: float = STRAY_WORD_SHARE) -> bool:
    """Whether a column holds numbers or dates, with words in under `word_share` of its cells."""
    filled = [cell for cell in column[:JUDGED_CELLS] if cell not in MISSING_NUMBER]
    words = [cell for cell in filled if is_word(cell)]
    return len(words) < word_share * len(filled)


def has_few_values(column: SampleColumn) -> bool:
    """Whether a column's values repeat as categories do."""
    return len(set(column)) <= len(column) / ROWS_PER_VALUE


def has_words_above_numbers(cells: list[str], numeric: list[bool]) -> bool:
    """Whether most of a row's cells in the `numeric` columns are words, as a header's are."""
    above_numbers = [cell for cell in compress(cells, numeric) if cell]
    words = [cell for cell in above_numbers if is_word(cell)]
    return len(words) > len(above_numbers) / 2


def count_filled(cells: Sequence[object]) -> int:
    """How many of a row's cells hold something."""
    return len(cells) - cells.count("")


def usual_width(rows: Sequence[RawRow]) -> int:
    """The commonest number of cells. A tie goes to the later rows, as titles come first."""
    widths = Counter(len(row.cells) for row in reversed(rows))
    width, _ = widths.most_common(1)[0]
    return width


def columns_of(rows: Sequence[RawRow], width: int) -> list[SampleColumn]:
    """The columns of those rows that have `width` cells. Without such rows there are none."""
    whole_rows = []
    for row in rows:
        if len(row.cells) == width:
            whole_rows.append(row.cells)
    return list(zip(*whole_rows, strict=True))
