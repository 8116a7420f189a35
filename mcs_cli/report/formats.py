"""Tables as terminal text, Markdown, HTML and CSV, with users' text escaped."""

import html
import math
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping

from mcs_cli.core.words import csv_field, printable
from mcs_cli.report.table import Row, Table, TableCell, text_row

SIGNS = {1: "+", -1: "-", 0: ""}
GAP = 2  # characters between two columns of text
NARROWEST_LABEL = 8  # characters; words that are wrapped any narrower cannot be read


def as_text(table: Table, width: int = 100) -> str:
    """A table for a terminal. A wide one is cut into blocks of columns, and long cells wrap."""
    grid = []
    for texts in [table.header, *_texts_with_marks(table.rows + table.footer)]:
        printable_texts = [printable(text) for text in texts]
        grid.append(printable_texts)
    natural_widths = []
    for column in zip(*grid, strict=True):
        natural_widths.append(max(map(len, column)))
    widths = narrow_columns(natural_widths, table.label_columns, width)

    paragraphs = [textwrap.fill(printable(table.title), width)]
    for columns in _even_blocks(widths, table.label_columns, width):
        paragraphs.append(_text_block(table, grid, columns, widths))

    notes = table.notes
    if _marks_a_best(table):
        notes = ["* marks the best.", *notes]
    wrapper = textwrap.TextWrapper(width, subsequent_indent="  ", break_on_hyphens=False)
    wrapped_notes = [wrapper.fill(printable(note)) for note in notes]
    paragraphs.append("\n".join(wrapped_notes))
    return join_paragraphs(paragraphs)


def _text_block(table: Table, grid: list[list[str]], columns: list[int], widths: list[int]) -> str:
    """Some columns of a table, aligned. `grid` has the texts of its header, rows and footer."""
    import tabulate

    tabulate.MIN_PADDING = 0  # or it would make each column wider than its heading
    wrapped_grid = []
    for texts in grid:
        wrapped_texts = []
        for column in columns:
            wrapped_texts.append(_wrap_cell(texts[column], widths[column]))
        wrapped_grid.append(wrapped_texts)
    header, *body = wrapped_grid
    alignments = ["left" if column < table.label_columns else "right" for column in columns]
    lines = tabulate.tabulate(
        body, header, disable_numparse=True, colalign=alignments, preserve_whitespace=True
    ).split("\n")

    if table.footer:
        # The rule under the header is drawn again above the footer.
        rules = [line for line in lines if set(line) <= {"-", " "}]
        footer_height = 0
        for texts in body[len(table.rows) :]:
            footer_height += 1 + max(text.count("\n") for text in texts)
        lines.insert(-footer_height, rules[0])
    return "\n".join(line.rstrip() for line in lines)


def _wrap_cell(text: str, width: int) -> str:
    if len(text) <= width:  # `fill` would drop the padding that lines the digits up
        return text
    return textwrap.fill(text, width, break_on_hyphens=False)


def _texts_with_marks(rows: list[Row]) -> list[list[str]]:
    """Each cell's text and then its marks, padded so that the digits of a column still line up."""
    texts: list[list[str]] = [[] for _ in rows]
    for column in zip(*rows, strict=True):
        marks = [_text_marks(cell) for cell in column]
        longest = max(map(len, marks))
        for row, cell in enumerate(column):
            texts[row].append(cell.text + marks[row].ljust(longest))
    return texts


def _text_marks(cell: TableCell) -> str:
    star = "*" if cell.best else ""
    return star + SIGNS[cell.sign]


def narrow_columns(widths: list[int], label_count: int, page_width: int) -> list[int]:
    """Widths of columns at which the labels, and at least one other column, fit on the page.

    The first `label_count` columns hold the labels. No other gets more than a third of the page.
    """
    label_widths = widths[:label_count]
    value_widths = [min(width, page_width // 3) for width in widths[label_count:]]
    # The labels leave half of the page to the values, or less if those need less.
    room_for_values = min(_total_width(value_widths), page_width // 2)
    room_for_labels = page_width - GAP * label_count - room_for_values
    while sum(label_widths) > room_for_labels and max(label_widths) > NARROWEST_LABEL:
        widest = label_widths.index(max(label_widths))
        label_widths[widest] -= 1
    return label_widths + value_widths


def _total_width(widths: list[int]) -> int:
    """The width of columns of text side by side."""
    return sum(widths) + GAP * (len(widths) - 1)


def _even_blocks(widths: list[int], label_count: int, page_width: int) -> list[list[int]]:
    """The fewest blocks of columns that fit the page, evenly filled, each with the labels."""
    labels = list(range(label_count))
    values = list(range(label_count, len(widths)))

    def fits(block: list[int]) -> bool:
        block_widths = [widths[column] for column in block]
        return _total_width(block_widths) <= page_width

    for block_count in range(1, len(values) + 1):
        size = math.ceil(len(values) / block_count)
        blocks = []
        for start in range(0, len(values), size):
            blocks.append(labels + values[start : start + size])
        if size == 1 or all(map(fits, blocks)):
            return blocks
    return [labels]


def markdown_text(text: str) -> str:
    """Text with whatever Markdown would take for markup escaped."""
    text = html.escape(printable(text), quote=False)
    text = re.sub(r"([\\`*_\[\]|~$])", r"\\\1", text)
    return re.sub(r"^([-+#])( )", r"\\\1\2", text)  # the start of a list or a heading


def as_markdown(table: Table) -> str:
    """A table as a Markdown section: a heading, a pipe table and a paragraph of notes."""
    header = [markdown_text(name) for name in table.header]
    alignments = []
    for column in range(len(header)):
        alignments.append(":--" if column < table.label_columns else "--:")
    lines = [_markdown_line(header), _markdown_line(alignments)]
    for row in table.rows + table.footer:
        texts = [marked_up(cell, markdown_text, bold="**{}**", sign=" {}") for cell in row]
        lines.append(_markdown_line(texts))
    heading = f"### {markdown_text(table.title)}"
    return join_paragraphs([heading, "\n".join(lines), markdown_text(notes_paragraph(table))])


def _markdown_line(texts: list[str]) -> str:
    return f"| {' | '.join(texts)} |"


def as_html(table: Table) -> str:
    """A table as part of a page: a heading, the table and a paragraph of notes."""
    header = _html_row(text_row(*table.header), "th", table.label_columns)
    body = [_html_row(row, "td", table.label_columns) for row in table.rows]
    footer = [_html_row(row, "td", table.label_columns) for row in table.footer]
    lines = [
        f"<h2>{html.escape(table.title)}</h2>",
        '<div class="scroll"><table>',
        f"<thead>{header}</thead>",
        "<tbody>",
        *body,
        "</tbody>",
        "<tfoot>",
        *footer,
        "</tfoot></table></div>",
        f'<p class="notes">{html.escape(notes_paragraph(table))}</p>',
    ]
    return "\n".join(lines)


def _html_row(row: Row, tag: str, label_count: int) -> str:
    elements = []
    for column, cell in enumerate(row):
        content = marked_up(cell, html.escape, bold="<strong>{}</strong>", sign="<sup>{}</sup>")
        content = content.replace("<sup>-", "<sup>\N{MINUS SIGN}")
        attributes = ' class="words"' if column < label_count else ""
        elements.append(f"<{tag}{attributes}>{content}</{tag}>")
    return f"<tr>{''.join(elements)}</tr>"


def as_csv(rows: Iterable[Mapping[str, object]], columns: list[str]) -> str:
    """The named columns of some rows as CSV, under a header line."""
    lines = [",".join(map(csv_field, columns))]
    for row in rows:
        fields = [_csv_value(row[column]) for column in columns]
        lines.append(",".join(fields))
    return "\n".join(lines) + "\n"


def _csv_value(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.12f}"
    return csv_field(str(value))


def marked_up(cell: TableCell, escape: Callable[[str], str], bold: str, sign: str) -> str:
    """A cell in a markup language. `bold` and `sign` are templates for `str.format`."""
    text = escape(cell.text)
    if cell.best:
        text = bold.format(text)
    if cell.sign:
        text += sign.format(SIGNS[cell.sign])
    return text


def notes_paragraph(table: Table) -> str:
    """A table's notes as one paragraph, for the formats that set the best cells in bold."""
    notes = table.notes
    if _marks_a_best(table):
        notes = ["The best is in bold.", *notes]
    return " ".join(notes)


def _marks_a_best(table: Table) -> bool:
    for row in table.rows:
        for cell in row:
            if cell.best:
                return True
    return False


def join_paragraphs(paragraphs: Iterable[str]) -> str:
    """The paragraphs that are not empty, with a blank line between each two."""
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph)
