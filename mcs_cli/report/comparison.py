"""One metric for some methods on some datasets, with every test that applies."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.evaluation import bayesian, paired
from mcs_cli.evaluation.ranking import Ranking, without_rounding_noise
from mcs_cli.results.cell import Cell
from mcs_cli.results.header import DatasetInfo
from mcs_cli.results.presentation import TableSpec
from mcs_cli.results.results import Results

SIGN_DECIMALS = 12  # a mean difference beyond these comes from rounding, and has no sign


@dataclass(frozen=True)
class Mark:
    """The test of a method against the baseline on one dataset, behind a + or - in a table."""

    difference: float  # positive if the method is better
    significance: paired.Significance
    adjusted_p: float  # by Holm's method, over the methods tested on the dataset
    sign: int  # 1 if the method is significantly better, -1 if worse, else 0


class WinTieLoss(NamedTuple):
    """On how many datasets a method beats the baseline, ties with it, and loses to it."""

    wins: int
    ties: int
    losses: int


class Comparison:
    """The part of the results that a view selects, and the statistics of that part.

    `competitors` are the methods that can be best and take a rank: all but the oracles.
    `baseline` is None unless the spec has one and the view includes it.
    """

    def __init__(self, results: Results, view: TableSpec) -> None:
        presentation = results.presentation
        self.results = results
        self.metric = view.metric or presentation.metrics[0]
        self.scale = results.scale(self.metric)
        self.alpha = presentation.alpha
        self.rope = presentation.rope / 100  # from points to the metric's values
        self.datasets = view.datasets or list(results.datasets)
        self.methods = view.methods or list(results.methods)
        self.baseline = presentation.baseline if presentation.baseline in self.methods else None
        self.competitors: list[str] = []
        for method in self.methods:
            if not results.methods[method].get("upper_bound"):
                self.competitors.append(method)
        self._cells: dict[tuple[str, str], Cell] = {}

    def cell(self, dataset: str, method: str) -> Cell:
        """A method's trials on a dataset, with a status if they have no score in this metric."""
        if (dataset, method) not in self._cells:
            cell = self.results.cells[dataset, method]
            self._cells[dataset, method] = cell.for_metric(self.metric)
        return self._cells[dataset, method]

    def about(self, dataset: str) -> DatasetInfo:
        """A dataset's description, with the splits that the methods were run on."""
        return self.results.as_split_for(dataset, self.methods[0])

    def signed_mean(self, dataset: str, method: str) -> float:
        """A method's mean score on a dataset, negated if lower is better."""
        return self.scale.direction * self.cell(dataset, method).mean(self.metric)

    def best_methods(self, dataset: str) -> list[str]:
        """The competitors that share the best score on a dataset. A lone one is not the best."""
        scored = [name for name in self.competitors if self.cell(dataset, name).status is None]
        if len(scored) < 2:
            return []
        means = self._levelled_means(dataset, scored)
        best = means.max()
        return [method for method, mean in zip(scored, means, strict=True) if mean == best]

    @functools.cached_property
    def scored_datasets(self) -> list[str]:
        """The datasets on which some method has a score from all of its trials."""
        scored = []
        for dataset in self.datasets:
            if any(self.cell(dataset, method).complete for method in self.methods):
                scored.append(dataset)
        return scored

    def average(self, method: str) -> float | None:
        """A method's mean score over the scored datasets, or None if it lacks one of them."""
        means = []
        for dataset in self.scored_datasets:
            cell = self.cell(dataset, method)
            if not cell.complete:
                return None
            means.append(cell.mean(self.metric))
        if not means:
            return None
        return float(np.mean(means))

    @functools.cached_property
    def ranking(self) -> Ranking | None:
        """The ranking of the competitors that have an average, or None if fewer than two do."""
        ranked = [method for method in self.competitors if self.average(method) is not None]
        if len(ranked) < 2:
            return None
        scores = [self._signed_means(dataset, ranked) for dataset in self.scored_datasets]
        return Ranking(ranked, np.array(scores), self.alpha, self.baseline)

    @property
    def testable_ranking(self) -> Ranking | None:
        """The ranking, if there are several datasets to test it across."""
        if len(self.scored_datasets) < 2:
            return None
        return self.ranking

    def paired_test_on(self, dataset: str) -> str | None:
        """The name of the paired test for a dataset, or None if its splits allow none."""
        about = self.about(dataset)
        protocol = about.get("protocol", {}).get("name", "fixed")
        if protocol == "fixed" or about["trials"] < 2 or self._given_folds(dataset) == 1:
            return None
        if self.has_too_many_pooled_folds(dataset):
            return None
        requested = self.results.presentation.test
        if requested is None or requested == "bayesian":
            return paired.default_test(protocol)
        if requested.startswith("5x2cv") and protocol != "5x2cv":
            raise InputError(f"the test {requested} needs the protocol 5x2cv; use corrected-t")
        return requested

    def has_too_many_pooled_folds(self, dataset: str) -> bool:
        """Whether a dataset's folds are pooled, and too many to have a value each for a test."""
        for method in self.methods:
            cell = self.cell(dataset, method)
            if cell.is_pooled(self.metric) and np.isnan(cell.values_for_tests(self.metric)).all():
                return True
        return False

    @functools.cached_property
    def marks(self) -> dict[tuple[str, str], Mark]:
        """The tests against the baseline, by dataset and method, wherever one is possible."""
        marks = {}
        for dataset in self.scored_datasets:
            for method, mark in self._marks_on(dataset).items():
                marks[dataset, method] = mark
        return marks

    def win_tie_loss(self, method: str, by_test: bool = False) -> WinTieLoss | None:
        """A method's record against the baseline, or None if the two were never compared.

        The mean scores decide each dataset. With `by_test` the paired test does, and a difference
        that is not significant is a tie.
        """
        if self.baseline is None or method == self.baseline or method not in self.competitors:
            return None
        signs = []
        for dataset in self.scored_datasets:
            if by_test:
                if (dataset, method) in self.marks:
                    signs.append(self.marks[dataset, method].sign)
            elif self._both_complete(dataset, self.baseline, method):
                baseline_mean, mean = self._levelled_means(dataset, [self.baseline, method])
                signs.append(int(np.sign(mean - baseline_mean)))
        if not signs:
            return None
        return WinTieLoss(signs.count(1), signs.count(0), signs.count(-1))

    def split_values(self, dataset: str, method: str, rival: str | None) -> paired.SplitValues:
        """A method's lead over a rival on each split, or without a rival the method's scores.

        The values are negated if lower is better.
        """
        values = self.cell(dataset, method).values_for_tests(self.metric)
        if rival is not None:
            values = values - self.cell(dataset, rival).values_for_tests(self.metric)
        folds = self._given_folds(dataset)
        if folds and len(values) % folds == 0:  # a repeat of the same folds is no new sample
            values = values.reshape(-1, folds).mean(axis=0)
        return paired.SplitValues(
            self.scale.direction * values,
            self.about(dataset)["test_over_train"],
            self._rows_behind_score(dataset),
        )

    def interval(self, dataset: str, method: str) -> tuple[float, float]:
        """The ends of the 95% interval of a method's mean score. One split gives infinite ends."""
        sample = self.split_values(dataset, method, rival=None)
        # The floor that a number of rows sets is for differences, and not for scores.
        interval = paired.mean_interval([sample._replace(rows=np.inf)], exact=True)
        half_width = interval.high - interval.mean
        mean = self.cell(dataset, method).mean(self.metric)
        return mean - half_width, mean + half_width

    def leads_over_baseline(self, method: str) -> Array:
        """By how much a method's mean score is better than the baseline's, on each dataset."""
        assert self.baseline is not None
        leads = []
        for dataset in self.scored_datasets:
            baseline_mean = self.signed_mean(dataset, self.baseline)
            leads.append(self.signed_mean(dataset, method) - baseline_mean)
        return np.array(leads)

    @functools.cached_property
    def chances_by_dataset(self) -> dict[tuple[str, str], bayesian.Chances]:
        """The Bayesian correlated t test against the baseline, by dataset and method."""
        chances = {}
        for dataset, method in self.marks:
            leads = self.split_values(dataset, method, self.baseline)
            chances[dataset, method] = bayesian.correlated_t(leads, self.rope)
        return chances

    @functools.cached_property
    def chances_across_datasets(self) -> dict[str, bayesian.Chances]:
        """The Bayesian signed-rank test of each ranked method against the baseline."""
        ranking = self.testable_ranking
        if ranking is None or self.baseline not in ranking.methods:
            return {}
        chances = {}
        for method in ranking.methods:
            if method != self.baseline:
                chances[method] = bayesian.signed_rank(self.leads_over_baseline(method), self.rope)
        return chances

    def _given_folds(self, dataset: str) -> int:
        """How many folds of its own a dataset has, or 0 if a protocol drew them."""
        protocol = self.about(dataset).get("protocol", {})
        return int(protocol["folds"]) if protocol.get("name") == "given" else 0

    def _signed_means(self, dataset: str, methods: list[str]) -> Array:
        means = [self.signed_mean(dataset, method) for method in methods]
        return np.array(means)

    def _levelled_means(self, dataset: str, methods: list[str]) -> Array:
        """The methods' signed means, with those that only rounding separates made equal."""
        return without_rounding_noise(self._signed_means(dataset, methods))

    def _rows_behind_score(self, dataset: str) -> float:
        """The distinct test rows that a score is a share of; infinite if the metric is no share.

        They bound how certain a difference can be, however many splits reuse them.
        """
        about = self.about(dataset)
        if not self.scale.percent or "rows" not in about:
            return np.inf
        rows: float = min(about["rows"], about["test_rows"] * about["trials"])
        if self.scale.classwise:
            # Classes count equally, so it is as if each were as small as the rarest.
            class_sizes = about["classes"].values()
            rows *= min(1, min(class_sizes) * len(class_sizes) / about["rows"])
        return rows

    def _both_complete(self, dataset: str, first: str, second: str) -> bool:
        return self.cell(dataset, first).complete and self.cell(dataset, second).complete

    def _marks_on(self, dataset: str) -> dict[str, Mark]:
        """The test of each competitor against the baseline on one dataset."""
        if self.baseline is None:
            return {}
        test = self.paired_test_on(dataset)
        if test is None:
            return {}

        leads_of = {}
        for method in self.competitors:
            if method != self.baseline and self._both_complete(dataset, self.baseline, method):
                leads = self.split_values(dataset, method, self.baseline)
                if np.isfinite(leads.values).all():
                    leads_of[method] = leads
        outcomes = [paired.paired_test(test, *leads) for leads in leads_of.values()]
        p_values = [outcome.p for outcome in outcomes]
        adjusted = paired.holm(p_values)

        marks = {}
        for method, outcome, adjusted_p in zip(leads_of, outcomes, adjusted, strict=True):
            difference = float(leads_of[method].values.mean())
            sign = 0
            if self._is_significant(leads_of[method], adjusted_p):
                sign = int(np.sign(round(difference, SIGN_DECIMALS)))
            marks[method] = Mark(difference, outcome, adjusted_p, sign)
        return marks

    def _is_significant(self, leads: paired.SplitValues, adjusted_p: float) -> bool:
        if self.results.presentation.test == "bayesian":
            chances = bayesian.correlated_t(leads, self.rope)
            return max(chances.better, chances.worse) > 1 - self.alpha
        return adjusted_p < self.alpha
