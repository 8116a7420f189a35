"""Each rule of combination against its published formula, worked out slowly on plain dicts."""

import functools
import itertools
import math
from collections import defaultdict

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cosine, jensenshannon

from mcs_cli import InputError
from mcs_cli.evidence import averaging, unions
from mcs_cli.evidence.conjunctive import dempster, yager
from mcs_cli.evidence.masses import Masses
from mcs_cli.evidence.pcr6 import pcr6
from mcs_cli.registry.components import component_of_kind

A, B, C, FRAME = 0b001, 0b010, 0b100, 0b111
SETS = range(1, 8)
# Two rows of three sources. In the second, some give the frame no mass.
ROWS = [
    [
        {A: 0.5, A | B: 0.2, FRAME: 0.3},
        {B: 0.1, C: 0.25, B | C: 0.45, FRAME: 0.2},
        {A: 0.15, A | C: 0.35, FRAME: 0.5},
    ],
    [
        {A: 0.7, A | B: 0.3, FRAME: 0.0},
        {B: 0.6, C: 0.05, B | C: 0.25, FRAME: 0.1},
        {A: 0.2, A | C: 0.8, FRAME: 0.0},
    ],
]


def sources_of(rows, classes=3):
    sources = []
    for by_row in zip(*rows, strict=True):
        values = np.array([list(masses.values()) for masses in by_row])
        sources.append(Masses(tuple(by_row[0]), values, classes))
    return sources


def vector(masses):
    return np.array([masses.get(focal, 0.0) for focal in SETS])


def vector_of_row(masses, row):
    return vector(dict(zip(masses.sets, masses.values[row], strict=True)))


def tuples_of(sources):
    """For each choice of one set from each source: its pairs, intersection, union and mass."""
    for pairs in itertools.product(*(source.items() for source in sources)):
        sets, values = zip(*pairs, strict=True)
        met = functools.reduce(int.__and__, sets)
        united = functools.reduce(int.__or__, sets)
        yield pairs, met, united, math.prod(values)


def products(sources, target):
    """Give each product of masses to the set `target(intersection, union)`."""
    totals = defaultdict(float)
    for _, met, united, mass in tuples_of(sources):
        totals[target(met, united)] += mass
    return totals


def conjunctive(sources):
    return products(sources, lambda met, united: met)


def disjunctive(sources):
    return products(sources, lambda met, united: united)


def normalised(masses):
    return {focal: mass / vector(masses).sum() for focal, mass in masses.items() if focal}


def slow_yager(sources):
    return products(sources, lambda met, united: met or FRAME)


def slow_pcr6(sources):
    totals = defaultdict(float)
    for pairs, met, _, mass in tuples_of(sources):
        for focal, value in pairs:
            totals[met or focal] += mass * value / sum(other for _, other in pairs)
    return totals


def florea(sources):
    met = conjunctive(sources)
    united = disjunctive(sources)
    k = met[0]
    return {s: (k * united[s] + (1 - k) * met[s]) / (1 - k + k * k) for s in SETS}


def canonical_weights(source, ignorance):
    """Denoeux's conjunctive weight of each set but the frame, from the commonalities."""
    if source[FRAME] == 0:
        source = {focal: (1 - ignorance) * mass for focal, mass in source.items()}
        source[FRAME] = ignorance
    weights = dict.fromkeys(range(FRAME), 1.0)
    for focal, superset in itertools.product(range(FRAME), range(FRAME + 1)):
        if focal & superset == focal:
            commonality = sum(mass for s, mass in source.items() if s & superset == superset)
            weights[focal] *= commonality ** (-1) ** ((superset ^ focal).bit_count() + 1)
    return weights


def of_weights(weights):
    return conjunctive([{focal: 1 - weight, FRAME: weight} for focal, weight in weights.items()])


def cautious(sources, ignorance=0.01):
    by_source = [canonical_weights(source, ignorance) for source in sources]
    return of_weights({focal: min(w[focal] for w in by_source) for focal in range(FRAME)})


def lns(sources, ignorance=0.01):
    by_source = [canonical_weights(source, ignorance) for source in sources]
    supporting = {}
    for focal in range(1, FRAME):
        supporting[focal] = [w[focal] for w in by_source if w[focal] < 1 - 1e-9]
    count = sum(len(weights) for weights in supporting.values())
    return of_weights({s: 1 - len(w) / count * (1 - math.prod(w)) for s, w in supporting.items()})


def bold(sources, ignorance=0.01):
    """The cautious rule on the sources' negations, negated again."""
    negations = []
    for source in sources:
        negations.append({FRAME ^ focal: mass for focal, mass in source.items()} | {FRAME: 0})
    return {FRAME ^ focal: mass for focal, mass in cautious(negations, ignorance).items()}


def jousselme(first, second):
    difference = vector(first) - vector(second)
    total = 0
    for a, b in itertools.product(SETS, SETS):
        total += difference[a - 1] * difference[b - 1] * (a & b).bit_count() / (a | b).bit_count()
    return math.sqrt(total / 2)


def deng_entropy(source):
    return -sum(m * math.log2(m / (2 ** s.bit_count() - 1)) for s, m in source.items() if m)


def pignistic(source):
    return [sum(m / s.bit_count() for s, m in source.items() if s & c) for c in (A, B, C)]


def deng_support(source, others):
    return sum(1 - jousselme(source, other) for other in others)


def zhang_support(source, others):
    return sum(1 - cosine(pignistic(source), pignistic(other)) for other in others)


def yuan_support(source, others):
    return deng_support(source, others) * math.exp(deng_entropy(source))


def xiao_support(source, others):
    divergence = sum(jensenshannon(vector(source), vector(other), 2) ** 2 for other in others)
    return math.exp(deng_entropy(source)) / divergence


def mean_by(support, sources):
    weights = [support(s, sources[:i] + sources[i + 1 :]) for i, s in enumerate(sources)]
    mean = np.average([vector(source) for source in sources], axis=0, weights=weights)
    return dict(zip(SETS, mean, strict=True))


def averaged_by(support):
    return lambda sources: conjunctive([mean_by(support, sources)] * len(sources))


# Each formula leaves on the empty set what the rule reports as conflict, and then normalises.
NORMALISING = [
    ("dempster", conjunctive),
    ("cautious", cautious),
    ({"name": "cautious", "ignorance": 0.2}, lambda sources: cautious(sources, 0.2)),
    ("lns", lns),
    ("murphy", averaged_by(lambda source, others: 1)),
    ("deng", averaged_by(deng_support)),
    ("zhang", averaged_by(zhang_support)),
    ("yuan", averaged_by(yuan_support)),
    ("xiao", averaged_by(xiao_support)),
]
# These rules report Dempster's conflict.
OTHERS = [
    ("conjunctive", conjunctive),
    ("yager", slow_yager),
    ({"name": "yager", "pairwise": True}, lambda s: slow_yager([slow_yager(s[:2]), s[2]])),
    ("disjunctive", disjunctive),
    ("dubois-prade", lambda sources: products(sources, lambda met, united: met or united)),
    ("florea", florea),
    ("pcr6", slow_pcr6),
    ("bold", lambda sources: normalised(bold(sources))),
    ({"name": "bold", "ignorance": 0.2}, lambda sources: normalised(bold(sources, 0.2))),
    ("mean-mass", lambda sources: mean_by(lambda source, others: 1, sources)),
]


def combined_by(rule, sources):
    return component_of_kind("rule", rule).built.combine(sources, "ABC")


@pytest.mark.parametrize(("rule", "formula"), NORMALISING)
def test_rules_that_normalise_follow_their_formulas(rule, formula):
    combined = combined_by(rule, sources_of(ROWS))
    for row, sources in enumerate(ROWS):
        expected = formula(sources)
        assert_allclose(
            vector_of_row(combined.masses, row), vector(normalised(expected)), atol=1e-9
        )
        assert combined.conflict[row] == pytest.approx(expected[0])


@pytest.mark.parametrize(("rule", "formula"), OTHERS)
def test_rules_that_keep_or_move_the_conflict_follow_their_formulas(rule, formula):
    combined = combined_by(rule, sources_of(ROWS))
    assert combined.keeps_conflict == (rule == "conjunctive")
    for row, sources in enumerate(ROWS):
        assert_allclose(vector_of_row(combined.masses, row), vector(formula(sources)), atol=2e-9)
        assert combined.conflict[row] == pytest.approx(conjunctive(sources)[0])


@pytest.mark.parametrize("rule", [rule for rule, _ in NORMALISING + OTHERS])
def test_a_lone_source_is_combined_into_itself(rule):
    source = {A: 0.6, FRAME: 0.4}
    combined = combined_by(rule, sources_of([[source]]))
    assert_allclose(vector_of_row(combined.masses, 0), vector(source), atol=1e-8)


def test_yager_takes_all_sources_at_once_by_default_and_folds_any_number():
    assert_allclose(vector_of_row(yager(sources_of(ROWS)).masses, 0), vector(slow_yager(ROWS[0])))
    four = [*ROWS[0], ROWS[1][1]]
    expected = functools.reduce(lambda a, b: slow_yager([a, b]), four)
    found = yager(sources_of([four]), pairwise=True)
    assert_allclose(vector_of_row(found.masses, 0), vector(expected))


def test_pcr6_is_accurate_for_two_sources_with_tiny_masses_and_for_six():
    tiny = [{A: 1e-4, B: 0.01, FRAME: 0.9899}, {C: 2e-4, B: 0.003, FRAME: 0.9968}]
    for sources in (tiny, [{A: 0.9, B: 0.1}, {B: 0.2, C: 0.8}] * 3):
        found = pcr6(sources_of([sources])).masses
        assert_allclose(vector_of_row(found, 0), vector(slow_pcr6(sources)), atol=1e-9, rtol=0)


def test_the_cautious_rule_is_idempotent_where_a_weight_is_above_one():
    source = {A | B: 0.45, B | C: 0.45, FRAME: 0.1}
    combined = combined_by("cautious", sources_of([[source, source]]))
    assert_allclose(vector_of_row(combined.masses, 0), vector(source), atol=1e-12)


def test_lns_of_vacuous_sources_is_vacuous():
    combined = combined_by("lns", sources_of([[{FRAME: 1.0}] * 2]))
    assert vector_of_row(combined.masses, 0).tolist() == [0, 0, 0, 0, 0, 0, 1]


def test_a_source_that_shares_nothing_with_the_others_has_no_weight():
    sources = sources_of([[{A: 1.0}, {A: 0.5, B: 0.5}, {C: 1.0}]])
    assert_allclose(averaging.zhang_weights(sources), [[0.5], [0.5], [0]])
    sources = sources_of([[{A: 1.0}, {A: 1.0}, {C: 1.0}]])
    assert_allclose(averaging.deng_weights(sources), [[0.5], [0.5], [0]], atol=1e-7)


def test_information_volumes_do_not_overflow_on_a_thousand_classes():
    vacuous = {(1 << 1000) - 1: 1.0}
    sources = sources_of([[vacuous, {A: 1.0}]], classes=1000)
    assert_allclose(averaging.xiao_weights(sources), [[1], [0]])


def test_dempster_gives_each_of_many_rows_its_own_product():
    supports = np.random.default_rng(0).dirichlet([1, 1, 1], (2, 150))
    combined = dempster([Masses.of_supports(source) for source in supports])
    agreement = supports.prod(axis=0).sum(axis=1)
    assert_allclose(combined.conflict, 1 - agreement)
    assert_allclose(combined.masses.pignistic(), supports.prod(axis=0) / agreement[:, None])


@pytest.mark.parametrize(
    ("rule", "limit", "remedy"),
    [("disjunctive", 12, "use yager or pcr6"), ("bold", 11, "cautious")],
)
def test_rules_on_unions_stop_at_their_number_of_classes(rule, limit, remedy):
    combine = component_of_kind("rule", rule).built.combine_masses
    assert_allclose(combine(sources_of([[{A: 1.0}]], limit)).masses.belief()[0, 0], 1)
    with pytest.raises(InputError, match=f"is over the limit of {limit}; .*{remedy}"):
        combine(sources_of([[{A: 1.0}]], limit + 1))


def test_a_fold_with_too_many_pairs_of_sets_is_refused(monkeypatch):
    monkeypatch.setattr(unions, "MOST_PRODUCTS", 5)
    sources = sources_of([[{A: 0.5, B: 0.5}, {A: 0.2, B: 0.3, C: 0.5}]], classes=10)
    with pytest.raises(InputError, match="6 pairs of sets is over the limit of 5; use yager"):
        unions.dubois_prade(sources)


def test_xiao_tells_apart_sources_that_differ_only_a_little():
    sources = [{A: 0.5, B: 0.5}, {A: 0.52, B: 0.48}, {A: 0.6, B: 0.4}]
    found = combined_by("xiao", sources_of([sources])).masses
    assert_allclose(vector_of_row(found, 0), vector(normalised(averaged_by(xiao_support)(sources))))


def test_rounding_gives_nearly_equal_sources_no_undefined_distance():
    supports = np.random.default_rng(0).dirichlet([1, 1, 1], (2, 100))
    sources = [Masses.of_supports(values) for values in (*supports, supports[1] + 1e-12)]
    assert_allclose(averaging.distances(sources)[:, 1, 2], 0, atol=1e-7)


def test_the_cautious_rule_counts_the_conflict_within_each_source():
    sources = [{A: 0.5, B: 0.3, FRAME: 0.2}, {B: 0.1, C: 0.6, FRAME: 0.3}]
    assert combined_by("cautious", sources_of([sources])).conflict == pytest.approx(
        cautious(sources)[0]
    )


def test_the_cautious_rule_does_not_underflow_where_ignorance_is_tiny():
    rule = {"name": "cautious", "ignorance": 1e-200}
    combined = combined_by(rule, sources_of([[{A: 1.0}, {B: 1.0}, {C: 1.0}]]))
    assert_allclose(combined.masses.belief(), 1 / 3)
