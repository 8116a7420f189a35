"""A lone net with its preprocessing as an ONNX graph.

A tensor of the graph is known by its name, so the functions here take and return strings. Each
adds the nodes for one step of a prediction.
"""

import functools
import json
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from mcs_cli.combine.decide import Costs, Policy
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.data.category_statistics import Statistics
from mcs_cli.data.encoding import Encoding
from mcs_cli.data.encoding_kernels import FARTHEST
from mcs_cli.data.numbers import parse_number
from mcs_cli.data.schema import Schema
from mcs_cli.members.bp import BP
from mcs_cli.members.dirichlet_net import DirichletNet
from mcs_cli.members.logistic import Logistic
from mcs_cli.members.member import Net
from mcs_cli.members.model import Model
from mcs_cli.system.model_file import SavedModel
from mcs_cli.system.system import System

try:
    from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
except ImportError:
    raise InputError("mcs export needs ONNX; install mcs with its `onnx` extra") from None

ML_DOMAIN = "ai.onnx.ml"
OPSET_VERSIONS = {"": 17, ML_DOMAIN: 2}
IR_VERSION = 8  # the one that came with those, so that older runtimes open the file

AVERAGING_RULES = {"mean", "greedy", "optimal"}  # these leave a lone member's scores as they are
SCORE_FLOOR = 1e-12  # added to scores, so that offsets still tell scores of 0 apart

CALENDAR_CYCLE = 146_097  # days in 400 years, after which the calendar repeats
WEEKDAY_OF_EPOCH = 3.0  # 1 January 1970 was a Thursday, and Monday is 0

# The net's tanh is x * P(x²) / Q(x²), with these coefficients from the lowest power up.
TANH_NUMERATOR = (135135, 17325, 378, 1)
TANH_DENOMINATOR = (135135, 62370, 3150, 28)
TANH_LIMIT = 4.97  # where that fraction reaches 1


class Graph:
    """The nodes and constants of a graph that is being built.

    Each ONNX operator is a method: `graph.Add(a, 1.0)` adds a node, and returns the name of its
    output. An input that is not a tensor's name becomes a constant.
    """

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def __getattr__(self, operator: str) -> Callable[..., str]:
        return functools.partial(self._add_node, operator)

    def _add_node(
        self, operator: str, *inputs: ArrayLike, output: str | None = None, **attributes: object
    ) -> str:
        names = [self._name_of(value) for value in inputs]
        if output is None:
            output = f"{operator}_{len(self.nodes)}"
        domain = ML_DOMAIN if operator == "LabelEncoder" else ""
        self.nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def _name_of(self, value: ArrayLike) -> str:
        if isinstance(value, str):
            return value
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def as_onnx(saved: SavedModel) -> bytes:
    """The contents of an ONNX file that answers as the saved model does.

    Its inputs are `numbers`, with dates as days since 1970, and `categories` if there are any.
    Its outputs are `label`, `probabilities` and, if the model gives sets of classes, `set`.
    """
    system = saved.system
    if saved.schema.text:
        raise InputError(
            f"ONNX cannot read the text in {saved.schema.text[0]!r}; fit with `--drop`, "
            "or use `mcs predict`"
        )
    model = _lone_net(system)
    graph = Graph()

    columns = _feature_columns(graph, saved.schema)
    if model["columns"] is not None:
        columns = [columns[position] for position in model["columns"]]
    if model["statistics"]:
        columns = _with_statistics(graph, columns, model["statistics"])
    features = graph.Concat(*columns, axis=1)
    inputs = _encode(graph, features, model["state"]["encoding"])
    logits = _logits(graph, inputs, model["state"])
    shares = graph.Softmax(logits, axis=1)

    # The net has an output for each class that it saw, in an order of its own.
    to_class_order = np.eye(len(system.class_list), dtype=np.float32)[model["seen"]]
    if isinstance(system.kinds[system.members[0]["kind"]].built, DirichletNet):
        # Its last output is the mass of all classes, which they share evenly.
        even_shares = np.full(len(system.class_list), 1 / len(system.class_list), np.float32)
        to_class_order = np.vstack([to_class_order, even_shares])
    probabilities = graph.MatMul(shares, to_class_order, output="probabilities")
    has_sets = _decide(graph, probabilities, system)
    return _finish(graph, saved.schema, system.class_list.names, has_sets).SerializeToString()


def _lone_net(system: System) -> Model:
    """The system's only model. Anything but a net whose scores stay as they are is refused."""
    if any("view" in member for member in system.members):
        raise InputError("members that are tied to views cannot be exported; use `mcs predict`")
    if not _is_lone_net(system):
        raise InputError(
            "only a lone net can be exported; make one from this system with "
            "`mcs fit DATA --out small.mcs --distil bp`"
        )
    if system.fitted.combiner.rule.abstain:
        raise InputError("an exported net always answers; fit it without `abstain`")
    decide = system.fitted.combiner.steps.get("decide")
    if decide is not None and not decide.built_in:
        raise InputError(f"the decision {decide.name} cannot be exported; fit without it")
    return system.members[0]["models"][0]


def _is_lone_net(system: System) -> bool:
    member = system.members[0]
    if len(system.members) > 1 or len(member["models"]) > 1:
        return False
    if member["hard"]:  # its scores are votes, and not the net's outputs
        return False
    for stage, step in system.fitted.combiner.steps.items():
        if stage != "decide" and step.name not in AVERAGING_RULES:
            return False
    if not isinstance(system.kinds[member["kind"]].built, BP | DirichletNet | Logistic):
        return False
    model = member["models"][0]
    return bool(model["state"]) and not model["projection"] and "derived" not in model


def _finish(graph: Graph, schema: Schema, classes: Sequence[str], has_sets: bool) -> ModelProto:
    """Declare the graph's inputs and outputs, with the names of columns and classes as metadata."""
    declare = helper.make_tensor_value_info
    categories = schema.nominal
    numbers = [column.name for column in schema.columns if column.categories is None]
    inputs = []
    if numbers:
        inputs.append(declare("numbers", TensorProto.DOUBLE, ["rows", len(numbers)]))
    if categories:
        inputs.append(declare("categories", TensorProto.STRING, ["rows", len(categories)]))

    outputs = [
        declare("label", TensorProto.STRING, ["rows"]),
        declare("probabilities", TensorProto.FLOAT, ["rows", len(classes)]),
    ]
    if has_sets:
        outputs.append(declare("set", TensorProto.BOOL, ["rows", len(classes)]))

    opsets = [helper.make_opsetid(domain, version) for domain, version in OPSET_VERSIONS.items()]
    exported = helper.make_model(
        helper.make_graph(graph.nodes, "mcs", inputs, outputs, graph.constants),
        producer_name="mcs",
        opset_imports=opsets,
        ir_version=IR_VERSION,
    )
    metadata = {
        "numbers": json.dumps(numbers),
        "categories": json.dumps(categories),
        "classes": json.dumps(classes),
    }
    helper.set_model_props(exported, metadata)
    return exported


def _feature_columns(graph: Graph, schema: Schema) -> list[str]:
    """Each feature as (row, 1), as `Schema.features` makes it."""
    features = []
    next_position = {"numbers": 0, "categories": 0}
    for column in schema.columns:
        source = "numbers" if column.categories is None else "categories"
        values = graph.Gather(source, np.array([next_position[source]]), axis=1)
        next_position[source] += 1

        if column.categories is not None:
            values = _category_codes(graph, values, column.categories)
        else:
            values = graph.Where(graph.IsInf(values), np.nan, values)
            if column.kind == "number" and column.flag_of is None:
                values = _with_gaps(graph, values, schema.missing)
        features.append(values)
        if column.parts:
            features += _calendar(graph, values)[: column.parts]
    return features


def _category_codes(graph: Graph, texts: str, categories: list[str]) -> str:
    """Each text's position among the categories, or NaN if it is none of them."""
    positions = [float(position) for position in range(len(categories))]
    codes = graph.LabelEncoder(
        texts, keys_strings=categories, values_floats=positions, default_float=np.nan
    )
    return graph.Cast(codes, to=TensorProto.DOUBLE)


def _with_gaps(graph: Graph, numbers: str, missing: Sequence[str]) -> str:
    """The numbers, with NaN for any that a marker of missing values spells, such as -999."""
    for marker in missing:
        number = parse_number(marker)
        if number is not None and number.point is not None:
            numbers = graph.Where(graph.Equal(numbers, number.point), np.nan, numbers)
    return numbers


def _calendar(graph: Graph, days: str) -> list[str]:
    """The weekday, the month and the hour of dates that are given as days since 1970."""
    whole_days = graph.Floor(days)

    # A table for one cycle of the calendar gives the month of any day.
    dates = np.arange(CALENDAR_CYCLE).astype("datetime64[D]")
    months_since_epoch = dates.astype("datetime64[M]").astype(int)
    month_of_day = (months_since_epoch % 12 + 1).astype(np.uint8)

    is_missing = graph.IsNaN(days)
    day_of_cycle = _remainder(graph, whole_days, float(CALENDAR_CYCLE))
    index = graph.Cast(graph.Where(is_missing, 0.0, day_of_cycle), to=TensorProto.INT64)
    month = graph.Cast(graph.Gather(month_of_day, index), to=TensorProto.DOUBLE)
    month = graph.Add(month, graph.Mul(days, 0.0))  # which is NaN again where the date is missing

    weekday = _remainder(graph, graph.Add(whole_days, WEEKDAY_OF_EPOCH), 7.0)
    hour = graph.Mul(graph.Sub(days, whole_days), 24.0)
    return [weekday, month, hour]


def _remainder(graph: Graph, values: str, divisor: float) -> str:
    """Python's `values % divisor`. ONNX's Mod would be negative for the days before 1970."""
    quotient = graph.Floor(graph.Div(values, divisor))
    return graph.Sub(values, graph.Mul(quotient, divisor))


def _with_statistics(graph: Graph, columns: list[str], statistics: Statistics) -> list[str]:
    """The columns, with those of many categories replaced by their statistics, which go last."""
    replaced = statistics["columns"].tolist()
    kept = [column for position, column in enumerate(columns) if position not in replaced]
    added = []
    for position, table in zip(replaced, statistics["tables"], strict=True):
        row_for_gaps = float(len(table) - 2)  # the last row is for a new category
        codes = graph.Where(graph.IsNaN(columns[position]), row_for_gaps, columns[position])
        for statistic in table.T:
            added.append(graph.Gather(statistic, graph.Cast(codes, to=TensorProto.INT64)))
    return kept + added


def _encode(graph: Graph, features: str, encoding: Encoding) -> str:
    """The net's inputs, as `encoding.encode` makes them: scaled numbers, and then flags."""
    parts = []
    if len(encoding["numeric"]):
        parts.append(_scaled_numbers(graph, features, encoding))
    if len(encoding["nominal"]):
        parts.append(_category_flags(graph, features, encoding))
    return graph.Cast(graph.Concat(*parts, axis=1), to=TensorProto.FLOAT)


def _scaled_numbers(graph: Graph, features: str, encoding: Encoding) -> str:
    """The numeric features: clipped to their fences, scaled, and with their gaps filled."""
    origin, factor, filler, low_fence, high_fence = encoding["scaling"]
    numbers = graph.Gather(features, encoding["numeric"], axis=1)
    fenced = graph.Min(graph.Max(numbers, low_fence), high_fence)
    scaled = graph.Mul(graph.Sub(fenced, origin), factor)
    is_missing = graph.IsNaN(numbers)
    bounded = graph.Min(graph.Max(scaled, -FARTHEST), FARTHEST)
    return graph.Where(is_missing, filler, bounded)


def _category_flags(graph: Graph, features: str, encoding: Encoding) -> str:
    """The one-hot inputs, each of which is 1 where its column has its category."""
    flagged = encoding["categories"]  # NaN where a flag stands for a gap
    codes = graph.Gather(features, encoding["nominal"], axis=1)
    is_category = graph.Equal(codes, flagged)
    is_gap = graph.And(graph.IsNaN(codes), np.isnan(flagged))
    return graph.Cast(graph.Or(is_category, is_gap), to=TensorProto.DOUBLE)


def _logits(graph: Graph, inputs: str, net: Net) -> str:
    """The net's outputs before the softmax. A logistic model has no hidden layer."""
    input_count, hidden_units, output_count = net["shape"]
    hidden_weights, output_weights = np.split(net["weights"], [hidden_units * (input_count + 1)])
    activations = inputs
    if hidden_units:
        activations = _tanh(graph, _layer(graph, inputs, hidden_weights.reshape(hidden_units, -1)))
    return _layer(graph, activations, output_weights.reshape(output_count, -1))


def _layer(graph: Graph, inputs: str, weights: Array) -> str:
    """Weighted sums of the inputs. `weights` has a row for each unit, which ends with its bias."""
    return graph.Gemm(inputs, weights[:, :-1], weights[:, -1], transB=1)


def _tanh(graph: Graph, x: str) -> str:
    """The fraction that the net was trained with as its tanh, which ONNX's Tanh misses by 1e-4."""
    x = graph.Clip(x, np.float32(-TANH_LIMIT), np.float32(TANH_LIMIT))
    square = graph.Mul(x, x)
    numerator = graph.Mul(x, _polynomial(graph, square, TANH_NUMERATOR))
    denominator = _polynomial(graph, square, TANH_DENOMINATOR)
    return graph.Div(numerator, denominator)


def _polynomial(graph: Graph, x: str, coefficients: Sequence[float]) -> ArrayLike:
    """A polynomial in x by Horner's rule. The coefficients start with the constant."""
    total: ArrayLike = np.float32(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        total = graph.Add(graph.Mul(x, total), np.float32(coefficient))
    return total


def _decide(graph: Graph, probabilities: str, system: System) -> bool:
    """Add the output `label` and perhaps `set`, as the decider makes them. True if it adds both."""
    class_list = system.class_list
    decider = system.fitted.combiner.decider
    policy = system.fitted.states.get("decide") or Policy()

    # The answer is the class with the greatest merit.
    if isinstance(decider, Costs):
        merits = graph.MatMul(probabilities, -decider.matrix(class_list).astype(np.float32))
    elif "offsets" in policy:
        floored = graph.Add(probabilities, np.float32(SCORE_FLOOR))
        merits = graph.Mul(floored, np.exp(policy["offsets"]).astype(np.float32))
    else:
        merits = probabilities
    answer = graph.ArgMax(merits, axis=1, keepdims=0)
    graph.Gather(np.array(class_list.names, object), answer, output="label")
    if "least" not in policy:
        return False

    in_set = graph.GreaterOrEqual(probabilities, policy["least"].astype(np.float32))
    added_to_set = graph.Gather(np.eye(len(class_list), dtype=bool), answer)
    answers_top_class = merits == probabilities
    if answers_top_class:  # such an answer is added only to an empty set
        has_any = graph.ReduceMax(graph.Cast(in_set, to=TensorProto.FLOAT), axes=[1])
        is_empty = graph.Less(has_any, np.float32(1))
        added_to_set = graph.And(added_to_set, is_empty)
    graph.Or(in_set, added_to_set, output="set")
    return True
