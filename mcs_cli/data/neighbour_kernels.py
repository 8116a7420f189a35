"""The scan behind `nearest`."""

from mcs_cli.arrays import Array
from mcs_cli.compiled.jit import fast_kernel
from mcs_cli.compiled.lanes import WIDTH, fill, load, load_one, lowest, smaller, store

BLOCK = 4 * WIDTH
CACHED = 8192  # floats of references that stay in the first-level cache while queries pass


@fast_kernel
def scan(packed: Array, queries: Array, found: Array, indices: Array, distances: Array) -> None:
    """References are packed as (block, dimension, BLOCK rows) and padded with infinity."""
    rows, dimensions = queries.shape
    last = indices.shape[1] - 1
    blocks, together = len(packed) // (dimensions * BLOCK), CACHED // (dimensions * BLOCK) + 1
    for first in range(0, blocks, together):
        for row in range(rows):
            for block in range(first, first + together if first + together < blocks else blocks):
                s0 = s1 = s2 = s3 = fill(0.0)
                for i in range(dimensions):
                    at, x = (
                        (block * dimensions + i) * BLOCK,
                        load_one(queries, row * dimensions + i),
                    )
                    d0, d1 = load(packed, at) - x, load(packed, at + WIDTH) - x
                    d2, d3 = load(packed, at + 2 * WIDTH) - x, load(packed, at + 3 * WIDTH) - x
                    s0, s1, s2, s3 = s0 + d0 * d0, s1 + d1 * d1, s2 + d2 * d2, s3 + d3 * d3
                if lowest(smaller(smaller(s0, s1), smaller(s2, s3))) >= distances[row, last]:
                    continue
                store(found, 0, s0)
                store(found, WIDTH, s1)
                store(found, 2 * WIDTH, s2)
                store(found, 3 * WIDTH, s3)
                for lane in range(BLOCK):
                    if found[lane] < distances[row, last]:
                        place = last
                        while place > 0 and distances[row, place - 1] > found[lane]:
                            distances[row, place] = distances[row, place - 1]
                            indices[row, place] = indices[row, place - 1]
                            place -= 1
                        distances[row, place] = found[lane]
                        indices[row, place] = block * BLOCK + lane
