"""Dynamic rules' competences and selections, against their papers' formulas row by row."""

import itertools
from typing import NamedTuple

import numpy as np
import pytest
from helpers import local_experts
from known_supports import as_known, as_outputs, binary, built, decided, learned, sure_of
from numpy.testing import assert_allclose
from scipy.cluster.vq import kmeans2, vq
from scipy.spatial.distance import cdist
from scipy.stats import beta, entropy
from sklearn.naive_bayes import MultinomialNB

MEMBERS = 11
KNOWN = 24  # rows; as many again are new
X, SUPPORTS, TRUTH = local_experts(rows=KNOWN, members=MEMBERS)
VOTES = SUPPORTS.argmax(axis=2)
RIGHT = VOTES == TRUTH
TRUE_SUPPORTS = SUPPORTS[:, np.arange(2 * KNOWN), TRUTH]
DISTANCES = cdist(X, X[:KNOWN])
PROFILES = np.hstack(SUPPORTS)
PROFILE_DISTANCES = cdist(PROFILES, PROFILES[:KNOWN])
NEW_ROWS = range(KNOWN, 2 * KNOWN)


def known_rows(count=KNOWN):
    return as_known(SUPPORTS[:, :count], TRUTH[:count], X[:count])


def new_outputs():
    return as_outputs(SUPPORTS[:, KNOWN:], X[KNOWN:])


def nearest_to(row, count=7, distances=DISTANCES):
    order = distances[row].argsort()
    return order[order != row][:count]


class Outcome(NamedTuple):
    state: dict
    competence: np.ndarray  # (member, row)
    scores: np.ndarray


def outcome_of(choice, known_count=KNOWN):
    rule = built("rule", choice)
    state = learned("rule", choice, known_rows(known_count))
    outputs = new_outputs()
    competence = rule.competence(state, rule.region(state, outputs), outputs)
    return Outcome(state, competence, rule.predict_proba(state, outputs, None).values)


def by_member_and_row(formula):
    """The formula gives all members' values on one row."""
    return np.transpose([formula(row) for row in NEW_ROWS])


def fused(weights, supports):
    totals = (weights[:, :, None] * supports[:, KNOWN:]).sum(axis=0)
    return totals / totals.sum(axis=1, keepdims=True)


def vote_of(weights):
    """The shares of a weighted vote. Where no member has weight, all count."""
    return fused(np.where(weights.any(axis=0), weights, 1), np.eye(3)[VOTES])


def accuracy(row):
    return RIGHT[:, nearest_to(row)].mean(axis=1)


def run_of_right(row):
    return RIGHT[:, nearest_to(row)].cumprod(axis=1).sum(axis=1)


def a_priori(row):
    near = nearest_to(row)
    return np.average(TRUE_SUPPORTS[:, near], axis=1, weights=1 / DISTANCES[row, near])


def in_predicted_class(values, power):
    def formula(row):
        means = np.zeros(MEMBERS)
        for member in range(MEMBERS):
            near = [other for other in nearest_to(row) if TRUTH[other] == VOTES[member, row]]
            if near:
                means[member] = np.average(values[member, near], 0, DISTANCES[row, near] ** power)
        return means

    return formula


def mcb(row):
    near = list(nearest_to(row))
    similar = [other for other in near if np.mean(VOTES[:, other] == VOTES[:, row]) > 0.4]
    return RIGHT[:, similar or near].mean(axis=1)


@pytest.mark.parametrize(
    ("choice", "formula", "tolerance"),
    [
        ("ola", accuracy, 0),
        ("lca", in_predicted_class(RIGHT, 0), 0),
        ("mla", in_predicted_class(RIGHT, -1), 0),
        ("rank", run_of_right, 0),
        ("a-priori", a_priori, 0.1),
        ("a-posteriori", in_predicted_class(TRUE_SUPPORTS, -1), 0.1),
        ({"name": "mcb", "similarity": 0.4}, mcb, 0.1),
    ],
)
def test_the_most_competent_members_answer_with_their_mean_support(choice, formula, tolerance):
    _, competence, scores = outcome_of(choice)
    assert_allclose(competence, by_member_and_row(formula), atol=1e-4)
    is_best = competence >= competence.max(axis=0) - tolerance - 1e-9
    assert_allclose(scores, fused(is_best, SUPPORTS))


def test_a_member_exactly_the_tolerance_behind_is_left_out_and_a_tie_may_go_to_the_first():
    competence = np.array([[0.4], [0.41], [0.5], [0.5]])
    outputs = as_outputs(np.ones((4, 1, 2)))
    cases = [({}, [2, 3]), ({"tolerance": 0.1}, [1, 2, 3]), ({"ties": "first"}, [2])]
    for options, selected in cases:
        rule = built("rule", {"name": "ola", **options})
        assert np.flatnonzero(rule.select(competence, None, outputs)).tolist() == selected


def test_one_member_is_selected_even_where_all_vote_alike():
    known = as_known(sure_of([1, 0], [0, 1]), [0, 1])
    assert_allclose(decided(as_outputs(binary([0.6], [0.9])), "ola", known).scores, [[0.1, 0.9]])


@pytest.mark.parametrize(("alike", "competence"), [(7, 0.5), (8, 1)])
def test_mcb_wants_over_seven_tenths_of_the_votes_alike(alike, competence):
    """All vote 0 on the new row. The first member is right only on the neighbour most like it."""
    votes = np.ones((10, 2), int)
    votes[:alike, 0] = 0
    rule = built("rule", "mcb")
    state = learned("rule", "mcb", as_known(sure_of(*votes), [0, 0]))
    outputs = as_outputs(sure_of(*[[0]] * 10))
    assert rule.competence(state, rule.region(state, outputs), outputs)[0, 0] == competence


def best_of(members, merits, count):
    return sorted(sorted(members, key=lambda member: -merits[member])[:count])


def accurate_then_diverse(rows, accurate=5, diverse=4):
    """Whether each member is selected on these rows."""
    wrong = ~RIGHT[:, rows]
    double_faults = np.zeros(MEMBERS)
    for member, other in itertools.permutations(range(MEMBERS), 2):
        double_faults[member] += np.sum(wrong[member] & wrong[other])
    candidates = best_of(range(MEMBERS), RIGHT[:, rows].sum(axis=1), accurate)
    return np.isin(range(MEMBERS), best_of(candidates, -double_faults, diverse))


def has_frienemies(row):
    near = nearest_to(row)
    survives = np.array([len(set(TRUTH[near][right])) > 1 for right in RIGHT[:, near]])
    return survives if survives.any() else ~survives


@pytest.mark.parametrize(
    ("choice", "weights"),
    [
        ("knora-e", lambda row: run_of_right(row) == run_of_right(row).max()),
        ("knora-u", accuracy),
        ("knop", lambda row: RIGHT[:, nearest_to(row, 7, PROFILE_DISTANCES)].sum(axis=1)),
        ("des-p", lambda row: accuracy(row) > 1 / 3),
        ({"name": "des-p", "neighbours": 3}, lambda row: RIGHT[:, nearest_to(row, 3)].sum(1) > 1),
        ({"name": "des-p", "weighting": True}, lambda row: accuracy(row) * (accuracy(row) > 1 / 3)),
        ({"name": "knora-u", "frienemy": True}, lambda row: accuracy(row) * has_frienemies(row)),
        ("des-knn", lambda row: accurate_then_diverse(nearest_to(row))),
        (
            {"name": "des-knn", "accurate": 0.01},
            lambda row: accurate_then_diverse(nearest_to(row), 1, 1),
        ),
        (
            {"name": "des-knn", "accurate": 1, "diverse": 0.5},
            lambda row: accurate_then_diverse(nearest_to(row), 11, 6),
        ),
        ({"name": "knora-e", "neighbours": 1}, lambda row: RIGHT[:, nearest_to(row)[0]]),
    ],
)
def test_the_competent_members_vote(choice, weights):
    assert_allclose(outcome_of(choice).scores, vote_of(by_member_and_row(weights)))


def test_rows_are_judged_alike_in_small_blocks(monkeypatch):
    monkeypatch.setattr("mcs_cli.combine.rules.dynamic.BLOCK_CELLS", 5 * 7 * MEMBERS)
    assert_allclose(outcome_of("knora-u").scores, vote_of(by_member_and_row(accuracy)))


def test_frienemy_pruning_drops_no_member_where_the_neighbours_have_one_class():
    known = as_known(sure_of([0, 0], [0, 1]), [0, 0])
    decision = decided(as_outputs(sure_of([0], [1])), {"name": "knora-u", "frienemy": True}, known)
    assert_allclose(decision.scores, [[2 / 3, 1 / 3]])


@pytest.mark.parametrize(("options", "count"), [({}, 4), ({"accurate": 0.01}, 1)])
def test_des_mi_weighs_a_neighbour_by_the_rarity_of_its_class(options, count):
    def formula(row):
        near = nearest_to(row)
        sizes = np.bincount(TRUTH[:KNOWN])[TRUTH[near]]
        return np.average(RIGHT[:, near], axis=1, weights=1 / (1 + np.exp(0.9 * sizes)))

    _, competence, scores = outcome_of({"name": "des-mi", **options})
    assert_allclose(competence, by_member_and_row(formula))
    places = (-competence).argsort(axis=0, kind="stable").argsort(axis=0)
    assert_allclose(scores, vote_of(places < count))


@pytest.mark.parametrize(
    ("known_count", "options", "counts"),
    [
        (KNOWN, {}, (5, 4)),
        (KNOWN, {"accurate": 1, "diverse": 0.4}, (11, 5)),
        (KNOWN, {"accurate": 1, "diverse": 0.7}, (11, 8)),
        (3, {"accurate": 1, "diverse": 0.9}, (11, 10)),
    ],
)
def test_des_clustering_selects_on_the_nearest_of_five_clusters(known_count, options, counts):
    state, competence, scores = outcome_of({"name": "des-clustering", **options}, known_count)
    clusters = min(5, known_count)
    points = state["references"]["points"]
    centres, _ = kmeans2(points, clusters, minit="points", rng=np.random.default_rng(0))
    scaled = (X - X[:known_count].mean(axis=0)) / X[:known_count].std(axis=0)
    cluster_of, _ = vq(scaled, centres.astype(float))

    def rows_beside(row):
        return np.flatnonzero(cluster_of[:known_count] == cluster_of[row])

    selected = by_member_and_row(lambda row: accurate_then_diverse(rows_beside(row), *counts))
    accuracies = by_member_and_row(lambda row: RIGHT[:, rows_beside(row)].mean(axis=1))
    assert_allclose(competence, accuracies * selected, atol=1e-8)
    assert_allclose(scores, vote_of(selected))


def test_des_clustering_counts_the_errors_that_a_member_shares_with_each_other_one():
    known = as_known(sure_of([1, 1, 0], [1, 0, 0], [1, 1, 1]), [0, 0, 0])
    state = learned("rule", {"name": "des-clustering", "clusters": 1}, known)
    _, _, double_faults = state["learned"]
    assert double_faults.tolist() == [[3], [2], [3]]


def kl_competence():
    return entropy(SUPPORTS, base=3, axis=2) + np.where(RIGHT, 1, -1)


def rrc_competence():
    """The chance that the true class draws highest, summed over 19 intervals as in DESlib."""
    shapes = 3 * SUPPORTS[..., None]
    cumulative = beta.cdf(np.linspace(0, 1, 20), shapes, 3 - shapes)
    within = np.diff(cumulative)
    below = cumulative[..., :-1] + within / 2
    is_true_class = np.eye(3, dtype=bool)[TRUTH, :, None]
    return np.where(is_true_class, within, below).prod(axis=2).sum(axis=2)


@pytest.mark.parametrize(
    ("name", "source_competence", "least"),
    [("des-kl", kl_competence, 0), ("des-rrc", rrc_competence, 1 / 3)],
)
def test_a_potential_spreads_each_known_rows_competence(name, source_competence, least):
    sources = source_competence()[:, :KNOWN]
    expected = by_member_and_row(lambda row: np.average(sources, 1, np.exp(-(DISTANCES[row] ** 2))))
    _, competence, scores = outcome_of(name)
    assert_allclose(competence, expected, atol=5e-5)
    assert_allclose(scores, vote_of(competence > least))
    pruned = outcome_of({"name": name, "frienemy": True}).scores
    assert_allclose(pruned, vote_of((competence > least) & by_member_and_row(has_frienemies)))


def test_far_from_all_known_rows_the_nearest_one_decides():
    known = as_known(sure_of([0, 0], [1, 1]), [0, 1], x=[[0], [1]])
    outputs = as_outputs(sure_of([0, 0], [1, 1]), x=[[-200], [200]])
    assert decided(outputs, "des-kl", known).scores.tolist() == [[1, 0], [0, 1]]


def meta_features(row):
    """The five sets of META-DES, in whole tenths, as (member, meta-feature)."""
    near = nearest_to(row)
    by_profile = nearest_to(row, 5, PROFILE_DISTANCES)
    confidence = SUPPORTS[:, row].max(axis=1)
    sets = [RIGHT[:, near], TRUE_SUPPORTS[:, near], accuracy(row), RIGHT[:, by_profile], confidence]
    return np.floor(10 * np.column_stack(sets))


def test_meta_des_is_multinomial_naive_bayes_on_the_meta_features():
    examples = np.vstack([meta_features(row) for row in range(KNOWN)])
    model = MultinomialNB().fit(examples, RIGHT[:, :KNOWN].T.ravel())
    expected = by_member_and_row(lambda row: model.predict_proba(meta_features(row))[:, 1])
    _, competence, scores = outcome_of("meta-des")
    assert_allclose(competence, expected, atol=1e-6)
    assert_allclose(scores, vote_of(expected > 0.5))


@pytest.mark.parametrize("count", [1, 2, 3])
def test_meta_des_copes_with_few_known_rows_on_which_no_member_errs(count):
    known = as_known(sure_of([0] * count, [0] * count), [0] * count)
    rule = built("rule", "meta-des")
    state = learned("rule", "meta-des", known)
    outputs = as_outputs(sure_of([0], [1]))
    assert_allclose(rule.competence(state, rule.region(state, outputs), outputs), 1, atol=1e-6)


def test_a_dynamic_rule_keeps_rows_and_passes_on_a_lone_members_vote():
    assert built("rule", "knora-u").keeps_rows
    known = as_known(sure_of([1, 1]), [0, 1])
    assert decided(as_outputs(binary([0.6])), "knora-u", known).scores.tolist() == [[0, 1]]
