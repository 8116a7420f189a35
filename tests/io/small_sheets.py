"""Shorthands for reading a few lines of text, and for looking at what was read."""

from pathlib import Path

import numpy as np
import pytest

from mcs_cli import InputError
from mcs_cli.data.frame import TextColumn
from mcs_cli.data.source import Format
from mcs_cli.io.raw_rows import RawRow
from mcs_cli.io.reading import open_sheet


def saved_as(name, content):
    path = Path(name)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def opened(content, name="t.csv", expected=None, **options):
    return open_sheet(saved_as(name, content), Format(**options), expected)


def as_list(cells):
    """A column's values, with None for a gap."""
    if isinstance(cells, TextColumn):
        spellings = [*cells.spellings, None]
        return [spellings[code] for code in cells.codes]
    return np.where(np.isnan(cells), None, cells.astype(object)).tolist()


def as_lists(frame):
    return {name: as_list(cells) for name, cells in frame.columns.items()}


def read(content, name="t.csv", **options):
    """A file's columns by name."""
    return as_lists(opened(content, name, **options).read())


def raw_rows(text):
    """The lines that are not blank, split at their commas."""
    rows = []
    for number, line in enumerate(text.split("\n"), start=1):
        if line:
            rows.append(RawRow(number, line.split(",")))
    return rows


def refusal(function, *arguments, **options):
    """The message with which a call is refused."""
    with pytest.raises(InputError) as caught:
        function(*arguments, **options)
    return str(caught.value)
