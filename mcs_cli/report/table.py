"""A table before it has a format. All of its strings are plain text."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class TableCell:
    text: str
    best: bool = False
    sign: int = 0  # 1 or -1: significantly better or worse than the baseline
    full: str | None = None  # with its spread, where the screen has no room for that


Row = list[TableCell]


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[Row]
    footer: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    labels: int = 1  # leading columns that hold words, and are repeated when the table is cut
    full_title: str | None = None


def plain(*texts: object) -> Row:
    return [TableCell("" if text is None else str(text)) for text in texts]
