"""The public `MassFunction`, against each rule's definition in exact fractions."""

import functools
import itertools
import math
from collections import defaultdict
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mcs_cli import MassFunction

FRAME = frozenset("ABC")
SUBSETS = [frozenset(one) for size in range(4) for one in itertools.combinations("ABC", size)]


def pooled(first, second, operation):
    found = defaultdict(Fraction)
    for (a, x), (b, y) in itertools.product(first.items(), second.items()):
        found[operation(a, b)] += x * y
    return found


def conjunction(sources):
    return functools.reduce(lambda a, b: pooled(a, b, frozenset.intersection), sources)


def disjunction(sources):
    return functools.reduce(lambda a, b: pooled(a, b, frozenset.union), sources)


def normalised(masses):
    return {focal: mass / (1 - masses.get(frozenset(), 0)) for focal, mass in masses.items()}


def florea(sources):
    met = conjunction(sources)
    joined = disjunction(sources)
    k = met[frozenset()]
    return {s: (k * joined[s] + (1 - k) * met[s]) / (1 - k + k * k) for s in SUBSETS[1:]}


def bold(sources):
    """The least of the disjunctive weights, each from its formula in the implicabilities."""

    def weight(source, focal):
        subnormal = {subset: mass * Fraction(99, 100) for subset, mass in source.items()}
        subnormal[frozenset()] = Fraction(1, 100)
        product = 1
        for subset in SUBSETS:
            if subset <= focal:
                implicability = sum(mass for inner, mass in subnormal.items() if inner <= subset)
                product *= implicability ** (-1) ** (len(focal - subset) + 1)
        return product

    simple_sources = []
    for focal in SUBSETS[1:]:
        least = min(weight(source, focal) for source in sources)
        simple_sources.append({frozenset(): least, focal: 1 - least})
    return normalised(disjunction(simple_sources))


def lns(sources):
    """Simple sources on one set are combined, and discounted by their share of the sources."""
    doubts_by_set = defaultdict(list)
    for source in sources:
        doubts_by_set[min(source, key=len)].append(source[FRAME])
    groups = []
    for focal, doubts in doubts_by_set.items():
        support = Fraction(len(doubts), len(sources)) * (1 - math.prod(doubts))
        groups.append({focal: support, FRAME: 1 - support})
    return normalised(conjunction(groups))


def mean_mass(sources):
    return {s: sum(source.get(s, 0) for source in sources) / len(sources) for s in SUBSETS}


EXACT = {
    "conjunctive": conjunction,
    "mean-mass": mean_mass,
    "florea": florea,
    "bold": bold,
    "lns": lns,
}


@given(st.data(), st.sampled_from([*EXACT]), st.integers(2, 4))
def test_rules_match_exact_fractions(data, rule, count):
    most_sets = 1 if rule == "lns" else 4
    focal_sets = st.sampled_from(SUBSETS[1:-1])
    any_parts = st.dictionaries(focal_sets, st.integers(1, 9), min_size=1, max_size=most_sets)
    exact_sources = []
    sources = []
    for _ in range(count):
        parts = data.draw(any_parts)
        parts[FRAME] = data.draw(st.integers(1, 9))
        total = sum(parts.values())
        exact_sources.append({focal: Fraction(part, total) for focal, part in parts.items()})
        sources.append(MassFunction({focal: part / total for focal, part in parts.items()}, "ABC"))

    combined = sources[0].combine(*sources[1:], rule=rule)
    expected = EXACT[rule](exact_sources)
    for focal in SUBSETS[1:]:
        assert_allclose(combined[focal], float(expected.get(focal, 0)), atol=1e-8)
