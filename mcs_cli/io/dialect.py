"""Finding a text table's separator, header, title rows and decimal mark from its first rows."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from mcs_cli.core.errors import InputError
from mcs_cli.data.source import Format

SEPARATORS = {"tab": "\t", ";": ";", ",": ",", "|": "|", "whitespace": " "}
MISSING = ["", "?"]
MISSING_NUMBER = [*MISSING, "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None"]
MISSING_NUMBER += ["-", "--", "–", "—", ".", "<NA>", "<null>"]
NUMBER = re.compile(
    r"[-+−]?(\d+([.,]\d+|\.)?|\.\d+|\d{1,3}([., \u00a0\u202f']\d{3})+([.,]\d+)?)([eE][-+]?\d+)?"
    r"|[-+]?[iI]nf"
)
SAMPLE_ROWS = 1000

# 1,234 or 1.234 could be either a fraction or a thousand; these patterns cannot.
_DECIMAL_COMMA = re.compile(r"(\d+|\d{1,3}(\.\d{3})+),(\d{1,2}|\d{4,})|(0?|\d{4,}|\d+\.\d{3}),\d+")
_DECIMAL_POINT = re.compile(r"[\d,]*\.(\d{1,2}|\d{4,})|(0?|\d{4,}|\d+,\d{3})\.\d+|\d+(,\d{3}){2,}")

Record = tuple[int, list[str]]  # a row's first line, from 1, and its cells


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    first_line: int  # of the data
    decimal: str = "."
    worded: frozenset[int] = frozenset()  # columns with something besides numbers in the sample
    void: frozenset[int] = frozenset()  # columns with no name and nothing in the sample
    titles: int = 0
    has_header: bool = True


def records(text: str, separator: str, after: int = 0) -> Iterator[Record]:
    """The rows that hold something, with their cells stripped."""
    lines: Iterator[str] = itertools.islice(io.StringIO(text, newline="\n"), after, None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = after + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield line, cells
            line = after + reader.line_num + 1
    except csv.Error:
        raise InputError(f"line {line} has a quote that never closes; close or remove it") from None


def find_layout(text: str, form: Format) -> Layout:
    head, skip = text[:2_000_000], form.skip or 0
    if len(head) < len(text):
        head = head[: head.rfind("\n")]
    choices = [SEPARATORS[form.separator]] if form.separator else SEPARATORS.values()
    separator = max(choices, key=lambda separator: _fit(head, separator, skip))
    sample = list(itertools.islice(records(head, separator, skip), SAMPLE_ROWS))
    if not sample:
        raise InputError("it holds no rows; check the file")
    width = _usual_width(sample)
    titles = 0 if form.skip is not None else _count_titles(sample, width)
    (line, first), rest = sample[titles], sample[titles + 1 :]
    columns = list(zip(*(cells for _, cells in rest if len(cells) == width), strict=True))
    has_header = _is_header(first, columns) if form.header is None else form.header
    if has_header:
        names = _header_names(line, first, width, columns)
        line = rest[0][0] if rest else text.count("\n") + 2
    else:
        names = [str(position) for position in range(1, width + 1)]
        columns = [(cell, *cells) for cell, cells in zip(first, columns, strict=False)]
    worded = frozenset(i for i, cells in enumerate(columns) if any(map(_is_word, set(cells))))
    numbers = {cell for cells in columns if _is_numeric(cells) for cell in cells}
    decimal = form.decimal or _decimal_mark(numbers)
    void = frozenset(i for i, cells in enumerate(columns) if not any([*first[i : i + 1], *cells]))
    return Layout(separator, names, line, decimal, worded, void, titles, has_header)


def _is_word(cell: str) -> bool:
    return cell not in MISSING_NUMBER and not NUMBER.fullmatch(cell)


def _is_numeric(cells: tuple[str, ...]) -> bool:
    filled = [cell for cell in cells[:100] if cell not in MISSING_NUMBER]
    return sum(map(_is_word, filled)) < 0.2 * len(filled)


def _usual_width(sample: list[Record]) -> int:
    return Counter(len(cells) for _, cells in reversed(sample)).most_common(1)[0][0]


def _fit(text: str, separator: str, skip: int) -> tuple[float, ...]:
    """How well a separator explains the rows: even widths first, then cells that are numbers."""
    try:
        sample = list(itertools.islice(records(text[:200_000], separator, skip), 60))
    except InputError:
        sample = []
    if not sample or (width := _usual_width(sample)) == 1:
        return ()
    even = [cells for _, cells in sample if len(cells) == width]
    cells = [cell for row in even[-20:] for cell in row]
    words = [cell for cell in cells if _is_word(cell)]
    if separator == " " and sum("," in word or ";" in word for word in words) >= len(even[-20:]):
        return ()  # these are spaces inside the cells of another layout
    share = len(even) / len(sample)
    return share > 0.5, share == 1, round(1 - len(words) / len(cells), 1), share


def _count_titles(sample: list[Record], width: int) -> int:
    """Leading rows that are neither the header nor data: too short, or mostly empty."""
    body = [cells for _, cells in sample[len(sample) // 2 :] if len(cells) == width]
    numeric = [_is_numeric(cells) for cells in zip(*body, strict=True)]
    used = sum(any(cells) for cells in zip(*body, strict=True))
    for count, (line, cells) in enumerate(sample[: min(20, len(sample) - 1)]):
        filled = [cell for cell in cells if cell]
        worded = any(
            _is_word(cell) and wanted for cell, wanted in zip(cells, numeric, strict=False)
        )
        if len(filled) > 1 and any(numeric) and not worded and not cells[0].startswith("#"):
            return count  # data, though perhaps with gaps
        next_line, following = sample[count + 1]
        set_apart = next_line > line + 1 and _names_numbers(following, numeric)
        sparse = len(filled) <= used / 2 and (len(cells) != width or cells[0] != "")
        comment = cells[0].startswith("#") and len(cells) != width
        if not (sparse or set_apart or comment):
            return count
    return 0


def _names_numbers(cells: list[str], numeric: list[bool]) -> bool:
    """Whether a row has words above most columns of numbers."""
    above = [cell for cell, wanted in zip(cells, numeric, strict=False) if wanted and cell]
    return sum(map(_is_word, above)) > len(above) / 2


def _is_header(first: list[str], columns: list[tuple[str, ...]]) -> bool:
    if not columns or len(first) != len(columns):
        return not any(map(NUMBER.fullmatch, first))
    numeric = [_is_numeric(cells) for cells in columns]
    if _names_numbers(first, numeric):
        return True
    pairs = list(zip(first, columns, strict=True))
    if not any(numeric):
        return not any(cell in cells for cell, cells in pairs if len(set(cells)) < len(cells) / 2)
    # Columns may be named by numbers: pandas' 0, 1, 2, or wavelengths beside a word for the label.
    last, labels = pairs[-1]
    if _is_word(last) and last not in labels and len(set(labels)) <= len(labels) / 5:
        return numeric[-1] or (len(set(first)) == len(first) and _rises(first[:-1]))
    return len(first) > 2 and [cell for cell in first if cell] in (
        [str(i) for i in range(len(first))],
        [str(i) for i in range(len(first) - 1)],
    )


def _rises(cells: list[str]) -> bool:
    if not all(re.fullmatch(r"\d+(\.\d+)?", cell) for cell in cells):
        return False
    return len(cells) > 1 and sorted(cells, key=float) == cells


def _header_names(
    line: int, cells: list[str], width: int, columns: list[tuple[str, ...]]
) -> list[str]:
    if len(cells) == width - 1 and not any(columns[-1]):
        cells = [*cells, ""]  # the rows end in a separator
    elif len(cells) == width - 1 and list(columns[0][:3]) == ["1", "2", "3"]:
        cells = ["", *cells]  # R writes no name above its row numbers
    if len(cells) < width or any(cells[width:]):
        raise InputError(
            f"the header on line {line} has {len(cells)} cells, but the rows have {width}; "
            "mend it, or set `separator` or `skip`"
        )
    names = [" ".join(cell.split()) or f"unnamed {i + 1}" for i, cell in enumerate(cells[:width])]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"line {line} names the column {name!r} twice; rename one, or set `header: false`"
        )
    return names


def _decimal_mark(numbers: set[str]) -> str:
    mantissas = {re.split("[eE]", number.lstrip("+-−"))[0] for number in numbers}
    with_comma = sorted(number for number in mantissas if "," in number)
    if not with_comma:
        return "."
    comma = any(map(_DECIMAL_COMMA.fullmatch, with_comma))
    point = any(map(_DECIMAL_POINT.fullmatch, mantissas))
    if comma != point:
        return "," if comma else "."
    if not comma:
        raise InputError(
            f"{with_comma[0]!r} could be a fraction or a thousand; set `decimal` to ',' or '.'"
        )
    # Both occur. The rarer one is then refused with its line.
    return "," if len(with_comma) > sum("." in number for number in mantissas) else "."
