"""The disjunctive rule, Dubois and Prade's (1988) and Florea's (2009), which move mass to unions.

The sources are folded in one at a time. Of a tuple of focal sets, only its intersection and its
union matter, so the fold keeps one mass for each such pair: up to 3^classes of them. A pair is one
integer, with the intersection's bitmask above the union's.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, row_blocks
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.evidence.masses import Combined, Masses, Sets, average, full_frame

MOST_PRODUCTS = 50_000_000  # of the pairs so far with one source's focal sets


class Transition(NamedTuple):
    """Where the fold's masses go when one more source comes in."""

    targets: Array  # (pair before, focal set): the position of the pair that their product goes to
    size: int  # how many pairs there are afterwards


def disjunctive(sources: Sequence[Masses]) -> Combined:
    """The disjunctive rule: a product of masses goes to the union of their sets."""
    # A fold that starts from the empty intersection ends with every product at its union.
    return _fold(sources, first_intersection=0)


def dubois_prade(sources: Sequence[Masses]) -> Combined:
    """A product of masses goes to their sets' intersection, or to the union if that is empty."""
    return _fold(sources, first_intersection=full_frame(sources[0].classes))


def florea(sources: Sequence[Masses]) -> Combined:
    """A mean of the disjunctive result and Dempster's, with more of the first the more conflict."""
    conjunctive = dempster(sources)
    conflict = conjunctive.conflict
    weights = np.array([conflict, (1 - conflict) ** 2]) / (1 - conflict + conflict**2)
    masses = average([disjunctive(sources).masses, conjunctive.masses], weights)
    return Combined(masses, conflict)


def require_small_frame(classes: int) -> None:
    """Refuse more classes than the rules on unions can work on."""
    remedy = "this rule's cost doubles with each class, so use yager or pcr6"
    limits.require(classes, limits.UNION_CLASSES, "classes", remedy)


def _fold(sources: Sequence[Masses], first_intersection: int) -> Combined:
    """Give each product to its intersection with `first_intersection`, or else to its union."""
    from mcs_cli.evidence.kernels import add_products

    classes = sources[0].classes
    rows = len(sources[0])
    require_small_frame(classes)
    transitions, sets = _plan_fold(sources, first_intersection)

    values = np.empty((rows, len(sets)))
    most_pairs = max(transition.size for transition in transitions)
    # Blocks fit the cache, but keep enough rows to vectorise however many pairs there are.
    for block in row_blocks(rows, min(most_pairs, 2048), cells=65_536):
        block_rows = len(values[block])
        state = np.ones((1, block_rows))  # (pair, row)
        for source, transition in zip(sources, transitions, strict=True):
            masses = np.array(source.values[block].T, float, order="C")
            next_state = np.zeros((transition.size, block_rows))
            add_products(state, masses, transition.targets, next_state)
            state = next_state
        values[block] = state.T
    return Combined(Masses(sets, values, classes), dempster(sources).conflict)


def _plan_fold(sources: Sequence[Masses], first_intersection: int) -> tuple[list[Transition], Sets]:
    """A transition for each source, and the result's focal sets. Neither depends on the rows."""
    classes = sources[0].classes
    pairs = np.array([first_intersection << classes], np.int64)
    transitions = []
    for source in sources:
        pairs, targets = _next_pairs(pairs.tobytes(), source.sets, classes)
        transitions.append(Transition(targets, len(pairs)))

    # The last transition leads straight to the sets in which the pairs end.
    intersections, unions = np.divmod(pairs, 1 << classes)
    final_sets = np.where(intersections > 0, intersections, unions)
    sets, set_of_pair = np.unique(final_sets, return_inverse=True)
    transitions[-1] = Transition(set_of_pair[transitions[-1].targets], len(sets))
    return transitions, tuple(sets.tolist())


@functools.lru_cache(maxsize=32)
def _next_pairs(pair_bytes: bytes, sets: Sets, classes: int) -> tuple[Array, Array]:
    """The pairs after one more source, and where each (pair, focal set) lands among them.

    The pairs so far come as bytes, since an array cannot be a key of the cache.
    """
    pairs = np.frombuffer(pair_bytes, np.int64)[:, None]
    focal = np.array(sets)
    limits.require(pairs.size * focal.size, MOST_PRODUCTS, "pairs of sets", "use yager or pcr6")
    # `&` narrows the intersection in the high bits, and `|` widens the union in the low ones.
    intersecting_mask = (focal << classes) | full_frame(classes)
    reached = (pairs & intersecting_mask) | focal
    next_pairs, targets = np.unique(reached, return_inverse=True)
    return next_pairs, targets.reshape(reached.shape)
