"""The kernel behind `des-rrc`."""

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_kernel


@fast_kernel
def chance_of_truth(supports: Array, truth: Array, table: Array, out: Array) -> None:
    """The chance that the true class draws the highest number, each class from its own beta."""
    members, rows, classes = supports.shape
    steps = table.shape[1] - 1
    below, product = np.empty(steps + 1), np.empty(steps)
    for member in range(members):
        for row in range(rows):
            for i in range(steps):
                product[i] = 1.0
            for k in range(classes):
                place = supports[member, row, k] * (len(table) - 1)
                line = np.uint64(place if 0 <= place < len(table) - 2 else len(table) - 2)
                share = place - line
                for i in range(steps + 1):
                    below[i] = table[line, i] + share * (
                        table[line + np.uint64(1), i] - table[line, i]
                    )
                sign, scale = (-1.0, 1.0) if k == truth[row] else (1.0, 0.5)
                for i in range(steps):
                    product[i] *= scale * (below[i + 1] + sign * below[i])
            total = 0.0
            for i in range(steps):
                total += product[i]
            out[row, member] = total
