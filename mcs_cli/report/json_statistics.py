"""A comparison's averages, ranks and tests, as `--format json` gives them."""

from collections.abc import Mapping
from dataclasses import asdict

from mcs_cli.report.comparison import Comparison

JsonObject = dict[str, object]


def averages_of(comparison: Comparison) -> JsonObject:
    """What is compared, and each method's mean over the datasets."""
    averages = {method: comparison.average(method) for method in comparison.methods}
    return {
        "metric": comparison.metric,
        "alpha": comparison.alpha,
        "baseline": comparison.baseline,
        "averages": averages,
    }


def statistics_of(comparison: Comparison) -> JsonObject:
    """Every statistic of a comparison. The keys of those that do not apply are left out."""
    statistics = averages_of(comparison)
    if comparison.ranking is not None:
        statistics["mean_ranks"] = comparison.ranking.mean_ranks
    ranking = comparison.testable_ranking
    if ranking is not None:
        statistics.update(ranking.friedman)
        statistics["nemenyi_cd"] = ranking.critical_difference
        statistics["not_different"] = ranking.cliques()
        statistics["wilcoxon"] = _wilcoxon_tests(ranking.wilcoxon)
        statistics["all_pairs"] = _wilcoxon_tests(ranking.all_pairs)
    if comparison.baseline:
        statistics["win_tie_loss"] = _wins_ties_and_losses(comparison)
        statistics["marks"] = _paired_tests(comparison)
        statistics["bayesian"] = _bayesian_tests(comparison)
    return statistics


def _wilcoxon_tests(p_values: Mapping[tuple[str, str], tuple[float, float]]) -> list[JsonObject]:
    tests: list[JsonObject] = []
    for (first, second), (p, adjusted_p) in p_values.items():
        tests.append({"a": first, "b": second, "p": p, "holm_p": adjusted_p})
    return tests


def _wins_ties_and_losses(comparison: Comparison) -> JsonObject:
    counts_of: JsonObject = {}
    for method in comparison.methods:
        counts = comparison.win_tie_loss(method)
        if counts is not None:
            counts_of[method] = list(counts)
    return counts_of


def _paired_tests(comparison: Comparison) -> list[JsonObject]:
    tests: list[JsonObject] = []
    for (dataset, method), mark in comparison.marks.items():
        tests.append(
            {
                "dataset": dataset,
                "method": method,
                "test": comparison.paired_test_on(dataset),
                "difference": mark.difference,
                **asdict(mark.significance),
                "holm_p": mark.adjusted_p,
                "sign": mark.sign,
            }
        )
    return tests


def _bayesian_tests(comparison: Comparison) -> list[JsonObject]:
    """The tests on each dataset, and then those across all, whose dataset is null."""
    rope = comparison.rope
    tests: list[JsonObject] = []
    for (dataset, method), chances in comparison.chances_by_dataset.items():
        tests.append({"dataset": dataset, "method": method, "rope": rope, **chances._asdict()})
    for method, chances in comparison.chances_across_datasets.items():
        tests.append({"dataset": None, "method": method, "rope": rope, **chances._asdict()})
    return tests
