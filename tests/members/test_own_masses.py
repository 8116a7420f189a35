"""Members and rules of a user's own that return a `MassFunction`."""

import numpy as np
import pytest
from helpers import blobs, table, write, write_rows
from numpy.testing import assert_allclose
from small_samples import features_of, sample_of

from mcs_cli import Ensemble, InputError, MassFunction, Member, Rule, fuse
from mcs_cli.members.model import fit_model, predict_model
from mcs_cli.registry.components import component_of_kind

PLUG_IN = """
from mcs_cli import MassFunction, member, rule

@member("fixed")
def fixed(features, first: bool = True):
    if first:
        return MassFunction({"a": 0.6, "*": 0.4})
    return MassFunction({(1, 2): [0.5] * len(features), "*": 0.5})

@rule("squared")
def squared(sources):
    mean = MassFunction.average(sources)
    total = sum(mass**2 for _, mass in mean.items())
    return MassFunction({focal: mass**2 / total for focal, mass in mean.items()})
"""


def mixed(features, share: float = 0.4):
    return MassFunction({1: np.full(len(features), share), "2": 0.5 - share, "*": 0.5})


class Mixed(Member):
    share: float = 0.4

    def fit(self, sample):
        return {}

    def predict_proba(self, state, features):
        return mixed(features, self.share)


def output_without_class_2(member):
    """The member's output for one row, where the sample has the classes 1 and 3 of 1, 2 and 3."""
    names = ["1", "2", "3"]
    sample = sample_of(np.arange(20), [0, 2] * 10, names=names)
    choice = component_of_kind("member", member)
    return predict_model(choice, fit_model(choice, sample), features_of([0]), 3, names)


@pytest.mark.parametrize("member", [mixed, Mixed, {"name": mixed, "tune": {"share": [0.4, 0.3]}}])
def test_positions_count_the_samples_classes_but_names_and_the_frame_are_the_datas(member):
    output = output_without_class_2(member)
    assert output.sets == (0b100, 0b010, 0b111)
    assert_allclose(output.values, [[0.4, 0.1, 0.5]])


def test_simple_functions_that_each_name_one_class_share_the_whole_frame():
    def simple(features):
        return MassFunction({0: [0.5], "*": 0.5}).combine(MassFunction({1: 0.5, "*": 0.5}))

    assert_allclose(output_without_class_2(simple).plausibility(), [[2 / 3, 1 / 3, 2 / 3]])


def test_a_member_in_total_conflict_says_nothing():
    def torn(features):
        return MassFunction({0: [1]}).combine(MassFunction({1: [1]}))

    assert_allclose(output_without_class_2(torn).plausibility(), [[1, 1, 1]])


def unnormalised():
    return MassFunction({0: 1}).combine(MassFunction({1: 0.5, "*": 0.5}), rule="conjunctive")


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (lambda: MassFunction({0: [1, 1]}), "it returned masses for 2 rows, and was given 1"),
        (lambda: MassFunction({0: [0.7]}), "masses must sum to 1, not 0.7"),
        (unnormalised, "masses must sum to 1, not 0.5"),
        (lambda: MassFunction({"4": [1]}), "unknown class '4'"),
        (lambda: MassFunction({"4": 1}), "unknown class '4'"),
    ],
)
def test_an_error_about_masses_names_the_member(result, message):
    def faulty(features):
        return result()

    with pytest.raises(InputError, match=f"faulty: {message}"):
        output_without_class_2(faulty)


def test_a_rules_classes_are_matched_by_name_whatever_the_order_of_its_frame():
    def backwards(sources):
        return MassFunction({"c": [0.75] * len(sources[0]["a"]), "a": 0.25}, frame="ca")

    x, y = blobs([5, 5, 5])
    model = Ensemble("naive-bayes", "single", fusion=backwards).fit(x, np.array(list("abc"))[y])
    assert_allclose(model.predict_proba(x[:2]), [[0.25, 0, 0.75]] * 2)


def test_a_rule_that_is_a_class_may_return_masses_and_is_named_in_their_errors():
    class Doubting(Rule):
        doubt: float = 0.6

        def predict_proba(self, state, outputs, rng):
            return MassFunction({0: 0.4, "*": self.doubt})

    x, y = blobs([5, 5, 5])
    model = Ensemble("naive-bayes", "single", fusion=Doubting).fit(x, y)
    assert_allclose(model.predict_proba(x[:1]), [[0.6, 0.2, 0.2]])
    with pytest.raises(InputError, match=r"Doubting: masses must sum to 1, not 0\.9"):
        fuse(np.full((2, 1, 2), 0.5), {"name": Doubting, "doubt": 0.5})


def test_members_with_different_sets_reach_the_rules_as_masses_from_a_saved_model(mcs):
    x, y = blobs([10, 10, 10])
    write_rows("rows.csv", x, np.array(list("abc"))[y])
    write("own.py", PLUG_IN)
    write(
        "own.yaml", "member: [fixed, {name: fixed, first: false}]\nmethods: {D: {fusion: dempster}}"
    )
    mcs("fit", "rows.csv", "--spec", "own.yaml", "--plugin", "own.py", "--out", "own.mcs")
    rules = ["--rule", "dempster", "--rule", "squared", "--plugin", "own.py"]
    shown = mcs("combine", "own.mcs", "rows.csv", "--row", "1", "--format", "csv", *rules)
    masses = table(shown.out).set_index(["rule", "set"])["mass"]
    assert masses["dempster", "a"] == pytest.approx(0.3 / 0.7)
    assert masses["dempster", "b|c"] == pytest.approx(0.2 / 0.7)
    assert masses["squared", "*"] == pytest.approx(0.45**2 / (0.3**2 + 0.25**2 + 0.45**2))
