"""A worksheet's merged cells, of which a file keeps the value only in the first."""

from typing import NamedTuple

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
        width = len(grid[0]) if grid else 0
        for (top, left), (bottom, right) in self.merged:
            if top >= len(grid) or left >= width:
                continue
            is_banner = left == 0 and right >= width - 1  # a heading between rows of data
            if across_from is None or top < across_from or is_banner:
                right = left
            for row in range(top, min(bottom + 1, len(grid))):
                if count_filled(self.grid[row]):  # an empty row only makes the one above taller
                    for column in range(left, min(right + 1, width)):
                        grid[row][column] = self.grid[top][left]
        return grid


def count_filled(row: list[object]) -> int:
    """How many of a row's cells hold something."""
    return len(row) - row.count("")
