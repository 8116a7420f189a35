"""Comparing methods across datasets (Demšar 2006).

`scipy.stats` has relatives of these tests, but takes longer to import than a stored run takes.
Its Friedman test also corrects for ties, and its exact Wilcoxon test does not allow for them.
"""

import functools
import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mcs_cli.core.arrays import Array, average_ranks
from mcs_cli.evaluation.paired import holm

RELATIVE_NOISE = 1e-11  # scores closer than this share of the largest one differ only by rounding
EXACT_DATASETS = 100  # Wilcoxon's p is exact up to here, and from the normal curve beyond

# Friedman's χ² and F keep their level from this many datasets on.
LARGE_SAMPLE = 13
# The rank sums of few methods take few values, and so need more datasets.
FEW_METHODS = 3
LARGE_SAMPLE_FOR_FEW_METHODS = 61
# For each number of methods, up to how many datasets all rank sums can be counted in good time.
COUNTABLE_DATASETS = {1: math.inf, 2: math.inf, 3: math.inf, 4: 8, 5: 4}
# Otherwise they are drawn, and less often for many methods, where a draw costs more.
DRAWS = 19_999
DRAWS_FOR_MANY_METHODS = 1999
MANY_METHODS = 11

Pair = frozenset[str]  # two methods, in no order
PairTests = dict[tuple[str, str], tuple[float, float]]  # p, and p after Holm's adjustment


def without_rounding_noise(scores: Array) -> Array:
    """Scores along the last axis, with those that only rounding separates made equal."""
    order = scores.argsort(axis=-1)
    rising = np.take_along_axis(scores, order, axis=-1)
    noise = RELATIVE_NOISE * np.abs(rising).max(axis=-1, keepdims=True)

    # Scores with no real gap between them form a run, and all take the value of its first.
    starts_run = np.diff(rising, axis=-1, prepend=-np.inf) > noise
    positions = np.arange(scores.shape[-1])
    first_of_run = np.maximum.accumulate(np.where(starts_run, positions, 0), axis=-1)
    rising_levelled = np.take_along_axis(rising, first_of_run, axis=-1)

    levelled = np.empty(scores.shape)
    np.put_along_axis(levelled, order, rising_levelled, axis=-1)
    return levelled


@dataclass(frozen=True, eq=False)
class Ranking:
    """Methods ranked on each dataset, with the tests of whether they differ.

    `scores` is (dataset, method), higher being better. Rank 1 is the best. In the formulas, as in
    Demšar's, n counts the datasets and k the methods.
    """

    methods: list[str]
    scores: Array
    alpha: float = 0.05
    baseline: str | None = None

    @functools.cached_property
    def ranks(self) -> Array:
        """Each method's rank on each dataset, as (dataset, method)."""
        return average_ranks(-without_rounding_noise(self.scores))

    @functools.cached_property
    def mean_ranks(self) -> dict[str, float]:
        return dict(zip(self.methods, self.ranks.mean(axis=0).tolist(), strict=True))

    @functools.cached_property
    def friedman(self) -> dict[str, float | None]:
        """Friedman's χ² without a tie correction, and Iman and Davenport's F, each with its p.

        F is None if all datasets agree on the order, which would make it infinite.
        """
        from scipy.special import chdtrc, fdtrc  # the upper tails of χ² and F

        n, k = self.scores.shape
        deviations = self.ranks.mean(axis=0) - (k + 1) / 2
        chi2 = float(12 * n / (k * (k + 1)) * (deviations**2).sum())
        below_maximum = n * (k - 1) - chi2
        f = None
        if below_maximum > 1e-9:
            f = (n - 1) * chi2 / below_maximum

        if self.is_small:
            chi2_p = f_p = _permutation_p(self.ranks)
        else:
            chi2_p = float(chdtrc(k - 1, chi2))
            f_p = self.least_friedman_p
            if f is not None:
                f_p = max(float(fdtrc(k - 1, (k - 1) * (n - 1), f)), f_p)
        return {
            "friedman_chi2": chi2,
            "friedman_p": chi2_p,
            "iman_davenport_f": f,
            "iman_davenport_p": f_p,
        }

    @property
    def is_small(self) -> bool:
        """Whether neither χ² nor F would keep its level, so that p comes from permutations."""
        n, k = self.scores.shape
        if k <= FEW_METHODS:
            return n < LARGE_SAMPLE_FOR_FEW_METHODS
        return n < LARGE_SAMPLE

    @property
    def least_friedman_p(self) -> float:
        """The chance that all datasets agree on the order, which is 1 / k! ** (n - 1)."""
        n, k = self.scores.shape
        return math.exp((1 - n) * math.lgamma(k + 1))

    @property
    def rejects(self) -> bool:
        """Whether Friedman's test finds that the methods differ.

        Nemenyi's test is used only then, since alone it errs too often on a small table.
        """
        p = self.friedman["iman_davenport_p"]
        assert p is not None
        return p < self.alpha

    @functools.cached_property
    def critical_difference(self) -> float:
        """How far apart two mean ranks must be for Nemenyi's test to find that they differ."""
        n, k = self.scores.shape
        return _range_quantile(k, self.alpha) * math.sqrt(k * (k + 1) / (12 * n))

    @functools.cached_property
    def wilcoxon(self) -> PairTests:
        """Wilcoxon's test of each method against the baseline, or without one, of all pairs."""
        if self.baseline not in self.methods:
            return self.all_pairs
        pairs = itertools.combinations(self.methods, 2)
        return self._test_pairs([pair for pair in pairs if self.baseline in pair])

    @functools.cached_property
    def all_pairs(self) -> PairTests:
        """Wilcoxon's test of every pair of methods."""
        return self._test_pairs(list(itertools.combinations(self.methods, 2)))

    def _test_pairs(self, pairs: list[tuple[str, str]]) -> PairTests:
        scores = dict(zip(self.methods, without_rounding_noise(self.scores).T, strict=True))
        p_values = [wilcoxon(scores[first] - scores[second]) for first, second in pairs]
        tests = {}
        for pair, p, adjusted in zip(pairs, p_values, holm(p_values), strict=True):
            tests[pair] = (p, adjusted)
        return tests

    @property
    def least_wilcoxon_p(self) -> float:
        """Wilcoxon's p when one method wins on every dataset."""
        return 0.5 ** (len(self.scores) - 1)

    @functools.cached_property
    def separated(self) -> set[Pair]:
        """The pairs that Nemenyi's test or Wilcoxon's finds to differ.

        All pairs are tested, whatever the baseline. The tests against a baseline are fewer and so
        are adjusted less; a report states what they find, so those pairs count too.
        """
        separated = set()
        for tests in (self.all_pairs, self.wilcoxon):
            for pair, (_, adjusted) in tests.items():
                if adjusted < self.alpha:
                    separated.add(frozenset(pair))
        if self.rejects:
            for first, second in itertools.combinations(self.methods, 2):
                gap = abs(self.mean_ranks[first] - self.mean_ranks[second])
                if gap > self.critical_difference:
                    separated.add(frozenset((first, second)))
        return separated

    def cliques(self, also_separated: Iterable[Pair] = ()) -> list[list[str]]:
        """The longest runs of methods, in order of rank, that hold no separated pair.

        Methods of one mean rank share a point in the diagram, so a run has all of them or none.
        """
        separated = self.separated.union(also_separated)
        rank_of = self.mean_ranks.__getitem__
        by_rank = sorted(self.methods, key=rank_of)
        runs: list[list[str]] = []
        run: list[str] = []
        for _, group in itertools.groupby(by_rank, key=rank_of):
            newcomers = list(group)
            extended = run + newcomers
            clashing_ranks = []
            for method, newcomer in itertools.product(extended, newcomers):
                if frozenset((method, newcomer)) in separated:
                    clashing_ranks.append(rank_of(method))
            if clashing_ranks:  # the run ends here, and the next starts after the last clash
                runs.append(run)
                run = [method for method in extended if rank_of(method) > max(clashing_ranks)]
            else:
                run = extended
        runs.append(run)
        return [run for run in runs if len(run) > 1]


def _permutation_p(ranks: Array) -> float:
    """The chance of rank sums as uneven as these, if each dataset's ranks were shuffled.

    It is exact while the distinct sums are few, and otherwise from seeded draws.
    """
    datasets, methods = ranks.shape
    doubled_ranks = np.rint(2 * ranks).astype(int)  # doubled, a tied rank is whole
    observed = _unevenness(doubled_ranks.sum(axis=0))
    if datasets <= COUNTABLE_DATASETS.get(methods, 0):
        sums, chances = _all_rank_sums(doubled_ranks)
        return min(1.0, float(chances[_unevenness(sums) >= observed].sum()))
    sums = _random_rank_sums(doubled_ranks)
    as_uneven = int((_unevenness(sums) >= observed).sum())
    return (1 + as_uneven) / (len(sums) + 1)


def _unevenness(rank_sums: Array) -> Array:
    """The sum of squares over the methods, which are the last axis. Friedman's χ² rises with it."""
    return (rank_sums**2).sum(axis=-1)


def _all_rank_sums(ranks: Array) -> tuple[Array, Array]:
    """Every outcome of shuffling whole ranks: its rank sums (outcome, method), and its chance.

    Which method has which sum does not matter, so sums are sorted and equal outcomes are merged.
    """
    methods = ranks.shape[1]
    orders = np.array(list(itertools.permutations(range(methods))))
    place_values = 1000 ** np.arange(methods)  # sums stay below 1,000, so they can serve as digits
    sums: Array = np.zeros((1, methods), int)
    chances: Array = np.ones(1)
    for dataset_ranks in ranks:
        # Each outcome so far branches into one for each order of this dataset's ranks.
        branches = (sums[:, None] + dataset_ranks[orders]).reshape(-1, methods)
        branches = np.sort(branches, axis=1)
        branch_chances = np.repeat(chances / len(orders), len(orders))
        _, distinct, outcome_of_branch = np.unique(
            branches @ place_values, return_index=True, return_inverse=True
        )
        sums = branches[distinct]
        chances = np.bincount(outcome_of_branch, weights=branch_chances)
    return sums, chances


def _random_rank_sums(ranks: Array) -> Array:
    """Rank sums (draw, method) from seeded shuffles of each dataset's ranks."""
    draws = DRAWS if ranks.shape[1] < MANY_METHODS else DRAWS_FOR_MANY_METHODS
    rng = np.random.default_rng(0)
    sums = np.tile(ranks[0], (draws, 1))  # one dataset may keep its order, by symmetry
    for dataset_ranks in ranks[1:]:
        sums += rng.permuted(np.tile(dataset_ranks, (draws, 1)), axis=1)
    return sums


def wilcoxon(differences: Array) -> float:
    """The two-sided p of the signed-rank test. Zeros are ranked, and split between the sides."""
    ranks = average_ranks(without_rounding_noise(np.abs(differences)))
    doubled_ranks = (2 * ranks).astype(int)  # doubled, a tied rank is whole
    positive_sum = doubled_ranks[differences > 0].sum()
    negative_sum = doubled_ranks[differences < 0].sum()
    smaller_sum = int(min(positive_sum, negative_sum))

    # Zeros add the same to both sides, so only the other ranks get a random sign.
    signed_ranks = doubled_ranks[differences != 0]
    if len(signed_ranks) > EXACT_DATASETS:
        mean = signed_ranks.sum() / 2
        variance = (signed_ranks.astype(float) ** 2).sum() / 4
        z = (smaller_sum - mean) / math.sqrt(variance)
        return math.erfc(-z / math.sqrt(2))

    chance_of_sum = np.zeros(signed_ranks.sum() + 1)
    chance_of_sum[0] = 1
    for rank in signed_ranks:  # each is added to a side's sum with the chance of a half
        chance_of_sum = (chance_of_sum + np.roll(chance_of_sum, rank)) / 2
    return min(1.0, 2 * float(chance_of_sum[: smaller_sum + 1].sum()))


def _range_quantile(k: int, alpha: float) -> float:
    """The value that the range of k standard normal variables exceeds with the chance `alpha`.

    This is `scipy.stats.studentized_range.ppf(1 - alpha, k, np.inf)`, without its slow import.
    """
    from scipy.special import ndtr  # the normal distribution function

    # The range is below r if, wherever the least variable lies, all others are within r above it.
    step = 0.05
    least = np.arange(-8, 8, step)
    weights = k * step * np.exp(-least * least / 2) / math.sqrt(2 * math.pi)

    # Each round finds the cell of a grid that holds the quantile, and makes it the next grid.
    cells = 100
    ranges = np.linspace(0, 15, cells + 1)
    for _ in range(5):
        within = ndtr(least + ranges[:, None]) - ndtr(least)
        chances_below = within ** (k - 1) @ weights
        cell = int(np.searchsorted(chances_below, 1 - alpha).clip(1, cells))
        ranges = np.linspace(ranges[cell - 1], ranges[cell], cells + 1)
    return float(ranges[cells // 2])
