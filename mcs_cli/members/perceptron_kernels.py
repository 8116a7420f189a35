"""The kernel that makes the perceptron's updates."""

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_kernel


@fast_kernel
def train(points: Array, labels: Array, planes: Array, most_passes: int) -> int:
    """Train each class against the rest, and return the most passes that a class took.

    `points` is (row, input). `planes` is (class, input and last the bias), and is changed in place.
    """
    rows, width = points.shape
    longest = 0
    for label in range(len(planes)):
        for passes in range(1, most_passes + 1):
            if passes > longest:
                longest = passes
            mistakes = 0
            for row in range(rows):
                sign = 1 if labels[row] == label else -1
                margin = planes[label, width]
                for i in range(width):
                    margin += planes[label, i] * points[row, i]
                if sign * margin <= 0:
                    mistakes += 1
                    planes[label, width] += sign
                    for i in range(width):
                        planes[label, i] += sign * points[row, i]
            if mistakes == 0:
                break
    return longest
