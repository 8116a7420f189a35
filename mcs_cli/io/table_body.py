"""The data rows of a text table, which Arrow parses once it is known where they lie."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mcs_cli.core.errors import InputError
from mcs_cli.data.spelling import MISSING_NUMBER
from mcs_cli.io.dialect import WHITESPACE, Dialect
from mcs_cli.io.raw_rows import RawRow
from mcs_cli.io.sheet import Stored, errors_naming

if TYPE_CHECKING:
    import pyarrow as pa
    from pyarrow import csv

# Arrow parses in blocks, each of which must hold many rows however wide the table is.
SMALLEST_BLOCK_BYTES = 2**21
ROWS_PER_BLOCK = 500
LARGE_BYTES = 2**25  # from which the memory that parsing takes matters
LONGEST_REASON = 200  # characters of Arrow's own message, which may quote a whole row


@dataclass(frozen=True)
class TableBody:
    """Where the data rows lie in a file's text, and how their cells are written."""

    path: Path
    content: bytes  # the whole file
    dialect: Dialect
    width: int
    first_line: int
    end: int  # the byte at which the rows stop
    decimal: str = "."
    text_columns: frozenset[int] = frozenset()  # those that Arrow must not take for numbers
    quotes_all_text: bool = False  # as R does, so that a bare NA is a gap and "NA" is a word

    def read_columns(self, as_text: Collection[int]) -> list[Stored]:
        """Parse all rows. The columns at the places `as_text` stay text, whatever they hold."""
        import pyarrow as pa
        from pyarrow import csv

        start = self._first_byte()
        if start >= self.end:
            return []
        content = self.content
        end = self.end
        has_quotes = content.find(self.dialect.quote.encode(), start, end) >= 0
        if has_quotes or self.dialect.separator == WHITESPACE:
            content = self.dialect.tightened(content[start:end])
            start = 0
            end = len(content)
            self._require_closed_quotes(content)

        row_bytes = content.find(b"\n", start) - start
        column_names = [str(place) for place in range(self.width)]
        read_options = csv.ReadOptions(
            column_names=column_names,
            block_size=max(SMALLEST_BLOCK_BYTES, ROWS_PER_BLOCK * row_bytes),
        )
        parse_options = csv.ParseOptions(
            delimiter=self.dialect.separator,
            quote_char=self.dialect.quote,
            newlines_in_values=has_quotes,
            invalid_row_handler=_skip_if_blank,
        )
        rows = pa.py_buffer(content)[start:end]  # unlike a slice of bytes, this is no copy
        try:
            table = self._parse(rows, read_options, parse_options, as_text)
        except pa.ArrowInvalid as error:
            raise self._explain(error) from None
        if rows.size > LARGE_BYTES:  # after a smaller file, the next one reuses the parser's blocks
            pa.default_memory_pool().release_unused()

        # Below a long run of gaps Arrow may have met times, whose zones it would drop.
        kinds = table.schema.types
        timed = [place for place, kind in enumerate(kinds) if pa.types.is_temporal(kind)]
        if timed:
            return self.read_columns([*as_text, *timed])
        return list(table.columns)

    def _parse(
        self,
        rows: "pa.Buffer",
        read_options: "csv.ReadOptions",
        parse_options: "csv.ParseOptions",
        as_text: Collection[int],
    ) -> "pa.Table":
        """Parse the rows. A large file is first tried with the types that its first block has.

        While any type is open, Arrow keeps a second copy of every cell, in case it must change it.
        """
        import pyarrow as pa
        from pyarrow import csv

        options = self._convert_options(as_text)
        if rows.size > LARGE_BYTES:
            settled = self._convert_options(as_text)
            with suppress(pa.ArrowInvalid):
                first_block = pa.BufferReader(rows[: 2 * read_options.block_size])
                with csv.open_csv(first_block, read_options, parse_options, options) as reader:
                    settled.column_types = reader.schema
                return csv.read_csv(rows, read_options, parse_options, settled)
        return csv.read_csv(rows, read_options, parse_options, options)

    def describe_row(self, row: int) -> str:
        """What an error calls a row: its line. Arrow keeps none, so the rows are parsed again."""
        for position, raw_row in enumerate(self._raw_rows()):
            if position == row:
                return f"line {raw_row.line}"
        return f"line {self.first_line + row}"

    def _first_byte(self) -> int:
        """Where the first line of data starts, or the end if the file has no such line."""
        start = 0
        for _ in range(self.first_line - 1):
            line_break = self.content.find(b"\n", start)
            if line_break < 0:
                return self.end
            start = line_break + 1
        return start

    def _require_closed_quotes(self, rows: bytes) -> None:
        """Refuse an open quote, which Arrow would let swallow the rest of the file."""
        if rows.count(self.dialect.quote.encode()) % 2 == 0:
            return
        # An odd one may be an inch mark inside a cell, so only parsing can tell.
        on_their_lines = b"\n" * (self.first_line - 1) + rows
        with errors_naming(self.path):
            list(self.dialect.rows(on_their_lines, strict=True))

    def _convert_options(self, as_text: Collection[int]) -> "csv.ConvertOptions":
        """Which columns Arrow is to leave as text, and how it is to read numbers and gaps."""
        import pyarrow as pa
        from pyarrow import csv

        column_types = {}
        for place in self.text_columns.union(as_text):
            column_types[str(place)] = pa.string()
        return csv.ConvertOptions(
            column_types=column_types,
            null_values=["NA"] if self.quotes_all_text else sorted(MISSING_NUMBER),
            true_values=[],  # true and false stay words
            false_values=[],
            decimal_point=self.decimal,
            strings_can_be_null=self.quotes_all_text,
            quoted_strings_can_be_null=not self.quotes_all_text,
        )

    def _explain(self, error: Exception) -> InputError:
        """Arrow's failure as an error for the user, which names the line if a row is ragged."""
        for row in self._raw_rows():
            if len(row.cells) != self.width:
                return InputError(
                    f"{self.path}: line {row.line} has {len(row.cells)} cell(s) where the table "
                    f"has {self.width}; mend or remove that line"
                )
        reason = " ".join(str(error).split())[:LONGEST_REASON]
        return InputError(f"{self.path} cannot be parsed ({reason}); check its quotes")

    def _raw_rows(self) -> Iterator[RawRow]:
        """The rows that Arrow does not skip, with their lines."""
        with errors_naming(self.path):
            for row in self.dialect.rows(self.content[: self.end], skip=self.first_line - 1):
                if any(row.cells) or len(row.cells) == self.width:
                    yield row


def _skip_if_blank(row: "csv.InvalidRow") -> str:
    """What Arrow is to do with a row of the wrong width: one of separators alone is harmless."""
    return "error" if row.text.strip(" \t,;|") else "skip"
