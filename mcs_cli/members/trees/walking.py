"""The kernel that sends rows down trees."""

import numpy as np
from numpy import uint64 as u

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import kernel

TOGETHER = 32  # rows that descend in step, so that one's memory wait is another's work
CACHED = 1024  # rows that pass through all trees before the next ones do


@kernel
def add_leaves(
    features: Array, levels: Array, nodes: tuple[Array, ...], labels: Array, values: Array,
    out: Array,
) -> None:  # fmt: skip
    roots, tests, links, cuts, sets = nodes
    at, row_of = np.empty(TOGETHER, np.uint64), np.empty(TOGETHER, np.uint64)
    for start in range(0, len(features), CACHED):
        end = start + CACHED if start + CACHED < len(features) else len(features)
        for tree in range(len(roots)):
            for first in range(start, end, TOGETHER):
                count = walking = TOGETHER if first + TOGETHER < end else end - first
                for i in range(count):
                    at[i], row_of[i] = roots[tree], i
                walking *= tests[roots[tree]] >= 0
                while walking:
                    still = 0
                    for i in range(walking):
                        slot = row_of[i]
                        node = at[slot]
                        column = u(tests[node] >> 1)
                        value = features[u(first) + slot, column]
                        right = np.int64(value > cuts[node])
                        if value != value:
                            right = tests[node] & 1
                        elif levels[column]:
                            entry, word = u(cuts[node]), u(value) >> u(5)
                            bits = sets[entry + u(1) + word] if word < sets[entry] else 0
                            right = 1 - ((bits >> (np.int64(value) & 31)) & 1)
                        at[slot] = node = node + u(links[node] + right)
                        row_of[u(still)] = slot
                        still += tests[node] >= 0
                    walking = still
                for i in range(count):
                    leaf = u(cuts[at[i]])
                    for k in range(links[at[i]]):
                        out[u(first + i), u(labels[leaf + u(k)])] += values[leaf + u(k)]
