"""The perceptron's updates."""

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_kernel


@fast_kernel
def train(points: Array, labels: Array, planes: Array, passes: int) -> None:
    rows, width = points.shape
    for label in range(len(planes)):
        for _ in range(passes):
            mistakes = 0
            for row in range(rows):
                margin, sign = planes[label, width], 1 if labels[row] == label else -1
                for i in range(width):
                    margin += planes[label, i] * points[row, i]
                if sign * margin <= 0:
                    mistakes += 1
                    planes[label, width] += sign
                    for i in range(width):
                        planes[label, i] += sign * points[row, i]
            if not mistakes:
                break
