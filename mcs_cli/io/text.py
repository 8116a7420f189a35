"""Any supported file as text: gzip undone, bytes decoded, a workbook's sheet written as CSV."""

import csv
import gzip
import io
import warnings
import zlib
from pathlib import Path

from mcs_cli.core.errors import InputError, describe, unknown
from mcs_cli.data.source import Format

# Telling every code page apart takes more text than a table's few words give. For the same
# reason, bytes that are valid in a strict encoding are in it, however odd the words look.
STRICT = ["utf_16", "utf_8", "gb2312"]
ENCODINGS = [*STRICT, "gb18030", "cp1252"]


def read_bytes(path: Path) -> bytes:
    try:
        content = path.read_bytes()
        return gzip.decompress(content) if path.suffix.lower() == ".gz" else content
    except (FileNotFoundError, ValueError):
        raise InputError(f"there is no file {path}; check the path") from None
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {reason}; check the file") from None


def decode(content: bytes, path: Path, encoding: str | None = None) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=[encoding] if encoding else ENCODINGS, threshold=100)
    strict = (m for name in STRICT for m in matches if name in m.could_be_from_charset)
    match = next(strict, matches.best())
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            f"{path} is not text in {encoding or 'a known encoding'}; "
            "save it as CSV in UTF-8 or as .xlsx, or set `encoding`"
        )
    return io.IncrementalNewlineDecoder(None, True).decode(text.removeprefix("\ufeff"), True)


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def workbook_as_csv(path: Path, form: Format) -> tuple[str, list[str]]:
    """A sheet's cells, and a note if others hold data too. The default is the fullest sheet."""
    import openpyxl

    content = io.BytesIO(read_bytes(path))
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
            sheets = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs store them wrongly
                if sheet.title == form.sheet or (not form.sheet and sheet.sheet_state == "visible"):
                    sheets[sheet.title] = list(sheet.values)
    except Exception as error:  # a damaged workbook fails in zip, XML or openpyxl itself
        raise InputError(
            f"{path} is not a readable workbook ({describe(error)}); save it again"
        ) from None
    if not sheets:
        raise unknown(f"sheet of {path}:", form.sheet, book.sheetnames)
    name = max(sheets, key=lambda title: sum(map(len, sheets[title])))
    width = max(map(len, sheets[name]), default=0)
    text = io.StringIO()
    rows = ([*row, *[None] * (width - len(row))] for row in sheets[name])
    csv.writer(text, lineterminator="\n").writerows(rows)
    several = sum(bool(rows) for rows in sheets.values()) > 1
    return text.getvalue(), [f"read the sheet {name!r} (`sheet` picks another)"] if several else []
