"""How a text table is written: its separator and its quotes."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from mcs_cli.core.errors import InputError
from mcs_cli.data.source import Format
from mcs_cli.io.raw_rows import RawRow, is_non_number, usual_width

WHITESPACE = " "  # as a separator, it stands for any run of spaces and tabs
# By their names in settings. Of two that fit a file equally well, the earlier is taken.
SEPARATORS = {"tab": "\t", ";": ";", ",": ",", "|": "|", "whitespace": WHITESPACE}

# How much of a file's start is examined for each guess.
QUOTE_SAMPLE_BYTES = 20_000
SPACING_SAMPLE_BYTES = 200_000
SEPARATOR_SAMPLE_ROWS = 60
JUDGED_ROWS = 20  # the last of that sample, which lie below any titles
JUDGED_COLUMNS = 50

_SINGLE_QUOTED_CELL = re.compile(r"(?m)(?:^|(?<=[,;|\t ]))'[^'\n]*'(?=[,;|\t ]|$)")


@dataclass(frozen=True)
class Dialect:
    """A separator and a quote, and the parsing of rows that are written with them."""

    separator: str
    quote: str = '"'

    def rows(self, content: bytes, skip: int = 0, strict: bool = False) -> Iterator[RawRow]:
        """The rows below the first `skip` lines. A blank line is no row.

        With `strict`, a quote that does not close is an error.
        """
        reader = csv.reader(
            self._lines(content, skip),
            delimiter=self.separator,
            quotechar=self.quote,
            skipinitialspace=True,
            strict=strict,
        )
        line = skip + 1
        try:
            for raw_cells in reader:
                cells = [cell.strip() for cell in raw_cells]
                if len(cells) > 1 or any(cells):
                    yield RawRow(line, cells)
                line = skip + reader.line_num + 1  # a quoted cell may span lines
        except csv.Error:
            raise InputError(
                f"line {line} has a quote that never closes; close or remove it"
            ) from None

    def tightened(self, content: bytes) -> bytes:
        """The text as Arrow needs it: with one sign between cells, and no space around quotes."""
        if self.separator != WHITESPACE and not self._has_spaces_around_quotes(content):
            return content

        # Every second piece lies outside quotes. These are joined, to be changed in one pass.
        quote = self.quote.encode()
        pieces = content.split(quote)
        unquoted = b"\0".join(pieces[::2])
        if self.separator == WHITESPACE:
            lines = []
            for line in unquoted.split(b"\n"):
                lines.append(b" ".join(line.split()))
            unquoted = b"\n".join(lines)
        else:
            separator = re.escape(self.separator.encode())
            unquoted = re.sub(rb" *(%s|\n|\A|\Z) *" % separator, rb"\1", unquoted)
        pieces[::2] = unquoted.split(b"\0")
        return quote.join(pieces)

    def _lines(self, content: bytes, skip: int) -> Iterator[str]:
        """The lines below the first `skip`, as the csv module can split them."""
        for raw_line in itertools.islice(io.BytesIO(content), skip, None):
            line = raw_line.decode(errors="replace")
            if self.separator == WHITESPACE:
                line = line.replace("\t", " ").strip() + "\n"
            yield line

    def _has_spaces_around_quotes(self, content: bytes) -> bool:
        """Whether a space stands between a quoted cell and its separator, as in `1, "a"`."""
        if self.quote.encode() not in content:
            return False
        separator = re.escape(self.separator)
        pattern = rf"(?m)({separator}|^) +{self.quote}|{self.quote} +({separator}|$)"
        return bool(re.search(pattern.encode(), content[:SPACING_SAMPLE_BYTES]))


class _SeparatorFit(NamedTuple):
    """How well a separator explains a file. Fits compare field by field, and the greater wins."""

    most_rows_agree: bool  # on the number of cells
    all_rows_agree: bool
    number_share: float  # of the cells, rounded so that a few cells do not decide
    agreeing_share: float  # of the rows


_NO_FIT = _SeparatorFit(False, False, 0.0, 0.0)


def find_dialect(head: bytes, form: Format) -> Dialect:
    """The dialect that best explains the start of a file, with the user's separator if set."""
    quote = _find_quote(head)
    if form.separator:
        return Dialect(SEPARATORS[form.separator], quote)
    dialects = [Dialect(separator, quote) for separator in SEPARATORS.values()]
    return max(dialects, key=lambda dialect: _judge_separator(head, dialect, form.skip or 0))


def _find_quote(head: bytes) -> str:
    """A file's quote: double, unless single ones mostly enclose cells and are the commoner."""
    text = head[:QUOTE_SAMPLE_BYTES].decode(errors="replace")
    enclosing = 2 * len(_SINGLE_QUOTED_CELL.findall(text))
    if enclosing > text.count("'") / 2 and enclosing > text.count('"'):
        return "'"
    return '"'


def _judge_separator(head: bytes, dialect: Dialect, skip: int) -> _SeparatorFit:
    """Rate a separator: first by whether rows get one width, then by cells that are numbers."""
    if dialect.separator != WHITESPACE and dialect.separator.encode() not in head:
        return _NO_FIT
    try:
        first_rows = list(itertools.islice(dialect.rows(head, skip), SEPARATOR_SAMPLE_ROWS))
    except InputError:
        return _NO_FIT
    sample = [row for row in first_rows if any(row.cells)]
    if not sample:
        return _NO_FIT
    width = usual_width(sample)
    if width == 1:
        return _NO_FIT

    agreeing = [row for row in sample if len(row.cells) == width]
    judged_rows = agreeing[-JUDGED_ROWS:]
    cells = []
    for row in judged_rows:
        cells += row.cells[:JUDGED_COLUMNS]
    non_numbers = [cell for cell in cells if is_non_number(cell)]
    if dialect.separator == WHITESPACE:
        with_separators = [cell for cell in non_numbers if "," in cell or ";" in cell]
        if len(with_separators) >= len(judged_rows):
            return _NO_FIT  # the spaces are inside the cells of another layout

    agreeing_share = len(agreeing) / len(sample)
    return _SeparatorFit(
        most_rows_agree=agreeing_share > 0.5,
        all_rows_agree=agreeing_share == 1,
        number_share=round(1 - len(non_numbers) / len(cells), 1),
        agreeing_share=agreeing_share,
    )
