"""Finding sources that are recalibrations of each other, or that are about opposite classes."""

from collections.abc import Sequence

import numpy as np

from mcs_cli.blending.classes import Source
from mcs_cli.combine.calibrate import apply_linear_map, fit_linear_map
from mcs_cli.core.arrays import Array, one_hot
from mcs_cli.core.errors import InputError
from mcs_cli.pools.outputs import OutOfFold, Outputs

COMPARED_ROWS = 3000  # which show a likeness as well as all rows would
RELATIVE_PRECISION = 1e-6  # scores that were stored as float32 differ by less
ABSOLUTE_PRECISION = 1e-12  # scores that differ by less differ only by rounding
TIE_DECIMALS = 12  # scores that agree so far are tied
# If two sources differ by this share of their squared error, their mean gains just a quarter of it.
NEGLIGIBLE = 1e-3
OPPOSED = -0.3  # probabilities correlate below this only if they are of opposite classes
STANDARD_ERRORS = 4  # by which a correlation must be below 0, so that few rows prove nothing


def recalibrations_of(member: int, known: OutOfFold) -> list[int]:
    """The members that are an increasing function of this one, which is itself among them."""
    sample = known.sample(COMPARED_ROWS, np.random.default_rng(0))
    alike = []
    for other in range(sample.outputs.members):
        if other == member or _are_alike(sample, member, other):
            alike.append(other)
    return alike


def require_no_opposites(outputs: Outputs, sources: Sequence[Source]) -> None:
    """Refuse a lone probability whose class was assumed, if it goes against another source.

    This is for rows without labels, where nothing else would show that the assumption is wrong.
    """
    if not any(source.is_assumed for source in sources):
        return
    stride = len(outputs) // COMPARED_ROWS + 1
    probabilities = outputs.supports[:, ::stride, 1]  # (member, row)
    limit = min(OPPOSED, -STANDARD_ERRORS / np.sqrt(probabilities.shape[1]))
    for member, other in np.argwhere(_correlations(probabilities) < limit):
        if not sources[member].is_assumed:
            continue
        if sources[member].form.model:
            remedy = "if the columns are the classes, make them sum to 1"
        else:
            first, second = outputs.class_list.names
            remedy = f"head each column with its class, as prob_{first} or prob_{second}"
        raise InputError(
            f"{sources[member].name} falls where {sources[other].name} rises, as if they were of "
            f"different classes; {remedy}, or if all are of one class, name it with --positive"
        )


def _correlations(series: Array) -> Array:
    """The correlations (member, member) of `series` (member, row), with NaN for a constant one.

    `np.corrcoef` would warn of a single row, and give no matrix for a single member.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        deviations = series - series.mean(axis=1, keepdims=True)
        directions = deviations / np.linalg.norm(deviations, axis=1, keepdims=True)
    return directions @ directions.T


def _are_alike(known: OutOfFold, member: int, other: int) -> bool:
    """Whether two members share most rows, and on those one is a recalibration of the other."""
    rows = np.arange(len(known))
    present = known.outputs.present
    if present is not None:
        rows = rows[present[member] & present[other]]
    if len(rows) <= len(known) / 2:
        return False
    first = known.outputs.supports[member, rows]
    second = known.outputs.supports[other, rows]
    return _rise_together(first, second) or _map_linearly(first, second, known.truth[rows])


def _rise_together(first: Array, second: Array) -> bool:
    """Whether two supports (row, class) are in the same order.

    With two classes that is the order of the rows, and with more that of each row's classes.
    """
    if first.shape[1] == 2:  # then one line of all rows' scores is sorted, and not each row
        first = first[None, :, 1]
        second = second[None, :, 1]
    order = np.lexsort((second, first.round(TIE_DECIMALS)))
    reordered = np.take_along_axis(second, order, axis=1)
    least_next = reordered[:, :-1] * (1 - RELATIVE_PRECISION) - ABSOLUTE_PRECISION
    return bool((reordered[:, 1:] >= least_next).all())


def _map_linearly(first: Array, second: Array, truth: Array) -> bool:
    """Whether a slope and shifts turn either of two supports (row, class) into the other."""
    perfect = one_hot(truth, first.shape[1])
    least_error = min(_mean_squared_error(first, perfect), _mean_squared_error(second, perfect))
    for scores, target in ((first, second), (second, first)):
        linear_map = fit_linear_map(scores, target, np.ones(len(truth)))
        unexplained = _mean_squared_error(apply_linear_map(linear_map, scores), target)
        # Anything maps nearly onto a source that hardly varies, so its variance counts too.
        if unexplained < NEGLIGIBLE * min(least_error, target.var(axis=0).mean()):
            return True
    return False


def _mean_squared_error(values: Array, target: Array) -> float:
    return float(((values - target) ** 2).mean())
