"""An ONNX graph that is being built. A tensor is known by its name, which is a string."""

import functools
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError

try:
    import onnx
except ImportError:
    raise InputError("mcs export needs ONNX; install mcs with its `onnx` extra") from None

ML_DOMAIN = "ai.onnx.ml"
ML_OPERATORS = ("LabelEncoder", "TreeEnsembleRegressor")
OPSET_VERSIONS = {"": 18, ML_DOMAIN: 3}  # the first with bitwise operators, and with float64 cuts
IR_VERSION = 8  # the one that came with those, so that older runtimes open the file

Declaration = tuple[type, list[str | int]]  # of an input or an output: its type and its shape


class Graph:
    """Nodes and constants.

    Each ONNX operator is a method: `graph.Add(a, 1.0)` adds a node, and returns the name of its
    output. An input that is not a tensor's name becomes a constant.
    """

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.inputs: dict[str, Declaration] = {}
        self.outputs: dict[str, Declaration] = {}

    def __getattr__(self, operator: str) -> Callable[..., str]:
        return functools.partial(self._add_node, operator)

    def cast(self, tensor: str, dtype: type) -> str:
        """The tensor as this NumPy type."""
        return self.Cast(tensor, to=_onnx_type(dtype))

    def take(self, tensor: str, positions: Array) -> str:
        """NumPy's `tensor[:, positions]`."""
        return self.Gather(tensor, np.asarray(positions, np.int64), axis=1)

    def reshape_rows(self, tensor: str, *shape: int) -> str:
        """The tensor with its first axis as it is, and this shape for each row."""
        return self.Reshape(tensor, [0, *shape])

    def normalise(self, tensor: str) -> str:
        """The tensor with its last axis scaled to sum to 1."""
        return self.Div(tensor, self.ReduceSum(tensor, [-1]))

    def serialised(self, metadata: dict[str, str]) -> bytes:
        """The contents of an ONNX file."""
        helper = onnx.helper
        graph = helper.make_graph(
            self.nodes, "mcs", _declared(self.inputs), _declared(self.outputs), self.constants
        )
        opsets = [helper.make_opsetid(*opset) for opset in OPSET_VERSIONS.items()]
        model = helper.make_model(
            graph, producer_name="mcs", opset_imports=opsets, ir_version=IR_VERSION
        )
        helper.set_model_props(model, metadata)
        return model.SerializeToString()

    def _add_node(
        self, operator: str, *inputs: ArrayLike, output: str | None = None, **attributes: object
    ) -> str:
        names = [self._name_of(value) for value in inputs]
        if output is None:
            output = f"{operator}_{len(self.nodes)}"
        domain = ML_DOMAIN if operator in ML_OPERATORS else ""
        for key, value in attributes.items():
            if isinstance(value, np.ndarray):
                attributes[key] = onnx.numpy_helper.from_array(value)
        node = onnx.helper.make_node(operator, names, [output], domain=domain, **attributes)
        self.nodes.append(node)
        return output

    def _name_of(self, value: ArrayLike) -> str:
        if isinstance(value, str):
            return value
        name = f"constant_{len(self.constants)}"
        self.constants.append(onnx.numpy_helper.from_array(np.asarray(value), name))
        return name


class WideTable:
    """A float64 tensor (row, column) that grows to the right. Its columns are known by position.

    All models read their inputs from one such table. So a step is a few nodes however many models
    take it, and on a single row it is the number of nodes that costs time.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.width = 0
        self._blocks: list[str] = []

    def add(self, block: str, width: int) -> Array:
        """Append a block (row, column) of this width, and return the positions of its columns."""
        self._blocks.append(block)
        self.width += width
        return np.arange(self.width - width, self.width)

    def take(self, positions: Array) -> str:
        """The columns at these positions, whose shape becomes that of each row."""
        if len(self._blocks) > 1:
            self._blocks = [self.graph.Concat(*self._blocks, axis=1)]
        return self.graph.take(self._blocks[0], positions)


def distinct_tasks(tasks_of_models: Sequence[Array]) -> tuple[Array, list[Array]]:
    """The distinct rows of several arrays, and where each array's rows are among them.

    A row describes one column to compute, so that models which need the same one can share it.
    """
    tasks, places = np.unique(np.vstack(tasks_of_models), axis=0, return_inverse=True)
    return tasks, split_like(places, tasks_of_models)


def split_like(values: Array, parts: Sequence[Array]) -> list[Array]:
    """The values, cut into pieces that are as long as the parts."""
    ends = np.cumsum([len(part) for part in parts])
    return np.split(values, ends[:-1])


def _onnx_type(dtype: type) -> int:
    return onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def _declared(tensors: dict[str, Declaration]) -> list[onnx.ValueInfoProto]:
    declarations = []
    for name, (dtype, shape) in tensors.items():
        declarations.append(onnx.helper.make_tensor_value_info(name, _onnx_type(dtype), shape))
    return declarations
