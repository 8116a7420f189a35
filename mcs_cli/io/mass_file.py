"""A few typed-in mass functions: sources down, and focal sets across."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, normalise
from mcs_cli.data.frame import Frame, as_text_column
from mcs_cli.data.numbers import parse_number
from mcs_cli.data.source import Format
from mcs_cli.data.spelling import classes_in, natural_order
from mcs_cli.io import text
from mcs_cli.io.delimited import open_delimited
from mcs_cli.io.reading import WORKBOOKS, open_sheet, suffix_of
from mcs_cli.io.sheet import Sheet, is_unnamed

log = logging.getLogger(__name__)

# A source's masses may miss 1 by what their rounding explains, but by no more than in 3 x 0.33.
MOST_ROUNDING = 0.0101
EXACT_ENOUGH = 1e-6  # a sum this near to 1 is not remarked on

_SOURCE_HEADING = re.compile(r"(?i)(source|sensor|evidence|expert|name|id|mass|bpa|bba|m)s?")
_NO_MASS = ("", "-", "–", "—")
_RATIO = re.compile(r"(?P<numerator>-?[0-9]+) ?/ ?(?P<denominator>[1-9][0-9]*)")
_DECIMAL = re.compile(r"\d*[.,](?P<places>\d+)")


@dataclass(frozen=True, eq=False)
class MassTable:
    """The mass functions of several sources, over the same focal sets."""

    names: list[str]  # of the sources
    frame: list[str]  # the frame of discernment: all classes, in natural order
    sets: list[int]  # the focal sets; bit i is the frame's class i
    values: Array  # (source, set); each row sums to 1


def read_masses(path: Path, form: Format) -> MassTable:
    """Read a table whose header names focal sets. Its first column may name the sources."""
    sheet = _open_mass_table(path, form)
    table = sheet.read(as_text=sheet.names)
    columns = {heading: _texts(table, heading) for heading in sheet.names}

    first_heading = sheet.names[0]
    if _names_sources(first_heading, columns[first_heading]):
        row_names = columns.pop(first_heading)
    else:
        row_names = [""] * len(table)
    headings = []
    for heading, column in columns.items():
        is_padding = is_unnamed(heading) and not any(column)
        if not is_padding:
            headings.append(heading)
    classes = _classes_named(headings, sheet)
    sets = _focal_sets(headings, classes, sheet)

    names: list[str] = []
    masses = []
    for row, row_name in enumerate(row_names):
        cells = {heading: columns[heading][row] for heading in headings}
        if row_name or any(cells.values()):
            names.append(row_name or f"S{len(names) + 1}")
            masses.append(_read_source(table, row, cells))
    return MassTable(names, classes, sets, normalise(np.array(masses)))


def _open_mass_table(path: Path, form: Format) -> Sheet:
    """Open a table in which a comma within braces separates no cells, whether quoted or not."""
    form = form.model_copy(update={"header": True})
    if suffix_of(path) in WORKBOOKS:
        return open_sheet(path, form)

    def as_union(braces: re.Match[bytes]) -> bytes:
        return re.sub(rb" *[,;|] *", "∪".encode(), braces[0])

    content = text.decode(text.read_bytes(path), path, form.encoding).utf8
    content = re.sub(rb"\{[^{}\n]*\}", as_union, content)
    return open_delimited(path, content, form, expected=None)


def _texts(table: Frame, heading: str) -> list[str]:
    """A column's cells as text, with "" for a gap."""
    words = as_text_column(table.columns[heading])
    spellings = [*words.spellings, ""]  # a gap's code, -1, finds the last
    return [spellings[code] for code in words.codes]


def _names_sources(heading: str, cells: list[str]) -> bool:
    """Whether a first column holds the sources' names, and not the masses of a set."""
    if is_unnamed(heading) or _SOURCE_HEADING.fullmatch(heading):
        return True
    return _parse_mass(cells[0]) is None


def _classes_named(headings: list[str], sheet: Sheet) -> list[str]:
    """All classes that the headings name, in natural order."""
    named: set[str] = set()
    for heading in headings:
        named.update(classes_in(heading) or ())
    names = list(named)
    classes = [names[place] for place in natural_order(names)]

    has_empty_set = "" in named or "∅" in named or any(map(is_unnamed, named))
    if not classes or has_empty_set:
        raise sheet.error("the header must name sets that are not empty, such as A, A|C and *")
    if len(classes) == 1:
        raise sheet.error(f"only the class {classes[0]!r} is named; add a column for another")
    limits.require(len(classes), limits.CLASSES, "classes", "check the header")
    return classes


def _focal_sets(headings: list[str], classes: list[str], sheet: Sheet) -> list[int]:
    """Each heading's set, with a bit for each of its classes. No set may come twice."""
    heading_of_set: dict[int, str] = {}
    for heading in headings:
        focal = 0
        for name in classes_in(heading) or classes:
            focal |= 1 << classes.index(name)
        if focal in heading_of_set:
            raise sheet.error(
                f"the header on line {sheet.header_line} has one set twice, as "
                f"{heading_of_set[focal]!r} and {heading!r}; keep one"
            )
        heading_of_set[focal] = heading
    return list(heading_of_set)


def _read_source(table: Frame, row: int, cells: dict[str, str]) -> list[float]:
    """One source's masses, from its cells by heading. They must sum to 1, up to their rounding."""
    masses = []
    rounding = EXACT_ENOUGH
    for heading, cell in cells.items():
        mass = _parse_mass(cell)
        if mass is None or mass < 0:
            fault = "no mass" if mass is None else "a negative mass"
            raise table.error(
                f"{heading!r} has {cell!r:.40} on {table.describe_row(row)}, which is {fault}; "
                "mend it"
            )
        masses.append(mass)
        decimal = _DECIMAL.fullmatch(cell)
        if decimal:  # it may be off by half of its last place
            rounding += 0.5 * 10.0 ** -len(decimal["places"])

    total = sum(masses)
    if abs(total - 1) > min(rounding, MOST_ROUNDING):
        raise table.error(
            f"the masses on {table.describe_row(row)} sum to {total:g}, not 1; mend them, or give "
            "the rest to *"
        )
    if abs(total - 1) > EXACT_ENOUGH:
        log.info(f"Scaled the rounded masses on {table.describe_row(row)} to sum to 1.")
    return masses


def _parse_mass(cell: str) -> float | None:
    """The value of a cell such as 0.25, 0,25, 1/4 or 25%, or None if it is no such thing."""
    if cell in _NO_MASS:
        return 0.0
    ratio = _RATIO.fullmatch(cell)
    if ratio:
        return int(ratio["numerator"]) / int(ratio["denominator"])

    number = parse_number(cell)
    if number is None or number.unit not in ("", "%"):
        return None
    readings = [value for value in (number.point, number.comma) if value is not None]
    value = min(readings, key=abs)  # no mass is in the thousands, so 1,000 is 1
    return value / 100 if number.unit == "%" else value
