"""One metric for some methods on some datasets, with every test that applies."""

import functools
from dataclasses import asdict, dataclass

import numpy as np

from mcs_cli.core.arrays import Array, Plain
from mcs_cli.core.errors import InputError
from mcs_cli.evaluation import bayesian, paired
from mcs_cli.evaluation.ranking import Ranking, levelled
from mcs_cli.results.presentation import View
from mcs_cli.results.results import Cell, Results


@dataclass(frozen=True)
class Mark:
    """A method against the baseline on one dataset."""

    difference: float  # positive if the method is better
    outcome: paired.Significance
    adjusted_p: float
    sign: int  # 1 if it is significantly better, -1 if worse, else 0


class Comparison:
    def __init__(self, results: Results, view: View) -> None:
        presentation = results.presentation
        self.results, self.alpha = results, presentation.alpha
        self.metric = view.metric or presentation.metrics[0]
        self.scale, self.rope = results.scale(self.metric), presentation.rope / 100
        self._cells: dict[tuple[str, str], Cell] = {}
        self.datasets = view.datasets or list(results.datasets)
        self.methods = view.methods or list(results.methods)
        self.baseline = presentation.baseline if presentation.baseline in self.methods else None
        self.rivals = [
            name for name in self.methods if not results.methods[name].get("upper_bound")
        ]

    def cell(self, dataset: str, method: str) -> Cell:
        if (dataset, method) not in self._cells:
            self._cells[dataset, method] = self.results.cells[dataset, method].under(self.metric)
        return self._cells[dataset, method]

    def merit(self, dataset: str, method: str) -> float:
        return self.scale.direction * self.cell(dataset, method).mean(self.metric)

    def best(self, dataset: str) -> list[str]:
        scored = [name for name in self.rivals if self.cell(dataset, name).status is None]
        if len(scored) < 2:
            return []
        level = levelled(np.array([self.merit(dataset, name) for name in scored]))
        return [name for name, merit in zip(scored, level, strict=True) if merit == level.max()]

    @functools.cached_property
    def scored_datasets(self) -> list[str]:
        return [d for d in self.datasets if any(self.cell(d, m).complete for m in self.methods)]

    def average(self, method: str) -> float | None:
        """Over all the datasets that have results; None if this method lacks one of them."""
        cells = [self.cell(dataset, method) for dataset in self.scored_datasets]
        whole = cells and all(cell.complete for cell in cells)
        return float(np.mean([cell.mean(self.metric) for cell in cells])) if whole else None

    @functools.cached_property
    def ranking(self) -> Ranking | None:
        ranked = [name for name in self.rivals if self.average(name) is not None]
        if len(ranked) < 2:
            return None
        scores = np.array([[self.merit(d, name) for name in ranked] for d in self.scored_datasets])
        return Ranking(ranked, scores, self.alpha, self.baseline)

    @property
    def across(self) -> Ranking | None:
        """The ranking, if there are several datasets to test it on."""
        return self.ranking if len(self.scored_datasets) > 1 else None

    def test_for(self, dataset: str) -> str | None:
        """None where there are no resampled splits to test on."""
        about, asked = self.results.datasets[dataset], self.results.presentation.test
        protocol = about.get("protocol", {}).get("name", "fixed")
        if protocol == "fixed" or about["trials"] < 2:
            return None
        if asked and asked.startswith("5x2cv") and protocol != "5x2cv":
            raise InputError(f"the test {asked} needs the protocol 5x2cv; use corrected-t")
        return asked if asked and asked != "bayesian" else paired.default_test(protocol)

    @functools.cached_property
    def marks(self) -> dict[tuple[str, str], Mark]:
        return {
            (dataset, method): mark
            for dataset in self.scored_datasets
            for method, mark in self._marks_on(dataset).items()
        }

    def win_tie_loss(self, method: str, by_test: bool = False) -> tuple[int, int, int] | None:
        """A method's record against the baseline: by the means, or by the marks."""
        if self.baseline in (None, method) or method not in self.rivals:
            return None
        signs = []
        for dataset in self.scored_datasets:
            if by_test and (dataset, method) in self.marks:
                signs.append(self.marks[dataset, method].sign)
            elif not by_test and self._both_complete(dataset, method):
                pair = [self.merit(dataset, name) for name in (str(self.baseline), method)]
                signs.append(int(np.sign(np.diff(levelled(np.array(pair)))[0])))
        return (signs.count(1), signs.count(0), signs.count(-1)) if signs else None

    def statistics(self) -> Plain:
        """Everything above, for JSON."""
        found: Plain = {
            "metric": self.metric,
            "alpha": self.alpha,
            "baseline": self.baseline,
        }
        found["averages"] = {method: self.average(method) for method in self.methods}
        if self.ranking:
            found["mean_ranks"] = self.ranking.mean_ranks
        if ranking := self.across:
            found |= ranking.friedman | {"nemenyi_cd": ranking.critical_difference}
            found["not_different"] = ranking.cliques()
            for key, tests in {
                "wilcoxon": ranking.wilcoxon,
                "all_pairs": ranking.all_pairs,
            }.items():
                found[key] = [
                    {"a": a, "b": b, "p": p, "holm_p": adjusted}
                    for (a, b), (p, adjusted) in tests.items()
                ]
        if self.baseline:
            found["win_tie_loss"] = {
                m: record for m in self.methods if (record := self.win_tie_loss(m))
            }
            found["marks"] = [
                {"dataset": dataset, "method": method, "test": self.test_for(dataset)}
                | {"difference": mark.difference, **asdict(mark.outcome)}
                | {"holm_p": mark.adjusted_p, "sign": mark.sign}
                for (dataset, method), mark in self.marks.items()
            ]
            found["bayesian"] = [
                {"dataset": dataset, "method": method, "rope": self.rope, **chances._asdict()}
                for (dataset, method), chances in self.chances.items()
            ]
        return found

    def sample(self, dataset: str, method: str, rival: str | None) -> paired.SplitValues:
        """A method's lead over a rival, or its own scores, turned so that higher is better."""
        values = self.cell(dataset, method).for_tests(self.metric)
        if rival is not None:
            values = values - self.cell(dataset, rival).for_tests(self.metric)
        about, rows = self.results.datasets[dataset], np.inf
        if self.scale.percent and "rows" in about:
            rows = min(about["rows"], about["test_rows"] * about["trials"])
            if self.scale.classwise:  # one row of the rarest class moves it this much
                counts = about["classes"].values()
                rows *= min(1, min(counts) * len(counts) / about["rows"])
        return paired.SplitValues(self.scale.direction * values, about["test_over_train"], rows)

    def leads(self, method: str) -> Array:
        """Over the baseline, on each dataset."""
        return np.array(
            [
                self.merit(d, method) - self.merit(d, str(self.baseline))
                for d in self.scored_datasets
            ]
        )

    @functools.cached_property
    def chances(self) -> dict[tuple[str | None, str], bayesian.Chances]:
        """Each method against the baseline: on each dataset and, under None, across them."""
        found: dict[tuple[str | None, str], bayesian.Chances] = {
            (dataset, method): bayesian.correlated_t(
                self.sample(dataset, method, self.baseline), self.rope
            )
            for dataset, method in self.marks
        }
        ranked = self.across.methods if self.across else []
        for method in ranked if self.baseline in ranked else ():
            if method != self.baseline:
                found[None, method] = bayesian.signed_rank(self.leads(method), self.rope)
        return found

    def _both_complete(self, dataset: str, method: str) -> bool:
        return all(self.cell(dataset, name).complete for name in (str(self.baseline), method))

    def _marks_on(self, dataset: str) -> dict[str, Mark]:
        if self.baseline is None or (test := self.test_for(dataset)) is None:
            return {}
        rivals = (m for m in self.rivals if m != self.baseline and self._both_complete(dataset, m))
        samples = {name: self.sample(dataset, name, self.baseline) for name in rivals}
        samples = {name: one for name, one in samples.items() if np.isfinite(one.values).all()}
        outcomes = [paired.compare(test, *sample) for sample in samples.values()]
        adjusted = paired.holm([outcome.p for outcome in outcomes])
        marks = {}
        for (name, sample), outcome, p in zip(samples.items(), outcomes, adjusted, strict=True):
            mean, found = float(sample.values.mean()), p < self.alpha
            if self.results.presentation.test == "bayesian":
                chances = bayesian.correlated_t(sample, self.rope)
                found = max(chances.better, chances.worse) > 1 - self.alpha
            marks[name] = Mark(mean, outcome, p, int(np.sign(round(mean, 12))) * found)
        return marks
