"""The sentences on Friedman's, Nemenyi's and Wilcoxon's tests, and the conclusion from them.

A method that wins on all of n datasets has Wilcoxon's p = 2 / 2**n.
"""

from reported import by_dataset, comparison_of

from mcs_cli.report.rank_sentences import conclusion, describe_rank_tests


def steady(datasets, **scores):
    """Trials in which each method has one score on all of so many datasets."""
    return by_dataset(**{method: [score] * datasets for method, score in scores.items()})


def notes_on(trials, **options):
    return describe_rank_tests(comparison_of(trials, **options))


def test_one_dataset_is_said_to_be_too_few_only_under_a_ranking():
    assert notes_on(steady(1, A=1, B=0)) == []
    assert notes_on(steady(1, A=1), ranked=True) == []
    assert notes_on(steady(1, A=1, B=0), ranked=True) == [
        "One dataset is too few for Friedman's, Nemenyi's or Wilcoxon's test."
    ]


def test_tests_that_cannot_reject_on_so_few_datasets_say_so():
    # Nemenyi's difference is 1.960 / sqrt(n) for two methods, and 2.344 * sqrt(2 / n) for three.
    assert notes_on(steady(3, A=1, B=0, X="broke")) == [
        "Friedman over 3 datasets: χ² = 3.00, by permutation p = 0.250. There are too few datasets "
        "for it to reject at all. Nemenyi's critical difference at α = 0.05 is 1.13 ranks: too few "
        "datasets to separate any pair.",
        "Wilcoxon with Holm, all pairs: with 3 datasets no p below 0.25 is possible, so it cannot "
        "reject.",
        "Not ranked, for want of a result on every dataset: X.",
    ]
    assert notes_on(steady(6, A=2, B=1, C=0), baseline="B") == [
        "Friedman over 6 datasets: χ² = 12.00, by permutation p < 0.001. Nemenyi's critical "
        "difference at α = 0.05 is 1.35 ranks.",
        "Wilcoxon with Holm, against B: with 6 datasets no p below 0.0312 is possible (0.0625 "
        "after adjustment), so it cannot reject.",
    ]
    assert "(1 after adjustment)" in notes_on(steady(2, A=2, B=1, C=0))[1]


def test_a_least_p_that_equals_alpha_cannot_reject():
    comparison = comparison_of(steady(3, A=1, B=0), baseline="B", alpha=0.25)
    assert describe_rank_tests(comparison)[1].endswith("so it cannot reject.")
    assert conclusion(comparison) == (
        "Conclusion: A has the best mean rank, but 3 datasets are too few to show that any method "
        "beats B."
    )


def test_tests_that_could_reject_and_do_not():
    # A loses only the smallest of six differences, so Wilcoxon's p is 4 / 2**6, and alpha too.
    trials = by_dataset(A=[-1, 2, 3, 4, 5, 6], B=[0] * 6)
    assert notes_on(trials, alpha=0.0625) == [
        "Friedman over 6 datasets: χ² = 2.67, by permutation p = 0.219. Nemenyi's critical "
        "difference at α = 0.0625 is 0.76 ranks, but it separates no pair, as Friedman's test does "
        "not reject.",
        "Wilcoxon with Holm, all pairs: no pair differs (least p = 0.062).",
    ]
    with_a_twin = by_dataset(A=[-1, 2, 3, 4, 5, 6], B=[0] * 6, C=[0] * 6)
    assert notes_on(with_a_twin, baseline="B", alpha=0.1)[1].endswith("(least p = 0.125).")


def test_many_datasets_get_iman_and_davenports_f():
    trials = steady(13, A=4, B=3, C=2, D=1)
    assert "χ² = 39.00, Iman-Davenport F = infinite, p < 0.001." in notes_on(trials)[0]
    # The rank sums become 16, 27, 38 and 49. So χ² = 3630 / 130, and F = 12 χ² / (39 - χ²).
    trials["d1"] = {"A": [1], "B": [2], "C": [3], "D": [4]}
    assert "χ² = 27.92, Iman-Davenport F = 30.25, p < 0.001." in notes_on(trials)[0]


def test_at_most_eight_differing_pairs_are_named():
    def wilcoxon_against(rivals):
        trials = steady(13, Z=0, **dict.fromkeys(rivals, 1))
        return notes_on(trials, baseline="Z")[1]

    assert wilcoxon_against("ABCD") == (
        "Wilcoxon with Holm, against Z: these differ: Z and A (p < 0.001); Z and B (p < 0.001); "
        "Z and C (p < 0.001); Z and D (p < 0.001)."
    )
    assert wilcoxon_against("ABCDEFGH").endswith("; Z and H (p = 0.002).")
    assert wilcoxon_against("ABCDEFGHI").endswith("; Z and H (p = 0.002); and 1 more.")


def test_the_conclusion_names_those_that_beat_the_baseline_in_order_of_rank():
    def concluded(baseline):
        return conclusion(comparison_of(steady(8, B=0.6, C=0.5, A=0.7), baseline=baseline))

    opening = "Conclusion: A has the best mean rank"
    assert concluded("C") == f"{opening}, and A and B beat C."
    assert concluded("B") == f"{opening}, and A beats B. 1 method did worse than it."
    assert concluded("A") == (
        f"{opening}, but no method is shown to beat A. 2 methods did worse than it."
    )
    assert concluded(None) is None
    assert conclusion(comparison_of(steady(1, A=1, B=0), baseline="A")) is None
