"""How a text table is written: its separator and its quotes."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from mcs_cli.core.errors import InputError
from mcs_cli.data.source import Format
from mcs_cli.io.shape import Record, is_word, usual_width

SEPARATORS = {"tab": "\t", ";": ";", ",": ",", "|": "|", "whitespace": " "}
_SINGLE_QUOTED = re.compile(r"(?m)(?:^|(?<=[,;|\t ]))'[^'\n]*'(?=[,;|\t ]|$)")


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'

    def records(self, content: bytes, after: int = 0, strict: bool = False) -> Iterator[Record]:
        """The rows that have cells, stripped. A blank line has none."""
        lines: Iterable[str] = map(_text, itertools.islice(io.BytesIO(content), after, None))
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        reader = csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            skipinitialspace=True,
            strict=strict,
        )
        line = after + 1
        try:
            for row in reader:
                cells = [cell.strip() for cell in row]
                if len(cells) > 1 or any(cells):
                    yield line, cells
                line = after + reader.line_num + 1
        except csv.Error:
            raise InputError(
                f"line {line} has a quote that never closes; close or remove it"
            ) from None

    def tightened(self, content: bytes) -> bytes:
        """With one sign between cells and no space around quotes, which is all that Arrow reads."""
        quote, separator = self.quote.encode(), re.escape(self.separator.encode())
        if separator != rb"\ " and not (quote in content and self._is_loose(content)):
            return content
        parts = content.split(quote)
        bare = b"\0".join(parts[::2])  # all that is outside quotes
        if self.separator == " ":
            bare = b"\n".join(b" ".join(line.split()) for line in bare.split(b"\n"))
        else:
            bare = re.sub(rb" *(%s|\n|\A|\Z) *" % separator, rb"\1", bare)
        parts[::2] = bare.split(b"\0")
        return quote.join(parts)

    def _is_loose(self, content: bytes) -> bool:
        separator, quote = re.escape(self.separator), self.quote
        loose = rf"(?m)({separator}|^) +{quote}|{quote} +({separator}|$)"
        return bool(re.search(loose.encode(), content[:200_000]))


def find_dialect(head: bytes, form: Format) -> Dialect:
    text = _text(head[:20_000])
    quoted = len(_SINGLE_QUOTED.findall(text))
    quote = "'" if 4 * quoted > text.count("'") and 2 * quoted > text.count('"') else '"'
    choices = [SEPARATORS[form.separator]] if form.separator else SEPARATORS.values()
    dialects = (Dialect(separator, quote) for separator in choices)
    return max(dialects, key=lambda dialect: _fit(head, dialect, form.skip or 0))


def _text(line: bytes) -> str:
    return line.decode(errors="replace")


def _fit(head: bytes, dialect: Dialect, skip: int) -> tuple[float, ...]:
    """How well a separator explains the rows: even widths first, then cells that are numbers."""
    try:
        present = dialect.separator.encode() in head or dialect.separator == " "
        rows = dialect.records(head, skip) if present else iter(())
        sample = [row for row in itertools.islice(rows, 60) if any(row[1])]
    except InputError:
        sample = []
    if not sample or (width := usual_width(sample)) == 1:
        return ()
    even = [cells for _, cells in sample if len(cells) == width]
    cells = [cell for row in even[-20:] for cell in row[:50]]
    words = [cell for cell in cells if is_word(cell)]
    if dialect.separator == " " and sum("," in w or ";" in w for w in words) >= len(even[-20:]):
        return ()  # these are spaces inside the cells of another layout
    share = len(even) / len(sample)
    return share > 0.5, share == 1, round(1 - len(words) / len(cells), 1), share
