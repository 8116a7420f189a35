"""Nets and logistic models. Those of one shape are run together, as a stack of matrices."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from mcs_cli.core.arrays import Array
from mcs_cli.system.export.graph import Graph, WideTable
from mcs_cli.system.export.models import ExportedModel

# The net's tanh is x * P(x²) / Q(x²), with these coefficients from the lowest power up.
TANH_NUMERATOR = (135135, 17325, 378, 1)
TANH_DENOMINATOR = (135135, 62370, 3150, 28)
TANH_LIMIT = 4.97  # where that fraction reaches 1


def add_nets(
    table: WideTable, outputs: WideTable, models: Sequence[ExportedModel]
) -> dict[ExportedModel, Array]:
    """Add the softmax outputs of nets whose inputs are encoded, and return each one's positions."""
    stacks = defaultdict(list)
    for model in models:
        _, hidden_units, output_count = model.state["shape"]
        stacks[hidden_units, output_count].append(model)

    positions_of: dict[ExportedModel, Array] = {}
    for (_, output_count), stack in stacks.items():
        shares = table.graph.Softmax(_logits(table, stack), axis=-1)
        width = len(stack) * output_count
        positions = outputs.add(table.graph.reshape_rows(shares, width), width)
        positions_of.update(zip(stack, np.split(positions, len(stack)), strict=True))
    return positions_of


def _logits(table: WideTable, stack: Sequence[ExportedModel]) -> str:
    """The outputs before the softmax, as (row, net, output)."""
    graph = table.graph
    # A net of fewer inputs than the widest has some again, with weights of 0.
    widest = max(len(model.inputs) for model in stack)
    positions = np.array([np.resize(model.inputs, widest) for model in stack])
    inputs = graph.cast(table.take(positions), np.float32)
    activations = graph.Transpose(inputs, perm=[1, 0, 2])  # (net, row, input)

    layers = list(zip(*map(_layers, stack), strict=True))
    for hidden_layer in layers[:-1]:
        activations = _tanh(graph, _weighted_sums(graph, activations, hidden_layer))
    logits = _weighted_sums(graph, activations, layers[-1])
    return graph.cast(graph.Transpose(logits, perm=[1, 0, 2]), np.float64)


def _layers(model: ExportedModel) -> list[Array]:
    """A net's layers. Each has a row for each unit, which ends with its bias."""
    input_count, hidden_units, output_count = model.state["shape"]
    hidden, output = np.split(model.state["weights"], [hidden_units * (input_count + 1)])
    if not hidden_units:  # a logistic model
        return [output.reshape(output_count, -1)]
    return [hidden.reshape(hidden_units, -1), output.reshape(output_count, -1)]


def _weighted_sums(graph: Graph, inputs: str, layer_of_nets: Sequence[Array]) -> str:
    """From (net, row, input) to (net, row, unit)."""
    units = len(layer_of_nets[0])
    widest = max(layer.shape[1] - 1 for layer in layer_of_nets)
    weights = np.zeros((len(layer_of_nets), widest, units), np.float32)
    biases = np.zeros((len(layer_of_nets), 1, units), np.float32)
    for net, layer in enumerate(layer_of_nets):
        weights[net, : layer.shape[1] - 1] = layer[:, :-1].T
        biases[net] = layer[:, -1]
    return graph.Add(graph.MatMul(inputs, weights), biases)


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
