"""What a spec's keys stand for: its methods and their titles, its protocols and its pools."""

import pytest
from small_plans import experiment_of

from mcs_cli import InputError
from mcs_cli.core import limits


def refusal(**keys):
    """The message of a spec's error, and the keys that lead to it."""
    with pytest.raises(InputError) as raised:
        experiment_of(**keys)
    return str(raised.value), raised.value.where


def test_the_defaults_are_seed_0_accuracy_and_5x2cv():
    experiment = experiment_of()
    assert (experiment.spec.seed, experiment.spec.metrics) == (0, ["accuracy"])
    assert [part.name for part in experiment.parts] == [
        "naive-bayes",
        "single",
        "mean",
        "accuracy",
        "5x2cv",
    ]


@pytest.mark.parametrize(
    ("keys", "titles"),
    [
        ({"member": ["knn", "sklearn.svm.SVC"]}, ["knn+SVC"]),
        ({"fusion": "vote"}, ["vote"]),
        ({"methods": {"A": {"fusion": ["vote"]}}}, ["A"]),
        ({"methods": {"A": {"fusion": ["vote", "min"]}, "B": None}}, ["A vote", "A min", "B"]),
        (
            {"sweep": {"fusion": ["vote", "min"]}},
            ["naive-bayes (fusion=vote)", "naive-bayes (fusion=min)"],
        ),
    ],
)
def test_a_method_is_titled_by_its_name_or_else_its_rule_or_else_its_members(keys, titles):
    assert list(experiment_of(**keys).variants) == titles


def test_a_sweep_sets_a_whole_stage_or_an_option_of_every_member():
    sweep = {"member.hidden": [3], "select": ["top"]}
    (variant,) = experiment_of(
        member=["bp", "bp"], methods={"A": {"sweep": sweep}}
    ).variants.values()
    assert [member.options["hidden"] for member in variant.method.members] == [3, 3]
    assert variant.method.combiner.steps["select"].name == "top"
    assert (variant.sweep, variant.values) == ("A", {"member.hidden": 3, "select": "top"})
    assert variant.condition == {}


def test_a_sweep_keeps_code_that_is_not_registered():
    def first(supports, power=1):
        return supports[0] ** power

    (variant,) = experiment_of(fusion=first, sweep={"fusion.power": [2]}).variants.values()
    rule = variant.method.combiner.steps["fusion"]
    assert (rule.target, rule.options["power"]) == (first, 2)


@pytest.mark.parametrize("key", ["label_noise", "protocol.label_noise"])
def test_a_sweep_may_set_the_label_noise(key):
    variants = experiment_of(sweep={"pool": ["single"], key: [0, 0.2]}).variants
    assert [variant.condition["label_noise"] for variant in variants.values()] == [0, 0.2]


@pytest.mark.parametrize(
    ("keys", "message", "where"),
    [
        ({"sweep": {"label_noise": [1]}}, "label_noise of 5x2cv should be less than 1", ("sweep",)),
        ({"sweep": {"select.keep": [1]}}, "unknown stage in a sweep: 'select'", ("sweep",)),
        ({"sweep": {"seed": [1]}}, "unknown stage in a sweep: 'seed'", ("sweep",)),
        ({"sweep": {"pool": []}}, "at least 1", ("sweep", "pool")),
        ({"metrics": []}, "at least 1", ("metrics",)),
        ({"fusion": []}, "`fusion` lists no rule", ("fusion",)),
        ({"fusion": ["min", "min"]}, "two methods are called 'min'", ()),
        ({"methods": {"A": {"pool": "x"}}}, "unknown pool", ("methods", "A", "pool", "name")),
        ({"methods": {"A": None}, "pool": "x"}, "unknown pool", ("pool", 0, "name")),
        ({"methods": {"A": None}, "pool": ["single"]}, "a pool is a name", ("pool", 0, "name")),
        ({"dataset": ["a.csv", "b.csv", "x/b.csv"]}, "two datasets are called 'b'", ("dataset",)),
        (
            {"dataset": {"path": "a.csv", "pool": "x"}},
            "unknown pool",
            ("dataset", 0, "pool", "name"),
        ),
    ],
)
def test_a_mistake_is_refused_at_its_place(keys, message, where):
    text, place = refusal(**keys)
    assert message in text
    assert place == where


def test_methods_are_counted_over_rules_sweeps_and_names(monkeypatch):
    monkeypatch.setattr(limits, "METHODS", 4)
    keys = {"fusion": ["min", "max"], "sweep": {"pool.size": [2, 3]}}
    assert len(experiment_of(**keys).variants) == 4
    text, _ = refusal(**keys | {"fusion": ["min", "max", "vote"]})
    assert text == "6 methods is over the limit of 4; sweep over fewer values"
    text, _ = refusal(**keys, methods={"A": None, "B": None})
    assert text == "5 methods is over the limit of 4; split the spec"


def test_a_datasets_own_protocol_comes_first_and_times_call_for_forward_unless_one_is_named():
    datasets = [
        "a.csv",
        {"path": "b.csv", "time": "day"},
        {"path": "c.csv", "time": "day", "protocol": "holdout", "pool": "bagging"},
    ]

    def protocols(**keys):
        experiment = experiment_of(dataset=datasets, **keys)
        assert [pool and pool.name for pool in experiment.pools] == [None, None, "bagging"]
        return [(protocol.name, protocol.built.repeats) for protocol in experiment.protocols]

    assert protocols() == [("5x2cv", 5), ("forward", 1), ("holdout", 10)]
    assert protocols(protocol="kfold", repeats=2) == [("kfold", 2), ("kfold", 2), ("holdout", 2)]


def test_a_5x2cv_test_needs_that_protocol_on_every_dataset():
    datasets = ["a.csv", {"path": "b.csv", "protocol": "kfold"}]
    assert experiment_of(test="5x2cv-f").spec.test == "5x2cv-f"
    assert experiment_of(dataset=datasets).variants
    refused = refusal(dataset=datasets, test="5x2cv-f")
    assert refused == ("the test 5x2cv-f needs the protocol 5x2cv", ("test",))


def test_a_figure_may_name_a_sweep():
    methods = {"A": {"pool": "bagging", "sweep": {"pool.size": [2, 3]}}, "B": None}
    figures = [{"kind": "sweep", "methods": ["A"]}]
    assert len(experiment_of(methods=methods, figures=figures).variants) == 3
