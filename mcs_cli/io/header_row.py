"""Whether a table's top row is a header, and the column names that a header gives."""

import re

from mcs_cli.core.advice import Choice, advise
from mcs_cli.core.errors import InputError
from mcs_cli.data.frame import UNNAMED, ColumnLookup
from mcs_cli.data.numbers import parse_number
from mcs_cli.data.roles import ID_NAME
from mcs_cli.io.raw_rows import (
    RawRow,
    SampleColumn,
    has_few_values,
    has_words_above_numbers,
    is_non_number,
    is_numeric,
    is_word,
)
from mcs_cli.io.sheet import Expected, distinct_names
from mcs_cli.io.title_rows import MOST_TITLES

JUDGED_FRACTIONS = 20  # cells that show a column to be one of probabilities

_FRACTION = re.compile(r"0[.,]\d+")
_UNSIGNED_NUMBER = re.compile(r"\d+(\.\d+)?")


def find_training_header(rows: list[RawRow], expected: Expected) -> int | None:
    """The position of the row that holds training's column names, whatever they look like."""
    if expected.header[:2] == ["1", "2"]:  # training had no header, so data could match its names
        return None
    for position, row in enumerate(rows[: expected.skipped + MOST_TITLES]):
        lookup = ColumnLookup(distinct_names(row.cells), origin="")
        present = [name for name in expected.names if lookup.find(name)]
        if len(present) == len(expected.names):
            return position
        # With some names lacking, those that are numbers may have matched data by chance.
        non_numbers = [name for name in present if is_non_number(name)]
        if len(non_numbers) > len(expected.names) / 2:
            return position
    return None


def looks_like_training_data(cells: list[str], expected: Expected) -> bool:
    """Whether most of a row is numbers, dates, gaps or words that training's rows had."""
    new_words = 0
    for cell in cells:
        if is_word(cell) and cell not in expected.words:
            new_words += 1
    return new_words < len(cells) / 2


def looks_like_header(top: list[str], columns: list[SampleColumn]) -> bool:
    """Whether the top row names the columns, judged by the sample of `columns` below it."""
    if not columns or len(top) != len(columns):  # there is nothing to compare it with
        return not any(parse_number(cell) for cell in top)

    numeric = [is_numeric(column) for column in columns]
    if has_words_above_numbers(top, numeric):
        return True
    if not top[0] and len(top) == 2 and _are_row_names(columns[0]):
        return True  # a pandas Series, which may be named by a number
    if _names_id_column(top[0], columns[0], numeric[0]):
        return True
    if _are_classes_above_probabilities(top, columns):
        return True
    beside_index = numeric if top[0] else numeric[1:]  # R and pandas give an index no name
    if not any(beside_index):
        return not _has_category_of_its_column(top, columns)

    # What remains is numbers above numbers, which is data unless they look like names.
    if _stands_out_from_labels(top[-1], columns[-1]):
        are_wavelengths = len(set(top)) == len(top) and _are_rising_numbers(top[:-1])
        return numeric[-1] or are_wavelengths
    return _are_default_names(top)


def _are_row_names(column: SampleColumn) -> bool:
    """Whether a column could be an index: all distinct, and none of them a fraction or a gap."""
    if len(set(column)) < len(column):
        return False
    return all(cell.isdigit() or is_non_number(cell) for cell in column)


def _names_id_column(cell: str, column: SampleColumn, column_is_numeric: bool) -> bool:
    """Whether a cell is a name such as "id", and not itself an id such as "id_1"."""
    if not is_non_number(cell) or not ID_NAME.fullmatch(cell) or cell in column:
        return False
    return column_is_numeric or not re.search(r"\d", cell)


def _are_classes_above_probabilities(top: list[str], columns: list[SampleColumn]) -> bool:
    """Whether distinct whole numbers stand above nothing but fractions, such as 0.25."""
    if len(set(top)) < len(top) or not all(cell.isdecimal() for cell in top):
        return False
    for column in columns:
        for cell in column[:JUDGED_FRACTIONS]:
            if not _FRACTION.fullmatch(cell):
                return False
    return True


def _has_category_of_its_column(top: list[str], columns: list[SampleColumn]) -> bool:
    """Whether a cell of the top row comes again below, in a column whose values repeat."""
    for cell, column in zip(top, columns, strict=True):
        mostly_repeats = len(set(column)) < len(column) / 2
        if mostly_repeats and cell in column:
            return True
    return False


def _stands_out_from_labels(cell: str, column: SampleColumn) -> bool:
    """Whether a cell is a word above a column of labels, and is none of those labels."""
    could_be_labels = len(set(column)) <= 2 or has_few_values(column)
    return could_be_labels and is_non_number(cell) and cell not in column


def _are_rising_numbers(cells: list[str]) -> bool:
    """Whether the cells are several numbers in order, as a spectrum's wavelengths are."""
    if len(cells) < 2 or not all(map(_UNSIGNED_NUMBER.fullmatch, cells)):
        return False
    return sorted(cells, key=float) == cells


def _are_default_names(top: list[str]) -> bool:
    """Whether a row is pandas' 0, 1, 2, ..., with or without an empty name for the index."""
    if len(top) <= 2:  # 0, 1 may well be data
        return False
    filled = [cell for cell in top if cell]
    positions = [str(position) for position in range(len(top))]
    return filled in (positions, positions[:-1])


def column_names(
    header: RawRow, subheadings: list[list[str]], width: int, columns: list[SampleColumn]
) -> list[str]:
    """The name of each of the table's columns. A header that does not fit is refused."""
    cells = header.cells
    if len(cells) == width - 1 and columns:
        if not any(columns[-1]):
            cells = [*cells, ""]  # the rows end in a separator
        elif _are_row_names(columns[0]):
            cells = ["", *cells]  # R writes no name above them
    if len(cells) < width or any(cells[width:]):
        remedy = advise(Choice("separator"), Choice("skip"), otherwise="mend it")
        raise InputError(
            f"the header on line {header.line} has {len(cells)} cells, but the rows have {width}; "
            f"{remedy}"
        )

    names = [" ".join(cell.split()) for cell in cells[:width]]
    for subheading in subheadings:  # below a heading that spans columns, it names all but the first
        for place, cell in enumerate(subheading[:width]):
            names[place] = names[place] or " ".join(cell.split())
    return [name or f"{UNNAMED}{number}" for number, name in enumerate(names, start=1)]
