"""Files of a few rows, written on one line, and outputs that need no file."""

from pathlib import Path

import numpy as np
import pytest

from mcs_cli.blending.candidates import Stages
from mcs_cli.blending.files import named_paths, read_files
from mcs_cli.blending.fusing import Request, learn_from_files
from mcs_cli.blending.table import ReadingOptions
from mcs_cli.core.errors import InputError
from mcs_cli.core.threads import serial_map
from mcs_cli.data.features import ClassList
from mcs_cli.pools.outputs import OutOfFold, Outputs


def csv(text, name="a.csv"):
    """Write a file whose lines are parted by " / " in the text."""
    Path(name).write_bytes(text.replace(" / ", "\n").encode() + b"\n")
    return Path(name)


def with_ids(header, *lines, rows=None):
    """The text of a file with the ids r0, r1... The lines repeat until there are so many rows."""
    numbered = [f"id,{header}"]
    for row in range(rows or len(lines)):
        numbered.append(f"r{row},{lines[row % len(lines)]}")
    return " / ".join(numbered)


def paths_of(*texts):
    """Write a.csv, b.csv and so on."""
    names = []
    for letter, text in zip("abcde", texts, strict=False):
        names.append(str(csv(text, f"{letter}.csv")))
    return named_paths(names)


def read(*texts, learned=None, **options):
    """Write and read a.csv, b.csv and so on."""
    return read_files(
        paths_of(*texts), ReadingOptions(**options), [learned] * len(texts)
    ).predictions


def learned_from(*texts, labels=None, options=None, rules=("mean",), stages=None, **request):
    """Write the files and any labels, and learn from them as `mcs fuse` does."""
    labels_path = csv(labels, "y.csv") if labels else None
    request = Request(stages or Stages(), rules, labels=labels_path, **request)
    reading = ReadingOptions(**(options or {}))
    return learn_from_files(paths_of(*texts), reading, request, serial_map)


def lines_of(blend, evidence=False, as_input=False):
    """The fused file, with " / " between its lines."""
    if as_input:
        blend = blend.like_input()
    text = b"".join(blend.lines(evidence, serial_map)).decode()
    return " / ".join(text.splitlines())


def refusal(function, *arguments, **options):
    """The message with which a call is refused."""
    with pytest.raises(InputError) as raised:
        function(*arguments, **options)
    return str(raised.value)


def as_supports(*chances):
    """Supports (member, row, 2) from each member's chances of the class 1."""
    chances = np.array(chances, float)
    return np.stack([1 - chances, chances], axis=2)


def known_rows(supports, truth, present=None, **about_rows):
    supports = np.asarray(supports, float)
    outputs = Outputs(supports, ClassList.numbered(supports.shape[2]), present=present)
    return OutOfFold(outputs, np.asarray(truth), **about_rows)
