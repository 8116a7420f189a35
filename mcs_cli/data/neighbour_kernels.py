"""The scan behind `nearest`."""

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_kernel, inlined
from mcs_cli.core.lanes import WIDTH, Lanes, below, fill, load, load_one, lowest_bit, store

BLOCK = 4 * WIDTH
CACHED = 8192  # floats of references that stay in the first-level cache while queries pass

Best = tuple[Array, Array, Array]  # each query's indices and squared distances, and scratch


@inlined
def _offer(best: Best, row: int, first: int, a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> None:
    """Insert those of a block's references that are nearer than the query's farthest so far."""
    indices, distances, found = best
    last = indices.shape[1] - 1
    limit = distances[row, last]
    nearer = below(a, limit) | below(b, limit) << WIDTH
    nearer |= (below(c, limit) | below(d, limit) << WIDTH) << 2 * WIDTH
    if not nearer:
        return
    store(found, 0, a)
    store(found, WIDTH, b)
    store(found, 2 * WIDTH, c)
    store(found, 3 * WIDTH, d)
    while nearer:
        lane = lowest_bit(nearer)
        nearer &= nearer - 1
        if found[lane] < distances[row, last]:
            place = last
            while place > 0 and distances[row, place - 1] > found[lane]:
                distances[row, place] = distances[row, place - 1]
                indices[row, place] = indices[row, place - 1]
                place -= 1
            distances[row, place], indices[row, place] = found[lane], first + lane


@fast_kernel
def scan(packed: Array, queries: Array, best: Best) -> None:
    """References are packed as (block, dimension, BLOCK rows) and padded with infinity.

    Queries go two at a time, which halves the loads and keeps eight sums in flight.
    """
    rows, dimensions = queries.shape
    blocks, together = len(packed) // (dimensions * BLOCK), CACHED // (dimensions * BLOCK) + 1
    for first in range(0, blocks, together):
        for row in range(0, rows, 2):
            other = row + (row + 1 < rows)
            for block in range(first, first + together if first + together < blocks else blocks):
                a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = fill(0.0)
                for i in range(dimensions):
                    at = (block * dimensions + i) * BLOCK
                    r0, r1 = load(packed, at), load(packed, at + WIDTH)
                    r2, r3 = load(packed, at + 2 * WIDTH), load(packed, at + 3 * WIDTH)
                    x = load_one(queries, row * dimensions + i)
                    d0, d1, d2, d3 = r0 - x, r1 - x, r2 - x, r3 - x
                    a0, a1, a2, a3 = a0 + d0 * d0, a1 + d1 * d1, a2 + d2 * d2, a3 + d3 * d3
                    x = load_one(queries, other * dimensions + i)
                    d0, d1, d2, d3 = r0 - x, r1 - x, r2 - x, r3 - x
                    b0, b1, b2, b3 = b0 + d0 * d0, b1 + d1 * d1, b2 + d2 * d2, b3 + d3 * d3
                _offer(best, row, block * BLOCK, a0, a1, a2, a3)
                if other != row:
                    _offer(best, other, block * BLOCK, b0, b1, b2, b3)
