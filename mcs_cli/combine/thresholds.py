"""The search for the thresholds that give the best value of a metric on labels."""

import numpy as np

from mcs_cli.core.arrays import Array, normalise
from mcs_cli.evaluation.metric import Answers, Metric
from mcs_cli.members.margins import LOG_FLOOR
from mcs_cli.pools.outputs import OutOfFold

TRIES = 400  # thresholds in one pass over the classes
FEWEST_TRIES = 8  # for each class
ONE_PASS_CLASSES = 50  # with this many, a second pass takes too long
DIGITS = 9  # rows that agree this far differ by rounding alone, and no threshold parts them
LEAST_GAIN = 1e-12  # a smaller gain in the metric is rounding, and moves no threshold


def log_scores(scores: Array) -> Array:
    """The logarithms of scores (row, class), once each row is scaled to sum to 1."""
    return np.log(normalise(scores) + LOG_FLOOR)


def best_offsets(known: OutOfFold, metric: Metric) -> Array:
    """What to add to each class's log score so that the top class does best on a metric.

    This is coordinate ascent: one class's offset is searched while the others stay as they are.
    """
    class_list = known.outputs.class_list
    scores = normalise(known.outputs.supports[0])
    logs = log_scores(scores)

    def merit_of(labels: Array) -> float:
        answers = Answers(known.truth, labels, scores, class_list.positive)
        return metric.direction * metric.score(answers)

    offsets = np.zeros(len(class_list))
    best_merit = merit_of(class_list.argmax(logs))
    tries = max(FEWEST_TRIES, TRIES // len(class_list))
    for label in _classes_to_move(known):
        # Each row goes to this class if the offset is large enough, and else to its best rival.
        rival_logs = logs + offsets
        rival_logs[:, label] = -np.inf
        best_rival = class_list.argmax(rival_logs)
        offset_to_win = (rival_logs.max(axis=1) - logs[:, label]).round(DIGITS)

        for offset in _offsets_to_try(offset_to_win, known.truth == label, tries):
            merit = merit_of(np.where(offset_to_win < offset, label, best_rival))
            if merit > best_merit + LEAST_GAIN:
                best_merit = merit
                offsets[label] = offset
    return offsets


def _classes_to_move(known: OutOfFold) -> list[int]:
    """The classes whose offsets are searched, in an order that does not depend on their names."""
    classes = known.outputs.class_list.by_appearance.tolist()
    if len(classes) == 2:  # there is only one threshold, so the rarer class is moved
        return [min(classes, key=lambda label: known.class_counts[label])]
    if len(classes) >= ONE_PASS_CLASSES:
        return classes
    return classes + classes  # two passes, since moving one offset changes the best of the others


def _offsets_to_try(offset_to_win: Array, is_class: Array, count: int) -> list[float]:
    """Up to `count` offsets for one class, those nearest to 0 first.

    An offset is worth trying only if it just wins one of the class's own rows. Each is put halfway
    between that row and the next.
    """
    if not is_class.any():
        return []
    distinct = np.unique(offset_to_win)
    following = np.append(distinct[1:], distinct[-1] + 1)
    just_won = np.quantile(offset_to_win[is_class], np.linspace(0, 1, count), method="lower")
    positions = np.unique(np.searchsorted(distinct, just_won))
    midpoints = (distinct[positions] + following[positions]) / 2
    return sorted(midpoints.tolist(), key=abs)
