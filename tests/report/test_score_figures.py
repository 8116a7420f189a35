"""The figures of scores, ranks and tests. Sizes of dots, lines and letters are pinned."""

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.container import BarContainer
from painted import (
    BLUE,
    ORANGE,
    axis_names,
    dots,
    inches,
    legend_of,
    paint,
    panel_titles,
    placed_words,
    points,
    rounded,
    share_y,
    words,
)
from reported import ACCURACY, LOSS, around, by_dataset, results_of, swept

from mcs_cli.evaluation import bayesian
from mcs_cli.report import score_figures


def bar_groups(axes):
    """The bars of each method."""
    return [group for group in axes.containers if isinstance(group, BarContainer)]


def test_a_figure_without_the_scores_for_it_is_not_painted():
    results = results_of(by_dataset(A=["broke"], B=["broke"]), baseline="A")
    for kind in ("bars", "ranks", "critical-difference", "sweep", "simplex"):
        assert paint(kind, results)[1] is None


def test_bars_stand_in_a_group_for_each_dataset_with_their_deviations():
    trials = {"d": {"A": around(0.5, 0.02), "B": [0.7]}, "e": {"A": around(0.6), "B": ["broke"]}}
    canvas, title = paint("bars", results_of(trials))
    assert title == "Mean accuracy, with its standard deviation"
    (axes,) = canvas.axes
    first, second = bar_groups(axes)
    assert rounded([bar.get_bbox().extents for bar in first]) == [[-0.4, 0, 0, 50], [0.6, 0, 1, 60]]
    assert rounded(second[0].get_bbox().extents) == [0, 0, 0.4, 70]
    assert [to_hex(group[0].get_facecolor()) for group in (first, second)] == [BLUE, ORANGE]

    (whiskers,) = first.errorbar.lines[2]
    assert rounded(whiskers.get_segments()) == [[[-0.2, 48], [-0.2, 52]], [[0.8, 59], [0.8, 61]]]
    assert rounded(whiskers.get_linewidth()) == [0.5]
    assert placed_words(axes) == [(" no result", 1.2, 0)]
    assert (axes.texts[0].get_rotation(), axes.texts[0].get_fontsize()) == (90, 6)
    assert words(axes.get_xticklabels()) == ["d", "e"]
    assert (rounded(axes.get_xlim()), axes.get_ylabel()) == ([-0.6, 1.6], "accuracy (%)")
    assert (legend_of(canvas), canvas.get_figwidth()) == (["A", "B"], 4.8)


def test_names_of_more_than_60_letters_in_all_are_slanted():
    def slant(*datasets):
        canvas, title = paint("bars", results_of({name: {"A": [0.5]} for name in datasets}))
        assert title == "Mean accuracy"
        return canvas.axes[0].get_xticklabels()[0].get_rotation()

    assert slant("x" * 30, "y") == 0
    assert slant("x" * 61) == slant("x" * 31, "y") == 30


def grid_of_scores(datasets, methods):
    scores = {f"m{number}": [0.5] * datasets for number in range(methods)}
    return results_of(by_dataset(**scores))


def test_the_canvas_widens_with_the_bars():
    canvas, _ = paint("bars", grid_of_scores(5, 5))
    assert canvas.get_figwidth() == pytest.approx(5)


def test_more_than_10_methods_or_80_bars_become_dots(monkeypatch):
    def is_dotted(datasets, methods):
        canvas, _ = paint("bars", grid_of_scores(datasets, methods))
        return canvas.get_supxlabel() == "accuracy (%)"

    # Only the choice matters here, and so many bars or panels are slow to draw.
    monkeypatch.setattr(score_figures, "_add_dot_panels", lambda *arguments: None)
    monkeypatch.setattr(
        score_figures, "_add_grouped_bars", lambda canvas, *arguments: canvas.add_subplot()
    )
    assert not is_dotted(8, 10)
    assert is_dotted(9, 9)
    assert is_dotted(1, 11)


def test_dots_go_down_a_panel_for_each_dataset():
    scores = {"first": around(0.5, 0.02), "failed": ["broke"]}
    scores |= {f"m{number}": [0.7] for number in range(9)}
    canvas, _ = paint("bars", results_of(dict.fromkeys("defgh", scores)))
    assert panel_titles(canvas)[:5] == list("defgh")
    assert inches(canvas) == [6.5, 4.16]
    axes = canvas.axes[0]
    assert axes.get_gridspec().get_geometry() == (2, 4)
    assert share_y(axes, canvas.axes[1])
    assert words(axes.get_yticklabels()) == list(scores)
    assert axes.get_ylim() == (10.5, -0.5)
    assert axes.xaxis.get_major_locator().tick_values(0, 100).tolist() == [0, 25, 50, 75, 100]
    assert axes.xaxis.get_major_locator().tick_values(0, 50).tolist() == [0, 20, 40, 60]

    means, _, (whiskers,) = axes.containers[0].lines
    assert points(means) == [[50, None] + [70] * 9, list(range(11))]
    assert rounded(whiskers.get_segments()[0]) == [[48, 0], [52, 0]]
    assert (dots(means), rounded(whiskers.get_linewidth())) == (("o", 2.5), [0.6])
    assert placed_words(axes) == [("no result", 0.5, 1)]
    assert axes.texts[0].get_fontsize() == 6


def test_ranks_are_bars_for_each_dataset_and_for_their_mean():
    canvas, title = paint("ranks", results_of(by_dataset(A=[3, 3, 1], B=[2, 2, 2])))
    assert title == "Ranks by accuracy"
    (axes,) = canvas.axes
    heights = [group.datavalues for group in bar_groups(axes)]
    assert rounded(heights) == [[1, 1, 2, 1.3333], [2, 2, 1, 1.6667]]
    assert words(axes.get_xticklabels()) == ["d1", "d2", "d3", "mean"]
    assert axes.get_ylabel() == "rank (1 is best)"


def test_a_bar_of_the_diagram_is_broken_only_by_a_table_on_the_same_scores():
    # A always just beats B. On six datasets that is significant only if no other pair is tested.
    def trial(score):
        return {"scores": {"accuracy": score, "loss": score}}

    trials = by_dataset(A=[trial(0.51)] * 7, B=[trial(0.5)] * 7, C=[trial(0), trial(1)] * 3)
    six = ["d1", "d2", "d3", "d4", "d5", "d6"]

    def joins_all(**table):
        tables = [{"methods": ["A", "B"], "datasets": six} | table]
        results = results_of(trials, [ACCURACY, LOSS], tables=tables)
        canvas, title = paint("critical-difference", results, datasets=six)
        assert title.startswith("Mean ranks by accuracy.")
        return points(canvas.axes[0].lines[-1])[0] == [1.5, 2.5]

    assert not joins_all()
    assert joins_all(metric="loss")
    assert joins_all(datasets=[])
    assert joins_all(methods=["A"])
    assert joins_all(methods=["a sweep"], at=[1])


def sweep_over(*values):
    """A figure in which the score is 50 ± 1 at the first value, 60 ± 1 at the next, and so on."""
    scores = {}
    about = {}
    for number, value in enumerate(values):
        scores[f"m{number}"] = around(0.5 + number / 10)
        about[f"m{number}"] = swept("Bag", size=value)
    return paint("sweep", results_of({"d": scores}, about=about))


def test_a_sweep_is_a_line_in_rising_order_with_a_band_for_its_interval():
    canvas, title = sweep_over(16, 1, 4.0)
    assert title == "Mean accuracy against size, with 95% intervals"
    (axes,) = canvas.axes
    (line,) = axes.lines
    assert (points(line), dots(line)) == ([[1, 4, 16], [60, 70, 50]], ("o", 3))
    (band,) = axes.collections
    corners = np.unique(rounded(band.get_paths()[0].vertices), axis=0)
    half_width = 4.3027  # Student's t with two degrees of freedom, times an error of 1
    assert corners[::2, 1] == pytest.approx(np.array([60, 70, 50]) - half_width)
    assert corners[1::2, 1] == pytest.approx(np.array([60, 70, 50]) + half_width)
    assert (band.get_alpha(), rounded(band.get_linewidth())) == (0.15, [0])
    assert axes.get_xscale() == "log"
    assert (axis_names(canvas), legend_of(canvas)) == (("size", "accuracy (%)"), ["Bag"])


def test_swept_values_that_are_not_all_numbers_keep_the_order_of_the_spec():
    def x_values(*values):
        canvas, _ = sweep_over(*values)
        return list(canvas.axes[0].lines[0].get_xdata())

    assert x_values(True, False) == ["true", "false"]
    assert x_values(9, "all", 1) == ["9", "all", "1"]


def test_the_simplex_shows_a_thousand_draws_in_a_triangle_cut_into_three():
    trials = by_dataset(base=[0.5, 0.5, 0.5], A=[0.75, 0.75, 0.25])
    canvas, title = paint("simplex", results_of(trials, baseline="base"))
    assert title == "The Bayesian signed-rank test of each method against base"
    assert (panel_titles(canvas), inches(canvas)) == (["A"], [4.8, 3])
    (axes,) = canvas.axes
    assert not axes.axison
    assert rounded([axes.get_xlim(), axes.get_ylim()]) == [[-0.03, 1.03], [-0.15, 1.02]]

    leads = np.array([0.25, 0.25, -0.25])
    _, equivalent, worse = bayesian.signed_rank_draws(leads, 0.01)[:1000].T
    expected = np.column_stack([worse + equivalent / 2, equivalent * np.sin(np.pi / 3)])
    (cloud,) = axes.collections
    np.testing.assert_allclose(np.asarray(cloud.get_offsets()), expected, atol=1e-6)
    assert (cloud.get_sizes().tolist(), rounded(cloud.get_linewidth())) == ([2], [0])
    assert (to_hex(cloud.get_facecolor()[0]), cloud.get_alpha()) == (BLUE, 0.3)

    (triangle,) = axes.patches
    assert rounded(triangle.get_xy()) == [[0, 0], [0.5, 0.866], [1, 0], [0, 0]]
    assert (triangle.get_fill(), triangle.get_linewidth()) == (False, 0.8)
    assert [points(line) for line in axes.lines] == [
        [[0.5, 0.5], [0, 0.2887]],
        [[0.25, 0.5], [0.433, 0.2887]],
        [[0.75, 0.5], [0.433, 0.2887]],
    ]
    assert axes.lines[0].get_linewidth() == 0.6
    assert cloud.get_zorder() > axes.lines[0].get_zorder()
    chances = bayesian.signed_rank(leads, 0.01)
    assert placed_words(axes) == [
        (f"better {chances.better:.2f}", 0, -0.04),
        (f"equivalent {chances.equivalent:.2f}", 0.5, 0.9),
        (f"worse {chances.worse:.2f}", 1, -0.04),
    ]
