"""The header that Weka's ARFF and KEEL's .dat share, and their rows rewritten as plain CSV."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcs_cli.core.errors import InputError
from mcs_cli.data.frame import FormatDeclarations, Frame, TextColumn
from mcs_cli.data.spelling import match_spellings
from mcs_cli.io.dialect import Dialect
from mcs_cli.io.sheet import Sheet, Stored, errors_naming
from mcs_cli.io.table_body import TableBody

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
# Quoted text, a comment, a brace or a comma, or a bare value.
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}},]|[^\s{{}},%]+""")
_ATTRIBUTE = re.compile(rf"@attribute\s+(?P<name>{_QUOTED}|[^\s{{]+)\s*(?P<type>.*)", re.IGNORECASE)
_KEEL_LIST = re.compile(r"@(?P<role>input|output)s?\s+(?P<names>.*)", re.IGNORECASE)
_START = re.compile(rb"(?:\s|%.*\n)*+@(relation|attribute)", re.IGNORECASE)
_BEYOND_CSV = re.compile(r"""['"{%]""")  # a quote, a sparse row or a comment

QUOTED_QUESTION_MARK = "'?'"

# An attribute's declared values: None for numbers, and an empty list for free text or dates.
_Values = list[str] | None


@dataclass(frozen=True)
class _ArffHeader:
    """What the lines down to @data declare."""

    attributes: dict[str, _Values]
    keel_lists: dict[str, list[str]]  # the columns under "input" and "output", if they are listed
    data_line: int  # of @data, from 1

    def declared(self) -> FormatDeclarations:
        """The columns' roles. Unless KEEL's lists differ, the last is the target of all others."""
        names = list(self.attributes)
        target = names[-1]
        if "output" in self.keel_lists:
            target = self.keel_lists["output"][0]
        inputs = self.keel_lists.get("input", names)
        unused = set(names) - {*inputs, target}
        nominal = {name for name, values in self.attributes.items() if values}
        return FormatDeclarations(target, frozenset(nominal), frozenset(unused))


def is_arff(content: bytes) -> bool:
    """Whether a file opens with an ARFF header, after any comments."""
    return bool(_START.match(content))


def open_arff(path: Path, content: bytes) -> Sheet:
    """The table of an ARFF or KEEL file. Reading it refuses a value that is not declared."""
    lines = content.decode().split("\n")
    with errors_naming(path):
        header = _read_header(lines)
        attributes = list(header.attributes.values())
        # The header's lines stay, as blank ones, so that errors name the file's own lines.
        csv_lines = [""] * header.data_line
        first_line = header.data_line + 1
        for number, line in enumerate(lines[header.data_line :], start=first_line):
            csv_lines.append(_as_csv(line, number, attributes))
    csv_text = "\n".join(csv_lines).rstrip().encode()

    text_columns = [place for place, values in enumerate(attributes) if values is not None]
    body = TableBody(
        path,
        csv_text,
        Dialect(","),
        width=len(attributes),
        first_line=first_line,
        end=len(csv_text),
        text_columns=frozenset(text_columns),
    )
    names = list(header.attributes)

    def read_checked(as_text: Collection[int]) -> list[Stored]:
        columns = body.read_columns(as_text)  # there are none if the file has no rows
        frame = sheet.frame(dict(zip(header.attributes, columns, strict=False)))
        _require_declared_values(frame, header.attributes)
        return list(frame.columns.values())

    sheet = Sheet(
        path, names, read_checked, body.describe_row, decimal=".", declared=header.declared()
    )
    return sheet


def _read_header(lines: list[str]) -> _ArffHeader:
    """Parse a file's lines down to @data. Those that declare no column are passed over."""
    attributes: dict[str, _Values] = {}
    keel_lists = {}
    for number, raw_line in enumerate(lines, start=1):
        line = raw_line.strip()
        attribute = _ATTRIBUTE.fullmatch(line)
        keel_list = _KEEL_LIST.match(line)
        if attribute:
            name = _unquoted(attribute["name"])
            if name in attributes:
                raise InputError(f"line {number} declares {name!r} again; rename one")
            attributes[name] = _declared_values(attribute["type"], number)
        elif keel_list:
            names = [_unquoted(name.strip()) for name in keel_list["names"].split(",")]
            keel_lists[keel_list["role"].lower()] = names
        elif line.lower().startswith("@data") and attributes:
            return _ArffHeader(attributes, keel_lists, data_line=number)
    raise InputError("it has no @data line after its @attribute lines; check that it is whole")


def _declared_values(kind: str, line_number: int) -> _Values:
    """The values that an attribute's type allows."""
    if kind.startswith("{"):
        within_braces = kind.removeprefix("{").rsplit("}", 1)[0]
        return _cells(_tokens(within_braces))
    if kind.lower().startswith(("numeric", "real", "integer")):
        return None
    if kind.lower().startswith(("string", "date")):
        return []
    raise InputError(f"line {line_number} declares the type {kind!r:.40}; use numeric or {{a, b}}")


def _require_declared_values(frame: Frame, attributes: dict[str, _Values]) -> None:
    """Refuse a value that its nominal attribute does not list."""
    for name, cells in frame.columns.items():
        values = attributes[name]
        if not values or not isinstance(cells, TextColumn):
            continue
        undeclared = np.flatnonzero(match_spellings(values, cells.spellings) < 0)
        if len(undeclared):
            cell = frame.describe_cell(name, cells, int(undeclared[0]))
            raise frame.error(f"{cell}, which its @attribute lacks; declare or mend it")


def _as_csv(line: str, line_number: int, attributes: list[_Values]) -> str:
    """A line of data as a line of CSV. KEEL's <null> becomes ARFF's own sign for a gap."""
    if not _BEYOND_CSV.search(line) and line.count(",") == len(attributes) - 1:
        return line.replace("<null>", "?").replace("\t", " ")

    tokens = _tokens(line)
    if not tokens:
        return ""
    if "{" in tokens[1:]:
        raise InputError(
            f"line {line_number} gives its row a weight, which mcs does not use; remove it"
        )
    if tokens[0] == "{":
        cells = _expand_sparse(_cells(tokens[1:-1]), line_number, attributes)
    else:
        cells = _cells(tokens)
    fields = []
    for place, cell in enumerate(cells):
        declared = attributes[place] if place < len(attributes) else None  # a row may be too long
        is_undeclared_mark = cell == QUOTED_QUESTION_MARK and cell not in (declared or [])
        escaped = cell.replace('"', '""')
        fields.append("?" if cell == "<null>" or is_undeclared_mark else f'"{escaped}"')
    return ",".join(fields)


def _expand_sparse(pairs: list[str], line_number: int, attributes: list[_Values]) -> list[str]:
    """All cells of a sparse row, from its indices and values in turn.

    What the row leaves out is 0, or a nominal column's first value.
    """
    cells = []
    for values in attributes:
        cells.append(values[0] if values else "0")
    try:
        for index, value in zip(pairs[::2], pairs[1::2], strict=True):
            place = int(index)
            if not 0 <= place < len(cells):
                raise ValueError("no such column")
            cells[place] = value
    except ValueError:
        raise InputError(
            f"line {line_number} is not a sparse row like {{0 1.5, 3 yes}}; mend it"
        ) from None
    return cells


def _tokens(line: str) -> list[str]:
    """A line's values, braces and commas, without its comment."""
    return [token for token in _TOKEN.findall(line) if not token.startswith("%")]


def _cells(tokens: list[str]) -> list[str]:
    """The values among a line's tokens, without their quotes."""
    cells = []
    for token in tokens:
        if token in ("'?'", '"?"'):  # a value, which keeps its quotes so as not to become a gap
            cells.append(QUOTED_QUESTION_MARK)
        elif token != ",":
            cells.append(_unquoted(token))
    return cells


def _unquoted(token: str) -> str:
    """A token without its quotes and backslashes, if it is quoted."""
    if re.fullmatch(_QUOTED, token):
        return re.sub(r"\\(.)", r"\1", token[1:-1])
    return token
