"""Further rows of a header, between the columns' names and the data: questions, or units."""

import re

from mcs_cli.data.source import Format
from mcs_cli.data.spelling import MISSING_NUMBER
from mcs_cli.io.raw_rows import (
    RawRow,
    columns_of,
    count_filled,
    has_few_values,
    is_numeric,
    is_word,
)
from mcs_cli.io.sheet import Expected

MOST_SUBHEADINGS = 3
FEWEST_SIGNS = 2  # cells; one alone may be a slip in a row of data

_QUALTRICS_ID = '{"ImportId"'  # opens each cell of the last row of Qualtrics' header
_SURVEYMONKEY_WORDS = ("Response", "Open-Ended Response")
_UNIT = re.compile(r"-+|\(\D+\d?\)|\[\D+\d?\]")  # in brackets, or a dash for none


def count_subheadings(
    rows: list[RawRow], width: int, form: Format, expected: Expected | None
) -> int:
    """How many of the rows below a header belong to it.

    Only in a training file is it enough that a row is unlike the others. Elsewhere an odd row needs
    an answer, so it must be marked as a subheading, or be one that training had.
    """
    count = 0
    for position, row in enumerate(rows[:MOST_SUBHEADINGS]):
        if is_marked_by_survey_tool(row.cells):
            count = position + 1
        elif count < position:  # a row of data has come, unless a mark further down says otherwise
            continue
        elif _holds_units(row.cells) and not _holds_units(rows[-1].cells):  # data may look so too
            count += 1
        elif expected is not None:
            count += _repeats_a_subheading(row.cells, expected)
        elif form.is_of_dataset:
            count += is_unlike_data(row.cells, rows[position + 1 :], width)
    return count


def _holds_units(cells: list[str]) -> bool:
    """Whether a row has only units. Single dashes in every cell may be a row of gaps."""
    return set(cells) != {"-"} and all(_UNIT.fullmatch(cell) for cell in cells if cell)


def _repeats_a_subheading(cells: list[str], expected: Expected) -> bool:
    """Whether a row is one of training's subheadings, if perhaps without some of its columns."""
    texts = set(cells) - {""}
    for subheading in expected.subheadings:
        known = set(subheading) - {""}
        if texts <= known and len(texts) > len(known) / 2:
            return True
    return False


def is_marked_by_survey_tool(cells: list[str]) -> bool:
    """Whether a row is one that Qualtrics or SurveyMonkey writes below the columns' names."""
    if cells[0].startswith(_QUALTRICS_ID):
        return True
    signs = sum(cell in _SURVEYMONKEY_WORDS for cell in cells)
    return not cells[0] and signs >= FEWEST_SIGNS


def is_unlike_data(cells: list[str], below: list[RawRow], width: int) -> bool:
    """Whether several cells of a row are unlike their columns below, and none is like its own."""
    likeness = likeness_to_columns(cells, below, width)
    return len(likeness) >= FEWEST_SIGNS and not any(likeness)


def likeness_to_columns(cells: list[str], below: list[RawRow], width: int) -> list[bool]:
    """For each cell that can be judged: is it a number above numbers, or a category that recurs?"""
    full_rows = [row for row in below if count_filled(row.cells) > width / 2]  # and no notes
    likeness = []
    for cell, column in zip(cells, columns_of(full_rows or below, width), strict=False):
        if cell in MISSING_NUMBER:
            continue
        if is_numeric(column):
            is_like = not is_word(cell)
        elif has_few_values(column):
            is_like = cell in column
        else:
            continue
        likeness.append(is_like)
        if is_like:
            break  # one such cell makes it data
    return likeness
