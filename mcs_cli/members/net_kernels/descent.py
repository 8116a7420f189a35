"""L-BFGS with backtracking on a net's loss, in one kernel.

Every vector has the length of the weights, padded to whole lanes.
"""

from typing import NamedTuple

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_inlined, fast_lean_kernel, fast_step
from mcs_cli.core.lanes import WIDTH, fill, lane_sum, load, store
from mcs_cli.members.net_kernels.passes import BlockSpace, NetLoss, loss_and_gradient

HISTORY = 8  # steps that L-BFGS remembers
SUFFICIENT = 1e-4  # the share of what the slope promises that a step must gain (Armijo's rule)
SHRINK = 0.3  # of a step that gains too little
SHORTEST = 1e-4  # of a full step; if that too fails, the direction is of no use
PATIENCE = 3  # steps in a row that gain next to nothing, after which training ends


class StepHistory(NamedTuple):
    """What L-BFGS remembers of the latest steps. Step n has the slot n % HISTORY."""

    moves: Array  # (slot, weight), flat: the change in the weights, s in the literature
    turns: Array  # (slot, weight), flat: the change in the gradient, or y
    curvatures: Array  # (slot): s · y
    shares: Array  # (slot): α, which the recursion's first loop leaves for its second


@fast_lean_kernel
def descend(
    weights: Array, loss: NetLoss, kl_share: float | None, space: BlockSpace, vectors: Array,
    history: StepHistory, most_steps: int, tolerance: float,
) -> int:  # fmt: skip
    """Improve the weights in place, and return the number of steps that were taken.

    `vectors` (4, weight) is working memory. A step stalls if it gains less than `tolerance` times
    the loss.
    """
    gradient = vectors[0]
    uphill = vectors[1]
    trial = vectors[2]
    trial_gradient = vectors[3]
    current_loss = loss_and_gradient(weights, gradient, loss, kl_share, space)
    remembered = 0
    stalled = 0
    for step in range(most_steps):
        _find_uphill(uphill, gradient, history, remembered)
        slope = _dot(uphill, 0, gradient)
        rate = 1.0
        while rate >= SHORTEST:
            _add_scaled(trial, 0, weights, -rate, uphill, 0)
            trial_loss = loss_and_gradient(trial, trial_gradient, loss, kl_share, space)
            if trial_loss < current_loss - SUFFICIENT * rate * slope:
                break
            rate *= SHRINK
        if rate < SHORTEST:
            if remembered == 0 or abs(slope) < tolerance * current_loss:
                return step  # float32 resolves no further descent
            # Over a nearly straight stretch of the loss, the estimated curvature is close to 0
            # and the step far too long. Start again from the gradient alone.
            remembered = 0
            continue

        curvature = rate * (slope - _dot(uphill, 0, trial_gradient))
        if curvature > SUFFICIENT * rate * slope:  # or the next direction might not descend
            slot = remembered % HISTORY
            _add_scaled(history.moves, slot * len(weights), trial, -1.0, weights, 0)
            _add_scaled(history.turns, slot * len(weights), trial_gradient, -1.0, gradient, 0)
            history.curvatures[slot] = curvature
            remembered += 1
        _add_scaled(weights, 0, trial, 0.0, trial, 0)  # a copy
        gradient, trial_gradient = trial_gradient, gradient

        if current_loss - trial_loss < tolerance * current_loss:
            stalled += 1
        else:
            stalled = 0
        current_loss = trial_loss
        if stalled == PATIENCE:
            return step + 1
    return most_steps


@fast_step
def _find_uphill(uphill: Array, gradient: Array, history: StepHistory, remembered: int) -> None:
    """Set `uphill` to the gradient times the estimated inverse Hessian: the two-loop recursion."""
    moves, turns, curvatures, shares = history
    size = len(gradient)
    oldest = remembered - HISTORY if remembered > HISTORY else 0
    _add_scaled(uphill, 0, gradient, 0.0, gradient, 0)  # a copy
    for step in range(remembered - 1, oldest - 1, -1):
        slot = step % HISTORY
        shares[slot] = _dot(moves, slot * size, uphill) / curvatures[slot]
        _add_scaled(uphill, 0, uphill, -shares[slot], turns, slot * size)

    if remembered:  # the latest step's curvature stands in for that in all other directions
        slot = (remembered - 1) % HISTORY
        latest_turn = turns[slot * size : (slot + 1) * size]
        scale = curvatures[slot] / _dot(latest_turn, 0, latest_turn)
    else:  # the first step has a length of 1
        scale = (_dot(gradient, 0, gradient) + 1e-20) ** -0.5
    for k in range(0, size, WIDTH):
        store(uphill, k, load(uphill, k) * scale)

    for step in range(oldest, remembered):
        slot = step % HISTORY
        correction = _dot(turns, slot * size, uphill) / curvatures[slot]
        _add_scaled(uphill, 0, uphill, shares[slot] - correction, moves, slot * size)


@fast_inlined
def _dot(a: Array, a_start: int, b: Array) -> float:
    """The dot product of `b` with as many elements of `a`, from `a_start` on."""
    sums = fill(0.0)
    for k in range(0, len(b), WIDTH):
        sums += load(a, a_start + k) * load(b, k)
    return lane_sum(sums)


@fast_inlined
def _add_scaled(
    out: Array, out_start: int, a: Array, factor: float, b: Array, b_start: int
) -> None:
    """out[out_start:] = a + factor * b[b_start:], for the length of `a`."""
    for k in range(0, len(a), WIDTH):
        store(out, out_start + k, load(a, k) + factor * load(b, b_start + k))
