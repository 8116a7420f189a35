"""`mcs combine`: the literature's worked examples, typed masses, and a model's masses."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, flat, table, write
from numpy.testing import assert_allclose

from mcs_cli import InputError, MassFunction, fuse

FIVE_SENSORS = {
    "dempster": [0, 0.1422, 0.8578, 0],
    "murphy": [0.9620, 0.0210, 0.0138, 0.0032],
    "deng": [0.9851, 0.0017, 0.0096, 0.0035],
    "zhang": [0.9847, 0.0015, 0.0107, 0.0032],
    "yuan": [0.9891, 0.0002, 0.0066, 0.0041],
    "xiao": [0.9895, 0.0002, 0.0061, 0.0043],
}


def masses(mcs, *arguments):
    rows = table(mcs("combine", *arguments, "--format", "csv").out)
    assert rows.columns.tolist() == ["rule", "sources", "set", "mass"]
    return rows.set_index(["rule", "sources", "set"])["mass"].to_dict()


def test_the_five_sensor_table_and_its_steps(mcs):
    found = masses(mcs, "five-sensors", "--steps", "--out", "out")
    for rule, expected in FIVE_SENSORS.items():
        combined = [float(found[rule, 5, focal]) for focal in ("A", "B", "C", "A|C")]
        assert_allclose(combined, expected, atol=5e-5)
    assert float(found["dempster", 2, "B"]) == pytest.approx(0.261 / 0.291)
    assert Path("out/figures/steps.svg").exists()
    details = json.loads(mcs("combine", "five-sensors", "--details", "--format", "json").out)
    assert_allclose(details["entropies"], [1.5664, 0.4690, 1.8092, 1.8914, 1.7710], atol=5e-5)


@pytest.mark.parametrize("output_format", ["table", "markdown", "latex"])
def test_zadehs_example_in_every_format(mcs, output_format):
    assert "0.9999" in mcs("combine", "zadeh", "--details", "--format", output_format).out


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
    discounted = masses(mcs, "m.csv", "--rule", "dempster", "--discount", 0.5)
    assert discounted["dempster", 2, "A"] == pytest.approx(1 / 3)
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
