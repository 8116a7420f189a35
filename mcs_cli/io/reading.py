"""Any supported file as a sheet, by its suffix or its first lines."""

import io
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.advice import overridden_by
from mcs_cli.core.errors import InputError, describe_error
from mcs_cli.data.frame import FormatDeclarations
from mcs_cli.data.source import Format
from mcs_cli.io import arff, pandas_formats, text
from mcs_cli.io.delimited import open_delimited
from mcs_cli.io.matrices import open_matlab
from mcs_cli.io.sheet import Expected, Sheet
from mcs_cli.io.unpacking import unzip_table
from mcs_cli.io.workbook import open_workbook

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
LIBSVM = (".libsvm", ".svm", ".svmlight")
UNSUPPORTED = {
    ".rds": "an R file",
    ".rdata": "an R file",
    ".pkl": "a pickle",
}
_LIBSVM_START = re.compile(
    rb"(#.*\n)*+"  # comments
    rb"([-+]?[\d.]+[ \t]*\n)*"  # rows of zeros, which have only a label
    rb"[-+]?[\d.]+([ \t]+(qid|\d+):\S+)+[ \t]*(#.*)?(\n|$)"  # a label, and index:value pairs
)
_WORD_BEYOND_ASCII = re.compile(rb"[^\s,;|\"']{0,12}[\x80-\xff][^\s,;|\"']{0,24}")


def suffix_of(path: Path) -> str:
    """The suffix that tells a file's format: in lower case, and before any .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def open_sheet(path: Path, form: Format, expected: Expected | None = None) -> Sheet:
    """Open a table in any supported format. `expected` is for a file that is like training's."""
    content = text.read_bytes(path)
    if suffix_of(path) == ".zip":
        member, content = unzip_table(content, path, form.sheet)
        path = path / member  # messages name the table inside the archive
        if form.sheet and form.sheet.endswith(member):
            form = form.model_copy(update={"sheet": None})

    suffix = suffix_of(path)
    if suffix in UNSUPPORTED:
        raise InputError(
            f"{path} is {UNSUPPORTED[suffix]}, which mcs does not read; save it as CSV"
        )
    if suffix == ".npy":
        raise InputError(f"{path} has no labels or names; give it as one of a dataset's `views`")
    if suffix == ".mat":
        return open_matlab(path, content)
    if suffix in PARQUET:
        return _open_parquet(path, content)
    if suffix in WORKBOOKS:
        return open_workbook(path, content, form, expected)
    if suffix in pandas_formats.STATISTICAL:
        return pandas_formats.open_statistical(path, content, suffix)
    return _open_text(path, content, form, expected)


def _open_text(path: Path, content: bytes, form: Format, expected: Expected | None) -> Sheet:
    """Open a table in any format that is text."""
    suffix = suffix_of(path)
    training_encoding = expected.encoding if expected else None
    decoded = text.decode(content, path, form.encoding, training_encoding)
    if arff.is_arff(decoded.utf8):
        sheet = arff.open_arff(path, decoded.utf8)
    elif pandas_formats.is_json(suffix, decoded.utf8):
        sheet = pandas_formats.open_json(path, decoded.utf8)
    elif suffix in LIBSVM or _LIBSVM_START.match(decoded.utf8):
        sheet = _open_libsvm(path, decoded.utf8, expected)
    else:
        sheet = open_delimited(path, decoded.utf8, form, expected)

    sheet.encoding = form.encoding or decoded.guessed
    if decoded.guessed:  # a word from the file lets the user check the guess
        example = _WORD_BEYOND_ASCII.search(decoded.utf8)
        word = example[0].decode(errors="ignore") if example else ""
        guess = f"guessed the encoding {decoded.guessed}, which gives {word!r}"
        sheet.notes.append(guess + overridden_by("encoding"))
    return sheet


def _open_parquet(path: Path, content: bytes) -> Sheet:
    """A parquet file's table. Its dictionary columns, pandas' categoricals, are nominal."""
    import pyarrow as pa
    from pyarrow import parquet

    try:
        table = parquet.ParquetFile(pa.BufferReader(content)).read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{path} is not readable parquet ({describe_error(error)}); save it again"
        ) from None
    if len(set(table.column_names)) < table.num_columns:
        raise InputError(f"{path} names a column twice; rename one")

    # pandas stores an index after the columns, where it would be taken for the target.
    pandas_metadata = table.schema.pandas_metadata or {}
    index_columns = pandas_metadata.get("index_columns", [])
    index_first = sorted(table.column_names, key=lambda name: name not in index_columns)
    table = table.select(index_first)

    nominal = [field.name for field in table.schema if pa.types.is_dictionary(field.type)]
    declared = FormatDeclarations(nominal=frozenset(nominal))
    return Sheet(path, table.column_names, lambda as_text: table.columns, declared=declared)


def _open_libsvm(path: Path, content: bytes, expected: Expected | None) -> Sheet:
    """A LIBSVM file as a full table. Columns are named by their indices; what is absent is 0."""
    from sklearn.datasets import load_svmlight_file

    try:
        sparse, labels = load_svmlight_file(io.BytesIO(content), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path} is not in LIBSVM's format ({error}); mend it") from None

    # Another file has training's columns, even those in which it has nothing but zeros.
    indices: Sequence[int] = []
    if expected:
        numbered = [name for name in expected.names if name.isdecimal()]
        indices = list(map(int, numbered))
    if not indices:
        first_index = 0 if (sparse.indices == 0).any() else 1
        indices = range(first_index, sparse.shape[1])
    cells = len(indices) * len(labels)
    limits.require(cells, limits.TABLE_CELLS, f"cells in {path}", "keep fewer of its columns")

    sparse.resize(len(labels), max(indices, default=0) + 1)
    by_column = np.ascontiguousarray(sparse[:, list(indices)].toarray().T)
    names = [str(index) for index in indices]
    names.append("class")
    return Sheet(
        path, names, lambda as_text: [*by_column, labels], declared=FormatDeclarations("class")
    )
