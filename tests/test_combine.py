"""`mcs combine`, the public mass function, and the belief rules against their definitions."""

import functools
import itertools
import json
import math
from collections import defaultdict
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, flat, table, write
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mcs_cli import EvidentialKNNClassifier, InputError, MassFunction, fuse

FIVE_SENSORS = {
    "dempster": [0, 0.1422, 0.8578, 0],
    "murphy": [0.9620, 0.0210, 0.0138, 0.0032],
    "deng": [0.9851, 0.0017, 0.0096, 0.0035],
    "zhang": [0.9847, 0.0015, 0.0107, 0.0032],
    "yuan": [0.9891, 0.0002, 0.0066, 0.0041],
    "xiao": [0.9895, 0.0002, 0.0061, 0.0043],
}
FRAME = frozenset("ABC")
SUBSETS = [frozenset(one) for size in range(4) for one in itertools.combinations("ABC", size)]


def masses(mcs, *arguments):
    rows = table(mcs("combine", *arguments, "--format", "csv").out)
    assert rows.columns.tolist() == ["rule", "sources", "set", "mass"]
    return rows.set_index(["rule", "sources", "set"])["mass"].to_dict()


def test_the_five_sensor_table_and_its_steps(mcs):
    found = masses(mcs, "five-sensors", "--steps", "--out", "out")
    for rule, expected in FIVE_SENSORS.items():
        assert_allclose(
            [float(found[rule, 5, s]) for s in ("A", "B", "C", "A|C")], expected, atol=5e-5
        )
    assert float(found["dempster", 2, "B"]) == pytest.approx(0.261 / 0.291)
    assert Path("out/figures/steps.svg").exists()
    details = json.loads(mcs("combine", "five-sensors", "--details", "--format", "json").out)
    assert_allclose(details["entropies"], [1.5664, 0.4690, 1.8092, 1.8914, 1.7710], atol=5e-5)


@pytest.mark.parametrize("form", ["table", "markdown", "latex"])
def test_zadehs_example_in_every_format(mcs, form):
    assert "0.9999" in mcs("combine", "zadeh", "--details", "--format", form).out


@pytest.mark.parametrize(
    "text",
    [
        'source,A,"A,C",Θ,B\ns,1/2,0.25,25%,\nt,,0.5,0.3,0.2\n',
        "A,{A, C},Θ,B\n0.5,0.25,0.25,0\n0,0.5,0.3,0.2\n",
        ";m(A);A∪C;A|B|C;B\ns;0,5;0,25;0,25;-\nt;0;0,5;0,3;0,2\n",
    ],
)
def test_sets_and_masses_as_people_type_them(mcs, text):
    clean = write("clean.csv", "source,A,A|C,*,B\ns,0.5,0.25,0.25,0\nt,0,0.5,0.3,0.2\n")
    assert masses(mcs, write("typed.csv", text)) == masses(mcs, clean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A,B\n0.5,0.5\n0.5,0.4\n", "line 3 sum to 0.9"),
        ("A,B\n1.1,-0.1\n", "line 2, which is a negative mass"),
        ("A|B,B|A,C\n0.5,0.3,0.2\n", "line 1 has one set twice"),
    ],
)
def test_bad_masses_are_refused_by_line(mcs, text, message):
    assert message in mcs("combine", write("m.csv", text), status=2).err


def test_total_conflict_is_undefined_and_a_rule_that_cannot_apply_says_why(mcs):
    rules = ("--rule", "dempster", "--rule", "stacking", "--rule", "yager")
    printed = flat(mcs("combine", write("m.csv", "A,B\n1,0\n0,1\n"), *rules).out)
    assert "dempster undefined" in printed
    assert "stacking cannot apply" in printed
    assert "nan" not in printed.lower()
    assert masses(mcs, "m.csv", "--rule", "dempster", "--discount", 0.5)[
        "dempster", 2, "A"
    ] == pytest.approx(1 / 3)
    with pytest.raises(InputError, match="total conflict"):
        MassFunction({"A": 1}).combine(MassFunction({"B": 1}))


def test_a_five_line_rule_serves_combine_and_arrays_alike(mcs):
    write(
        "mine.py",
        """
        from mcs_cli import MassFunction, rule

        @rule("mine")
        def mine(sources):
            weights = [sum(1 - a.distance(b) for b in sources if b is not a) for a in sources]
            return MassFunction.average(sources, weights).combine(times=len(sources))
        """,
    )
    found = masses(mcs, "five-sensors", "--plugin", "mine.py")
    assert float(found["mine", 5, "A"]) == pytest.approx(0.9851, abs=5e-5)
    supports = np.random.default_rng(0).dirichlet(np.ones(3), (4, 9))
    assert_allclose(fuse(supports, "mine").scores, fuse(supports, "deng").scores, atol=1e-7)


def test_a_models_masses_on_a_row_are_those_that_it_predicts_by(mcs):
    spec = write("s.yaml", "{member: [evidential-knn, gaussian-bpa], fusion: murphy}")
    mcs("fit", "iris", "--spec", spec, "--out", "m.mcs")
    data = ("m.mcs", ROOT / "datasets/iris.csv")
    shown = json.loads(mcs("combine", *data, "--row", 71, "--format", "json").out)
    scores = table(mcs("predict", *data).out).iloc[70, 2:].to_dict()
    assert shown["combinations"][0]["measures"]["pignistic"] == pytest.approx(scores, abs=1e-6)
    assert len(shown["sources"]) == 2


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


def test_evidential_knn_combines_its_neighbours_by_dempsters_rule():
    x, y = np.array([[0.0], [1], [3], [5]]), [0, 0, 1, 1]
    gammas = 0.5 / np.array([0.25, 0.25, 1, 1])  # one over the mean squared distance in the class
    supports = 0.95 * np.exp(-gammas * (x[:, 0] - 1.8) ** 2)
    first, *others = (
        MassFunction({"AB"[k]: s, "*": 1 - s}, "AB") for k, s in zip(y, supports, strict=True)
    )
    found = EvidentialKNNClassifier(neighbours=4).fit(x, y).predict_proba([[1.8]])
    assert_allclose(found[0], [*first.combine(*others).pignistic().values()], atol=1e-4)
