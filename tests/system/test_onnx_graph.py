"""An exported system gives the same answers, for each kind of column, member and step."""

import runpy
import sys
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
from helpers import pool_fit
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mcs_cli import InputError
from mcs_cli.core import limits
from mcs_cli.data.features import ClassList, LabelledRows
from mcs_cli.data.kinds import Column
from mcs_cli.data.schema import Schema
from mcs_cli.system.export import as_onnx, derived, graph
from mcs_cli.system.method import Method
from mcs_cli.system.model_file import SavedModel
from mcs_cli.system.system import System

ROWS = 80
CLASSES = ClassList(["a", "b", "c"], by_appearance=np.array([2, 0, 1]))
NUMBERS = Schema([Column("x"), Column("z")])
NET = {"name": "bp", "hidden": 3, "max_iter": 2}


def draw(columns, seed):
    """Random values for each column, a tenth of them missing. Dates lie on both sides of 1970."""
    rng = np.random.default_rng(seed)
    values = []
    for column in columns:
        if column.categories:
            drawn = rng.integers(len(column.categories), size=ROWS).astype(float)
        elif column.kind == "date":
            drawn = rng.integers(-200_000, 200_000, ROWS) / 4
        else:
            drawn = rng.normal(3, 2, ROWS)
        values.append(np.where(rng.random(ROWS) < 0.1, np.nan, drawn))
    return values


def fitted(schema=NUMBERS, values=None, **stages):
    features = schema.features(values or draw(schema.columns, seed=0))
    rows = LabelledRows(features, np.arange(ROWS) % 3, CLASSES)
    method = Method.of({"member": NET, "pool": "single", **stages})
    return System.fit(method, pool_fit(method, rows))


def with_random_weights(system, spread=0.6):
    """The system with a net in which every input counts."""
    weights = system.members[0]["models"][0]["state"]["weights"]
    weights[:] = np.random.default_rng(0).normal(0, spread, len(weights))
    return system


def exported_outputs(system, schema, values):
    """The exported graph's outputs by name. It must also pass ONNX's own checks."""
    content = as_onnx(SavedModel(system, schema, {}))
    onnx.checker.check_model(content)
    numbers = []
    categories = []
    for column, column_values in zip(schema.columns, values, strict=True):
        if column.categories:
            codes = np.nan_to_num(column_values, nan=-1).astype(int)
            categories.append(np.array([*column.categories, "unknown"], object)[codes])
        else:
            numbers.append(column_values)
    inputs = {"numbers": numbers, "categories": categories}
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(content, options)
    outputs = session.run(None, {key: np.array(one).T for key, one in inputs.items() if one})
    return dict(zip([output.name for output in session.get_outputs()], outputs, strict=True))


def assert_same_answers(system, schema=NUMBERS, values=None, values_as_read=None):
    values = values or draw(schema.columns, seed=1)
    decision = system.predict(schema.features(values_as_read or values))
    outputs = exported_outputs(system, schema, values)
    assert_allclose(outputs["probabilities"], decision.scores, atol=5e-6)
    assert outputs["label"].tolist() == [[*"abc", ""][label] for label in decision.labels]
    if decision.sets is None:
        assert "set" not in outputs
    else:
        assert outputs["set"].tolist() == decision.sets.tolist()


COLOUR = Column("colour", "category", list("rgb"))
SHOP = Column("shop", "category", [f"s{number}" for number in range(33)])


@pytest.mark.parametrize(
    "columns",
    [
        [COLOUR],
        [SHOP, Column("x"), COLOUR, Column("z")],
        [Column("time", "date", parts=3), Column("day", "date", parts=1), Column("x")],
    ],
)
def test_numbers_dates_categories_and_gaps_are_prepared_alike(columns):
    schema = Schema(columns)
    assert_same_answers(with_random_weights(fitted(schema)), schema)


def test_a_month_turns_on_the_right_day_in_any_century():
    schema = Schema([Column("day", "date", parts=2)])
    dates = ["1900-02-28", "1900-03-01", "1969-12-31", "1970-01-01", "2400-02-29", "2400-03-01"]
    days = np.array(dates, "datetime64[D]").astype(float)
    assert_same_answers(with_random_weights(fitted(schema), spread=0.1), schema, [days])


def test_a_net_may_have_some_columns_only_or_no_hidden_layer():
    one_column = {"name": "random-subspace", "size": 1, "features": 1}
    assert_same_answers(with_random_weights(fitted(pool=one_column)))
    assert_same_answers(with_random_weights(fitted(member="logistic")))


def test_wild_numbers_are_fenced_in_or_cut_short_and_infinity_is_a_gap():
    training = draw(NUMBERS.columns, seed=0)
    training[0][0] = 1e5  # so that x has fences, and z has none
    system = with_random_weights(fitted(values=training), spread=0.1)
    x = np.array([1e4, -1e4, np.inf, 3, 3, 3, 3])
    z = np.array([3, 3, 3, 1e300, -1e300, -np.inf, 300])
    assert_same_answers(system, values=[x, z])


def test_a_number_that_marks_missing_values_is_a_gap():
    schema = replace(NUMBERS, missing=["n/a", "-9", "2.5", "1e1", "9,5"])
    x = np.array([-9, 2.5, 10, 9])
    z = np.zeros(4)
    as_read = [np.array([np.nan, np.nan, np.nan, 9]), z]
    assert_same_answers(with_random_weights(fitted(schema)), schema, [x, z], as_read)


@pytest.mark.parametrize(
    ("decide", "policy"),
    [
        ({"costs": {"a": 3, "b": {"c": 0.1}}}, {}),
        ({"maximise": "accuracy"}, {"offsets": [0.9, 0, -0.4]}),
        ({"coverage": 0.5}, {"least": [0.1, 0.8, 0.9]}),
        ({"costs": {"a": 3}, "coverage": 0.5}, {"least": [0.6, 0.3, 0.3]}),
    ],
)
def test_costs_thresholds_and_sets_are_decided_alike(decide, policy):
    system = with_random_weights(fitted(member="logistic"), spread=1)
    steps = Method.of({"member": "bp", "decide": decide}).combiner
    states = {"fusion": None, "decide": {key: np.array(one) for key, one in policy.items()}}
    assert_same_answers(
        replace(system, fitted=replace(system.fitted, combiner=steps, states=states))
    )


MIXED = Schema([SHOP, Column("x"), COLOUR, Column("z"), Column("w")])
FOREST = {"name": "forest", "trees": 5}
BOOSTER = {"name": "boosting", "rounds": 8}
THREE_KINDS = {"member": [NET, FOREST, BOOSTER]}
STUMPS = {"member": {"name": "tree", "max_depth": 1}, "pool": {"name": "bagging", "size": 4}}


@pytest.mark.parametrize(
    "stages",
    [
        {"member": "tree"},
        {"member": FOREST | {"extra": True, "min_distinct": 3}},
        {"member": BOOSTER | {"extra": True}},  # which takes the 33 shops as they are
        {"member": [BOOSTER | {"derived": True}, NET | {"derived": True}], "pool": "folds"},
        {"member": {"name": "tree", "tune": {"max_depth": [1, 3], "derived": [True]}}},
        {"member": ["logistic", NET, NET | {"hidden": 4}, "dirichlet-net"], "pool": "folds"},
        {"member": ["tree", NET], "pool": {"name": "rotation", "size": 3}},
        {"member": ["tree", NET], "pool": {"name": "random-subspace", "size": 4}},
        {"member": "dirichlet-net", "pool": {"name": "bagging", "size": 9, "rows": 0.03}},
        STUMPS | {"pool": {"name": "adaboost", "size": 5}},
        STUMPS | {"fusion": "vote"},
        STUMPS | {"fusion": {"name": "vote", "ties": "first"}},
        STUMPS | {"fusion": "majority"},
        STUMPS | {"fusion": "weighted-vote", "calibrate": "platt"},
        STUMPS | {"fusion": "single-best", "calibrate": "temperature"},
        THREE_KINDS | {"fusion": {"name": "mean", "weights": [1, 2, 5], "abstain": 0.4}},
        THREE_KINDS | {"fusion": "optimal", "decide": {"maximise": "macro-f1", "coverage": 0.8}},
        THREE_KINDS | {"select": {"name": "top", "keep": 2}, "fusion": "weighted-mean"},
    ],
    ids=str,
)
def test_members_pools_and_steps_answer_alike(stages):
    def rounded(seed):  # so that numbers repeat, and are combined like categories
        return [values.round() for values in draw(MIXED.columns, seed)]

    assert_same_answers(fitted(MIXED, rounded(0), **stages), MIXED, rounded(1))


def test_leaves_of_other_classes_are_told_apart_after_two_tests_of_one_column():
    schema = Schema([COLOUR])
    colours = [np.arange(ROWS) % 3.0]
    assert_same_answers(fitted(schema, colours, member=FOREST | {"extra": True}), schema)


@pytest.fixture(scope="module")
def bits_session():
    built = graph.Graph()
    built.inputs["values"] = (np.float64, ["rows"])
    built.outputs[derived._bits(built, "values")] = (np.int64, ["rows"])
    return onnxruntime.InferenceSession(built.serialised({}))


@given(st.floats(allow_infinity=False, allow_nan=False))
@example(5e-324)
@example(2.0**-1022)
@example(np.finfo(float).max)
def test_a_numbers_bits_are_found_by_arithmetic(bits_session, number):
    values = np.array([number, -number, np.nextafter(number, 0), np.nan])
    (bits,) = bits_session.run(None, {"values": values})
    assert bits.tolist() == (values + 0.0).view(np.int64).tolist()


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ({"member": "naive-bayes"}, "the member naive-bayes cannot be exported; .*--distil bp"),
        ({"fusion": "product", "calibrate": "isotonic"}, "product and the calibration isotonic"),
        ({"member": NET | {"derived": True}, "pool": "rotation"}, "derived columns of a rotation"),
        ({"decide": lambda scores: scores}, "the decision .* cannot be exported"),
    ],
)
def test_what_the_graph_cannot_hold_is_refused(stages, message):
    with pytest.raises(InputError, match=message):
        as_onnx(SavedModel(fitted(**stages), NUMBERS, {}))


def test_trees_too_large_for_a_file_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "ONNX_NODES", 10)
    with pytest.raises(InputError, match="trees of more than 10 nodes cannot be exported"):
        as_onnx(SavedModel(fitted(member="tree"), NUMBERS, {}))


def test_the_file_asks_for_no_later_onnx_than_older_runtimes_have():
    model = onnx.load_from_string(as_onnx(SavedModel(fitted(), NUMBERS, {})))
    opsets = {opset.domain: opset.version for opset in model.opset_import}
    assert (model.ir_version, opsets) == (8, {"": 18, "ai.onnx.ml": 3})


def test_without_onnx_the_extra_to_install_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(InputError, match="install mcs with its `onnx` extra"):
        runpy.run_path(graph.__file__)
