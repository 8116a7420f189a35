import itertools

import numpy as np
import pytest
from helpers import reference
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import metrics as sk

from mcs_cli.data.folds import BareRows, cut, hold_out
from mcs_cli.evaluation import paired
from mcs_cli.evaluation.metric import Answers
from mcs_cli.evaluation.ranking import Ranking, wilcoxon
from mcs_cli.registry.components import named
from mcs_cli.report.claims import Finding

KNOWN = reference("statistics")
TABLES = [
    *(KNOWN["demsar_table6"][k] for k in ("as_printed", "voting_tie_broken")),
    *KNOWN["friedman_seeded"],
]


def ranking(scores, alpha=0.05):
    scores = np.array(scores, float)
    return Ranking([f"m{i}" for i in range(scores.shape[1])], scores, alpha)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.integers(0, 1000), st.integers(2, 5), st.booleans())
def test_metrics_match_scikit_learn(seed, classes, abstaining):
    rng = np.random.default_rng(seed)
    truth, scores = (
        rng.integers(classes, size=12),
        rng.dirichlet(np.ones(classes), 8)[rng.integers(8, size=12)],
    )
    labels = np.where(abstaining & (rng.random(12) < 0.3), -1, scores.argmax(axis=1))
    positive, occurring = (1 if classes == 2 else None), sorted({*truth, *labels} - {-1})
    shared = {"labels": [1] if classes == 2 else occurring, "average": "macro"}
    recalls = sk.recall_score(truth, labels, labels=np.unique(truth), average=None)
    # One for each class, since scikit-learn scores several at once only from 1.7 on.
    briers = [sk.brier_score_loss(truth == k, scores[:, k], pos_label=True) for k in range(classes)]
    expected = {
        "accuracy": sk.accuracy_score(truth, labels),
        "balanced-accuracy": sk.balanced_accuracy_score(truth, labels),
        "macro-f1": sk.f1_score(truth, labels, labels=occurring, average="macro"),
        "f1": sk.f1_score(truth, labels, **shared),
        "precision": sk.precision_score(truth, labels, **shared),
        "recall": sk.recall_score(truth, labels, **shared),
        "mcc": sk.matthews_corrcoef(truth, labels),
        "kappa": sk.cohen_kappa_score(truth, labels),
        "g-mean": recalls.prod() ** (1 / len(recalls)),
        "log-loss": sk.log_loss(truth, scores, labels=range(classes)),
        "brier": sum(briers) / (2 if classes == 2 else 1),
    }
    if len(set(truth)) == classes:
        wanted, given = (truth, scores[:, 1]) if classes == 2 else (np.eye(classes)[truth], scores)
        expected["roc-auc"] = sk.roc_auc_score(wanted, given)
        expected["pr-auc"] = sk.average_precision_score(wanted, given)
    answers = Answers(truth, labels, scores, positive)
    found = {name: named("metric", name).built.score(answers) for name in expected}
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("score", [0.0, 1e-300, 5e-16, 1.0])
def test_log_loss_of_a_sure_answer_matches_scikit_learn(score):
    truth = np.array([0, 1])
    scores = np.array([[score, 1 - score], [0.0, 1.0]])
    found = named("metric", "log-loss").built.score(Answers(truth, scores.argmax(axis=1), scores))
    assert_allclose(found, sk.log_loss(truth, scores), rtol=1e-12)


@pytest.mark.parametrize("case", KNOWN["five_by_two"])
def test_five_by_two_tests(case):
    differences = np.subtract(case["a"], case["b"]).ravel()
    for test, key in (("5x2cv-f", "F"), ("5x2cv-t", "t")):
        outcome = paired.compare(test, differences, 1)
        assert (outcome.statistic, outcome.p) == pytest.approx((case[key], case[f"{key}_p"]))


@pytest.mark.parametrize("case", KNOWN["repeated_cv"])
def test_corrected_and_plain_t_tests_and_the_interval(case):
    differences, ratio = np.subtract(case["a"], case["b"]), case["test_over_train"]
    for test, key in (("corrected-t", "corrected"), ("paired-t", "plain")):
        outcome = paired.compare(test, differences, ratio)
        assert (outcome.statistic, outcome.p) == pytest.approx((case[f"{key}_t"], case[f"{key}_p"]))
    mean, low, high = paired.interval([paired.SplitValues(differences, ratio)])
    reach = stats.t.ppf(0.975, case["df"]) * mean / case["corrected_t"]
    assert (low, high) == pytest.approx((mean - reach, mean + reach))


@pytest.mark.parametrize("test", paired.NAMES)
def test_equal_methods_and_constant_differences(test):
    assert paired.compare(test, np.zeros(10), 1).p == 1
    scores = np.linspace(0.7, 0.9, 10)
    assert paired.compare(test, (scores + 0.01) - scores, 1).p == 1


@pytest.mark.parametrize("case", TABLES)
def test_friedman_and_nemenyi(case):
    found = ranking(case["scores"])
    assert_allclose(found.ranks, case["ranks"])
    expected = [case[key] for key in ("chi2", "chi2_p", "iman_davenport_F", "iman_davenport_p")]
    kept = slice(None, None, 1 + found.is_small)  # a small table's p comes from permutations
    assert [*found.friedman.values()][kept] == pytest.approx(expected[kept])
    for alpha, difference in case["nemenyi_cd"].items():
        assert ranking(case["scores"], float(alpha)).critical_difference == pytest.approx(
            difference
        )


def test_wilcoxon_splits_zeros_and_is_exact():
    case = KNOWN["demsar_table2"]
    assert wilcoxon(np.subtract(case["a"], case["b"])) == case["scipy_zsplit_permutation"]["p"]
    assert wilcoxon(np.ones(5)) == 0.0625
    assert wilcoxon(np.zeros(5)) == 1
    for size in (20, 150):
        differences = np.random.default_rng(0).normal(0.1, size=size)
        assert wilcoxon(differences) == pytest.approx(stats.wilcoxon(differences).pvalue)


def test_holm_never_gives_a_larger_p_a_smaller_adjusted_one():
    # Scaled by 4, 3, 2 and 1 in rising order they are 0.06, 0.048, 0.04 and 0.3.
    assert paired.holm([0.02, 0.3, 0.015, 0.016]) == pytest.approx([0.06, 0.3, 0.06, 0.06])


@given(st.lists(st.floats(0, 1), min_size=1, max_size=6))
def test_holm_equals_the_closed_test_of_bonferronis(p_values):
    expected = np.zeros(len(p_values))
    for size in range(1, len(p_values) + 1):
        for family in itertools.combinations(range(len(p_values)), size):
            bonferroni = min(1, size * min(p_values[place] for place in family))
            np.maximum.at(expected, list(family), bonferroni)
    assert paired.holm(p_values) == pytest.approx(expected)


def test_means_that_differ_by_rounding_share_a_rank():
    means = [(0.1 + 0.2 + 0.3) / 3, (0.3 + 0.2 + 0.1) / 3, 0.1]
    assert means[0] != means[1]
    assert ranking([means]).ranks.tolist() == [[1.5, 1.5, 3]]


@given(st.integers(0, 1000), st.integers(3, 8))
def test_the_diagram_joins_just_the_neighbours_that_do_not_differ(seed, methods):
    rng = np.random.default_rng(seed)
    found = ranking(rng.normal(size=(14, methods)) + 1.5 * rng.normal(size=methods))
    ranks = found.mean_ranks
    for clique in found.cliques():
        assert (
            ranks[clique[-1]] - ranks[clique[0]] <= found.critical_difference or not found.rejects
        )
        assert not any({*pair} <= {*clique} for pair, (_, p) in found.wilcoxon.items() if p < 0.05)
    for low, high in itertools.pairwise(sorted(set(ranks.values()))):
        neighbours = {method for method in ranks if ranks[method] in (low, high)}
        differ = any(pair <= neighbours for pair in found.separated)
        assert differ != any(neighbours <= {*clique} for clique in found.cliques())


@pytest.mark.parametrize(
    ("protocol", "ratio"),
    [("5x2cv", 1), ("kfold", 1 / 9), ("5-fold-3-2", 2 / 3), ("holdout", 3 / 7)],
)
def test_default_tests_reject_a_true_null_at_about_their_rate_or_less(protocol, ratio):
    """Two nearest-mean classifiers on equally good features, refitted on each split."""
    y, runs = np.tile([0, 1], 100), 1000
    x = np.random.default_rng(0).normal(size=(runs, 2, 200, 5)) + 0.4 * y[:, None]
    rows = BareRows(y)
    tests = {
        "5x2cv": [fold.test for seed in range(5) for fold in cut(rows, 2, seed)],
        "kfold": [fold.test for seed in range(3) for fold in cut(rows, 10, seed)],
        "5-fold-3-2": [[*a.test, *b.test] for *_, a, b in (cut(rows, 5, s) for s in range(20))],
        "holdout": [hold_out(rows, 60, seed).test for seed in range(10)],
    }[protocol]
    differences = []
    for places in tests:
        tested = np.isin(np.arange(200), places)
        a, b = (x[:, :, ~tested & (y == k)].mean(axis=2, keepdims=True) for k in (0, 1))
        said = ((x[:, :, tested] - (a + b) / 2) @ (b - a).swapaxes(2, 3))[..., 0] > 0
        differences.append((said == y[tested]).mean(axis=2) @ [1, -1])

    def rate(test):
        return np.mean([paired.compare(test, d, ratio).p < 0.05 for d in np.transpose(differences)])

    assert rate(paired.default_test(protocol)) < 0.075
    assert rate("paired-t") > 0.15


@pytest.mark.parametrize(("datasets", "methods"), [(3, 3), (4, 2), (4, 3), (6, 4), (15, 4)])
def test_tests_across_datasets_reject_a_true_null_at_about_their_rate_or_less(datasets, methods):
    found = [ranking(s) for s in np.random.default_rng(0).normal(size=(400, datasets, methods))]
    assert np.mean([r.friedman["iman_davenport_p"] < 0.05 for r in found]) < 0.07
    assert np.mean([min(p for _, p in r.wilcoxon.values()) < 0.05 for r in found]) < 0.07
    assert np.mean([r.cliques() != [sorted(r.methods, key=r.mean_ranks.get)] for r in found]) < 0.08


@pytest.mark.parametrize(
    ("low", "high", "figure", "is_level", "verdict"),
    [
        (1, 3, None, False, "holds"),
        (-1, 3, None, False, "inconclusive"),
        (-3, -1, None, False, "does not hold"),
        (0, 0, None, False, "does not hold"),
        (1, 5, 4, False, "lead shown, size unconfirmed"),
        (4.5, 9, 4, False, "holds"),
        (1, 3, 4, False, "does not hold"),
        (-1, 5, 4, False, "inconclusive"),
        (90, 95, 88, True, "holds"),
        (85, 95, 88, True, "inconclusive"),
        (80, 85, 88, True, "does not hold"),
    ],
)
def test_the_rule_for_verdicts(low, high, figure, is_level, verdict):
    assert Finding("", (low + high) / 2, low, high, figure, is_level).verdict == verdict
