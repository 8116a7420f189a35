"""Totals, notes and empty rows that stand below a table.

A footer is known by a novel word: one that no other row, and nothing in training, has. A row of
data is then not lost just because its category is "total".
"""

import re
from collections import Counter
from collections.abc import Sequence

from mcs_cli.data.frame import ColumnLookup
from mcs_cli.io.raw_rows import RawRow, is_non_number, is_numeric, is_word
from mcs_cli.io.shape import Shape
from mcs_cli.io.sheet import Expected

TAIL_LINES = 60  # a footer is looked for among a file's last lines
# In a short file the sample includes the footer, so a numeric column may have many words.
WORD_SHARE = 0.5
_TOTAL = re.compile(
    r"(?i)((grand |sub-?)?totals?|sum|summe|gesamt|average|avg|mean|median|合计|总计|平均)\W*"
)


def find_footer(tail: Sequence[RawRow], shape: Shape, expected: Expected | None) -> list[RawRow]:
    """Those of the last rows that are empty, totals or notes. `tail` starts within the data."""
    numeric = _numeric_columns(shape)
    known_words = expected.words if expected else frozenset()
    text_columns = ColumnLookup(expected.text if expected else (), origin="")
    text_places = {place for place, name in enumerate(shape.names) if text_columns.find(name)}
    rows_having: Counter[str] = Counter()
    for row in tail:
        rows_having.update(set(row.cells))

    def is_novel(cell: str, place: int) -> bool:
        """Whether a cell is a word that neither the tail, the sample nor training repeats."""
        if place in text_places:  # where every cell is new
            return False
        if rows_having[cell] > 1 or cell in known_words or not is_word(cell):
            return False
        return place >= len(shape.columns) or shape.columns[place].count(cell) <= 1

    start = len(tail)
    while start > 1:  # the first row is data
        row = tail[start - 1]
        above = tail[start - 2]
        novel = [place for place, cell in enumerate(row.cells) if is_novel(cell, place)]
        is_set_apart = row.line > above.line + 1 or not any(above.cells)
        if not _is_footer_row(row.cells, novel, numeric, is_set_apart):
            break
        start -= 1
    return list(tail[start:])


def _numeric_columns(shape: Shape) -> list[bool]:
    """Whether each of the table's columns holds numbers. Without a sample, none is taken to."""
    numeric = [False] * len(shape.names)
    for place, column in enumerate(shape.columns):
        without_last = column[:-1]  # the last cell may be the footer's
        numeric[place] = is_numeric(without_last or column, WORD_SHARE)
    return numeric


def _is_footer_row(
    cells: list[str], novel: list[int], numeric: list[bool], is_set_apart: bool
) -> bool:
    """Whether a row is empty, a total or a note.

    `novel` holds the places of its novel words, and `numeric` has an entry for each column of the
    table. `is_set_apart` says that the line above the row is blank.
    """
    filled = [place for place, cell in enumerate(cells) if cell]
    if not filled or cells[0].startswith("# "):
        return True
    for place in novel:
        if _TOTAL.fullmatch(cells[place]):
            return True

    width = len(numeric)
    is_lone_word = width > 1 and len(filled) == 1 and novel == filled
    opens_with_phrase = 0 in novel and " " in cells[0]
    if len(cells) < width:
        return is_lone_word or opens_with_phrase

    # A full row with a few words may be data with gaps, so it takes a further sign.
    has_few_words = novel == filled and len(filled) <= width / 2
    if not has_few_words or filled[-1] >= width:
        return False
    return any(numeric[place] for place in filled) or (is_set_apart and opens_with_phrase)


def footer_notes(footer: Sequence[RawRow]) -> list[str]:
    """A note on the rows that were passed over, or no note if all were empty."""
    filled = [row for row in footer if any(row.cells)]
    if not filled:
        return []
    example = ""
    for cell in filled[0].cells:
        if is_non_number(cell):
            example = cell
            break
    return [f"passed over {len(filled)} row(s) below the table ({example!r:.40})"]
