"""A softmax net on encoded inputs: the arrays that its kernels work on."""

import functools

import numpy as np

from mcs_cli.core.arrays import Array, as_kernel_input, row_blocks
from mcs_cli.core.lanes import WIDTH, aligned_zeros
from mcs_cli.members.member import Net
from mcs_cli.members.net import passes
from mcs_cli.members.net.descent import HISTORY, descend
from mcs_cli.members.net.passes import BLOCK, Shape

TOLERANCE = 1e-5  # training ends after three steps that each gain less than this share of the loss


class Training:
    """A net's loss on fixed rows. `targets` is (row, output), each row scaled by its weight."""

    def __init__(self, inputs: Array, targets: Array, hidden: int, decay: float) -> None:
        self.shape: Shape = (inputs.shape[1], int(hidden), targets.shape[1])
        self.layers = _layers(self.shape)
        self.size = sum(units * fan_in for units, fan_in in self.layers)
        self.padded = -(-self.size // WIDTH) * WIDTH
        self.x = _packed(inputs, inputs.shape[1] + 1)
        self.targets = _packed(targets, targets.shape[1])
        self.scratch = _scratch(self.shape, self.padded)
        self.decay = np.zeros(self.padded, np.float32)
        for layer in self._by_layer(self.decay):
            layer[:, :-1] = decay  # biases go free

    def random_weights(self, rng: np.random.Generator) -> Array:
        """Glorot's uniform start."""
        weights = rng.uniform(-1, 1, self.size)
        for layer in self._by_layer(weights):
            layer *= (6 / sum(layer.shape)) ** 0.5
        return weights

    def loss_and_gradient(self, weights: Array) -> tuple[float, Array]:
        gradient = aligned_zeros(self.padded)
        arguments = (self.decay, self.x, self.targets, self.shape, self.scratch)
        loss = passes.loss_and_gradient(self._padded(weights), gradient, *arguments)
        return loss, gradient[: self.size]

    def error_rates(self, population: Array) -> Array:
        """The share of rows that each weight vector gets wrong."""
        right = np.zeros(len(population))
        population = np.ascontiguousarray(population, np.float32)
        passes.weight_right(population, self.x, self.targets, self.shape, *self.scratch[:2], right)
        return 1 - right / self._total_weight

    def descend(self, start: Array, steps: int, tolerance: float = TOLERANCE) -> Net:
        weights = self._padded(start)
        work = aligned_zeros((4 + 2 * HISTORY) * self.padded)
        taken = descend(
            weights,
            self.decay,
            self.x,
            self.targets,
            self.shape,
            self.scratch,
            work,
            np.zeros(2 * HISTORY),
            steps,
            tolerance,
        )
        return {"shape": list(self.shape), "weights": weights[: self.size], "steps": taken}

    @functools.cached_property
    def _total_weight(self) -> float:
        return float(self.targets.sum(dtype=float))

    def _padded(self, weights: Array) -> Array:
        padded = aligned_zeros(self.padded)
        padded[: self.size] = weights
        return padded

    def _by_layer(self, flat: Array) -> list[Array]:
        views, start = [], 0
        for units, fan_in in self.layers:
            views.append(flat[start : start + units * fan_in].reshape(units, fan_in))
            start += units * fan_in
        return views


def probabilities(net: Net, inputs: Array) -> Array:
    shape = (net["shape"][0], net["shape"][1], net["shape"][2])
    weights = net["weights"]
    # The kernels check no bounds, and a net may come from a file.
    if min(shape) < 0 or (inputs.shape[1], len(weights)) != (
        shape[0],
        sum(a * b for a, b in _layers(shape)),
    ):
        raise ValueError("the net's weights do not fit its inputs")
    units, logits = _scratch(shape, 0)[:2]
    out = np.empty((len(inputs), shape[2]))
    for rows in row_blocks(len(inputs), shape[0], cells=50_000):
        x = _packed(inputs[rows], shape[0] + 1)
        passes.probabilities(weights, x, shape, units, logits, out[rows])
    return out


def _layers(shape: Shape) -> list[tuple[int, int]]:
    inputs, hidden, outputs = shape
    return [(hidden, inputs + 1), (outputs, hidden + 1)] if hidden else [(outputs, inputs + 1)]


def _packed(values: Array, depth: int) -> Array:
    packed = aligned_zeros(-(-len(values) // BLOCK) * BLOCK * depth)
    passes.pack(as_kernel_input(values, np.float32), packed, depth)
    return packed


def _scratch(shape: Shape, weights: int) -> tuple[Array, Array, Array, Array]:
    """A block's hidden units, logits and hidden errors, and the gradient's partial sums."""
    _, hidden, outputs = shape
    a = (hidden + 1) * BLOCK
    b = a + outputs * BLOCK
    c = b + hidden * BLOCK
    space = aligned_zeros(c + weights * WIDTH)
    space[a - BLOCK : a] = 1  # the output layer's bias input
    return space[:a], space[a:b], space[b:c], space[c:]
