"""What each member and search declares: its defaults, its limits and its needs."""

import pytest

from mcs_cli.core.errors import InputError
from mcs_cli.registry.catalog import CATALOG
from mcs_cli.registry.components import component_of_kind

NET = {"hidden": "root", "decay": 1, "max_iter": 100, "init": None}
LSSVM = {"C": 10, "gamma": None, "centres": 600, "max_rows": 20_000}
BUDGET = {"population": 40, "steps": 50}
DEFAULTS = {
    "bp": NET | {"max_rows": None},
    "evidential-net": NET | {"neighbours": 5, "mixed_sets": 32},
    "dirichlet-net": NET | {"hidden": 32, "decay": 3, "kl": 0.01},
    "prototype-net": {"prototypes": 5, "max_iter": 60},
    "logistic": {"decay": 1, "max_iter": 200},
    "perceptron": {"max_iter": 10},
    "naive-bayes": {"smoothing": 1e-6},
    "knn": {"neighbours": 5, "weighted": False, "scale": "standard", "max_rows": None},
    "evidential-knn": {"neighbours": 5, "alpha": 0.95},
    "svm": {"kernel": "rbf", "C": 1, "gamma": None, "scale": "standard", "max_rows": None},
    "lssvm": LSSVM,
    "adaboost-lssvm": LSSVM | {"rounds": 10},
    "c45": {"min_leaf": 2, "confidence": 0.25, "prune": True},
    "tree": {"criterion": "gini", "max_depth": None, "min_samples_leaf": 1},
    "forest": {
        "trees": 100,
        "extra": False,
        "min_leaf": 1,
        "max_rows": None,
        "features": None,
        "min_distinct": 1,
    },
    "boosting": {
        "rounds": 1000,
        "rate": 0.06,
        "leaves": 31,
        "min_leaf": 20,
        "rows": 0.8,
        "features": 0.6,
        "extra": False,
        "max_rows": None,
        "min_distinct": 1,
        "bins": 255,
    },
    "text": {"decay": 0.1},
}
SEARCH_DEFAULTS = {
    "pso": BUDGET,
    "ga": BUDGET | {"mutation": 0.05},
    "ma": BUDGET | {"damping": True},
    "ima": BUDGET | {"damping": True, "inertia": "position"},
}


def built(name, **options):
    return component_of_kind("member", {"name": name, **options}).built


def members_that(predicate):
    return {name for name in CATALOG["member"] if predicate(built(name))}


def test_the_defaults_are_the_documented_ones():
    assert {name: component_of_kind("member", name).options for name in DEFAULTS} == DEFAULTS
    for name, defaults in SEARCH_DEFAULTS.items():
        assert component_of_kind("search", name).options == defaults


@pytest.mark.parametrize(
    ("kind", "name", "option", "allowed", "refused"),
    [
        ("member", "forest", "trees", [1, 10_000], [0, 10_001]),
        ("member", "boosting", "leaves", [2, 4096], [1, 4097]),
        ("member", "prototype-net", "prototypes", [1, 150], [0, 151]),
        ("search", "pso", "population", [4, 6, 100_000], [2, 5, 100_002]),
    ],
)
def test_an_option_is_allowed_up_to_its_limits(kind, name, option, allowed, refused):
    for value in allowed:
        assert component_of_kind(kind, {"name": name, option: value}).options[option] == value
    for value in refused:
        with pytest.raises(InputError, match=option):
            component_of_kind(kind, {"name": name, option: value})


def test_a_search_among_the_options_is_written_out_in_full():
    assert built("bp", init={"name": "pso", "steps": 3}).init == BUDGET | {
        "name": "pso",
        "steps": 3,
    }
    assert built("bp", init=None).init is None


def test_which_members_keep_training_rows_or_want_raw_columns():
    keeping_rows = {"knn", "evidential-knn", "svm", "lssvm", "adaboost-lssvm"}
    assert members_that(lambda member: member.keeps_rows) == keeping_rows
    assert not built("svm", kernel="linear").keeps_rows
    assert members_that(lambda member: member.wants_raw) == set()


def test_which_members_take_any_number_of_categories():
    unlimited = {"naive-bayes", "pso-naive-bayes", "gaussian-bpa", "c45", "text"}
    assert members_that(lambda member: member.most_levels is None) == unlimited
    assert built("boosting", extra=True).most_levels is None


def test_which_members_are_slow_on_many_rows():
    quadratic = {"knn", "evidential-knn", "evidential-net", "svm"}
    assert members_that(lambda member: member.is_quadratic(10**6, 50)) == quadratic


@pytest.mark.parametrize(
    ("name", "most_rows"), [("svm", 15_000), ("knn", 50_000), ("sklearn.svm.SVC", 10_000)]
)
def test_the_rows_above_which_a_member_is_slow(name, most_rows):
    assert not built(name).is_quadratic(most_rows, 50)
    assert built(name).is_quadratic(most_rows + 1, 50)


@pytest.mark.parametrize("name", ["svm", "knn"])
def test_a_member_is_only_as_slow_as_the_rows_that_it_uses(name):
    assert not built(name, max_rows=1000).is_quadratic(10**6, 50)
    assert not built(name, max_rows=10**6).is_quadratic(1000, 50)


@pytest.mark.parametrize(
    ("name", "most_classes", "message"),
    [
        ("svm", 100, "101 classes for an svm is over the limit of 100; use lssvm"),
        ("boosting", 100, "101 classes for boosting is over the limit of 100; use forest or bp"),
        ("gaussian-bpa", 12, "13 classes for gaussian-bpa is over the limit of 12; use another"),
    ],
)
def test_too_many_classes_are_refused(name, most_classes, message):
    built(name).check(4, most_classes)
    with pytest.raises(InputError, match=message):
        built(name).check(4, most_classes + 1)
