"""How the tree kernels hold a node's rows, and send them down its branches.

A node's rows are a stretch of `rows` and `weights`, and the same stretch of each line of
`ordered` holds them by rising value of one numeric column. A row with a missing value goes down
every branch with a share of its weight, so the children's stretches may outgrow their parent's.
Nodes are therefore taken last in, first out: the current one always ends where free space begins.
A kernel that runs out of space returns FULL, and its caller tries again with more.

A line of `nodes` is (column or LEAF, first child, number of children).
"""

from numpy import uint64 as u  # an unsigned index needs no check for a negative one

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import step

LEAF = FULL = MISSING = -1
SMALL = 1e-6  # weights and gains closer than this are equal

Data = tuple[Array, Array, Array]  # values by column, levels, labels
Space = tuple[Array, Array, Array, Array, Array]  # rows, weights, rows' branches, bounds, masses
Tree = tuple[Array, Array, Array]  # nodes, cuts, class counts


@step
def start_rows(space: Space, drawn: Array) -> int:
    rows, weights, size = space[0], space[1], 0
    for row in range(len(drawn)):
        rows[size], weights[size] = row, drawn[row]
        size += drawn[row] > 0
    return size


@step
def count_classes(data: Data, space: Space, start: int, end: int, counts: Array, node: int) -> None:
    """Add a stretch's weights to a line of class counts."""
    labels, rows, weights = data[2], space[0], space[1]
    for i in range(start, end):
        counts[node, labels[rows[u(i)]]] += weights[u(i)]


@step
def total_and_errors(counts: Array, node: int) -> tuple[float, float]:
    total = top = 0.0
    for k in range(counts.shape[1]):
        total += counts[node, k]
        top = counts[node, k] if counts[node, k] > top else top
    return total, total - top


@step
def route(data: Data, space: Space, column: int, cut: float, start: int, end: int) -> int:
    """Copy a stretch's rows, branch by branch, to just after it.

    Branch b then ends at bounds[0, b + 1]. Returns the number of branches.
    """
    values, levels = data[0], data[1]
    rows, weights, branch, bounds, masses = space
    branches = levels[column] if levels[column] else 2
    for b in range(branches):
        bounds[1, b], masses[b] = 0, 0.0
    missing, known = 0, 0.0
    for i in range(start, end):
        row = rows[u(i)]
        value = values[u(column), row]
        if value != value:
            branch[row] = MISSING
            missing += 1
        else:
            b = int(value) if levels[column] else int(value > cut)
            branch[row] = b
            bounds[1, u(b)] += 1
            masses[u(b)] += weights[u(i)]
            known += weights[u(i)]
    bounds[0, 0] = end
    for b in range(branches):
        masses[b] = masses[b] / known if known > 0 else 1 / branches
        bounds[0, b + 1] = bounds[0, b] + bounds[1, b] + (missing if masses[b] > 0 else 0)
        bounds[1, b] = bounds[0, b]
    if bounds[0, branches] > len(rows):
        return FULL
    for i in range(start, end):
        row = rows[u(i)]
        first = 0 if branch[row] == MISSING else branch[row]
        for b in range(first, branches if branch[row] == MISSING else first + 1):
            if masses[u(b)] > 0:
                place = u(bounds[1, u(b)])
                rows[place] = row
                weights[place] = weights[u(i)] * (masses[u(b)] if branch[row] == MISSING else 1.0)
                bounds[1, u(b)] += 1
    return branches


@step
def move_rows(space: Space, start: int, end: int, target: int) -> None:
    rows, weights = space[0], space[1]
    for i in range(end - start):
        rows[u(target + i)], weights[u(target + i)] = rows[u(start + i)], weights[u(start + i)]
