"""A table before it has a format. All of its strings are plain text."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Entry:
    text: str
    best: bool = False
    sign: int = 0  # 1 or -1: significantly better or worse than the baseline


Row = list[Entry]


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[Row]
    footer: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    labels: int = 1  # leading columns that hold words, and are repeated when the table is cut


def plain(*texts: object) -> Row:
    return [Entry("" if text is None else str(text)) for text in texts]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listing(names: list[str], most: int = 12) -> str:
    """Names as a phrase.

    >>> listing(["a", "b", "c"])
    'a, b and c'
    """
    shown = names if len(names) <= most else [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
