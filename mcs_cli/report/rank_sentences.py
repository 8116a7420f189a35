"""Sentences on the tests across datasets: Friedman's, Nemenyi's and Wilcoxon's."""

from mcs_cli.core.words import counted, listing
from mcs_cli.evaluation.ranking import Ranking
from mcs_cli.report.comparison import Comparison

MOST_NAMED = 8  # methods or pairs in one sentence
SMALLEST_PRINTED_P = 0.001


def describe_rank_tests(comparison: Comparison) -> list[str]:
    """Notes on what the tests across datasets find, or on why they cannot be made."""
    ranking = comparison.testable_ranking
    if ranking is None:
        if comparison.ranking is not None and comparison.results.presentation.ranked:
            return ["One dataset is too few for Friedman's, Nemenyi's or Wilcoxon's test."]
        return []
    notes = [f"{_friedman(ranking)} {_nemenyi(ranking)}", _wilcoxon(ranking)]
    unranked = [method for method in comparison.competitors if method not in ranking.methods]
    if unranked:
        notes.append(f"Not ranked, for want of a result on every dataset: {listing(unranked)}.")
    return notes


def conclusion(comparison: Comparison) -> str | None:
    """What a ranking against a baseline shows, in a sentence or two. None without either."""
    ranking = comparison.testable_ranking
    baseline = comparison.baseline
    if ranking is None or baseline not in ranking.methods:
        return None
    by_rank = sorted(ranking.methods, key=lambda method: ranking.mean_ranks[method])
    text = f"Conclusion: {by_rank[0]} has the best mean rank"
    if _least_adjusted_p(ranking) >= ranking.alpha:
        return (
            f"{text}, but {len(ranking.scores)} datasets are too few to show that any method "
            f"beats {baseline}."
        )

    better = []
    worse = []
    for first, second in _differing_pairs(ranking):
        method = first if second == baseline else second
        if comparison.leads_over_baseline(method).mean() > 0:
            better.append(method)
        else:
            worse.append(method)
    better.sort(key=by_rank.index)

    if better:
        verb = "beats" if len(better) == 1 else "beat"
        text += f", and {listing(better, MOST_NAMED)} {verb} {baseline}."
    else:
        text += f", but no method is shown to beat {baseline}."
    if worse:
        text += f" {counted(len(worse), 'method')} did worse than it."
    return text


def _friedman(ranking: Ranking) -> str:
    statistics = ranking.friedman
    f_value = statistics["iman_davenport_f"]
    if ranking.is_small:
        source_of_p = "by permutation"
    elif f_value is None:
        source_of_p = "Iman-Davenport F = infinite,"
    else:
        source_of_p = f"Iman-Davenport F = {f_value:.2f},"
    text = (
        f"Friedman over {len(ranking.scores)} datasets: χ² = {statistics['friedman_chi2']:.2f}, "
        f"{source_of_p} {_p_in_words(statistics['iman_davenport_p'] or 0)}."
    )
    if ranking.least_friedman_p >= ranking.alpha:
        text += " There are too few datasets for it to reject at all."
    return text


def _nemenyi(ranking: Ranking) -> str:
    difference = ranking.critical_difference
    text = f"Nemenyi's critical difference at α = {ranking.alpha:g} is {difference:.2f} ranks"
    largest_possible_difference = len(ranking.methods) - 1
    if difference >= largest_possible_difference:
        return f"{text}: too few datasets to separate any pair."
    if not ranking.rejects:
        return f"{text}, but it separates no pair, as Friedman's test does not reject."
    return f"{text}."


def _wilcoxon(ranking: Ranking) -> str:
    if ranking.baseline in ranking.methods:
        opening = f"Wilcoxon with Holm, against {ranking.baseline}"
    else:
        opening = "Wilcoxon with Holm, all pairs"

    if _least_adjusted_p(ranking) >= ranking.alpha:
        limit = f"no p below {ranking.least_wilcoxon_p:.3g} is possible"
        if len(ranking.wilcoxon) > 1:
            limit += f" ({_least_adjusted_p(ranking):.3g} after adjustment)"
        return f"{opening}: with {len(ranking.scores)} datasets {limit}, so it cannot reject."

    phrases = []
    for (first, second), adjusted_p in _differing_pairs(ranking).items():
        phrases.append(f"{first} and {second} ({_p_in_words(adjusted_p)})")
    if not phrases:
        least_p = min(adjusted_p for _, adjusted_p in ranking.wilcoxon.values())
        return f"{opening}: no pair differs (least {_p_in_words(least_p)})."
    if len(phrases) > MOST_NAMED:
        phrases = [*phrases[:MOST_NAMED], f"and {len(phrases) - MOST_NAMED} more"]
    return f"{opening}: these differ: {'; '.join(phrases)}."


def _differing_pairs(ranking: Ranking) -> dict[tuple[str, str], float]:
    """The pairs of methods that Wilcoxon's test separates, each with its adjusted p."""
    differing = {}
    for pair, (_, adjusted_p) in ranking.wilcoxon.items():
        if adjusted_p < ranking.alpha:
            differing[pair] = adjusted_p
    return differing


def _least_adjusted_p(ranking: Ranking) -> float:
    """The least p that Wilcoxon's test can give on so few datasets, after Holm's adjustment."""
    return min(1, ranking.least_wilcoxon_p * len(ranking.wilcoxon))


def _p_in_words(p: float) -> str:
    if p < SMALLEST_PRINTED_P:
        return f"p < {SMALLEST_PRINTED_P}"
    return f"p = {p:.3f}"
