"""Frames made in memory, for tests that need no file."""

import pytest

from mcs_cli.core.errors import InputError
from mcs_cli.data.frame import Frame, cells_from_values


def frame_of(columns, **options):
    """A frame called t.csv, from a list of Python values for each column."""
    cells = {name: cells_from_values(list(values)) for name, values in columns.items()}
    return Frame(cells, "t.csv", **options)


def refusal(function, *arguments, **options):
    """The message with which a call is refused."""
    with pytest.raises(InputError) as caught:
        function(*arguments, **options)
    return str(caught.value)


def words(count):
    """So many different words, none of which has a digit."""
    digits_to_letters = str.maketrans("0123456789", "abcdefghij")
    return [f"w{number}".translate(digits_to_letters) for number in range(count)]
