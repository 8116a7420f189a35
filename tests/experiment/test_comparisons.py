"""The specs that `mcs compare` makes: what is varied, and where all else comes from."""

from pathlib import Path

import pytest

from mcs_cli import InputError, rule
from mcs_cli.experiment.comparisons import rule_names, vary_one_stage
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.registry.catalog import CATALOG

NO_CHOICES = {"member": [], "pool": [], "select": [], "fusion": []}
TWO_RULES = ["min", "max"]


def compared(what, spec=None, **choices):
    file = None if spec is None else SpecFile(Path("s.yaml"), spec)
    return vary_one_stage(what, file, NO_CHOICES | choices).data


def held(data):
    return data["member"], data["pool"], data["fusion"]


def test_a_comparison_keeps_the_design_and_the_stages_but_no_distillation_or_tables():
    spec = {"dataset": "iris", "seed": 3, "member": "knn", "distil": "bp", "correct": "som"}
    assert compared("rules", spec | {"tables": [{}]}, fusion=TWO_RULES) == {
        "title": "Fusion rules",
        "dataset": "iris",
        "seed": 3,
        "member": "knn",
        "pool": None,
        "correct": "som",
        "fusion": None,
        "ranked": True,
        "methods": {"min": {"fusion": "min"}, "max": {"fusion": "max"}},
        "baseline": "min",
    }


def test_without_a_spec_or_choices_everything_of_the_kind_is_compared_on_the_bundled_spec():
    data = compared("pools")
    assert list(data["methods"]) == [name for name in CATALOG["pool"] if name != "views"]
    assert (*held(data), len(data["dataset"])) == ("c45", None, "mean", 12)


def test_the_baseline_is_the_subjects_own_if_that_is_compared():
    assert compared("pools", pool=["bagging", "single"])["baseline"] == "single"
    data = compared("selectors", select=["top"])
    assert data["methods"] == {"all members": {"select": None}, "top": {"select": "top"}}
    assert data["baseline"] == "all members"


def test_stages_come_from_the_top_level_or_else_the_first_method_or_else_the_bundled_spec():
    def stages(spec):
        return held(compared("selectors", spec, select=["top"]))

    methods = {"A": {"member": "knn", "fusion": TWO_RULES}, "B": {"member": "bp"}}
    assert stages({"member": "svm", "methods": methods}) == ("svm", None, "mean")
    assert stages({"pool": "restarts", "methods": methods}) == ("knn", "restarts", "min")
    assert stages({"methods": {"A": None}}) == ("c45", {"name": "bagging", "size": 50}, "mean")
    assert stages({"pool": "restarts"}) == ("c45", "restarts", "mean")
    assert len(compared("selectors", {}, select=["top"])["dataset"]) == 12


def test_new_members_drop_the_specs_pool_unless_members_are_what_is_compared():
    spec = {"member": "bp", "pool": "restarts"}
    assert held(compared("rules", spec, member=["knn"], fusion=TWO_RULES)) == ("knn", None, None)
    both = compared("selectors", spec, member=["knn", "c45"], select=["top"], fusion=["vote"])
    assert held(both) == (["knn", "c45"], None, "vote")
    assert held(compared("members", spec, member=["knn", "c45"])) == ("bp", "restarts", "mean")
    assert compared("members", {"member": "bp"}, member=["knn"])["pool"] == "bagging"


def test_rules_get_a_pool_to_fuse_unless_a_lone_member_is_asked_for():
    def stages(members, specs_pool, **choices):
        data = compared(
            "rules", {"member": members, "pool": specs_pool}, fusion=TWO_RULES, **choices
        )
        return data["member"], data["pool"]

    assert stages(["knn"], "single") == ("knn", None)
    assert stages(["knn"], "restarts") == (["knn"], "restarts")
    assert stages(["knn", "c45"], "single") == (["knn", "c45"], "single")
    assert stages(["knn"], None, pool=["single"]) == (["knn"], "single")


def test_a_held_stage_other_than_the_members_takes_one_choice():
    with pytest.raises(InputError, match="comparing pools takes one choice of `fusion`"):
        compared("pools", fusion=TWO_RULES)


def test_a_family_of_rules_comes_with_the_references_and_the_users_own():
    rule("mine")(lambda supports: supports[0])
    names = rule_names(("fixed",))
    assert {"vote", "single-best", "oracle", "mine"} <= set(names)
    assert "dempster" in set(rule_names()) - set(names)
