"""CSV and its kin. The first and last rows show where the table lies, and Arrow reads it."""

import itertools
import re
from pathlib import Path

from mcs_cli.core.advice import overridden_by
from mcs_cli.data.frame import ColumnLookup
from mcs_cli.data.numbers import parse_number, proven_mark
from mcs_cli.data.source import Format
from mcs_cli.data.spelling import MISSING_NUMBER
from mcs_cli.io.dialect import Dialect, find_dialect
from mcs_cli.io.footer_rows import TAIL_LINES, find_footer, footer_notes
from mcs_cli.io.orange import split_orange_header
from mcs_cli.io.raw_rows import RawRow
from mcs_cli.io.shape import SAMPLE_CELLS, SAMPLE_ROWS, Shape, find_shape
from mcs_cli.io.sheet import Expected, Sheet, errors_naming
from mcs_cli.io.table_body import TableBody

HEAD_BYTES = 2_000_000  # every guess but the footer is made from this much of a file
FEWEST_SAMPLE_ROWS = 30  # however wide they are, enough to reach below any titles
WIDE_TABLE = 1000  # columns, from which fewer lines are searched for a footer
WIDE_TAIL_LINES = 8
# Whether text is always quoted is judged from a few words of each column.
QUOTED_WORDS_PER_COLUMN = 3
QUOTED_WORDS = 50

# Numbers that Arrow reads as we would. A leading zero or a 16th digit suggests a code.
_DIGITS = r"(0|[1-9]\d{0,14})"
_PLAIN_INTEGER = re.compile(rf"-?{_DIGITS}", re.ASCII)


def open_delimited(path: Path, content: bytes, form: Format, expected: Expected | None) -> Sheet:
    """Find the table in a file's UTF-8 text. Its rows are parsed when the sheet is read."""
    head = _head_of(content)
    with errors_naming(path):
        dialect = find_dialect(head, form)
        if not form.separator and _is_one_column_of_text(head, expected):
            dialect = Dialect("\t")  # its commas and spaces separate nothing
        sample = _sample_rows(head, dialect, form.skip or 0)
        sample, declared = split_orange_header(path, sample)
        shape = find_shape(sample, form, expected)
        end, footer = _end_of_table(content, dialect, shape, expected)
    notes = shape.notes + footer_notes(footer)

    spellings = [set(column) - MISSING_NUMBER for column in shape.columns]
    shown_mark = _shown_mark(list(itertools.chain.from_iterable(spellings)))
    training_mark = expected.decimal if expected else None
    mark = form.decimal or training_mark or shown_mark
    if shown_mark == "," and not form.decimal and not expected:
        notes.append("read commas as decimal marks" + overridden_by("decimal"))

    # Arrow parses only the columns of plain numbers, and the others are settled later, on their
    # text. Where the mark is open or in dispute, only integers are plain.
    is_open = mark is None and dialect.separator != ","
    is_disputed = not form.decimal and shown_mark not in (None, mark)
    if not is_open and not is_disputed:
        text_columns = _columns_unlike(_plain_number(mark or "."), spellings)
    elif len(head) == len(content):
        text_columns = _columns_unlike(_PLAIN_INTEGER, spellings)
    else:  # in a long file, a fraction may turn up in any column
        text_columns = frozenset(range(len(shape.names)))

    body = TableBody(
        path,
        content,
        dialect,
        width=len(shape.names),
        first_line=shape.first_line,
        end=end,
        decimal=mark or ".",
        text_columns=text_columns,
        quotes_all_text=_quotes_all_text(head, spellings),
    )
    return Sheet(
        path,
        shape.names,
        body.read_columns,
        body.describe_row,
        header_line=shape.header_line,
        separator=dialect.separator,
        decimal=form.decimal or shown_mark,
        subheadings=shape.subheadings,
        declared=declared,
        notes=notes,
    )


def _is_one_column_of_text(head: bytes, expected: Expected | None) -> bool:
    """Whether a file's first line is just the name of a model's column of text."""
    if expected is None:
        return False
    first_line = head.lstrip().partition(b"\n")[0].decode(errors="replace")
    return ColumnLookup(expected.text, origin="").find(first_line.strip().strip('"')) is not None


def _shown_mark(cells: list[str]) -> str | None:
    """The decimal mark that more of the cells prove, if any does."""
    if any("," in cell or cell.count(".") > 1 for cell in cells):
        return proven_mark(map(parse_number, cells))
    for cell in cells:  # none can prove a comma, so the first proof will do
        number = parse_number(cell)
        if number and number.mark:
            return number.mark
    return None


def _plain_number(mark: str) -> re.Pattern[str]:
    """The pattern of a number with this decimal mark that Arrow reads as we would."""
    return re.compile(rf"[-+]?({_DIGITS}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?", re.ASCII)


def _head_of(content: bytes) -> bytes:
    """The start of a file, up to the end of the line that reaches HEAD_BYTES."""
    line_break = content.find(b"\n", HEAD_BYTES)
    if line_break < 0:
        return content
    return content[: line_break + 1]


def _sample_rows(head: bytes, dialect: Dialect, skip: int) -> list[RawRow]:
    """The first rows of a file: the wider they are, the fewer."""
    rows = dialect.rows(head, skip)
    sample = list(itertools.islice(rows, FEWEST_SAMPLE_ROWS))
    widths = [len(row.cells) for row in sample]
    widest = max(widths, default=1)
    sample += itertools.islice(rows, min(SAMPLE_ROWS, SAMPLE_CELLS // widest))
    return sample


def _end_of_table(
    content: bytes, dialect: Dialect, shape: Shape, expected: Expected | None
) -> tuple[int, list[RawRow]]:
    """The byte at which the data stops, and the rows of the footer that follows."""
    tail_lines = TAIL_LINES if len(shape.names) < WIDE_TABLE else WIDE_TAIL_LINES
    start = len(content)
    for _ in range(tail_lines):
        start = max(content.rfind(b"\n", 0, start), 0)
    tail = content[start:]
    starts_inside_quotes = start > 0 and tail.count(dialect.quote.encode()) % 2 == 1
    if starts_inside_quotes:
        return len(content), []

    rows = list(dialect.rows(tail))  # whose lines count from the start of the tail
    if start < HEAD_BYTES:  # only in a short file can the tail reach the header
        lines_above = content.count(b"\n", 0, start)
        rows = [row for row in rows if lines_above + row.line >= shape.first_line]
    footer = find_footer(rows, shape, expected)
    if not footer:
        return len(content), []
    end = start
    for data_line in tail.split(b"\n")[: footer[0].line - 1]:
        end += len(data_line) + 1  # with its line break
    return end, footer


def _columns_unlike(pattern: re.Pattern[str], spellings: list[set[str]]) -> frozenset[int]:
    """The places of the columns in which some spelling does not fit the pattern."""
    places = set()
    for place, column in enumerate(spellings):
        if not all(map(pattern.fullmatch, column)):
            places.add(place)
    return frozenset(places)


def _quotes_all_text(head: bytes, spellings: list[set[str]]) -> bool:
    """Whether the file has words, and writes them all in double quotes."""
    words = []
    for column in spellings:
        for cell in sorted(column)[:QUOTED_WORDS_PER_COLUMN]:
            if not parse_number(cell):
                words.append(cell)
    if not words:
        return False
    return all(f'"{word}"'.encode() in head for word in words[:QUOTED_WORDS])
