"""The perceptron's updates."""

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_kernel


@fast_kernel
def train(points: Array, labels: Array, planes: Array, passes: int) -> int:
    """Returns the most passes that a class took."""
    (rows, width), most = points.shape, 0
    for label in range(len(planes)):
        for done in range(passes):
            mistakes, most = 0, (done + 1 if done >= most else most)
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
    return most
