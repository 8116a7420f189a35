"""What `mcs combine` works out, against sums done by hand."""

import math

import pytest
from helpers import write

from mcs_cli import rule
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.core.errors import InputError
from mcs_cli.data.source import Format
from mcs_cli.registry.components import component
from mcs_cli.report.worked_example import Combination, belief_rules, read_sources, work_out_example

# Their conjunction gives 0.3 to each of a and the empty set, and 0.2 to each of b and *.
TWO = "source,a,b,*\nS1,0.6,0,0.4\nS2,0,0.5,0.5\n"
THREE = TWO + "S3,0,0,1\n"
OPPOSED = "source,a,b\nS1,1,0\nS2,0,1\n"


def worked_out(masses, *rules, reliabilities=(), steps=False):
    sources = read_sources(write("m.csv", masses), Format())
    choices = [component(Rule, choice) for choice in rules]
    return work_out_example(sources, choices, reliabilities, steps)


def test_a_name_is_a_file_or_else_a_bundled_example():
    bundled = read_sources("zadeh", Format())
    assert (bundled.title, bundled.names, bundled.frame) == ("zadeh", ["m1", "m2"], ["A", "B", "C"])
    assert read_sources(write("zadeh", TWO), Format()).frame == ["a", "b"]


def test_an_example_has_the_masses_their_measures_and_the_sources():
    example = worked_out(TWO, "dempster")
    (combination,) = example.combinations
    assert (combination.rule, combination.sources, combination.why) == ("dempster", 2, None)
    assert combination.conflict == pytest.approx(0.3)
    assert combination.masses == pytest.approx({"a": 3 / 7, "b": 2 / 7, "*": 2 / 7})
    assert combination.measures == {
        "belief": pytest.approx({"a": 3 / 7, "b": 2 / 7}),
        "plausibility": pytest.approx({"a": 5 / 7, "b": 4 / 7}),
        "pignistic": pytest.approx({"a": 4 / 7, "b": 3 / 7}),
    }
    assert example.sources == {"S1": {"a": 0.6, "*": 0.4}, "S2": {"b": 0.5, "*": 0.5}}
    # The difference is (0.6, -0.5, -0.1), and each class shares half of *.
    distance = math.sqrt((0.36 + 0.25 + 0.01 - 0.06 + 0.05) / 2)
    assert example.distances[0] == pytest.approx([0, distance])
    assert example.entropies[1] == pytest.approx(0.5 * math.log2(2) + 0.5 * math.log2(6))
    assert (example.weights, example.notes) == ({}, [])


def test_only_a_rule_that_keeps_the_conflict_gives_mass_to_the_empty_set():
    (kept,) = worked_out(TWO, "conjunctive").combinations
    assert kept.masses == pytest.approx({"a": 0.3, "b": 0.2, "*": 0.2, "∅": 0.3})
    assert kept.measures["pignistic"] == pytest.approx({"a": 4 / 7, "b": 3 / 7})
    (agreeing,) = worked_out("source,a,b\nS1,1,0\nS2,1,0\n", "conjunctive").combinations
    assert agreeing.masses == {"a": 1}
    assert agreeing.measures["pignistic"] == {"a": 1, "b": 0}


def test_total_conflict_leaves_dempsters_rule_and_the_pignistic_probability_undefined():
    dempster, conjunctive = worked_out(OPPOSED, "dempster", "conjunctive").combinations
    assert dempster.why == "undefined: the sources are in total conflict"
    assert conjunctive.masses == {"∅": 1}
    assert list(conjunctive.measures) == ["belief", "plausibility"]


def test_steps_combine_the_first_two_sources_and_then_one_more_each():
    def source_counts(masses, steps):
        return [step.sources for step in worked_out(masses, "dempster", steps=steps).combinations]

    assert source_counts(THREE, steps=False) == [3]
    assert source_counts(THREE, steps=True) == [2, 3]
    assert source_counts("source,a,b\nS1,1,0\n", steps=True) == [1]


def test_a_rules_own_reliabilities_are_cut_to_the_sources_of_each_step():
    discounting = {"name": "dempster", "discount": [0.5, 0.0, 1.0]}
    for step in worked_out(THREE, discounting, steps=True).combinations:
        assert step.masses == pytest.approx({"a": 0.3, "*": 0.7})


def test_sources_are_discounted_by_one_reliability_or_by_one_each():
    def masses_of_all_classes(reliabilities):
        sources = worked_out(THREE, reliabilities=reliabilities).sources
        return [masses["*"] for masses in sources.values()]

    assert masses_of_all_classes([0.5]) == pytest.approx([0.7, 0.75, 1])
    assert masses_of_all_classes([0.5, 1, 1]) == pytest.approx([0.7, 0.5, 1])
    with pytest.raises(InputError, match="for all sources, or one for each of the 3"):
        masses_of_all_classes([0.5, 1])


def test_weights_are_shown_for_rules_that_average_the_sources_as_they_are():
    example = worked_out(TWO, "dempster", "murphy", {"name": "deng", "discount": [0.5, 1.0]})
    assert example.weights == {"murphy": [0.5, 0.5]}


def test_a_repeated_name_of_a_source_gets_its_position():
    example = worked_out("source,a,b\nS,1,0\nT,1,0\nS,0,1\n")
    assert list(example.sources) == ["S (1)", "T", "S (3)"]


def test_the_default_rules_read_masses_or_are_the_users_and_one_may_fail_alone():
    @rule("broken")
    def broken(supports):
        raise RuntimeError("it broke")

    names = {choice.name for choice in belief_rules()}
    assert {"dempster", "broken"} <= names
    assert "vote" not in names
    failed, dempster = worked_out(TWO, "broken", "dempster").combinations
    assert (failed.failed, dempster.failed) == (True, False)
    assert "it broke" in failed.why
    assert not Combination("bold", 2, 0, why="cannot apply: too many classes").failed


def test_rules_that_must_alter_the_sources_say_so():
    one_is_dogmatic = TWO + "S3,1,0,0\n"
    assert worked_out(TWO, "cautious").notes == []
    assert len(worked_out(OPPOSED, "cautious").notes) == 1
    assert worked_out(one_is_dogmatic, "dempster").notes == []
    assert worked_out(one_is_dogmatic, "cautious", "lns").notes == [
        "For cautious and lns, a source with no mass on * is first discounted by `ignorance`."
    ]
    assert worked_out(TWO, "dempster", "bold").notes == [
        "For bold, each source first gives `ignorance` to the empty set, and the result is "
        "normalised."
    ]
