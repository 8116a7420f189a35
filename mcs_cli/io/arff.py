"""The header that Weka's ARFF and KEEL's .dat share, and their rows rewritten as plain CSV."""

import re
from dataclasses import dataclass

from mcs_cli.core.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}},]|[^\s{{}},%]+""")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_START = re.compile(r"(?:\s|%.*\n)*+@(relation|attribute)", re.IGNORECASE)


@dataclass(frozen=True)
class Declared:
    """What the header says. `text` keeps each row on its own line number."""

    text: str
    first_line: int
    names: list[str]
    nominal: list[str]
    target: str | None


def is_arff(text: str) -> bool:
    return bool(_START.match(text))


def parse(text: str) -> Declared:
    lines = text.split("\n")
    columns: dict[str, list[str] | None] = {}  # the declared values; None for numbers
    target = None
    for number, line in enumerate(map(str.strip, lines), start=1):
        keyword = line.lower()
        if attribute := _ATTRIBUTE.fullmatch(line):
            name = _unquoted(attribute[1])
            if name in columns:
                raise InputError(f"line {number} declares {name!r} again; rename one")
            columns[name] = _declared_values(attribute[2], number)
        elif keyword.startswith("@output"):
            target = _unquoted(line.split(maxsplit=1)[-1])
        elif keyword.startswith("@data") and columns:
            values = list(columns.values())
            rows = [_row(row, i, values) for i, row in enumerate(lines[number:], start=number + 1)]
            nominal = [name for name, kinds in columns.items() if kinds is not None]
            return Declared(
                "\n" * number + "\n".join(rows), number + 1, [*columns], nominal, target
            )
    raise InputError("it has no @data line after its @attribute lines; check that it is whole")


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
    if "{" in tokens[1:]:
        raise InputError(f"line {number} gives its row a weight, which mcs does not use; remove it")
    cells = _sparse(_cells(tokens[1:-1]), number, declared) if "{" in tokens else _cells(tokens)
    return ",".join('"' + cell.replace('"', '""') + '"' for cell in cells)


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
