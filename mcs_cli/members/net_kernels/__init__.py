"""A softmax net on encoded inputs: the arrays that its kernels work on."""

import functools
import math

import numpy as np

from mcs_cli.core.arrays import Array, as_kernel_input, row_blocks
from mcs_cli.core.lanes import WIDTH, aligned_zeros
from mcs_cli.members.member import Net
from mcs_cli.members.net_kernels import passes
from mcs_cli.members.net_kernels.descent import HISTORY, StepHistory, descend
from mcs_cli.members.net_kernels.passes import BLOCK, BlockSpace, NetLoss, NetShape

TOLERANCE = 1e-5  # training ends after three steps that each gain less than this share of the loss
PREDICTED_CELLS = 50_000  # inputs that are packed at a time, so that they stay in the cache


class NetTraining:
    """A net's loss on fixed rows. `targets` is (row, output), each row scaled by its weight.

    Its methods take and give a net's weights as one flat array of `size` numbers. The loss is the
    cross-entropy, unless a method is given a `kl_share`. It is then that of `dirichlet_loss`, for
    which each row must have just one target.
    """

    def __init__(self, inputs: Array, targets: Array, hidden: int, decay: float) -> None:
        self.shape = NetShape(inputs.shape[1], int(hidden), targets.shape[1])
        self.size = _weight_count(self.shape)
        self._padded_size = math.ceil(self.size / WIDTH) * WIDTH
        decay_of_weight = np.zeros(self._padded_size, np.float32)
        for layer in self._by_layer(decay_of_weight):
            layer[:, :-1] = decay  # biases go free
        self._loss = NetLoss(
            shape=self.shape,
            inputs=_packed(inputs, self.shape.inputs + 1),
            targets=_packed(targets, self.shape.outputs),
            decay=decay_of_weight,
        )
        self._space = _block_space(self.shape, self._padded_size)

    def random_weights(self, rng: np.random.Generator) -> Array:
        """Starting weights from Glorot's uniform distribution."""
        weights = rng.uniform(-1, 1, self.size)
        for layer in self._by_layer(weights):
            units, fan_in = layer.shape
            layer *= (6 / (units + fan_in)) ** 0.5
        return weights

    def loss_and_gradient(
        self, weights: Array, kl_share: float | None = None
    ) -> tuple[float, Array]:
        """The rows' summed loss plus the weight decay, and its gradient."""
        gradient = aligned_zeros(self._padded_size)
        padded = self._padded(weights)
        loss = passes.loss_and_gradient(padded, gradient, self._loss, kl_share, self._space)
        return loss, gradient[: self.size]

    def error_rates(self, population: Array) -> Array:
        """For each line of weights in `population`, the share of the rows that it gets wrong."""
        population = np.ascontiguousarray(population, np.float32)
        correct = np.zeros(len(population))
        space = self._space
        passes.add_correct_weight(population, self._loss, space.hidden, space.outputs, correct)
        return 1 - correct / self._total_weight

    def descend(
        self, start: Array, steps: int, tolerance: float = TOLERANCE, kl_share: float | None = None
    ) -> Net:
        """The net that L-BFGS reaches from the weights `start`, in at most so many steps."""
        weights = self._padded(start)
        size = self._padded_size
        memory = aligned_zeros((4 + 2 * HISTORY) * size).reshape(-1, size)
        vectors = memory[:4]
        history = StepHistory(
            moves=memory[4 : 4 + HISTORY].ravel(),
            turns=memory[4 + HISTORY :].ravel(),
            curvatures=np.zeros(HISTORY),
            shares=np.zeros(HISTORY),
        )
        taken = descend(
            weights, self._loss, kl_share, self._space, vectors, history, steps, tolerance
        )
        return Net(shape=list(self.shape), weights=weights[: self.size], steps=taken)

    @functools.cached_property
    def _total_weight(self) -> float:
        return float(self._loss.targets.sum(dtype=float))

    def _padded(self, weights: Array) -> Array:
        """A float32 copy of the weights, padded to whole lanes."""
        padded = aligned_zeros(self._padded_size)
        padded[: self.size] = weights
        return padded

    def _by_layer(self, weights: Array) -> list[Array]:
        """A view (unit, input and last the bias) of each layer's part of the flat weights."""
        views = []
        start = 0
        for units, fan_in in _layer_shapes(self.shape):
            end = start + units * fan_in
            views.append(weights[start:end].reshape(units, fan_in))
            start = end
        return views


def probabilities(net: Net, inputs: Array) -> Array:
    """The net's softmax outputs (row, output) for inputs (row, input)."""
    shape = checked_shape(net, inputs.shape[1])
    weights = net["weights"]
    space = _block_space(shape, trained_weights=0)
    supports = np.empty((len(inputs), shape.outputs))
    for rows in row_blocks(len(inputs), shape.inputs, cells=PREDICTED_CELLS):
        packed = _packed(inputs[rows], shape.inputs + 1)
        passes.probabilities(weights, packed, shape, space.hidden, space.outputs, supports[rows])
    return supports


def with_constant_output(net: Net, logit: float) -> Net:
    """The net with one more output, which has this logit whatever the inputs."""
    inputs, hidden, outputs = net["shape"]
    _, fan_in = _layer_shapes(NetShape(inputs, hidden, outputs))[-1]
    unit = np.zeros(fan_in, np.float32)
    unit[-1] = logit  # its bias
    weights = np.concatenate([net["weights"], unit])
    return Net(shape=[inputs, hidden, outputs + 1], weights=weights, steps=net["steps"])


def checked_shape(net: Net, inputs: int) -> NetShape:
    """The net's shape, which must fit its weights and so many inputs.

    The kernels check no bounds, and a net may come from a file.
    """
    shape = NetShape(net["shape"][0], net["shape"][1], net["shape"][2])
    if min(shape) < 0 or inputs != shape.inputs or len(net["weights"]) != _weight_count(shape):
        raise ValueError("the net's weights do not fit its inputs")
    return shape


def _layer_shapes(shape: NetShape) -> list[tuple[int, int]]:
    """For each layer, its number of units and each unit's number of weights."""
    if shape.hidden == 0:
        return [(shape.outputs, shape.inputs + 1)]
    return [(shape.hidden, shape.inputs + 1), (shape.outputs, shape.hidden + 1)]


def _weight_count(shape: NetShape) -> int:
    count = 0
    for units, fan_in in _layer_shapes(shape):
        count += units * fan_in
    return count


def _packed(values: Array, depth: int) -> Array:
    """Values (row, column) as flat blocks (block, `depth` columns, BLOCK rows)."""
    blocks = math.ceil(len(values) / BLOCK)
    packed = aligned_zeros(blocks * depth * BLOCK)
    passes.pack(as_kernel_input(values, np.float32), packed, depth)
    return packed


def _block_space(shape: NetShape, trained_weights: int) -> BlockSpace:
    """Working memory for a net, cut from one array because aligning an array takes time."""
    hidden_end = (shape.hidden + 1) * BLOCK
    outputs_end = hidden_end + shape.outputs * BLOCK
    errors_end = outputs_end + shape.hidden * BLOCK
    memory = aligned_zeros(errors_end + trained_weights * WIDTH)
    memory[hidden_end - BLOCK : hidden_end] = 1  # the output layer's bias input
    hidden = memory[:hidden_end]
    outputs = memory[hidden_end:outputs_end]
    hidden_errors = memory[outputs_end:errors_end]
    gradient_sums = memory[errors_end:]
    return BlockSpace(hidden, outputs, hidden_errors, gradient_sums)
