"""Spreadsheets: which worksheet is read, where its table lies, and formulas without values."""

import io
import zipfile

import openpyxl
import pytest
from small_sheets import as_lists, opened, refusal

TABLE = [["x", "y"], [1.5, "a"], [None, "b"], [3, "a"]]
COLUMNS = {"x": [1.5, None, 3], "y": ["a", "b", "a"]}


def workbook(hidden=(), **worksheets):
    """The bytes of an .xlsx file with these rows on each worksheet."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in worksheets.items():
        worksheet = book.create_sheet(title)
        for row in rows:
            worksheet.append(row)
        if title in hidden:
            worksheet.sheet_state = "hidden"
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def with_cell(content, reference, inside="<f>1+1</f>", attributes=""):
    """The workbook with one more cell in its XML, by default a formula that has no value."""
    cell = f'<row><c r="{reference}"{attributes}>{inside}</c></row></sheetData>'.encode()
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", cell))
    return file.getvalue()


@pytest.mark.filterwarnings("error::DeprecationWarning:mcs_cli")
def test_a_workbook_is_read_where_warnings_are_errors():
    sheet = opened(workbook(data=TABLE, blank=[]), "t.xlsx")
    assert as_lists(sheet.read()) == COLUMNS
    assert sheet.notes == []


def test_the_largest_visible_worksheet_is_read_unless_another_is_named():
    content = workbook(cover=[["About"]], data=TABLE, old=[["p", "q"], *TABLE], hidden=["old"])
    sheet = opened(content, "t.xlsx")
    assert sheet.notes == ["read the sheet 'data' (`sheet` overrides)"]
    assert opened(content, "t.xlsx", sheet="old").names == ["p", "q"]
    assert opened(content, "t.xlsx", sheet="old", skip=1).names == ["x", "y"]
    assert "did you mean 'data'?" in refusal(opened, content, "t.xlsx", sheet="date")


def test_titles_and_totals_are_passed_over_and_rows_keep_their_lines():
    rows = [[], ["Report"], *TABLE, ["Total", "=1+1"]]
    sheet = opened(workbook(data=rows), "t.xlsx")
    assert as_lists(sheet.read()) == COLUMNS
    assert (sheet.header_line, sheet.describe_row(2)) == (3, "line 6")
    assert sheet.notes == [
        "skipped 1 title row(s) (`skip` overrides)",
        "passed over 1 row(s) below the table ('Total')",
    ]


def test_a_total_is_found_above_any_number_of_rows_that_look_empty():
    for rows in (TABLE, [*TABLE, ["Total"]]):
        content = with_cell(workbook(data=rows), "A81", "<v></v>", ' t="str"')
        assert as_lists(opened(content, "t.xlsx").read()) == COLUMNS


def test_the_first_row_below_a_workbooks_header_is_never_a_total():
    sheet = opened(workbook(data=[["x", "y"], ["Total", 1]]), "t.xlsx")
    assert as_lists(sheet.read()) == {"x": ["Total"], "y": [1]}


def test_a_formula_without_a_value_is_refused_only_where_it_leaves_a_gap_in_data():
    wide_row = [1, 2] + [None] * 24 + [3, None, 4]
    content = workbook(data=[["x", "y"], wide_row, [5], [6, 7]])
    for reference in ("C2", "Z2", "AB2", "AD2", "C4"):
        message = refusal(opened, with_cell(content, reference), "t.xlsx")
        assert message.startswith(f"t.xlsx: the cell {reference} holds a formula with no stored")
    for reference in ("B2", "AA2", "B3", "A5"):
        assert opened(with_cell(content, reference), "t.xlsx").names[:2] == ["x", "y"]


def test_a_damaged_or_empty_workbook_is_refused():
    assert "t.xlsx is not a readable workbook" in refusal(opened, "x,y", "t.xlsx")
    header_alone = opened(workbook(data=TABLE[:1]), "t.xlsx")
    assert refusal(header_alone.read) == "t.xlsx: it holds no rows; check the file"
