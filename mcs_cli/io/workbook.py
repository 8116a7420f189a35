"""Spreadsheets, read by calamine with their cells' own types."""

import io
import re
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcs_cli.core.advice import overridden_by
from mcs_cli.core.errors import InputError, describe_error, unknown_name
from mcs_cli.data.frame import cells_from_values
from mcs_cli.data.source import Format
from mcs_cli.data.spelling import as_text
from mcs_cli.io.footer_rows import TAIL_LINES, find_footer, footer_notes
from mcs_cli.io.merged_cells import Grid, Worksheet
from mcs_cli.io.raw_rows import RawRow, count_filled
from mcs_cli.io.shape import SAMPLE_ROWS, find_shape
from mcs_cli.io.sheet import Expected, Sheet, Stored, errors_naming
from mcs_cli.io.unpacking import require_unpackable

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

# In an .xlsx file's XML: a cell that is not text, with a formula, and with no value after it.
_FORMULA_WITHOUT_VALUE = re.compile(
    rb'<c r="(?P<letters>[A-Z]+)(?P<line>\d+)"(?![^>]*t="str")[^>]*>'
    rb"<f\b[^>]*?(?:/>|>[^<]*</f>)"
    rb"(?:<v ?/>|<v></v>)?</c>"
)


def open_workbook(path: Path, content: bytes, form: Format, expected: Expected | None) -> Sheet:
    """The table on the worksheet that `form` names, or else on the largest visible one."""
    worksheets = _read_worksheets(path, content, form.sheet)
    title = max(worksheets, key=lambda title: _count_cells(worksheets[title].grid))
    worksheet = worksheets[title]
    grid = worksheet.grid
    _refuse_formulas_without_values(path, content, grid)

    skip = form.skip or 0
    sample = _raw_rows(worksheet.filled(), skip, skip + SAMPLE_ROWS)
    with errors_naming(path):
        shape = find_shape(sample, form, expected)
    start = shape.first_line - 1
    end = len(grid)
    while end > start and count_filled(grid[end - 1]) == 0:
        end -= 1
    tail = _raw_rows(grid, max(start, end - TAIL_LINES), end)
    footer = find_footer(tail, shape, expected)

    columns: list[Stored] = []
    body = worksheet.filled(across_from=start)[start : end - len(footer)]
    for column in zip(*body, strict=True):
        values = [None if cell == "" else cell for cell in column]
        columns.append(cells_from_values(values))

    notes = shape.notes + footer_notes(footer)
    used_worksheets = [other for other in worksheets.values() if other.grid]
    if len(used_worksheets) > 1:
        notes.append(f"read the sheet {title!r}" + overridden_by("sheet"))
    return Sheet(
        path,
        shape.names,
        read_columns=lambda as_text: list(columns),
        describe_row=lambda row: f"line {shape.first_line + row}",
        header_line=shape.header_line,
        decimal=form.decimal,
        subheadings=shape.subheadings,
        notes=notes,
    )


def _read_worksheets(path: Path, content: bytes, requested: str | None) -> dict[str, Worksheet]:
    """The requested worksheet, or else all visible ones, by their titles."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    worksheets = {}
    try:
        _require_unpackable(path, content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        has_merges = ".ods" not in path.name.lower()  # calamine does not read those of this format
        for metadata in book.sheets_metadata:
            if requested:
                is_wanted = metadata.name == requested
            else:
                is_wanted = metadata.visible == SheetVisibleEnum.Visible
            if is_wanted:
                worksheets[metadata.name] = _read_worksheet(book, metadata.name, has_merges)
    except InputError:
        raise
    except Exception as error:  # a damaged workbook fails in zip, XML or calamine itself
        raise InputError(
            f"{path} is not a readable workbook ({describe_error(error)}); save it again"
        ) from None
    if not worksheets:
        raise unknown_name(f"sheet of {path}:", requested, book.sheet_names)
    return worksheets


def _require_unpackable(path: Path, content: bytes) -> None:
    """Refuse a workbook that is too large. All formats but .xls are zip archives."""
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        require_unpackable(size, path, remedy="save its table as CSV")


def _read_worksheet(book: "CalamineWorkbook", title: str, has_merges: bool) -> Worksheet:
    try:
        worksheet = book.get_sheet_by_name(title, load_merged_cells=has_merges)
    except TypeError:  # calamine has this option from 0.12 on, and warns if it is left out
        worksheet = book.get_sheet_by_name(title)
    grid: list[Any] = worksheet.to_python(skip_empty_area=False)  # so that each row keeps its line
    merged = worksheet.merged_cell_ranges if has_merges else None
    return Worksheet(grid, merged or [])


def _raw_rows(grid: Grid, start: int, end: int) -> list[RawRow]:
    """The rows from `start` up to `end` as text, so that their layout is guessed as a CSV's is."""
    rows = []
    for line, values in enumerate(grid[start:end], start=start + 1):
        cells = [as_text(value) for value in values]
        rows.append(RawRow(line, cells))
    return rows


def _count_cells(grid: Grid) -> int:
    return sum(len(row) for row in grid)


def _refuse_formulas_without_values(path: Path, content: bytes, grid: Grid) -> None:
    """Refuse a formula that a script wrote without its value, which calamine reads as a gap."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        worksheets = []
        for name in archive.namelist():
            if name.startswith("xl/worksheets/s"):  # sheet1.xml and so on
                worksheets.append(archive.read(name))

    for xml in worksheets:
        for formula in _FORMULA_WITHOUT_VALUE.finditer(xml):
            letters = formula["letters"].decode()
            line = formula["line"].decode()
            if _is_gap_in_data(grid, int(line) - 1, _column_index(letters)):
                raise InputError(
                    f"{path}: the cell {letters}{line} holds a formula with no stored "
                    "value; open the workbook in a spreadsheet program and save it"
                )


def _is_gap_in_data(grid: Grid, row: int, column: int) -> bool:
    """Whether a cell is empty in a row of data. A row of totals has at most its label filled."""
    if row >= len(grid) or count_filled(grid[row]) <= 1:
        return False
    return column >= len(grid[row]) or grid[row][column] == ""


def _column_index(letters: str) -> int:
    """A column's position from its letters: 0 for A, and 26 for AA."""
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1
