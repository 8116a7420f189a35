"""An infinite value is a gap, and working out a column's role does no arithmetic on it."""

import warnings

import pytest
from helpers import dataset, write

ROWS = 120


@pytest.mark.parametrize(
    "values",
    [
        [row % 7 for row in range(ROWS)],  # an ordinary column
        [row * row for row in range(ROWS)],  # distinct and rising, as an id or a counter is
        [row // 4 for row in range(ROWS)],  # rising in runs, as groups are
    ],
)
def test_infinite_values_among_whole_numbers_raise_no_warning_of_numpy(values):
    cells = [*values[:-1], "inf"]
    if len(set(values)) < ROWS:
        cells[-2] = "inf"
    lines = [f"{cell},{row % 3}.5,{row >= ROWS / 2}" for row, cell in enumerate(cells)]
    write("t.csv", "\n".join(["a,b,label", *lines]))
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        assert len(dataset("t.csv")) == ROWS
