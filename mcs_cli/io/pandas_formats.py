"""The formats that pandas makes a table of: JSON, and the files of Stata, SAS and SPSS."""

import io
import json
import re
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcs_cli.core.errors import InputError, describe_error
from mcs_cli.data.frame import UNNAMED
from mcs_cli.io.dataframes import cells_of_series
from mcs_cli.io.sheet import Sheet, Stored, distinct_names

if TYPE_CHECKING:
    import pandas as pd

JSON = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*"[^\n]*?"\s*:')
_XPORT_ZERO = 16.0**-65  # what pandas makes of a zero in SAS's transport format


def is_json(suffix: str, content: bytes) -> bool:
    """Whether text is JSON, by its suffix or by an object at its start."""
    return suffix in JSON or bool(_JSON_START.match(content))


def open_json(path: Path, content: bytes) -> Sheet:
    """The table of a JSON file, or of one with a record on each line."""
    return _open(path, content, "a table in JSON", _read_json)


def open_statistical(path: Path, content: bytes, suffix: str) -> Sheet:
    """The table of a statistics package's file. A labelled value is read as its label."""
    program, read = STATISTICAL[suffix]
    if read is _read_spss and find_spec("pyreadstat") is None:
        raise InputError(f"{path} is an SPSS file; install mcs with its `spss` extra")
    return _open(path, content, f"a readable {program} file", read)


def _open(path: Path, content: bytes, what: str, read: Callable[[bytes], "pd.DataFrame"]) -> Sheet:
    try:
        table = read(content)
    except MemoryError:
        raise
    except Exception as error:  # on a damaged file, these readers may raise anything
        raise InputError(
            f"{path} is not {what} ({describe_error(error)}); save it again, or as CSV"
        ) from None
    if table.empty:
        raise InputError(f"{path}: it holds no rows; check the file")
    columns: list[Stored] = [cells_of_series(series) for _, series in table.items()]
    labels = [str(label) for label in table.columns]
    has_header = labels != [str(place) for place in range(len(labels))]  # pandas numbers bare lists
    names = []
    for number, label in enumerate(labels, start=1):
        if has_header:
            names.append(label or f"{UNNAMED}{number}")
        else:
            names.append(str(number))
    return Sheet(path, distinct_names(names), lambda as_text: columns, header_line=int(has_header))


def _parse_json(content: bytes) -> Any:
    """A JSON document, or the list of the documents on its lines."""
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
    lines = [line for line in content.split(b"\n") if line.strip()]
    return json.loads(b"[" + b",\n".join(lines) + b"]")


def _read_json(content: bytes) -> "pd.DataFrame":
    """Read JSON as it is. `read_json` would guess at dates, and round long ids beside a gap."""
    import pandas as pd

    document = _parse_json(content)
    names = None
    if isinstance(document, dict):
        names = document.get("columns") if "data" in document else None
        document = _rows_in(document)
    table = pd.DataFrame(document, columns=names, dtype=object)
    if isinstance(document, list) and document and isinstance(document[0], dict):
        # The fullest record gives the order, so that a key which the first lacks is not put last.
        order = dict.fromkeys([*max(document, key=len), *table.columns])
        table = table.reindex(columns=list(order))
    return _flattened(table)


def _rows_in(document: dict[str, Any]) -> Any:
    """An object's table: its list of rows, its columns or rows by name, or itself as one row."""
    lists_of_rows = []
    for value in document.values():
        if isinstance(value, list) and value and isinstance(value[0], dict | list):
            lists_of_rows.append(value)
    if len(lists_of_rows) == 1:
        return lists_of_rows[0]
    if not all(isinstance(value, dict | list) for value in document.values()):
        return [document]
    if all(key.isdecimal() for key in document):  # the numbers of rows, and not names of columns
        return list(document.values())
    return document


def _flattened(table: "pd.DataFrame") -> "pd.DataFrame":
    """The table with a column such as `a.b` for each key of a nested object, and lists as text."""
    import pandas as pd

    parts = []
    for name, series in table.items():
        types = set(map(type, series))
        if dict in types:
            records = [value if isinstance(value, dict) else {} for value in series]
            inner = pd.DataFrame(records, index=table.index, dtype=object)
            parts.append(_flattened(inner.add_prefix(f"{name}.")))
        elif list in types:
            parts.append(series.map(str, na_action="ignore"))
        else:
            parts.append(series)
    return pd.concat(parts, axis=1) if parts else table


def _read_stata(content: bytes) -> "pd.DataFrame":
    import pandas as pd

    return pd.read_stata(io.BytesIO(content))


def _read_sas(content: bytes) -> "pd.DataFrame":
    import pandas as pd

    return pd.read_sas(io.BytesIO(content), format="sas7bdat", encoding="infer")


def _read_sas_transport(content: bytes) -> "pd.DataFrame":
    import pandas as pd

    table = pd.read_sas(io.BytesIO(content), format="xport", encoding="latin-1")
    return table.replace(_XPORT_ZERO, 0.0)


def _read_spss(content: bytes) -> "pd.DataFrame":
    import pandas as pd

    with tempfile.TemporaryDirectory() as folder:  # the reader wants a file, and ours may be packed
        copy = Path(folder) / "table.sav"
        copy.write_bytes(content)
        return pd.read_spss(copy)


# By suffix: the program that writes it, and the reader.
STATISTICAL = {
    ".dta": ("Stata", _read_stata),
    ".sas7bdat": ("SAS", _read_sas),
    ".xpt": ("SAS", _read_sas_transport),
    ".sav": ("SPSS", _read_spss),
    ".zsav": ("SPSS", _read_spss),
}
