"""The rules that combine masses, against exact values and on large frames."""

import itertools
import math
from collections import defaultdict

import numpy as np
import pytest
from helpers import reference
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mcs_cli import InputError
from mcs_cli.combine.rules.evidential import Cautious, Deng, Murphy
from mcs_cli.evidence.conjunctive import dempster, yager
from mcs_cli.evidence.masses import Masses, bitmask, full_frame, singletons
from mcs_cli.evidence.pcr6 import pcr6
from mcs_cli.evidence.unions import disjunctive, dubois_prade

cautious = Cautious().combine_masses
deng = Deng().combine_masses
murphy = Murphy().combine_masses
RULES = {
    "dempster": dempster,
    "yager": yager,
    "yager_left_fold": lambda sources: yager(sources, pairwise=True),
    "murphy": murphy,
    "dubois_prade": dubois_prade,
    "disjunctive": disjunctive,
    "pcr6": pcr6,
    "cautious": cautious,
}


def one_row(pairs, classes):
    sets, values = zip(*pairs, strict=True)
    return Masses(sets, np.array([values]), classes)


def dense(pairs, classes):
    values = np.zeros(2**classes)
    for focal, value in pairs or []:
        values[focal] = value
    return values


def row_of(masses, row=0):
    return dense(zip(masses.sets, masses.values[row], strict=True), masses.classes)


@pytest.mark.parametrize("case", reference("belief")["cases"], ids=lambda case: case["id"])
def test_rules_match_exact_values(case):
    classes = case["n_classes"]
    sources = [one_row(source, classes) for source in case["sources"]]
    for name, pairs in case["expected"].items():
        expected = dense(pairs, classes)
        combined = RULES[name](sources)
        if name == "cautious":
            assert combined.conflict[0] == pytest.approx(expected[0], abs=1e-9)
            expected[0] = 0
            expected /= expected.sum()
        assert_allclose(row_of(combined.masses), expected, atol=1e-9 if name == "pcr6" else 1e-12)
    assert dempster(sources).conflict[0] == pytest.approx(case["conflict"], abs=1e-12)
    functions = case["functions"]["source0"]
    ones = list(singletons(classes))
    assert_allclose(sources[0].pignistic()[0], functions["pignistic"], atol=1e-12)
    assert_allclose(sources[0].belief()[0], np.take(functions["bel"], ones), atol=1e-12)
    assert_allclose(sources[0].plausibility()[0], np.take(functions["pl"], ones), atol=1e-12)


@st.composite
def random_sources(draw, rows=1):
    classes = draw(st.integers(2, 9))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    focal_sets = st.lists(st.integers(1, full_frame(classes)), min_size=1, max_size=5, unique=True)
    sources = []
    for sets in draw(st.lists(focal_sets, min_size=1, max_size=4)):
        sources.append(Masses(tuple(sets), rng.dirichlet(np.ones(len(sets)), rows), classes))
    return sources


@given(random_sources())
def test_pcr6_equals_listing_every_tuple(sources):
    expected = defaultdict(float)
    for chosen in itertools.product(*(zip(s.sets, s.values[0], strict=True) for s in sources)):
        sets, values = zip(*chosen, strict=True)
        met = int(np.bitwise_and.reduce(sets))
        for focal, value in chosen:
            expected[met or focal] += math.prod(values) * value / sum(values)
    found = row_of(pcr6(sources).masses)
    assert_allclose(found, dense(expected.items(), sources[0].classes), atol=1e-8)


@given(random_sources(rows=150), st.sampled_from([*RULES.values(), deng]))
def test_a_row_does_not_depend_on_its_batch(sources, rule):
    alone = rule([source.rows(slice(140, 141)) for source in sources])
    assert_allclose(row_of(rule(sources).masses, 140), row_of(alone.masses), atol=1e-9)


def test_deng_gives_the_values_worked_by_hand():
    sources = [one_row([(1, a), (2, 1 - a)], 2) for a in (0.9, 0.8, 0.0)]
    # On two singletons the Jousselme distance is |a - b|, so the supports are 1.0, 1.1 and 0.3.
    mean = (1.0 * 0.9 + 1.1 * 0.8) / 2.4
    expected = mean**3 / (mean**3 + (1 - mean) ** 3)
    assert deng(sources).masses.pignistic()[0, 0] == pytest.approx(expected)


def test_deng_measures_distance_between_sets_by_their_overlap():
    sources = [one_row([(focal, 1.0)], 2) for focal in (1, 2, 3)]
    near = 1 - 0.5**0.5  # a singleton and Θ; the two singletons are at distance 1
    expected = dempster([one_row([(1, 0.25), (2, 0.25), (3, 2 * near / (4 * near))], 2)], times=3)
    assert_allclose(row_of(deng(sources).masses), row_of(expected.masses), atol=1e-7)


@pytest.mark.parametrize("order", [[0, 1] * 150, [0] * 150 + [1] * 150])
def test_three_hundred_opposed_sources_do_not_underflow(order):
    sources = [Masses.of_supports(np.roll([[0.999, 0.001]], turn)) for turn in order]
    assert_allclose(dempster(sources).masses.pignistic(), [[0.5, 0.5]])


def test_discounting_moves_mass_to_the_frame():
    assert_allclose(row_of(one_row([(1, 0.6), (3, 0.4)], 2).discounted(0.5)), [0, 0.3, 0, 0.7])


def many_classes(sizes):
    rng = np.random.default_rng(0)
    sources = []
    for _ in range(25):
        mixed = {bitmask(rng.permutation(26)[: rng.choice(sizes)]) for _ in range(32)}
        sets = (*singletons(26), *mixed)
        sources.append(Masses(sets, rng.dirichlet(np.ones(len(sets)), 3), 26))
    return sources


@pytest.mark.parametrize("rule", [dempster, yager, murphy, deng, pcr6, cautious])
def test_rules_run_on_26_classes_and_25_members(rule):
    assert_allclose(rule(many_classes([2, 3])).masses.values.sum(axis=1), 1)


def test_dempster_on_a_large_frame_multiplies_plausibilities():
    sources = many_classes([2, 3])
    found = dempster(sources).masses.plausibility()
    expected = np.prod([source.plausibility() for source in sources], axis=0)
    assert_allclose(found / found.sum(1, keepdims=True), expected / expected.sum(1, keepdims=True))


def test_sets_with_too_many_intersections_are_widened_with_a_warning():
    with pytest.warns(UserWarning, match="supersets"):
        combined = dempster(many_classes([2, 20, 24]))
    assert len(combined.masses.sets) < 1100
    assert_allclose(combined.masses.values.sum(axis=1), 1)


@pytest.mark.parametrize("rule", [disjunctive, dubois_prade])
def test_union_rules_refuse_more_than_twelve_classes(rule):
    with pytest.raises(InputError, match="13 classes is over the limit of 12"):
        rule([Masses.of_supports(np.full((1, 13), 1 / 13))] * 2)


def test_too_many_focal_sets_are_refused():
    with pytest.raises(InputError, match="focal sets"):
        dempster([Masses(tuple(range(1, 5001)), np.full((1, 5000), 1 / 5000), 13)])
