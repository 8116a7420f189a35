"""A worksheet's merged cells, of which a file keeps the value only in the first."""

import itertools
from typing import NamedTuple

from mcs_cli.io.raw_rows import count_filled

Grid = list[list[object]]  # a worksheet's values, row by row; an empty cell is ""
Corner = tuple[int, int]  # a row and a column, from 0


class Worksheet(NamedTuple):
    """A worksheet's values from cell A1 on, and the first and last corner of each merged cell."""

    grid: Grid
    merged: list[tuple[Corner, Corner]]

    def filled(self, across_from: int | None = None) -> Grid:
        """The grid with each merged value repeated down its rows.

        From the row `across_from` on, it is repeated across its columns too. Above the data that
        would make a title look like a header.
        """
        if not self.merged:
            return self.grid
        grid = [list(row) for row in self.grid]
        for first, last in self.merged:
            top, left = first
            rows, columns = self._reach(first, last, across_from)
            for row, column in itertools.product(rows, columns):
                grid[row][column] = self.grid[top][left]
        return grid

    def _reach(
        self, first: Corner, last: Corner, across_from: int | None
    ) -> tuple[list[int], range]:
        """The rows and the columns that a merged cell fills, within the grid."""
        top, left = first
        bottom, right = last
        rows = []
        for row in range(top, min(bottom + 1, len(self.grid))):
            if count_filled(self.grid[row]):  # an empty row only makes the one above taller
                rows.append(row)

        width = len(self.grid[0]) if self.grid else 0
        is_in_data = across_from is not None and top >= across_from
        is_banner = left == 0 and right >= width - 1  # a heading between rows of data
        if is_banner or not is_in_data:
            right = left
        return rows, range(left, min(right + 1, width))
