"""Sources' confusion matrices, learned by expectation-maximisation (Dawid and Skene 1979).

An item has a true class and a level: it is clear or hard. Each source has a matrix for each level,
so sources that fail on the same hard items are not taken for independent witnesses. Where two
levels explain the answers little better than one, there is one. A source's matrix is shrunk towards
that of all sources, scaled to its own accuracy.

A pair is a source with an answer that it gave. Only pairs that occur take room.
"""

from typing import TypedDict

import numpy as np

from mcs_cli.combine.votes import Votes
from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, as_kernel_input, normalise, one_hot

NO_LABEL = -1
# What the second level must add to the log-likelihood for each parameter that it adds, by Akaike's
# criterion. Sources that err independently gain up to 0.8 by chance.
LEAST_GAIN = 1.0
# A level that will pass that gains much of it at once, so one that does not is given up early.
TRIAL_ROUNDS = 3
PROMISING_SHARE = 0.25
# A source's own answers on a class and level outweigh what is usual once it has given so many.
USUAL_ANSWERS = 10
AVERAGE_ANSWERS = 4  # the same for its accuracy, which is one number and so needs fewer
# The pull of each level towards both together. Left free, the levels of few sources fit noise.
LEVEL_SHRINKAGE = 0.3
# The fit ends once an item's posterior moves less than this on average. Later rounds change few
# answers, and as many for the worse as for the better.
LEAST_CHANGE = 3e-3
MOST_ROUNDS = 50


class Confusions(TypedDict):
    """How likely each source is to give each answer, for an item of each level and class."""

    pairs: Array  # source × classes + answer, sorted
    log_likelihoods: Array  # (pair, level, class)
    prior: Array  # (level, class)
    # The rest serves for a pair that was not seen.
    pooled: Array  # (answer, level, class): the likelihoods of all sources together
    odds_ratios: Array  # (source,): its odds of being right, over those of all sources
    totals: Array  # (source, level, class): how many items it answered


def fit_confusions(votes: Votes, beliefs: Array, anchors: Array, weights: Array) -> Confusions:
    """Learn the matrices, starting from `beliefs` (item, class) about the items' classes.

    `anchors` (item,) are the known classes, or NO_LABEL, and `weights` are the items' weights.
    """
    first_classes = anchored(beliefs, anchors)
    fitting = _Fitting(votes, first_classes, anchors, weights)

    # At first, an item is clear as far as its class is believed.
    posteriors = np.stack([first_classes * beliefs, first_classes * (1 - beliefs)], axis=1)
    two_levels = fitting.alternate(posteriors, TRIAL_ROUNDS)
    if fitting.gain_by_levels(two_levels, posteriors) > PROMISING_SHARE * LEAST_GAIN:
        if not fitting.has_settled:
            two_levels = fitting.alternate(posteriors, MOST_ROUNDS)
        if fitting.gain_by_levels(two_levels, posteriors) > LEAST_GAIN:
            return two_levels

    merged = _all_levels(posteriors)[:, None]
    del two_levels, posteriors  # which may be large
    return fitting.alternate(merged, MOST_ROUNDS)


def class_probabilities(model: Confusions, votes: Votes) -> Array:
    """Each item's posterior (item, class), from its own answers alone."""
    pairs, pair_of_answer = _distinct_pairs(votes)
    for_these_pairs = model.copy()
    for_these_pairs["log_likelihoods"] = _log_likelihoods_of(pairs, model, votes)
    anchors = np.full(votes.item_count, NO_LABEL)
    odds, _ = _odds(for_these_pairs, votes, pair_of_answer, anchors)
    return normalise(_all_levels(odds))


def anchored(probabilities: Array, anchors: Array) -> Array:
    """The probabilities (item, class), with certainty in the place of each known item's."""
    is_known = anchors != NO_LABEL
    certain = probabilities.copy()
    certain[is_known] = one_hot(anchors[is_known], probabilities.shape[1])
    return certain


def shrunk_accuracies(right: Array, answered: Array) -> tuple[Array, float]:
    """Each source's accuracy, pulled towards that of all sources, and that overall accuracy."""
    overall = (right.sum() + 1) / (answered.sum() + 2)  # never 0 or 1
    return (right + AVERAGE_ANSWERS * overall) / (answered + AVERAGE_ANSWERS), overall


class _Fitting:
    """What stays the same through all rounds of a fit, and the steps of a round."""

    def __init__(self, votes: Votes, first_classes: Array, anchors: Array, weights: Array) -> None:
        self.votes = votes
        self.anchors = anchors
        self.has_settled = False  # in the latest round
        self.weights = weights
        self.answer_weights = votes.weights * weights[votes.items]
        self.pairs, self.pair_of_answer = _distinct_pairs(votes)
        cells = max(len(self.pairs), votes.item_count) * votes.classes
        limits.require(cells, limits.ANSWER_CELLS, "cells for dawid-skene", "use the rule vote")

        self.first_wins = _wins(first_classes, weights)
        self.is_one_sided = _is_one_sided(self.pairs, votes.classes)
        counts, sizes = self._expected_counts(first_classes[:, None])
        self.one_sided = _one_sided_log_likelihoods(self.pairs, counts, sizes, self.is_one_sided)

    def alternate(self, posteriors: Array, most_rounds: int) -> Confusions:
        """Improve the matrices and, in place, the `posteriors` (item, level, class) by turns."""
        from mcs_cli.combine.confusion_kernels import replace_by_shares

        for _ in range(most_rounds):
            model = self.estimate(posteriors)
            odds, _ = _odds(model, self.votes, self.pair_of_answer, self.anchors)
            change = replace_by_shares(_by_state(posteriors), _by_state(odds))
            self.has_settled = change < LEAST_CHANGE * len(posteriors)
            if self.has_settled:
                break
        return model

    def estimate(self, posteriors: Array) -> Confusions:
        """The matrices that follow from the items' posteriors (item, level, class)."""
        counts, sizes = self._expected_counts(posteriors)
        model = _from_counts(self.votes, self.pairs, counts, _prior(sizes, self.first_wins))
        model["log_likelihoods"][self.is_one_sided] = self.one_sided
        return model

    def gain_by_levels(self, two_levels: Confusions, posteriors: Array) -> float:
        """What the second level adds to the log-likelihood, for each parameter that it adds."""
        one_level = self.estimate(_all_levels(posteriors)[:, None])
        gain = self.log_likelihood(two_levels) - self.log_likelihood(one_level)
        return gain / max(1, len(self.pairs) * (self.votes.classes - 1))

    def log_likelihood(self, model: Confusions) -> float:
        """The logarithm of the probability of all answers and anchors."""
        odds, log_scales = _odds(model, self.votes, self.pair_of_answer, self.anchors)
        return float(self.weights @ (log_scales + np.log(np.einsum("ilk->i", odds))))

    def _expected_counts(self, posteriors: Array) -> tuple[Array, Array]:
        """Each pair's answers (pair, level, class), and all items (level, class)."""
        counts = _sum_rows(
            len(self.pairs), self.pair_of_answer, posteriors, self.votes.items, self.answer_weights
        )
        sizes = self.weights @ _by_state(posteriors)
        return counts, sizes.reshape(posteriors.shape[1:])


# From the items' classes to the matrices.


def _from_counts(votes: Votes, pairs: Array, counts: Array, prior: Array) -> Confusions:
    """The matrices, from each pair's expected `counts` (pair, level, class), which are used up."""
    sources, answers = np.divmod(pairs, votes.classes)
    totals = _sum_pairs(votes.source_count, sources, counts)
    pooled = _pooled_likelihoods(_sum_pairs(votes.classes, answers, counts))

    right_by_pair = counts[np.arange(len(pairs)), :, answers].sum(axis=1)
    right = np.bincount(sources, right_by_pair, minlength=votes.source_count)
    accuracies, overall = shrunk_accuracies(right, np.einsum("slk->s", totals))
    odds_ratios = accuracies / (1 - accuracies) * (1 - overall) / overall

    return Confusions(
        pairs=pairs,
        log_likelihoods=_into_log_likelihoods(counts, pairs, totals, pooled, odds_ratios),
        prior=prior,
        pooled=pooled,
        odds_ratios=odds_ratios,
        totals=totals,
    )


def _wins(beliefs: Array, weights: Array) -> Array:
    """The weight of the items on which each class leads. Classes that tie share the item."""
    leads = np.isclose(beliefs, beliefs.max(axis=1, keepdims=True))
    return (weights / leads.sum(axis=1)) @ leads


def _prior(sizes: Array, first_wins: Array) -> Array:
    """The share of items of each level and class, from their expected `sizes` (level, class).

    The items that each class won at first count too, or a large class could swallow the others
    round by round. Its share of the votes would not do: wrong answers inflate that of a rare class.
    """
    class_shares = normalise(sizes.sum(axis=0) + first_wins + 1)
    level_sizes = sizes + 1 / len(sizes)
    return class_shares * level_sizes / level_sizes.sum(axis=0)


def _pooled_likelihoods(counts: Array) -> Array:
    """The likelihoods (answer, level, class) of all sources together, from their counts."""
    smoothed = counts + 1 / len(counts)  # one more answer, spread evenly, rules nothing out
    either_level = smoothed.sum(axis=1, keepdims=True)
    own = smoothed / smoothed.sum(axis=0)
    shared = either_level / either_level.sum(axis=0)
    return (own + LEVEL_SHRINKAGE * shared) / (1 + LEVEL_SHRINKAGE)


def _into_log_likelihoods(
    counts: Array, pairs: Array, totals: Array, pooled: Array, odds_ratios: Array
) -> Array:
    """Turn counts (pair, level, class) into shrunk log-likelihoods, in place to save memory."""
    from mcs_cli.combine.confusion_kernels import shrink_counts

    shrink_counts(counts, pairs, totals, pooled, odds_ratios, USUAL_ANSWERS)
    return np.log(counts, out=counts)


def _is_one_sided(pairs: Array, classes: int) -> Array:
    """Whether each pair's source never gave any other answer."""
    sources = pairs // classes
    return np.bincount(sources)[sources] == 1


def _one_sided_log_likelihoods(pairs: Array, counts: Array, sizes: Array, chosen: Array) -> Array:
    """What an answer says if it is its source's only one, as a labelling function's often is.

    Its matrix would say nothing, since the source gives that answer whatever the class. What tells
    is how much commoner each class is among the items that it answers than among all. This is
    estimated from the first beliefs only, as later rounds would feed on their own conclusions.
    """
    classes = counts.shape[2]
    answers = pairs % classes
    class_shares = normalise(sizes.sum(axis=0) + 1)
    pooled_counts = _all_levels(_sum_pairs(classes, answers, counts))  # (answer, class)
    usual_shares = normalise(pooled_counts + class_shares)
    own_counts = _all_levels(counts[chosen]) + USUAL_ANSWERS * usual_shares[answers[chosen]]
    return np.log(normalise(own_counts) / class_shares)[:, None]


# From the matrices to the items' classes.


def _log_likelihoods_of(pairs: Array, model: Confusions, votes: Votes) -> Array:
    """The log-likelihoods of any pairs. A source that was not seen is taken for an average one."""
    # The model may come from a file, so the kernel gets arrays whose shapes are settled here.
    seen = len(model["odds_ratios"])
    odds_ratios = np.ones(max(seen, votes.source_count))
    odds_ratios[:seen] = model["odds_ratios"]
    states = (len(model["prior"]), votes.classes)
    totals = np.zeros((len(odds_ratios), *states))
    totals[:seen] = model["totals"]
    pooled = np.empty((votes.classes, *states))
    pooled[:] = model["pooled"]
    no_counts = np.zeros((len(pairs), *states))
    logs = _into_log_likelihoods(no_counts, pairs, totals, pooled, odds_ratios)

    places = np.searchsorted(model["pairs"], pairs).clip(max=len(model["pairs"]) - 1)
    was_given = model["pairs"][places] == pairs
    logs[was_given] = model["log_likelihoods"][places[was_given]]
    return logs


def _odds(
    model: Confusions, votes: Votes, pair_of_answer: Array, anchors: Array
) -> tuple[Array, Array]:
    """The probability (item, level, class) of each state together with the item's answers.

    Each item's are divided by their largest, whose logarithm (item,) is returned too.
    """
    from mcs_cli.combine.confusion_kernels import sum_logs

    states = (len(model["prior"]), votes.classes)
    log_prior = np.log(model["prior"], dtype=float).reshape(states)
    logs = np.empty((votes.item_count, *states))
    log_scales = np.empty(votes.item_count)
    sum_logs(
        _by_state(logs),
        log_scales,
        votes.starts,
        pair_of_answer,
        votes.weights,
        _by_state(model["log_likelihoods"]),
        log_prior,
        anchors,
        np.empty(log_prior.size),
    )
    return np.exp(logs, out=logs), log_scales  # NumPy's exp is several times as fast as a kernel's


# Arrays.


def _distinct_pairs(votes: Votes) -> tuple[Array, Array]:
    """The pairs that occur, and each answer's place among them."""
    pair_codes = votes.sources * votes.classes + votes.labels
    if votes.source_count * votes.classes > len(pair_codes):
        return np.unique(pair_codes, return_inverse=True)
    occurs = np.bincount(pair_codes) > 0  # which is far quicker than sorting
    places = occurs.cumsum() - 1
    return np.flatnonzero(occurs), places[pair_codes]


def _sum_rows(count: int, targets: Array, values: Array, rows: Array, weights: Array) -> Array:
    """Weighted sums (target, level, class) of `values`, each of whose `rows` has a target."""
    from mcs_cli.combine.confusion_kernels import add_rows

    sums = np.zeros((count, *values.shape[1:]))
    add_rows(_by_state(sums), targets, _by_state(values), as_kernel_input(rows, np.int64), weights)
    return sums


def _sum_pairs(count: int, targets: Array, counts: Array) -> Array:
    """The sums (target, level, class) of `counts`, each of whose pairs has a target."""
    return _sum_rows(count, targets, counts, np.arange(len(counts)), np.ones(len(counts)))


def _by_state(values: Array) -> Array:
    """A view of an array (row, level, class) with its last two axes as one."""
    return values.reshape(len(values), values.shape[1] * values.shape[2])


def _all_levels(values: Array) -> Array:
    """An array (row, level, class), summed over the levels."""
    return np.einsum("rlk->rk", values)
