"""What all figures share: the page's width, the colours, panels and the legend."""

import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from mcs_cli.core.words import printable

PAGE_WIDTH = 6.5  # inches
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
WIDE_FONTS = ("Noto Sans CJK", "Microsoft YaHei", "PingFang", "WenQuanYi")


@dataclass(frozen=True)
class Drawing:
    title: str
    svg: bytes
    pdf: bytes


def drawn(paint: Callable[[Canvas], str | None]) -> Drawing | None:
    """`paint` returns the figure's title, or None if it has nothing to show."""
    wide = sorted(name for name in font_manager.get_font_names() if name.startswith(WIDE_FONTS))
    style: Any = {
        "font.family": ["DejaVu Sans", *wide[:1]],
        "font.size": 8,
        "text.parse_math": False,  # a $ in a name is a dollar
        "svg.hashsalt": "mcs",
        "pdf.fonttype": 42,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with mpl.rc_context(style), warnings.catch_warnings(action="ignore"):  # of missing glyphs
        canvas = Canvas(figsize=(PAGE_WIDTH, 3.4), layout="constrained")
        if (title := paint(canvas)) is None:
            return None
        svg, pdf = io.BytesIO(), io.BytesIO()
        canvas.savefig(svg, format="svg", metadata={"Date": None})
        canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Drawing(title, svg.getvalue(), pdf.getvalue())


def label(name: object) -> str:
    text = printable(str(name))
    return text if len(text) <= 36 else f"{text[:20]}…{text[-15:]}"


def colours(count: int) -> list[Any]:
    """All different, however many."""
    if count <= len(COLOURS):
        return COLOURS[:count]
    return [*mpl.colormaps["turbo"].resampled(count)(np.linspace(0, 1, count))]


def panels(
    canvas: Canvas, titles: Sequence[str], height: float = 2.2, across: int = 3, **shared: Any
) -> list[Axes]:
    columns = 2 if len(titles) == 4 else min(len(titles), across)
    rows = -(-len(titles) // columns)
    canvas.set_size_inches(
        PAGE_WIDTH if columns > 1 else 4.8, rows * height + (0.3 if columns > 1 else 1.0)
    )
    grid = [*canvas.subplots(rows, columns, squeeze=False, **shared).ravel()]
    for axes, title in zip(grid, titles, strict=False):
        axes.set_title(label(title), fontsize=8)
    for spare in grid[len(titles) :]:
        spare.set_axis_off()
    return grid[: len(titles)]


def legend(canvas: Canvas, handles: Sequence[Any], names: Sequence[str]) -> None:
    names = [*map(label, names)]
    columns = int(
        np.clip(canvas.get_figwidth() / (0.55 + 0.07 * max(map(len, names))), 1, len(names))
    )
    canvas.set_figheight(canvas.get_figheight() + 0.17 * -(-len(names) // columns))
    canvas.legend(
        handles, names, loc="outside upper center", ncols=columns, frameon=False, columnspacing=1
    )


def name_axes(canvas: Canvas, x: str, y: str) -> None:
    canvas.supxlabel(printable(x), fontsize=8)
    canvas.supylabel(printable(y), fontsize=8)


def use_log_axis(axes: Axes, values: Sequence[float]) -> None:
    """If the values grow by factors and not by steps."""
    rising = np.unique(values)
    if len(rising) > 2 and rising[0] > 0 and rising[-1] >= 8 * rising[0]:
        steps, factors = np.diff(rising), np.diff(np.log(rising))
        if factors.std() / factors.mean() < steps.std() / steps.mean():
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(ticker.FixedLocator(rising.tolist(), nbins=7))
            axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
            axes.xaxis.set_minor_locator(ticker.NullLocator())
