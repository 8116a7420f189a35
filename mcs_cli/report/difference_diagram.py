"""Demšar's critical-difference diagram.

The x axis is in ranks. The y axis points down from the line of ranks, and one unit of it is the
distance from one method's label to the next.
"""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mcs_cli.evaluation.ranking import Ranking
from mcs_cli.report.canvas import COLOURS, PAGE_WIDTH, short_label

INCHES_PER_UNIT = 0.19
TOP_Y = -3
RULER_Y = -2  # of the line that is as long as the critical difference
FIRST_BAR_Y = 0.7
BAR_SPACING = 0.55
MARGIN_PER_RANK = 0.03  # how far the labels stand off the ends of the line of ranks
MOST_NUMBERED = 15  # of more ranks, only every fifth has its number


def difference_diagram(canvas: Figure, ranking: Ranking, cliques: list[list[str]]) -> None:
    """Draw each method at its mean rank, and a bar over each clique.

    A clique lists, in order of rank, methods that no test separates.
    """
    count = len(ranking.methods)
    left_count = (count + 1) // 2  # the better half is labelled on the left
    first_label_y = 2 * FIRST_BAR_Y + BAR_SPACING * len(cliques)
    bottom_y = first_label_y + left_count
    right_x = max(count, 1 + ranking.critical_difference)
    margin = MARGIN_PER_RANK * count

    height = bottom_y + (0.5 - TOP_Y)  # with half a unit for the canvas's own padding
    canvas.set_size_inches(PAGE_WIDTH, INCHES_PER_UNIT * height)
    axes = canvas.add_subplot(xlim=(1 - 2 * margin, right_x + 2 * margin), ylim=(bottom_y, TOP_Y))
    axes.set_axis_off()
    _draw_line_of_ranks(axes, count)
    _draw_ruler(axes, ranking.critical_difference)

    # On each side the outermost method has the top label, so that no two lines cross.
    ranks = ranking.mean_ranks
    for position, method in enumerate(sorted(ranks, key=lambda name: ranks[name])):
        rank = ranks[method]
        if position < left_count:
            x = 1 - margin
            y = first_label_y + position
            text = f"{short_label(method)} ({rank:.2f}) "
            alignment = "right"
        else:
            x = count + margin
            y = first_label_y + (count - 1 - position)
            text = f" ({rank:.2f}) {short_label(method)}"
            alignment = "left"
        axes.plot([rank, rank, x], [0, y, y], color="#666666", linewidth=0.7)
        axes.text(x, y, text, ha=alignment, va="center")

    for level, clique in enumerate(cliques):
        _draw_bar(axes, ranks[clique[0]], ranks[clique[-1]], FIRST_BAR_Y + BAR_SPACING * level)


def _draw_line_of_ranks(axes: Axes, count: int) -> None:
    axes.plot([1, count], [0, 0], color="black", linewidth=1)
    for rank in range(1, count + 1):
        axes.plot([rank, rank], [0, -0.3], color="black", linewidth=0.8)
        if count <= MOST_NUMBERED or rank == 1 or rank % 5 == 0:
            axes.text(rank, -0.5, str(rank), ha="center", va="bottom")


def _draw_ruler(axes: Axes, difference: float) -> None:
    axes.plot([1, 1 + difference], [RULER_Y, RULER_Y], color="black", marker="|", linewidth=1)
    axes.text(1 + difference / 2, RULER_Y - 0.2, f"CD = {difference:.2f}", ha="center", va="bottom")


def _draw_bar(axes: Axes, first_rank: float, last_rank: float, y: float) -> None:
    axes.plot(
        [first_rank, last_rank],
        [y, y],
        "o-",
        color=COLOURS[0],
        linewidth=2.5,
        markersize=2.5,
        solid_capstyle="butt",  # it ends exactly at its methods, and touches no neighbour's line
    )
