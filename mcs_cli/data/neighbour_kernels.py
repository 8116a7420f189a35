"""The vectorised scan behind `neighbours.nearest`."""

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_inlined, fast_kernel
from mcs_cli.core.lanes import WIDTH, Lanes, bits_below, fill, load, load_one, lowest_bit, store

BLOCK = 4 * WIDTH  # references that are measured at once, in four vector registers
CACHED = 8192  # floats of references that stay in the first-level cache while queries pass

# Each query's nearest references so far and their squared distances, both (query, neighbour).
Best = tuple[Array, Array]


@fast_kernel
def scan(packed: Array, queries: Array, best: Best, scratch: Array) -> None:
    """Fill `best`, whose distances start at infinity, with each query's nearest references.

    `packed` holds the references as flat (block, dimension, BLOCK rows), padded with infinity.
    `queries` is (query, dimension), and `scratch` has room for BLOCK floats.

    Queries go two at a time, which halves the loads and keeps eight sums in flight.
    """
    query_count, dimensions = queries.shape
    blocks = len(packed) // (dimensions * BLOCK)
    blocks_in_cache = CACHED // (dimensions * BLOCK) + 1
    for start in range(0, blocks, blocks_in_cache):
        stop = start + blocks_in_cache
        if stop > blocks:
            stop = blocks
        for query_a in range(0, query_count, 2):
            query_b = query_a + 1 if query_a + 1 < query_count else query_a
            for block in range(start, stop):
                # The squared distances from each query to the block's four quarters.
                a0 = a1 = a2 = a3 = fill(0.0)
                b0 = b1 = b2 = b3 = fill(0.0)
                for dimension in range(dimensions):
                    offset = (block * dimensions + dimension) * BLOCK
                    quarter0 = load(packed, offset)
                    quarter1 = load(packed, offset + WIDTH)
                    quarter2 = load(packed, offset + 2 * WIDTH)
                    quarter3 = load(packed, offset + 3 * WIDTH)
                    a = load_one(queries, query_a * dimensions + dimension)
                    a0 = _plus_square(a0, quarter0 - a)
                    a1 = _plus_square(a1, quarter1 - a)
                    a2 = _plus_square(a2, quarter2 - a)
                    a3 = _plus_square(a3, quarter3 - a)
                    b = load_one(queries, query_b * dimensions + dimension)
                    b0 = _plus_square(b0, quarter0 - b)
                    b1 = _plus_square(b1, quarter1 - b)
                    b2 = _plus_square(b2, quarter2 - b)
                    b3 = _plus_square(b3, quarter3 - b)
                _keep_nearer(best, scratch, query_a, block, a0, a1, a2, a3)
                if query_b != query_a:
                    _keep_nearer(best, scratch, query_b, block, b0, b1, b2, b3)


@fast_inlined
def _plus_square(total: Lanes, difference: Lanes) -> Lanes:
    return total + difference * difference


@fast_inlined
def _keep_nearer(
    best: Best, scratch: Array, query: int, block: int, d0: Lanes, d1: Lanes, d2: Lanes, d3: Lanes
) -> None:
    """Insert those of a block's references that are nearer than the query's farthest so far.

    `d0` to `d3` are the squared distances to the block's four quarters.
    """
    indices, distances = best
    last = indices.shape[1] - 1
    farthest = distances[query, last]
    nearer = bits_below(d0, farthest)  # a bit for each of the block's references
    nearer |= bits_below(d1, farthest) << WIDTH
    nearer |= bits_below(d2, farthest) << (2 * WIDTH)
    nearer |= bits_below(d3, farthest) << (3 * WIDTH)
    if not nearer:
        return

    store(scratch, 0, d0)
    store(scratch, WIDTH, d1)
    store(scratch, 2 * WIDTH, d2)
    store(scratch, 3 * WIDTH, d3)
    while nearer:
        lane = lowest_bit(nearer)
        nearer &= nearer - 1  # clears that bit
        distance = scratch[lane]
        if distance < distances[query, last]:  # the farthest comes nearer with each insertion
            place = last
            while place > 0 and distances[query, place - 1] > distance:
                distances[query, place] = distances[query, place - 1]
                indices[query, place] = indices[query, place - 1]
                place -= 1
            distances[query, place] = distance
            indices[query, place] = block * BLOCK + lane
