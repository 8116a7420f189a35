"""Tables as LaTeX floats that fit an A4 article, and need only the booktabs package."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from mcs_cli.core.hashing import digest
from mcs_cli.report.abridging import abridged
from mcs_cli.report.formats import fitted, notes_of, styled
from mcs_cli.report.latex_text import FALLBACK, FALLBACK_DEFINITION, as_printed, latex_text
from mcs_cli.report.table import Row, Table, TableCell, plain

WIDTH = 86  # digits of \scriptsize in the article's 345 points
GAP = 1.25  # digits between two columns
LINES = 62  # of a float
MOST_HELD_BACK = 3  # LaTeX can hold only so many floats back


def as_latex(table: Table) -> str:
    """A wide table is cut into blocks of columns, and a tall one goes on in further floats."""
    table = replace(table, header=[abridged(name) for name in table.header])
    rows = []
    for row in [*table.rows, *table.footer]:
        rows.append([replace(entry, text=abridged(entry.full or entry.text)) for entry in row])
    columns = zip(plain(*table.header), *rows, strict=True)
    natural = [max(map(_size, column)) for column in columns]
    sizes = fitted(natural, table.labels, WIDTH)
    blocks = _packed(sizes, table.labels)
    roomy = len(blocks) == 1 and sum(sizes) + 2 * len(sizes) < 0.75 * WIDTH
    pages = _pages(_tabulars(table, rows, blocks, sizes, natural, roomy), notes_of(table))

    title = table.full_title or table.title
    words = re.findall("[a-z0-9]+", title.lower())[:8]
    slug = "-".join(words) + "-" + digest(title, table.header, [row[0].text for row in rows])[:4]
    size = r"\scriptsize\setlength{\tabcolsep}{2.5pt}"
    if roomy:
        size = r"\footnotesize"
    floats = []
    for page, lines in enumerate(pages, start=1):
        caption = latex_text(title)
        label = slug
        if page > 1:
            caption += " (continued)"
            label += f"-{page}"
        body = [rf"\caption{{{caption}.}}\label{{tab:{label}}}", rf"\medskip\centering{size}"]
        body += lines
        if any(FALLBACK in line for line in body):
            body.insert(0, FALLBACK_DEFINITION)
        floats += [r"\begin{table}[htbp]", *body, r"\end{table}"]
        if len(pages) > MOST_HELD_BACK:
            floats.append(r"\clearpage")
    return "\n".join(floats)


def _pages(tabulars: Iterable[tuple[list[str], int]], notes: str) -> list[list[str]]:
    """The lines of each float, from tabulars with their heights. The notes come last."""
    pages: list[list[str]] = [[]]
    room = LINES
    for lines, height in tabulars:
        if height > room and pages[-1]:
            pages.append([])
            room = LINES
        pages[-1] += lines
        room -= height
    if notes:
        if len(as_printed(notes)) / WIDTH > room:
            pages.append([])
        text = latex_text(notes)
        pages[-1].append(rf"\begin{{minipage}}{{\linewidth}}\scriptsize {text}\end{{minipage}}")
    return pages


def _packed(sizes: list[int], labels: int) -> list[list[int]]:
    """Blocks of columns, each as full as the page allows and each starting with the labels."""
    lead = [*range(labels)]
    blocks = [[*lead]]
    for column in range(labels, len(sizes)):
        if len(blocks[-1]) > labels and sum(sizes[i] + GAP for i in [*blocks[-1], column]) > WIDTH:
            blocks.append([*lead])
        blocks[-1].append(column)
    return blocks


def _size(entry: TableCell) -> int:
    """In digits. A spread is set smaller, and bold and capitals are wider."""
    mean, _, spread = as_printed(entry.text).partition(" ± ")
    wide = (
        sum(sign.isupper() or sign in "mw%" for sign in mean) / 2
        - sum(sign in ".-iljft" for sign in mean) * 0.4
    )
    return round(
        (len(mean) + wide) * (1.15 if entry.best else 1) + 0.85 * (len(spread) + 1) * bool(spread)
    )


def _tabulars(
    table: Table,
    rows: list[Row],
    blocks: list[list[int]],
    sizes: list[int],
    natural: list[int],
    roomy: bool,
) -> Iterator[tuple[list[str], int]]:
    def column(i: int) -> str:
        return (
            f"p{{{4 * sizes[i]}pt}}" if sizes[i] < natural[i] else "l" if i < table.labels else "r"
        )

    def escape(text: str) -> str:
        mean, _, spread = map(latex_text, text.partition(" ± "))
        return latex_text(text) if roomy or not spread else rf"{mean}{{\tiny$\pm${spread}}}"

    for block in blocks:
        # A line is as tall as its longest wrapped cell.
        heights = [max(-(-_size(row[i]) // max(1, sizes[i])) for i in block) or 1 for row in rows]
        start = 0
        while start < len(rows):
            end = start + 1
            while end < len(rows) and sum(heights[start : end + 1]) <= (LINES - 4) * (
                0.8 if roomy else 1
            ):
                end += 1
            lines = [rf"\begin{{tabular}}{{{''.join(map(column, block))}}}", r"\toprule"]
            lines.append(" & ".join(latex_text(table.header[i]) for i in block) + r" \\")
            for place in range(start, end):
                lines += [r"\midrule"] * (place in (start, len(table.rows)))
                cells = (
                    styled(rows[place][i], escape, r"\textbf{{{}}}", r"\rlap{{$^{}$}}")
                    for i in block
                )
                lines.append(" & ".join(cells) + r" \\")
            yield (
                [*lines, r"\bottomrule", r"\end{tabular}\par\medskip"],
                sum(heights[start:end]) + 3,
            )
            start = end
