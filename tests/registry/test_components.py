"""From a choice in a spec, or a Python object, to a component with checked options."""

import pickle
import re
from typing import AnyStr, Generic

import pytest
from sklearn.naive_bayes import GaussianNB

import mcs_cli
from mcs_cli import InputError, KNNClassifier, Pool
from mcs_cli.pools.independent import Bagging
from mcs_cli.registry import plugins
from mcs_cli.registry.catalog import CATALOG
from mcs_cli.registry.components import (
    ComponentBase,
    component,
    component_of_kind,
    names_needing_no_options,
    short_text,
)

KNN_DEFAULTS = {"neighbours": 5, "weighted": False, "scale": "standard", "max_rows": None}


def knn(**options):
    return component_of_kind("member", {"name": "knn", **options})


def refusal(kind, choice):
    with pytest.raises(InputError) as caught:
        component_of_kind(kind, choice)
    return caught.value


def jitter(points, scale: float = 1.0): ...


def hits(truth, predictions): ...


def test_a_subclass_takes_its_options_by_keyword_and_is_equal_only_to_itself():
    class Mine(ComponentBase):
        size: int = 3

    assert Mine(size=4).size == 4
    assert Mine() != Mine()
    with pytest.raises(TypeError):
        Mine(4)


def test_a_subclass_may_also_be_generic():
    class Mine(ComponentBase, Generic[AnyStr]): ...

    assert Mine.__parameters__ == (AnyStr,)


def test_a_subclass_keeps_its_own_init():
    class Mine(ComponentBase):
        def __init__(self, half):
            self.size = 2 * half

    assert Mine(4).size == 8


def test_a_name_a_mapping_a_class_and_an_instance_give_the_same_options():
    defaults = {"size": 25, "rows": 1.0}
    for choice in ("bagging", {"name": "bagging"}, Bagging, Bagging()):
        assert component(Pool, choice).options == defaults
    for choice in ({"name": "bagging", "size": 3}, Bagging(size=3), {"name": Bagging, "size": 3}):
        chosen = component(Pool, choice)
        assert chosen.options == {"size": 3, "rows": 1.0}
        assert (type(chosen.built), chosen.built.size) == (Bagging, 3)
    assert component(Pool, chosen) is chosen
    assert component_of_kind("member", KNNClassifier(neighbours=2)) == knn(neighbours=2)


def test_components_are_compared_and_shown_without_their_code():
    first = component_of_kind("rule", lambda supports: supports[0])
    second = component_of_kind("rule", lambda supports: supports[1])
    assert first == second
    assert "function" not in repr(first)


def test_code_has_its_registered_name_or_else_its_dotted_one():
    assert component_of_kind("metric", hits).name == f"{__name__}.hits"
    mcs_cli.metric("mine")(hits)
    assert component_of_kind("metric", hits).name == "mine"


def test_another_librarys_estimator_brings_its_parameters_and_its_class_none():
    name = "sklearn.naive_bayes.GaussianNB"
    chosen = component_of_kind("member", GaussianNB(var_smoothing=0.5))
    assert chosen.describe() == {"name": name, "priors": None, "var_smoothing": 0.5}
    assert chosen.is_outside
    assert not chosen.built_in
    assert type(chosen.built).__name__ == "Outside"
    for choice in (GaussianNB, name):
        assert component_of_kind("member", choice).describe() == {"name": name}
    assert not knn().is_outside
    assert not component_of_kind("metric", hits).is_outside


def test_an_estimator_within_another_is_one_option():
    from sklearn.ensemble import BaggingClassifier

    options = component_of_kind("member", BaggingClassifier(GaussianNB())).options
    assert "estimator" in options
    assert "estimator__priors" not in options


def test_a_classifier_needs_no_get_params():
    class Bare:
        def fit(self, x, y): ...

    assert component_of_kind("member", Bare()).options == {}


def test_a_decision_may_be_named_by_its_option():
    assert component_of_kind("decide", {"coverage": 0.9}).name == "coverage"
    assert component_of_kind("decide", {"coverage": 0.9, "maximise": "f1"}).name == "maximise"


def test_what_is_no_component_of_the_kind_is_refused():
    no_pool = "a pool is a name or {name: ..., option: ...}, such as 'single'"
    for choice in (3, {"bagging": 3}, GaussianNB(), knn().built):
        assert str(refusal("pool", choice)) == no_pool
    assert str(refusal("member", 3)).startswith("a member is a name or")
    error = refusal("pool", "baging")
    assert str(error) == "unknown pool 'baging'; did you mean 'bagging'?"
    assert error.where == ("name",)
    assert str(refusal("pool", "sklearn.svm.SVC")).startswith("unknown pool")
    assert str(refusal("member", "kmn")).startswith("unknown member")
    assert "unknown option" in str(refusal("pool", {"name": "bagging", "when": {}}))
    assert "unknown option" in str(refusal("protocol", {"name": "kfold", "tune": {}}))


def test_installed_plug_ins_are_loaded_for_a_missing_name_and_for_a_list_of_names(monkeypatch):
    def load_entry_points():
        CATALOG["metric"]["installed"] = hits
        CATALOG["metric"]["demanding"] = lambda truth, needed, optional=1: 0

    monkeypatch.setattr(plugins, "load_entry_points", load_entry_points)
    component_of_kind("metric", {"name": "f1"})
    assert "installed" not in CATALOG["metric"]
    assert component_of_kind("metric", "installed").target is hits

    del CATALOG["metric"]["installed"]
    assert names_needing_no_options("metric")[-2:] == ["model-size", "installed"]
    assert "bagging" in names_needing_no_options("pool")


def test_a_plug_in_that_took_a_built_in_name_is_not_built_in():
    built_in_entry = CATALOG["metric"]["f1"]
    assert component_of_kind("metric", "f1").built_in
    mcs_cli.metric("f1")(hits)
    chosen = component_of_kind("metric", "f1")
    assert chosen.target is hits
    CATALOG["metric"]["f1"] = built_in_entry  # as in a worker
    assert not chosen.built_in


def test_a_description_has_every_option_the_grid_and_the_ranges():
    assert knn().describe() == {"name": "knn", **KNN_DEFAULTS}
    extras = {"tune": {"neighbours": [1, 3]}, "when": {"rows": [5, None]}}
    assert knn(**extras).describe() == {"name": "knn", **KNN_DEFAULTS, **extras}
    assert knn().identity() == knn().describe()


def test_a_label_has_the_options_that_differ_from_their_defaults():
    assert knn(neighbours=5).label() == "knn"
    changed = knn(neighbours=3, weighted=True)
    assert changed.label() == "knn (neighbours=3, weighted=true)"
    assert changed.label("neighbours") == "knn (weighted=true)"
    assert knn(tune={"neighbours": [1]}).label() == "knn (tuned)"
    assert knn().with_options(unchecked=1).non_default_options() == {"unchecked": 1}
    values = [{"name": "pso", "steps": 3}, {"a": 1}, GaussianNB(), False, None, "name"]
    texts = ["pso", "{'a': 1}", "GaussianNB", "false", "None", "name"]
    assert [short_text(value) for value in values] == texts


def test_ranges_include_both_ends_and_may_be_open():
    closed = knn(when={"rows": [10, 20]})
    applies = [closed.applies_to({"rows": rows}) for rows in (9, 10, 20, 21)]
    assert applies == [False, True, True, False]
    half_open = knn(when={"rows": [10, None], "classes": [None, 3]})
    assert half_open.applies_to({"rows": 10**9, "classes": 3})
    assert not half_open.applies_to({"rows": 10, "classes": 4})
    assert not knn(when={"text": [0, 0]}).applies_to({"text": 1})
    assert knn().applies_to({"rows": 1})


def test_bad_ranges_are_refused():
    bad_ends = [5, [1], [1, 2, 3], (1, 2), [1, "many"]]
    bad_ranges = [{"rows": ends} for ends in bad_ends]
    for when in [*bad_ranges, "rows", {"rows": [1, 2], "width": [1, 2]}]:
        error = refusal("member", {"name": "knn", "when": when})
        assert str(error).startswith("`when` takes ranges of rows, classes, columns and text")
        assert error.where == ("when",)


def test_a_grid_has_every_combination_and_a_point_makes_a_plain_member():
    tuned = knn(tune={"neighbours": [1, 3], "weighted": [True, False], "by": "f1"})
    points = [(point.pop("neighbours"), point) for point in tuned.grid_points()]
    assert points == [
        (1, {"weighted": True}),
        (1, {"weighted": False}),
        (3, {"weighted": True}),
        (3, {"weighted": False}),
    ]
    assert type(tuned.built).__name__ == "Tuned"
    assert tuned.with_checked_options({"neighbours": 3}) == knn(neighbours=3)
    assert knn().grid_points() == [{}]


def test_a_grid_keeps_its_values_as_they_were_written():
    tuned = component_of_kind("member", {"name": "bp", "tune": {"init": ["pso"]}})
    assert tuned.grid == {"init": ["pso"]}


def test_bad_grids_are_refused():
    no_lists = "`tune` needs a list of values for each option"
    cases = [
        ([1, 3], no_lists),
        ({"by": "f1"}, no_lists),
        ({"neighbours": 3}, no_lists),
        ({"neighbours": [1], "weighted": []}, no_lists),
        ({"neighbours": [1], "by": "luck"}, "unknown metric 'luck'"),
        ({"neighbours": [1, 0]}, "neighbours of knn should be"),
        ({"neighbours": [1] * 91, "max_rows": [9] * 11}, "1,001 points .* limit of 1,000"),
    ]
    for grid, message in cases:
        error = refusal("member", {"name": "knn", "tune": grid})
        assert re.match(message, str(error))
        assert error.where[0] == "tune"


def test_the_description_of_a_users_search_carries_its_code():
    description = component_of_kind("search", {"name": jitter, "scale": 2.0}).describe()
    again = component_of_kind("search", pickle.loads(pickle.dumps(description)))
    assert (again.target, again.options["scale"]) == (jitter, 2.0)
    assert type(component_of_kind("search", "pso").describe()) is dict
    assert type(component_of_kind("metric", hits).describe()) is dict


def test_a_member_that_runs_a_users_search_is_not_built_in_and_has_no_identity():
    for options in ({"init": jitter}, {"tune": {"init": ["pso", jitter]}}):
        member = component_of_kind("member", {"name": "bp", **options})
        assert [search.target for search in member.users_searches] == [jitter]
        assert not member.built_in
        assert member.identity() is None


def test_the_identity_covers_the_code_of_an_estimator_a_search_and_a_metric(monkeypatch):
    monkeypatch.setattr("mcs_cli.registry.identity.with_digests", lambda description: description)
    mcs_cli.metric("mine")(hits)

    def code_of(kind, choice):
        return component_of_kind(kind, choice).identity().get("$code")

    assert code_of("member", GaussianNB) == [GaussianNB]
    assert code_of("member", {"name": "bp", "init": jitter})[1:] == [jitter]
    assert code_of("decide", {"maximise": "mine"}) == [hits]
    assert code_of("member", {"name": "knn", "tune": {"neighbours": [1], "by": "mine"}}) == [hits]
    assert code_of("decide", {"maximise": "f1"}) is None
