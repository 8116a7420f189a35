"""A table before it has a format. All of its strings are plain text."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class TableCell:
    """A cell's text, and the marks that each format shows in its own way."""

    text: str
    best: bool = False
    sign: int = 0  # 1 or -1: significantly better or worse than the baseline
    full_text: str | None = None  # with the standard deviation, for which LaTeX has room


Row = list[TableCell]


@dataclass
class Table:
    """Rows of cells, with a title above them, and a footer of summary rows and notes below."""

    title: str
    header: list[str]
    rows: list[Row]
    footer: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # How many leading columns hold words. They are repeated when a wide table is cut into blocks.
    label_columns: int = 1
    full_title: str | None = None  # the title that goes with the cells' `full_text`


def text_row(*values: object) -> Row:
    """A row of cells without marks. None makes an empty cell."""
    row = []
    for value in values:
        text = "" if value is None else str(value)
        row.append(TableCell(text))
    return row
