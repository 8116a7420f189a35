"""The disjunctive rule, Dubois and Prade's (1988) and Florea's (2009), which move mass to unions.

They fold the sources over (intersection, union) pairs, of which there are up to 3^classes.
"""

import functools
from collections.abc import Sequence

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, row_blocks
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.evidence.masses import Combined, Masses, Sets, average, frame

MOST_PAIRS = 50_000_000  # of a fold's state and a source's focal sets


def disjunctive(sources: Sequence[Masses]) -> Combined:
    # A fold that starts from the empty intersection ends with every product at its union.
    return _fold(sources, intersection=0)


def dubois_prade(sources: Sequence[Masses]) -> Combined:
    """A product goes to its sets' intersection, or to their union if that is empty."""
    return _fold(sources, intersection=frame(sources[0].classes))


def florea(sources: Sequence[Masses]) -> Combined:
    """The conjunctive and disjunctive results, the more of the second the greater the conflict."""
    agreed = dempster(sources)
    conflict = agreed.conflict
    weights = np.array([conflict, (1 - conflict) ** 2]) / (1 - conflict + conflict**2)
    return Combined(average([disjunctive(sources).masses, agreed.masses], weights), conflict)


def require_small_frame(classes: int) -> None:
    remedy = "this rule's cost doubles with each class, so use yager or pcr6"
    limits.require(classes, limits.UNION_CLASSES, "classes", remedy)


def _fold(sources: Sequence[Masses], intersection: int) -> Combined:
    from mcs_cli.evidence.kernels import fold

    classes, rows = sources[0].classes, len(sources[0])
    require_small_frame(classes)
    pairs, moves = np.array([intersection << classes]).tobytes(), []
    for source in sources:
        pairs, targets = _move(pairs, source.sets, classes)
        moves.append((targets, len(pairs) // 8))
    met, joined = np.divmod(np.frombuffer(pairs, np.int64), 1 << classes)
    sets, final = np.unique(np.where(met > 0, met, joined), return_inverse=True)
    moves[-1] = (final[moves[-1][0]], len(sets))

    values = np.empty((rows, len(sets)))
    for block in row_blocks(rows, min(max(size for _, size in moves), 2048), cells=65_536):
        state = np.ones((1, len(values[block])))
        for source, (targets, size) in zip(sources, moves, strict=True):
            after = np.zeros((size, state.shape[1]))
            fold(state, np.array(source.values[block].T, float, order="C"), targets, after)
            state = after
        values[block] = state.T
    return Combined(Masses(tuple(sets.tolist()), values, classes), dempster(sources).conflict)


@functools.lru_cache(maxsize=32)
def _move(pairs: bytes, sets: Sets, classes: int) -> tuple[bytes, Array]:
    """The pairs after one more source, and where each (pair, focal set) lands among them."""
    before, focal = np.frombuffer(pairs, np.int64)[:, None], np.array(sets)
    limits.require(before.size * focal.size, MOST_PAIRS, "pairs of sets", "use yager or pcr6")
    reached = (before & (focal << classes | frame(classes))) | focal
    after, targets = np.unique(reached, return_inverse=True)
    return after.tobytes(), targets.reshape(reached.shape)
