"""Gains over a baseline on the same rows, with intervals that hold for all of them at once."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.evaluation.metric import Answers, Metric

LEVEL = 0.95
# The baseline that came out best was probably lucky, which lowers every gain by about one standard
# error. In simulations, the upper end holds at LEVEL only if it is drawn at this one.
UPPER_LEVEL = 0.995
DRAWS = 4000  # of random signs
LEAST_VARIANCE = 1e-24  # so that a difference that never varies divides nothing by 0

# The jackknife leaves out one block of rows at a time.
LEAST_BLOCKS = 30
MOST_BLOCKS = 200
JACKKNIFE_CELLS = 400_000  # with more scores than this over all blocks, there are fewer blocks

# Two methods that agree on all of a few rows may still differ on the next. So each difference is
# given the variance of some typical rows more: two changed answers' worth, as Agresti and Min
# (2005) do for accuracy, and less for scores, which differ a little on every row.
UNSEEN_ROWS_OF_LABELS = 12
UNSEEN_ROWS_OF_SCORES = 6


class Gain(NamedTuple):
    """How much better a method is than the best baseline, with an interval and a p-value."""

    estimate: float
    low: float
    high: float
    p: float


def jackknife_blocks(units: Array, classes: int, seed: int) -> Array:
    """Each row's random block. Rows with the same code in `units`, such as a group's, share one."""
    distinct_units, unit_of_row = np.unique(units, return_inverse=True)
    affordable = JACKKNIFE_CELLS // (len(units) * classes)
    block_count = np.clip(affordable, LEAST_BLOCKS, MOST_BLOCKS)
    block_of_unit = np.random.default_rng(seed).permutation(len(distinct_units)) % block_count
    return block_of_unit[unit_of_row]


def pseudo_values(metric: Metric, answers: Answers, blocks: Array) -> Array:
    """The score on all rows, followed by the jackknife's stand-in for each block's own score."""
    score = metric.score(answers)
    block_count = blocks.max() + 1
    without_block = np.empty(block_count)
    for block in range(block_count):
        other_rows = np.flatnonzero(blocks != block)
        without_block[block] = metric.score(answers.rows(other_rows))
    without_block[np.isnan(without_block)] = score  # the block held all rows of a class
    stand_ins = score + (block_count - 1) * (without_block.mean() - without_block)
    return np.append(score, stand_ins)


def unseen_share(metric: Metric, rows: int) -> float:
    """The share of the baseline's own variance that a difference gets for rows not yet seen."""
    unseen = UNSEEN_ROWS_OF_SCORES if metric.needs_scores else UNSEEN_ROWS_OF_LABELS
    return unseen / max(rows, 1)


def simultaneous_gains(
    rivals: Mapping[str, Array],
    baseline: Array,
    direction: int,
    runners_up: Sequence[Array] = (),
    unseen: float = 0.0,
) -> dict[str, Gain]:
    """Each rival's gain over the best baseline, from their `pseudo_values`.

    Which baseline is truly the best is unknown, so the gain is the least of those over `baseline`
    and over each of its `runners_up`, and so are both ends of its interval. Each t is set against
    the largest of all under flipped signs. `direction` is the metric's, and `unseen` is from
    `unseen_share`.
    """
    if not rivals:
        return {}
    # The first of the pseudo-values is the score on all rows, which is not needed here.
    baseline_values = np.array([baseline, *runners_up])[:, None, 1:]
    rival_values = np.array(list(rivals.values()))[:, 1:]
    differences = direction * np.nan_to_num(rival_values - baseline_values)
    blocks = differences.shape[2]  # the axes are (baseline, rival, block)

    means = differences.mean(axis=2)
    variances = differences.var(axis=2) + unseen * baseline_values[0].var()
    errors = _standard_errors(variances, blocks)
    chance_t = np.array([_largest_t_by_chance(of_baseline) for of_baseline in differences])

    # To beat the best baseline is to beat every one, which needs no allowance for their number.
    # To fall short of just one of them does. `chance_t` is (baseline, draw).
    lows = means - np.quantile(chance_t, LEVEL, axis=1)[:, None] * errors
    highs = means + np.quantile(chance_t.max(axis=0), UPPER_LEVEL) * errors

    observed_t = np.abs(means) / errors
    as_large = chance_t[:, None, :] >= observed_t[:, :, None] - 1e-9  # rounding must break no tie
    p_values = (1 + as_large.sum(axis=2)) / (DRAWS + 1)

    gains = {}
    for rival, name in enumerate(rivals):
        estimate = means[:, rival].min()
        if estimate > 0:  # a gain must hold over every baseline
            p = p_values[:, rival].max()
        else:
            p = p_values[0, rival]
        figures = [estimate, lows[:, rival].min(), highs[:, rival].min(), p]
        gains[name] = Gain(*np.round(figures, 12).tolist())
    return gains


def _standard_errors(variances: Array, blocks: int) -> Array:
    """The standard errors of means over blocks, from the variances among the blocks."""
    return np.sqrt(np.maximum(variances, LEAST_VARIANCE) / (blocks - 1))


def _largest_t_by_chance(differences: Array) -> Array:
    """For each draw of random signs, the largest t among the rivals' differences (rival, block)."""
    blocks = differences.shape[1]
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (DRAWS, blocks))
    means = signs @ differences.T / blocks
    variances = (differences**2).mean(axis=1) - means**2
    t_values = np.abs(means) / _standard_errors(variances, blocks)
    largest = t_values.max(axis=1)

    # Where few blocks differ, flipping them gives too few values. No quantile may be below a
    # normal variable's, so each value is raised to the normal draw of the same rank.
    normal = np.abs(np.random.default_rng(0).normal(size=DRAWS))
    ranks = largest.argsort().argsort()
    return np.maximum(largest, np.sort(normal)[ranks])
