"""Spreadsheets, read by calamine with their cells' own types."""

import io
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from mcs_cli.core.errors import InputError, describe, unknown
from mcs_cli.data.frame import cells_of
from mcs_cli.data.source import Format
from mcs_cli.data.spelling import spelt
from mcs_cli.io.delimited import naming
from mcs_cli.io.shape import SAMPLE_ROWS, Record, count_footer, find_shape, footer_note
from mcs_cli.io.sheet import Expected, Sheet

Rows = Sequence[Sequence[object]]
_NO_VALUE = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><f\b[^>]*?(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def open_workbook(path: Path, content: bytes, form: Format, expected: Expected | None) -> Sheet:
    """The default is the fullest visible sheet."""
    sheets = _sheets(path, content, form)
    name = max(sheets, key=lambda title: sum(map(len, sheets[title])))
    rows, skip = sheets[name], form.skip or 0
    _refuse_bare_formulas(path, content, rows)
    with naming(path):
        shape = find_shape(_records(rows, skip, skip + SAMPLE_ROWS), form, expected)
    start = shape.first_line - 1
    filled = [index for index in range(start, len(rows)) if any(cell != "" for cell in rows[index])]
    end = filled[-1] + 1 if filled else start
    tail = _records(rows, max(start, end - 60), end)
    count = count_footer(tail, shape, expected)
    body = rows[start : end - count]
    columns = [
        cells_of([None if cell == "" else cell for cell in cells])
        for cells in zip(*body, strict=True)
    ]
    notes = shape.notes + footer_note(tail[len(tail) - count :])
    if sum(map(bool, sheets.values())) > 1:
        notes.append(f"read the sheet {name!r} (`sheet` picks another)")
    return Sheet(
        path,
        shape.names,
        lambda as_text: [*columns],
        lambda row: f"line {shape.first_line + row}",
        header_line=shape.header_line,
        decimal=form.decimal,
        notes=notes,
    )


def _sheets(path: Path, content: bytes, form: Format) -> dict[str, Rows]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets: dict[str, Rows] = {
            about.name: book.get_sheet_by_name(about.name).to_python(skip_empty_area=False)
            for about in book.sheets_metadata
            if about.name == form.sheet
            or (not form.sheet and about.visible == SheetVisibleEnum.Visible)
        }
    except Exception as error:  # a damaged workbook fails in zip, XML or calamine itself
        raise InputError(
            f"{path} is not a readable workbook ({describe(error)}); save it again"
        ) from None
    if not sheets:
        raise unknown(f"sheet of {path}:", form.sheet, book.sheet_names)
    return sheets


def _records(rows: Rows, start: int, end: int) -> list[Record]:
    return [(start + i + 1, [*map(spelt, row)]) for i, row in enumerate(rows[start:end])]


def _refuse_bare_formulas(path: Path, content: bytes, rows: Rows) -> None:
    """A script can write a formula without its value, which calamine reads as an empty cell."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [archive.read(n) for n in archive.namelist() if n.startswith("xl/worksheets/s")]
    for letters, digits in (found.groups() for part in parts for found in _NO_VALUE.finditer(part)):
        column = sum((letter - 64) * 26**i for i, letter in enumerate(letters[::-1])) - 1
        cells = rows[int(digits) - 1] if int(digits) <= len(rows) else []
        if sum(cell != "" for cell in cells) > 1 and [*cells[column : column + 1], ""][0] == "":
            raise InputError(
                f"{path}: the cell {(letters + digits).decode()} holds a formula with no stored "
                "value; open the workbook in a spreadsheet program and save it"
            )
