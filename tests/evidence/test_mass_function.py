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
    met, joined = conjunction(sources), disjunction(sources)
    k = met[frozenset()]
    return {s: (k * joined[s] + (1 - k) * met[s]) / (1 - k + k * k) for s in SUBSETS[1:]}


def bold(sources):
    """The least of the disjunctive weights, each from its formula in the implicabilities."""

    def weight(source, focal):
        source = {frozenset(): Fraction(1, 100)} | {
            s: m * Fraction(99, 100) for s, m in source.items()
        }
        implicability = {b: sum(m for s, m in source.items() if s <= b) for b in SUBSETS}
        return math.prod(
            implicability[b] ** (-1) ** (len(focal - b) + 1) for b in SUBSETS if b <= focal
        )

    least = {focal: min(weight(source, focal) for source in sources) for focal in SUBSETS[1:]}
    return normalised(disjunction([{frozenset(): v, focal: 1 - v} for focal, v in least.items()]))


def lns(sources):
    """Simple sources on one set are combined, and discounted by their share of the sources."""
    groups = defaultdict(list)
    for source in sources:
        groups[min(source, key=len)].append(source[FRAME])
    supports = {
        s: Fraction(len(own), len(sources)) * (1 - math.prod(own)) for s, own in groups.items()
    }
    return normalised(conjunction([{s: m, FRAME: 1 - m} for s, m in supports.items()]))


EXACT = {
    "conjunctive": conjunction,
    "mean-mass": lambda sources: {
        s: sum(one.get(s, 0) for one in sources) / len(sources) for s in SUBSETS
    },
    "florea": florea,
    "bold": bold,
    "lns": lns,
}


@given(st.data(), st.sampled_from([*EXACT]), st.integers(2, 4))
def test_rules_match_exact_fractions(data, rule, count):
    focal = st.sampled_from(SUBSETS[1:-1])
    sources = []
    for _ in range(count):
        parts = data.draw(
            st.dictionaries(
                focal, st.integers(1, 9), min_size=1, max_size=1 if rule == "lns" else 4
            )
        )
        parts[FRAME] = data.draw(st.integers(1, 9))
        sources.append({s: Fraction(part, sum(parts.values())) for s, part in parts.items()})
    first, *others = (MassFunction({s: float(m) for s, m in one.items()}, "ABC") for one in sources)
    found, expected = first.combine(*others, rule=rule), EXACT[rule](sources)
    assert_allclose(
        [found[s] for s in SUBSETS[1:]], [float(expected.get(s, 0)) for s in SUBSETS[1:]], atol=1e-8
    )
