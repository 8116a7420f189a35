"""A few typed-in mass functions: sources down, and focal sets across."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, normalise
from mcs_cli.data.frame import Frame, as_words
from mcs_cli.data.numbers import written
from mcs_cli.data.source import Format
from mcs_cli.data.spelling import classes_in, natural_order
from mcs_cli.io import text
from mcs_cli.io.delimited import open_delimited
from mcs_cli.io.reading import WORKBOOKS, open_sheet, suffix_of
from mcs_cli.io.sheet import is_unnamed

MOST_ROUNDING = 0.0101
_NAMES_SOURCES = re.compile(r"(?i)(source|sensor|evidence|expert|name|id|mass|bpa|bba|m)s?")


@dataclass(frozen=True, eq=False)
class TypedMasses:
    names: list[str]
    frame: list[str]
    sets: list[int]  # bit i is the frame's class i
    values: Array  # (source, set)


def read_masses(path: Path, form: Format) -> TypedMasses:
    form = form.model_copy(update={"header": True})
    if suffix_of(path) in WORKBOOKS:
        sheet = open_sheet(path, form)
    else:  # a comma within braces separates no cells, quoted or not
        content = text.decode(text.read_bytes(path), path, form.encoding).utf8
        content = re.sub(
            rb"\{[^{}\n]*\}", lambda found: re.sub(rb" *[,;|] *", "∪".encode(), found[0]), content
        )
        sheet = open_delimited(path, content, form, None)
    table = sheet.read(sheet.names)
    cells = {name: _texts(table, name) for name in sheet.names}
    first = sheet.names[0]
    labelled = (
        is_unnamed(first)
        or _NAMES_SOURCES.fullmatch(first)
        or any(_mass(c) is None for c in cells[first][:1])
    )
    names = cells.pop(first) if labelled else [""] * len(table)
    cells = {name: own for name, own in cells.items() if any(own) or not is_unnamed(name)}
    rows = [
        row for row in range(len(table)) if names[row] or any(own[row] for own in cells.values())
    ]
    named = [classes_in(name) for name in cells]
    classes = [*dict.fromkeys(name for own in named for name in own or ())]
    frame = [classes[place] for place in natural_order(classes)]
    if not frame or "" in frame or "∅" in frame or any(map(is_unnamed, frame)):
        raise table.error("the header must name sets that are not empty, such as A, A|C and *")
    if len(frame) == 1:
        raise table.error(f"only the class {frame[0]!r} is named; add a column for another")
    limits.require(len(frame), limits.CLASSES, "classes", "check the header")
    sets = [sum(1 << frame.index(name) for name in set(own or frame)) for own in named]
    for place, focal in enumerate(sets):
        if sets.index(focal) < place:
            earlier, again = [*cells][sets.index(focal)], [*cells][place]
            raise table.error(
                f"the header on line {sheet.header_line} has one set twice, as {earlier!r} and "
                f"{again!r}; keep one"
            )
    values = np.array(
        [_row(table, row, {name: own[row] for name, own in cells.items()}) for row in rows]
    )
    names = [names[row] or f"S{place + 1}" for place, row in enumerate(rows)]
    return TypedMasses(names, frame, sets, normalise(values))


def _texts(table: Frame, name: str) -> list[str]:
    words = as_words(table.columns[name])
    return [words.spellings[code] if code >= 0 else "" for code in words.codes]


def _mass(cell: str) -> float | None:
    if cell in ("", "-", "–", "—"):
        return 0.0
    if fraction := re.fullmatch(r"(-?[0-9]+) ?/ ?([1-9][0-9]*)", cell):
        return int(fraction[1]) / int(fraction[2])
    number = written(cell)
    if number is None or number.unit not in ("", "%"):
        return None
    return min((v for v in (number.point, number.comma) if v is not None), key=abs) / (
        100 if number.unit else 1
    )


def _row(table: Frame, row: int, cells: dict[str, str]) -> list[float]:
    masses, slack = [], 1e-6
    for name, cell in cells.items():
        mass = _mass(cell)
        if mass is None or mass < 0:
            what = "a negative mass" if mass else "no mass"
            raise table.error(
                f"{name!r} has {cell!r:.40} on {table.place(row)}, which is {what}; mend it"
            )
        masses.append(mass)
        if digits := re.fullmatch(r"\d*[.,](\d+)", cell):
            slack += 0.5 * 10.0 ** -len(digits[1])
    if abs(sum(masses) - 1) > min(slack, MOST_ROUNDING):
        raise table.error(
            f"the masses on {table.place(row)} sum to {sum(masses):g}, not 1; mend them, or give "
            "the rest to *"
        )
    if abs(sum(masses) - 1) > 1e-6:
        logging.getLogger(__name__).info(
            f"Scaled the rounded masses on {table.place(row)} to sum to 1."
        )
    return masses
