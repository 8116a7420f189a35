"""CSV and its kin. The first and last rows show where the table lies, and Arrow reads it."""

import itertools
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from mcs_cli.core.errors import InputError
from mcs_cli.data.numbers import proven_mark, written
from mcs_cli.data.source import Format
from mcs_cli.data.spelling import MISSING_NUMBER
from mcs_cli.io.dialect import Dialect, find_dialect
from mcs_cli.io.orange import orange_header
from mcs_cli.io.shape import SAMPLE_CELLS, SAMPLE_ROWS, Shape, count_footer, find_shape, footer_note
from mcs_cli.io.sheet import Expected, Sheet, Stored

HEAD_BYTES = 2_000_000
_PLAIN = {
    mark: re.compile(
        rf"[-+]?((0|[1-9]\d{{0,14}})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?", re.ASCII
    )
    for mark in ".,"
}


@dataclass(frozen=True)
class Body:
    """The rows of a text table."""

    path: Path
    content: bytes
    dialect: Dialect
    width: int
    first_line: int
    end: int  # the byte at which they stop
    decimal: str = "."
    worded: frozenset[int] = frozenset()  # columns that Arrow must not take for numbers
    bare_is_missing: bool = False  # R quotes all text, so that a bare NA is none

    def stored(self, as_text: Collection[int]) -> list[Stored]:
        import pyarrow as pa
        from pyarrow import csv

        start = 0
        for _ in range(min(self.first_line - 1, self.end)):
            start = self.content.find(b"\n", start) + 1 or self.end
        if start >= self.end:
            return []
        quote, content, end = self.dialect.quote.encode(), self.content, self.end
        quoted = content.find(quote, start, end) >= 0
        if quoted or self.dialect.separator == " ":
            content = self.dialect.tightened(content[start:end])
            start, end = 0, len(content)
            if content.count(quote) % 2:
                with naming(self.path):
                    list(self.dialect.records(b"\n" * (self.first_line - 1) + content, strict=True))
        names = [*map(str, range(self.width))]
        line_bytes = content.find(b"\n", start) - start
        try:
            table = csv.read_csv(
                pa.py_buffer(content)[start:end],
                csv.ReadOptions(column_names=names, block_size=max(2**21, 500 * line_bytes)),
                csv.ParseOptions(
                    delimiter=self.dialect.separator,
                    quote_char=self.dialect.quote,
                    newlines_in_values=quoted,
                    invalid_row_handler=lambda row: "error" if row.text.strip(" \t,;|") else "skip",
                ),
                csv.ConvertOptions(
                    column_types={names[i]: pa.string() for i in {*self.worded, *as_text}},
                    null_values=["NA"] if self.bare_is_missing else sorted(MISSING_NUMBER),
                    true_values=[],
                    false_values=[],
                    decimal_point=self.decimal,
                    strings_can_be_null=self.bare_is_missing,
                    quoted_strings_can_be_null=not self.bare_is_missing,
                ),
            )
        except pa.ArrowInvalid as error:
            for line, cells in self._records():
                if len(cells) != self.width:
                    raise InputError(
                        f"{self.path}: line {line} has {len(cells)} cell(s) where the table has "
                        f"{self.width}; mend or remove that line"
                    ) from None
            why = " ".join(str(error).split())[:200]
            raise InputError(f"{self.path} cannot be parsed ({why}); check its quotes") from None
        pa.default_memory_pool().release_unused()  # the parser's own blocks
        return list(table.columns)

    def place(self, row: int) -> str:
        lines = (line for line, _ in self._records())
        return f"line {next(itertools.islice(lines, row, None), self.first_line + row)}"

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        with naming(self.path):
            rows = self.dialect.records(self.content[: self.end], self.first_line - 1)
            yield from (row for row in rows if any(row[1]) or len(row[1]) == self.width)


def open_delimited(path: Path, content: bytes, form: Format, expected: Expected | None) -> Sheet:
    head = content[: content.find(b"\n", HEAD_BYTES) + 1 or None]
    with naming(path):
        dialect = find_dialect(head, form)
        rows = dialect.records(head, form.skip or 0)
        sample = list(itertools.islice(rows, 30))
        widest = max((len(cells) for _, cells in sample), default=1)
        sample += itertools.islice(rows, min(SAMPLE_ROWS, SAMPLE_CELLS // widest))
        sample, declared = orange_header(path, sample)
        shape = find_shape(sample, form, expected)
        end, notes = _end_of_table(content, dialect, shape, expected)
    spellings = [set(cells) - MISSING_NUMBER for cells in shape.columns]
    shown = proven_mark(written(cell) for cells in spellings for cell in cells)
    mark = form.decimal or (expected and expected.decimal) or shown
    # Where the mark is open or in dispute, what the cells mean is settled on their text.
    sure = form.decimal or (shown in (None, mark) and (mark or dialect.separator == ","))
    plain = _PLAIN[mark or "."] if sure else re.compile(r"-?(0|[1-9]\d{0,14})", re.ASCII)
    worded = {i for i, cells in enumerate(spellings) if not all(map(plain.fullmatch, cells))}
    if not sure and len(head) < len(content):
        worded = set(range(len(shape.names)))
    body = Body(path, content, dialect, len(shape.names), shape.first_line, end, mark or ".")
    body = replace(
        body, worded=frozenset(worded), bare_is_missing=_quotes_all_text(head, spellings)
    )
    if shown == "," and not form.decimal and not expected:
        notes.append("read commas as decimal marks (`decimal` overrides)")
    return Sheet(
        path,
        shape.names,
        body.stored,
        body.place,
        header_line=shape.header_line,
        separator=dialect.separator,
        decimal=form.decimal or shown,
        declared=declared,
        notes=shape.notes + notes,
    )


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _end_of_table(
    content: bytes, dialect: Dialect, shape: Shape, expected: Expected | None
) -> tuple[int, list[str]]:
    start = len(content)
    for _ in range(60 if len(shape.names) < 1000 else 8):
        start = max(content.rfind(b"\n", 0, start), 0)
    tail = content[start:]
    if start and tail.count(dialect.quote.encode()) % 2:  # it starts inside a quoted cell
        return len(content), []
    # Only in a short file can the last rows reach the header.
    before = content.count(b"\n", 0, start) if start < HEAD_BYTES else shape.first_line
    rows = [row for row in dialect.records(tail) if before + row[0] >= shape.first_line]
    if not (count := count_footer(rows, shape, expected)):
        return len(content), []
    kept = tail.split(b"\n")[: rows[-count][0] - 1]
    return start + sum(len(line) + 1 for line in kept), footer_note(rows[-count:])


def _quotes_all_text(head: bytes, spellings: list[set[str]]) -> bool:
    words = [cell for cells in spellings for cell in sorted(cells)[:3] if not written(cell)]
    return bool(words) and all(f'"{word}"'.encode() in head for word in words[:50])
