"""What all figures share: the page's width, the colours, panels and the legend."""

import io
import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.typing import ColorType

from mcs_cli.core.words import printable

# Lengths are in inches.
PAGE_WIDTH = 6.5
NARROW_WIDTH = 4.8  # of a figure with one panel or few bars
USUAL_HEIGHT = 3.4
LEGEND_HANDLE_WIDTH = 0.55
LEGEND_LETTER_WIDTH = 0.07
LEGEND_ROW_HEIGHT = 0.17
GRID_MARGIN = 0.3  # added to the height of panels that stand side by side
LONE_PANEL_MARGIN = 1.0
FONT_SIZE = 8  # points

# A longer name keeps only its two ends, since names often differ in their last option alone.
LONGEST_LABEL = 36
LABEL_HEAD = 20
LABEL_TAIL = LONGEST_LABEL - LABEL_HEAD - 1

LEAST_LOG_RATIO = 8  # values that span less than this factor read well on a linear axis

# Okabe and Ito's colours, which colour-blind readers can tell apart, and two more.
COLOURS = [
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#56B4E9",
    "#CC79A7",
    "#F0E442",
    "#555555",
    "#882255",
    "#BBBBBB",
]
CJK_FONTS = ("Noto Sans CJK", "Microsoft YaHei", "PingFang", "WenQuanYi")


@dataclass(frozen=True)
class Drawing:
    """A finished figure: its title, and the contents of its two files."""

    title: str
    svg: bytes
    pdf: bytes


def make_drawing(paint: Callable[[Figure], str | None]) -> Drawing | None:
    """Have `paint` fill a new canvas, and save that in both formats.

    `paint` returns the figure's title, or None if it has nothing to show.
    """
    installed_fonts = sorted(font_manager.get_font_names())
    cjk_fonts = [name for name in installed_fonts if name.startswith(CJK_FONTS)]
    style: dict[Any, object] = {  # matplotlib's type for these keys differs between its versions
        "font.family": ["DejaVu Sans", *cjk_fonts[:1]],
        "font.size": FONT_SIZE,
        "text.parse_math": False,  # a $ in a name is a dollar
        "svg.hashsalt": "mcs",  # with this and no dates, the same results give the same bytes
        "pdf.fonttype": 42,  # TrueType, as publishers refuse Type 3
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with mpl.rc_context(style), warnings.catch_warnings(action="ignore"):  # of missing glyphs
        canvas = Figure(figsize=(PAGE_WIDTH, USUAL_HEIGHT), layout="constrained")
        title = paint(canvas)
        if title is None:
            return None
        svg = io.BytesIO()
        canvas.savefig(svg, format="svg", metadata={"Date": None})
        pdf = io.BytesIO()
        canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Drawing(title, svg.getvalue(), pdf.getvalue())


def short_label(name: object) -> str:
    """A name as printable text that is short enough for an axis or a legend."""
    text = printable(str(name))
    if len(text) <= LONGEST_LABEL:
        return text
    return f"{text[:LABEL_HEAD]}…{text[-LABEL_TAIL:]}"


def colours(count: int) -> Sequence[ColorType]:
    """`count` different colours, however many that is."""
    if count <= len(COLOURS):
        return COLOURS[:count]
    colour_map = mpl.colormaps["turbo"].resampled(count)
    return list(colour_map(np.linspace(0, 1, count)))


def add_panels(
    canvas: Figure,
    titles: Sequence[str],
    height: float = 2.2,
    most_across: int = 3,
    sharey: bool = False,
) -> list[Axes]:
    """Size the canvas for a grid of panels, each `height` high, and add one for each title."""
    columns = min(len(titles), most_across)
    if len(titles) == 4:  # a square looks better than three and one
        columns = 2
    rows = math.ceil(len(titles) / columns)
    if columns > 1:
        canvas.set_size_inches(PAGE_WIDTH, rows * height + GRID_MARGIN)
    else:
        canvas.set_size_inches(NARROW_WIDTH, rows * height + LONE_PANEL_MARGIN)

    grid = list(canvas.subplots(rows, columns, squeeze=False, sharey=sharey).ravel())
    panels = grid[: len(titles)]
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(short_label(title), fontsize=FONT_SIZE)
    for spare in grid[len(titles) :]:
        spare.set_axis_off()
    return panels


def add_legend(canvas: Figure, handles: Sequence[Any], names: Sequence[str]) -> None:
    """Put a legend above the panels, in as many columns as fit, and grow the canvas to hold it.

    `handles` are lines, dots or groups of bars, for which matplotlib has no common type.
    """
    labels = [short_label(name) for name in names]
    entry_width = LEGEND_HANDLE_WIDTH + LEGEND_LETTER_WIDTH * max(map(len, labels))
    columns = int(np.clip(canvas.get_figwidth() / entry_width, 1, len(labels)))
    rows = math.ceil(len(labels) / columns)
    canvas.set_figheight(canvas.get_figheight() + LEGEND_ROW_HEIGHT * rows)
    canvas.legend(
        handles, labels, loc="outside upper center", ncols=columns, frameon=False, columnspacing=1
    )


def name_axes(canvas: Figure, x_name: str, y_name: str) -> None:
    """Name the two axes once for all panels."""
    canvas.supxlabel(printable(x_name), fontsize=FONT_SIZE)
    canvas.supylabel(printable(y_name), fontsize=FONT_SIZE)


def choose_x_scale(axes: Axes, values: Sequence[float]) -> None:
    """Make the x axis logarithmic, if its values grow more by even factors than by even steps."""
    rising = np.unique(values)
    if len(rising) <= 2 or rising[0] <= 0:
        return
    if rising[-1] < LEAST_LOG_RATIO * rising[0]:
        return
    steps = np.diff(rising)
    log_steps = np.diff(np.log(rising))
    if log_steps.std() / log_steps.mean() < steps.std() / steps.mean():
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(ticker.FixedLocator(rising.tolist(), nbins=7))
        axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
        axes.xaxis.set_minor_locator(ticker.NullLocator())
