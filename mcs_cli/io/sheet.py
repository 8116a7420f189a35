"""A file's table as columns of numbers and of text, with errors that name the line."""

import io
import itertools
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from mcs_cli.core.errors import InputError, unknown
from mcs_cli.data.source import Format
from mcs_cli.io import arff, text
from mcs_cli.io.dialect import MISSING, MISSING_NUMBER, Layout, find_layout, records

_WITH_UNIT = r"[-+(]?[$€£¥] ?[-+]?\d[\d.,]*\)?|[-+]?\d[\d.,]* ?[%$€£¥]"


@dataclass
class Sheet:
    path: Path
    text: str
    layout: Layout
    notes: list[str] = field(default_factory=list)
    declared: arff.Declared | None = None

    @classmethod
    def open(cls, path: Path, form: Format) -> "Sheet":
        if not text.is_workbook(path):
            return cls.of_text(path, text.decode(text.read_bytes(path), path, form.encoding), form)
        content, notes = text.workbook_as_csv(path, form)
        sheet = cls.of_text(path, content, form.model_copy(update={"separator": ","}))
        sheet.notes += notes
        return sheet

    @classmethod
    def of_text(cls, path: Path, content: str, form: Format) -> "Sheet":
        notes = []
        with _naming(path):
            if arff.is_arff(content):
                header = arff.parse(content)
                layout = Layout(",", header.names, header.first_line)
                return cls(path, header.text, layout, declared=header)
            layout = find_layout(content, form)
        if layout.titles:
            notes.append(f"skipped {layout.titles} title row(s) (`skip` sets how many lines)")
        if not layout.has_header and form.header is None:
            notes.append("found no header, so columns are named 1, 2, ... (`header` overrides)")
        if layout.decimal == "," and form.decimal is None:
            notes.append("read commas as decimal marks (`decimal` overrides)")
        return cls(path, content, layout, notes)

    @property
    def names(self) -> list[str]:
        return self.layout.names

    def filled_names(self) -> list[str]:
        """Without the columns that have neither a name nor a value, as spreadsheets leave them."""
        return [name for i, name in enumerate(self.names) if i not in self.layout.void]

    def find(self, name: str) -> str | None:
        """The column of that name; failing that, the only one that differs just in case."""
        wanted = " ".join(name.split())
        alike = [other for other in self.names if other.casefold() == wanted.casefold()]
        return name if name in self.names else alike[0] if len(alike) == 1 else None

    def column(self, name: str) -> str:
        found = self.find(name)
        if found is None:
            raise unknown(f"column of {self.path}:", name, self.names)
        return found

    def read(self, as_text: Collection[str]) -> pd.DataFrame:
        """All rows. A column comes back as text if it is asked for so or holds any word."""
        layout = self.layout
        worded = {*as_text, *(self.names[i] for i in layout.worded)}
        body = io.BytesIO(self.text.encode())
        for _ in range(layout.first_line - 1):
            body.readline()  # pandas' skiprows would count quoted lines as one
        try:
            with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)
                frame = pd.read_csv(
                    body,
                    sep=r"\s+" if layout.separator == " " else layout.separator,
                    names=self.names,
                    index_col=False,
                    dtype=dict.fromkeys(worded, str),
                    decimal=layout.decimal,
                    keep_default_na=False,
                    na_values={n: MISSING if n in worded else MISSING_NUMBER for n in self.names},
                    skipinitialspace=True,
                    low_memory=layout.decimal == ".",  # pieces that differ in type become text
                )
        except (ValueError, OverflowError, pd.errors.ParserWarning) as error:
            self._refuse_ragged()
            raise self.error(f"cannot be parsed ({error}); check its quotes and numbers") from None
        for name, column in frame.items():
            if column.dtype.kind not in "fiu":
                frame[name] = _stripped(column)
        if frame.iloc[:, -1].isna().any():  # pandas pads a short row without a word
            self._refuse_ragged()
            frame = frame.dropna(how="all").reset_index(drop=True)
        if frame.empty:
            raise self.error("it holds no rows; check the file")
        return frame

    def numbers(self, column: pd.Series, remedy: str = "mend it, or leave it empty") -> pd.Series:
        """A column that must hold numbers."""
        values, words = self._parse(column)
        wrong = words | np.isinf(values)
        if wrong.any():
            row = wrong.idxmax()
            cell = f"{column.name!r} has {str(column[row])!r:.40} on line {self.line(row)}"
            raise self.error(f"the number column {cell}; {remedy}")
        return values

    def numbers_or_text(self, column: pd.Series) -> pd.Series:
        """Numbers if nearly all of it is, which makes a stray word an error and not a category."""
        values, words = self._parse(column)
        count, strays = values.count(), words.sum()
        measured = values.nunique() > 10 or strays <= max(1, 0.02 * count)
        priced = strays and column[words][:100].str.fullmatch(_WITH_UNIT).all()
        if strays == 0 or (count > strays and measured) or (priced and column.nunique() > 10):
            return self.numbers(column, "mend it, or list the column under `nominal` or `drop`")
        return column

    def is_all_words(self, column: pd.Series) -> bool:
        if column.dtype.kind in "fiu":
            return False
        values, words = self._parse(column)
        return bool(words.any() and not values.count())

    def line(self, row: int) -> int:
        """The line on which a row of the frame starts."""
        filled = (line for line, cells in self._records() if set(cells) - set(MISSING))
        return next(itertools.islice(filled, row, None), self.layout.first_line + row)

    def error(self, message: str) -> InputError:
        return InputError(f"{self.path}: {message}")

    def _parse(self, column: pd.Series) -> tuple[pd.Series, pd.Series]:
        """Its numbers, and which cells are words."""
        if column.dtype.kind in "fiu":
            return column.astype(float), pd.Series(False, column.index)
        codes, cells = pd.factorize(column)
        cells, mark = cells.str.normalize("NFKC"), self.layout.decimal  # full-width digits too
        grouping = re.escape("." if mark == "," else ",") + " '"
        grouped = cells.str.fullmatch(rf"[-+−]?[1-9]\d{{0,2}}([{grouping}]\d{{3}})+([{mark}].*)?")
        plain = cells.where(~grouped, cells.str.replace(f"[{grouping}]", "", regex=True))
        plain = plain.str.translate(str.maketrans({"−": "-", mark: "."} | {".": mark}))
        parsed = np.append(pd.to_numeric(plain, errors="coerce").to_numpy(float), np.nan)
        words = np.isnan(parsed) & np.append(~cells.isin(MISSING_NUMBER), False)
        values = pd.Series(parsed[codes], column.index, name=column.name)
        return values, pd.Series(words[codes], column.index)

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        with _naming(self.path):
            yield from records(self.text, self.layout.separator, self.layout.first_line - 1)

    def _refuse_ragged(self) -> None:
        width = len(self.names)
        for line, cells in self._records():
            if len(cells) != width:
                raise self.error(
                    f"line {line} has {len(cells)} cell(s) where the table has {width}; "
                    "mend or remove that line"
                )


def _stripped(column: pd.Series) -> pd.Series:
    cells = column.astype(str)
    if not re.search(r"\s", "".join(cells.dropna().tolist())):  # far quicker than stripping
        return cells
    cells = cells.str.strip()
    return cells.mask(cells.isin(MISSING))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
