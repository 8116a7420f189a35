"""The header that Weka's ARFF and KEEL's .dat share, and their rows rewritten as plain CSV."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from mcs_cli.core.errors import InputError
from mcs_cli.data.frame import Declared, Words
from mcs_cli.data.spelling import match
from mcs_cli.io.delimited import Body, naming
from mcs_cli.io.dialect import Dialect
from mcs_cli.io.sheet import Sheet, Stored

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}},]|[^\s{{}},%]+""")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_START = re.compile(rb"(?:\s|%.*\n)*+@(relation|attribute)", re.IGNORECASE)


def is_arff(content: bytes) -> bool:
    return bool(_START.match(content))


def open_arff(path: Path, content: bytes) -> Sheet:
    lines = content.decode().split("\n")
    columns: dict[str, list[str] | None] = {}  # the declared values; None for numbers
    listed: dict[str, list[str]] = {}
    with naming(path):
        for number, line in enumerate(map(str.strip, lines), start=1):
            if attribute := _ATTRIBUTE.fullmatch(line):
                name = _unquoted(attribute[1])
                if name in columns:
                    raise InputError(f"line {number} declares {name!r} again; rename one")
                columns[name] = _declared_values(attribute[2], number)
            elif keel := re.match(r"(?i)@(input|output)s?\s+(.*)", line):
                listed[keel[1].lower()] = [_unquoted(n.strip()) for n in keel[2].split(",")]
            elif line.lower().startswith("@data") and columns:
                break
        else:
            raise InputError(
                "it has no @data line after its @attribute lines; check that it is whole"
            )
        values = list(columns.values())
        rows = [_row(row, i, values) for i, row in enumerate(lines[number:], start=number + 1)]
    plain = ("\n" * number + "\n".join(rows)).rstrip().encode()  # each row on its own line
    worded = frozenset(place for place, kinds in enumerate(values) if kinds is not None)
    body = Body(path, plain, Dialect(","), len(values), number + 1, len(plain), worded=worded)
    target = listed.get("output", [*columns][-1:])[0]
    declared = Declared(
        target,
        frozenset(name for name, kinds in columns.items() if kinds),
        frozenset(columns.keys() - {*listed.get("input", columns), target}),
    )

    def stored(as_text: Collection[int]) -> list[Stored]:
        frame = sheet.frame(dict(zip(columns, body.stored(as_text), strict=False)))
        for name, cells in frame.columns.items():
            if (kinds := columns[name]) and isinstance(cells, Words):
                for place in np.flatnonzero(match(kinds, cells.spellings) < 0).tolist():
                    cell = frame.quote(name, cells, place)
                    raise frame.error(f"{cell}, which its @attribute lacks; declare or mend it")
        return [*frame.columns.values()]

    sheet = Sheet(path, [*columns], stored, body.place, decimal=".", declared=declared)
    return sheet


def _declared_values(kind: str, number: int) -> list[str] | None:
    if kind.startswith("{"):
        return _cells(_tokens(kind.replace("{", " ", 1).rsplit("}", 1)[0]))
    if kind.lower().startswith(("numeric", "real", "integer")):
        return None
    if kind.lower().startswith(("string", "date")):
        return []
    raise InputError(f"line {number} declares the type {kind!r:.40}; use numeric or {{a, b}}")


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if not token.startswith("%")]


def _unquoted(token: str) -> str:
    quoted = re.fullmatch(_QUOTED, token)
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if quoted else token


def _cells(tokens: list[str]) -> list[str]:
    return [_unquoted(token) for token in tokens if token != ","]


def _row(line: str, number: int, declared: list[list[str] | None]) -> str:
    if not re.search(r"""['"{%]""", line) and line.count(",") == len(declared) - 1:
        return line.replace("<null>", "?").replace("\t", " ")
    tokens = _tokens(line)
    if not tokens:
        return ""
    if "{" in tokens[1:]:
        raise InputError(f"line {number} gives its row a weight, which mcs does not use; remove it")
    cells = _sparse(_cells(tokens[1:-1]), number, declared) if "{" in tokens else _cells(tokens)
    return ",".join('"' + cell.replace('"', '""') + '"' for cell in cells).replace('"<null>"', "?")


def _sparse(pairs: list[str], number: int, declared: list[list[str] | None]) -> list[str]:
    """What a sparse row leaves out is 0, or a nominal column's first value."""
    cells = [values[0] if values else "0" for values in declared]
    try:
        for index, value in zip(pairs[::2], pairs[1::2], strict=True):
            cells[range(len(cells)).index(int(index))] = value
    except ValueError:
        raise InputError(
            f"line {number} is not a sparse row like {{0 1.5, 3 yes}}; mend it"
        ) from None
    return cells
