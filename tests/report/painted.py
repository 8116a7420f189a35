"""Painting a report's figure without saving it, and reading back what is on the canvas."""

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from mcs_cli.report import figures
from mcs_cli.report.comparison import Comparison
from mcs_cli.results.presentation import FigureSpec

BLUE = "#0072b2"
ORANGE = "#e69f00"


def paint(kind, results, **view):
    """The canvas with a figure of this kind on it, and the figure's title."""
    figure = FigureSpec(kind=kind, **view)
    canvas = Figure(figsize=(6.5, 3.4))
    title = figures.KINDS[kind](canvas, Comparison(results, figure), figure)
    return canvas, title


def rounded(values):
    """Numbers as lists that can be compared exactly, with None for NaN."""
    values = np.asarray(values, float).round(4)
    return np.where(np.isnan(values), None, values).tolist()


def points(line):
    """A line's x values and its y values."""
    return rounded(line.get_xydata().T)


def stroke(line):
    """A line's colour, style and width."""
    return to_hex(line.get_color()), line.get_linestyle(), line.get_linewidth()


def dots(line):
    """The shape and size of a line's markers."""
    return line.get_marker(), line.get_markersize()


def words(texts):
    return [text.get_text() for text in texts]


def placed_words(axes):
    """Each text within the axes, with its x and y."""
    return [(text.get_text(), *rounded(text.get_position())) for text in axes.texts]


def panel_titles(canvas):
    return [axes.get_title() for axes in canvas.axes]


def legend_of(canvas):
    (legend,) = canvas.legends
    return words(legend.get_texts())


def axis_names(canvas):
    """The names of the x and y axes that all panels share."""
    return canvas.get_supxlabel(), canvas.get_supylabel()


def inches(canvas):
    return rounded(canvas.get_size_inches())


def share_y(first, second):
    return first.get_shared_y_axes().joined(first, second)
