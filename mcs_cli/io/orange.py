"""Orange's .tab files, whose second and third rows give each column's type and role."""

from pathlib import Path

from mcs_cli.data.frame import Declared
from mcs_cli.io.shape import Record

_TYPES = {"", "c", "continuous", "d", "discrete", "s", "string", "t", "time", "text"}
_ROLES = {"class", "c", "meta", "m", "ignore", "i", "weight", "w"}


def orange_header(path: Path, sample: list[Record]) -> tuple[list[Record], Declared]:
    """The rows without those two, and what they declare. Other files are left as they are."""
    lines = dict(sample[:3])
    names, types, flags = (lines.get(line, []) for line in (1, 2, 3))
    roles = [{word for word in cell.split() if "=" not in word} for cell in flags]
    typed = any(types) and all(kind in _TYPES or " " in kind for kind in types)
    if ".tab" not in path.suffixes or not typed or not set().union(*roles) <= _ROLES:
        return sample, Declared()

    def having(*wanted: str) -> list[str]:
        return [name for name, own in zip(names, roles, strict=False) if own & set(wanted)]

    pairs = zip(names, types, strict=False)
    declared = Declared(
        next(iter(having("class", "c")), None),
        frozenset(name for name, kind in pairs if kind in ("d", "discrete") or " " in kind),
        frozenset(having("meta", "m", "ignore", "i")),
        next(iter(having("weight", "w")), None),
    )
    return [row for row in sample if row[0] not in (2, 3)], declared
