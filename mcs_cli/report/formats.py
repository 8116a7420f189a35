"""Tables as terminal text, Markdown and HTML, with users' text escaped."""

import html
import re
import textwrap
from collections.abc import Callable, Sequence

from mcs_cli.core.words import printable
from mcs_cli.report.table import Row, Table, TableCell

SIGNS = {1: "+", -1: "-", 0: ""}


def as_text(table: Table, width: int = 100) -> str:
    """A table that is too wide is cut into blocks of columns, and long words are wrapped."""
    import tabulate

    tabulate.MIN_PADDING = 0
    rows = _with_suffixes([*table.rows, *table.footer])
    grid = [[printable(text) for text in row] for row in [table.header, *rows]]
    sizes = fitted(column_sizes(grid), table.labels, width)
    parts = [textwrap.fill(printable(table.title), width)]
    for block in column_blocks(sizes, table.labels, width):
        header, *body = ([_wrapped(row[i], sizes[i]) for i in block] for row in grid)
        align = ["left" if i < table.labels else "right" for i in block]
        text = tabulate.tabulate(
            body, header, disable_numparse=True, colalign=align, preserve_whitespace=True
        )
        lines = text.split("\n")
        if table.footer:
            height = sum(
                max(cell.count("\n") for cell in row) + 1 for row in body[len(table.rows) :]
            )
            lines.insert(-height, next(line for line in lines if set(line) <= {"-", " "}))
        parts.append("\n".join(line.rstrip() for line in lines))
    notes = ["* marks the best."] * _has_best(table) + table.notes
    wrap = textwrap.TextWrapper(width, subsequent_indent="  ", break_on_hyphens=False)
    return "\n\n".join(filter(None, [*parts, "\n".join(wrap.fill(printable(n)) for n in notes)]))


def markdown_text(text: str) -> str:
    text = re.sub(r"([\\`*_\[\]|~$])", r"\\\1", html.escape(printable(text), quote=False))
    return re.sub(r"^([-+#])( )", r"\\\1\2", text)


def as_markdown(table: Table) -> str:
    def line(cells: list[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rule = [":--" if i < table.labels else "--:" for i in range(len(table.header))]
    lines = [line([*map(markdown_text, table.header)]), line(rule)]
    for row in [*table.rows, *table.footer]:
        lines.append(line([styled(entry, markdown_text, "**{}**", " {}") for entry in row]))
    notes = markdown_text(notes_of(table))
    return "\n\n".join(filter(None, [f"### {markdown_text(table.title)}", "\n".join(lines), notes]))


def as_html(table: Table) -> str:
    def line(row: Row, tag: str = "td") -> str:
        cells = []
        for i, entry in enumerate(row):
            text = styled(entry, html.escape, "<strong>{}</strong>", "<sup>{}</sup>")
            kind = ' class="words"' if i < table.labels else ""
            cells.append(f"<{tag}{kind}>{text.replace('<sup>-', '<sup>−')}</{tag}>")
        return f"<tr>{''.join(cells)}</tr>"

    return "\n".join(
        [
            f'<h2>{html.escape(table.title)}</h2>\n<div class="scroll"><table>',
            f"<thead>{line([*map(TableCell, table.header)], 'th')}</thead>",
            "<tbody>",
            *map(line, table.rows),
            "</tbody>",
            "<tfoot>",
            *map(line, table.footer),
            "</tfoot></table></div>",
            f'<p class="notes">{html.escape(notes_of(table))}</p>',
        ]
    )


def styled(entry: TableCell, escape: Callable[[str], str], bold: str, sign: str) -> str:
    text = bold.format(escape(entry.text)) if entry.best else escape(entry.text)
    return text + sign.format(SIGNS[entry.sign]) * bool(entry.sign)


def _has_best(table: Table) -> bool:
    return any(entry.best for row in table.rows for entry in row)


def notes_of(table: Table) -> str:
    return " ".join(["The best is in bold."] * _has_best(table) + table.notes)


def _with_suffixes(rows: list[Row]) -> list[list[str]]:
    """Marks follow the numbers, padded so that the digits of a column still line up."""
    suffixes = [["*" * entry.best + SIGNS[entry.sign] for entry in row] for row in rows]
    sizes = [max(map(len, column)) for column in zip(*suffixes, strict=True)]
    return [
        [
            entry.text + suffix.ljust(size)
            for entry, suffix, size in zip(row, own, sizes, strict=True)
        ]
        for row, own in zip(rows, suffixes, strict=True)
    ]


def column_sizes(grid: list[list[str]]) -> list[int]:
    return [max(map(len, column)) for column in zip(*grid, strict=True)]


def fitted(sizes: list[int], labels: int, width: int) -> list[int]:
    """Narrow the widest columns of words until they and any one other column fit."""
    words, others = sizes[:labels], [min(size, width // 3) for size in sizes[labels:]]
    numbers = min(sum(others) + 2 * len(others) - 2, max([*others, width // 2]))
    room = width - 2 * labels - numbers
    while sum(words) > room and max(words) > 8:
        words[words.index(max(words))] -= 1
    return words + others


def _wrapped(text: str, size: int) -> str:
    return text if len(text) <= size else textwrap.fill(text, size, break_on_hyphens=False)


def column_blocks(sizes: Sequence[float], labels: int, width: int) -> list[list[int]]:
    """The fewest blocks of columns that fit, evenly filled; each starts with the labels."""
    lead, rest = list(range(labels)), list(range(labels, len(sizes)))
    for count in range(1, len(rest) + 1):
        step = -(-len(rest) // count)
        blocks = [lead + rest[start : start + step] for start in range(0, len(rest), step)]
        if step == 1 or all(sum(sizes[i] + 2 for i in block) - 2 <= width for block in blocks):
            return blocks
    return [lead]
