"""Tables as LaTeX floats that fit an A4 article, and need only the booktabs package.

TeX is not run, so sizes are estimates: widths in digits of the smallest font, heights in lines.
"""

import math
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from mcs_cli.core.hashing import digest
from mcs_cli.report.abridging import abridged
from mcs_cli.report.formats import marked_up, narrow_columns, notes_paragraph
from mcs_cli.report.latex_text import FALLBACK, FALLBACK_DEFINITION, as_printed, latex_text
from mcs_cli.report.table import Row, Table, TableCell, text_row

PAGE_WIDTH = 86  # digits of \scriptsize in the article's 345 points
POINTS_PER_DIGIT = 4
COLUMN_GAP = 1.25  # digits
FLOAT_HEIGHT = 62  # lines
TABULAR_OVERHEAD = 3  # the lines that a tabular's header and rules take
MOST_ROW_LINES = FLOAT_HEIGHT - TABULAR_OVERHEAD - 1  # one line is the caption's
MOST_HELD_BACK = 3  # floats of one table; LaTeX's queue is short, so more get a page each
WORDS_IN_LABEL = 8

# A table that takes less than this share of the page's width is set in a larger font, with wider
# gaps, of which a float holds fewer lines.
LARGE_FONT_WIDTH_SHARE = 0.75
LARGE_FONT_COLUMN_GAP = 2
LARGE_FONT_LINE_SHARE = 0.8

# Widths of characters, beside that of a digit.
WIDE_LETTERS = "mw%"  # and the capitals
WIDE_EXCESS = 0.5
NARROW_LETTERS = ".-iljft"
NARROW_SAVING = 0.4
BOLD_FACTOR = 1.15
TINY_FACTOR = 0.85  # of a standard deviation, which is set in \tiny


@dataclass(frozen=True)
class _Layout:
    """How a table's columns are set."""

    natural_widths: list[int]
    widths: list[int]  # a column that is narrower than its natural width wraps its cells
    blocks: list[list[int]]  # the columns that stand side by side in one tabular
    large_font: bool


class _Tabular(NamedTuple):
    """The source of one tabular environment, and the lines that it takes on the page."""

    source: list[str]
    height: int


def as_latex(table: Table) -> str:
    """A table as floats. A wide one is cut into blocks of columns, and a tall one is continued."""
    table = _with_full_texts(table)
    layout = _lay_out(table)
    tabulars = []
    for columns in layout.blocks:
        tabulars += _tabulars(table, layout, columns)
    bodies = _fill_floats(tabulars, notes_paragraph(table), layout.large_font)

    first_label = _reference_label(table)
    lines = []
    for number, body in enumerate(bodies, start=1):
        caption = latex_text(table.title)
        label = first_label
        if number > 1:
            caption += " (continued)"
            label += f"-{number}"
        lines += _float_source(caption, label, body, layout.large_font)
        if len(bodies) > MOST_HELD_BACK:
            lines.append(r"\clearpage")
    return "\n".join(lines)


def _with_full_texts(table: Table) -> Table:
    """A table with its standard deviations shown, and with long lists of options abridged."""

    def full_row(row: Row) -> Row:
        cells = []
        for cell in row:
            text = abridged(cell.full_text or cell.text)
            cells.append(replace(cell, text=text))
        return cells

    title = table.full_title or table.title
    header = [abridged(name) for name in table.header]
    rows = [full_row(row) for row in table.rows]
    footer = [full_row(row) for row in table.footer]
    return replace(table, title=title, header=header, rows=rows, footer=footer)


def _reference_label(table: Table) -> str:
    r"""A name for \ref: the title's first words, and a digest that tells such tables apart."""
    words = re.findall("[a-z0-9]+", table.title.lower())[:WORDS_IN_LABEL]
    row_names = [row[0].text for row in table.rows + table.footer]
    return "-".join(words) + "-" + digest(table.title, table.header, row_names)[:4]


def _float_source(caption: str, label: str, body: list[str], large_font: bool) -> list[str]:
    if large_font:
        font = r"\footnotesize"
    else:
        font = r"\scriptsize\setlength{\tabcolsep}{2.5pt}"
    lines = [rf"\caption{{{caption}.}}\label{{tab:{label}}}", rf"\medskip\centering{font}", *body]
    if any(FALLBACK in line for line in lines):
        lines.insert(0, FALLBACK_DEFINITION)
    return [r"\begin{table}[htbp]", *lines, r"\end{table}"]


def _fill_floats(tabulars: list[_Tabular], notes: str, large_font: bool) -> list[list[str]]:
    """The body of each float: as many tabulars as fit, and after the last of them the notes."""
    bodies: list[list[str]] = [[]]
    lines_left = FLOAT_HEIGHT
    for tabular in tabulars:
        # In the large font there is one block, which is cut only where it has filled a float.
        is_full = large_font or tabular.height > lines_left
        if is_full and bodies[-1]:
            bodies.append([])
            lines_left = FLOAT_HEIGHT
        bodies[-1] += tabular.source
        lines_left -= tabular.height
    if notes:
        if len(as_printed(notes)) / PAGE_WIDTH > lines_left:
            bodies.append([])
        text = latex_text(notes)
        bodies[-1].append(rf"\begin{{minipage}}{{\linewidth}}\scriptsize {text}\end{{minipage}}")
    return bodies


def _lay_out(table: Table) -> _Layout:
    natural_widths = []
    for column in zip(text_row(*table.header), *table.rows, *table.footer, strict=True):
        natural_widths.append(max(map(_cell_width, column)))
    widths = narrow_columns(natural_widths, table.label_columns, PAGE_WIDTH)
    blocks = _full_blocks(widths, table.label_columns)
    spaced_width = sum(widths) + LARGE_FONT_COLUMN_GAP * len(widths)
    large_font = len(blocks) == 1 and spaced_width < LARGE_FONT_WIDTH_SHARE * PAGE_WIDTH
    return _Layout(natural_widths, widths, blocks, large_font)


def _full_blocks(widths: list[int], label_count: int) -> list[list[int]]:
    """Blocks of columns, each as full as the page allows and each starting with the labels."""
    blocks = [list(range(label_count))]
    for column in range(label_count, len(widths)):
        has_values = len(blocks[-1]) > label_count
        width = sum(widths[other] + COLUMN_GAP for other in [*blocks[-1], column])
        if has_values and width > PAGE_WIDTH:
            blocks.append(list(range(label_count)))
        blocks[-1].append(column)
    return blocks


def _cell_width(cell: TableCell) -> int:
    """A cell's estimated width on one line, in digits."""
    text, _, deviation = as_printed(cell.text).partition(" ± ")
    wide_count = sum(letter.isupper() or letter in WIDE_LETTERS for letter in text)
    narrow_count = sum(letter in NARROW_LETTERS for letter in text)
    width = len(text) + (wide_count * WIDE_EXCESS - narrow_count * NARROW_SAVING)
    if cell.best:
        width *= BOLD_FACTOR
    if deviation:
        width += TINY_FACTOR * len(f"±{deviation}")
    return round(width)


def _tabulars(table: Table, layout: _Layout, columns: list[int]) -> list[_Tabular]:
    """One block of a table's columns, in as many tabulars as its rows need floats."""
    rows = table.rows + table.footer
    heights = [_row_height(row, columns, layout.widths) for row in rows]
    most_lines: float = MOST_ROW_LINES
    if layout.large_font:
        most_lines *= LARGE_FONT_LINE_SHARE
    column_types = "".join(_column_type(column, table.label_columns, layout) for column in columns)
    header = " & ".join(latex_text(table.header[column]) for column in columns)

    tabulars = []
    for stretch in _stretches_of_rows(heights, most_lines):
        source = [rf"\begin{{tabular}}{{{column_types}}}", r"\toprule", rf"{header} \\"]
        height = TABULAR_OVERHEAD
        for index in stretch:
            starts_footer = index == len(table.rows)
            if index == stretch.start or starts_footer:
                source.append(r"\midrule")
            source.append(_row_source(rows[index], columns, layout.large_font))
            height += heights[index]
        source += [r"\bottomrule", r"\end{tabular}\par\medskip"]
        tabulars.append(_Tabular(source, height))
    return tabulars


def _row_height(row: Row, columns: list[int], widths: list[int]) -> int:
    """The lines that a row takes, which are those of its longest wrapped cell."""
    height = 1
    for column in columns:
        lines = math.ceil(_cell_width(row[column]) / max(1, widths[column]))
        height = max(height, lines)
    return height


def _stretches_of_rows(heights: list[int], most_lines: float) -> list[range]:
    """Consecutive rows that take at most `most_lines` together. A taller row stands alone."""
    stretches = []
    start = 0
    while start < len(heights):
        stop = start + 1
        while stop < len(heights) and sum(heights[start : stop + 1]) <= most_lines:
            stop += 1
        stretches.append(range(start, stop))
        start = stop
    return stretches


def _column_type(column: int, label_count: int, layout: _Layout) -> str:
    """A column's entry in the argument of a tabular: wrapped, flush left or flush right."""
    width = layout.widths[column]
    if width < layout.natural_widths[column]:
        return f"p{{{POINTS_PER_DIGIT * width}pt}}"
    if column < label_count:
        return "l"
    return "r"


def _row_source(row: Row, columns: list[int], large_font: bool) -> str:
    """Some columns of a row, as a line of a tabular."""
    escape = latex_text if large_font else _with_tiny_deviation
    cells = []
    for column in columns:
        cells.append(marked_up(row[column], escape, bold=r"\textbf{{{}}}", sign=r"\rlap{{$^{}$}}"))
    return " & ".join(cells) + r" \\"


def _with_tiny_deviation(text: str) -> str:
    """Text as LaTeX, with what follows a ± set smaller."""
    mean, _, deviation = text.partition(" ± ")
    if not deviation:
        return latex_text(text)
    return rf"{latex_text(mean)}{{\tiny$\pm${latex_text(deviation)}}}"
