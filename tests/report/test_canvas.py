"""What all figures share: their style, labels, colours, panels and legend."""

import matplotlib as mpl
import pytest
from matplotlib import font_manager
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from painted import BLUE, ORANGE, axis_names, inches, legend_of, panel_titles, share_y

from mcs_cli.report import canvas


def test_a_figure_is_painted_in_the_reports_style(monkeypatch):
    installed = ["PingFang SC", "Arial", "Noto Sans CJK JP"]
    monkeypatch.setattr(font_manager, "get_font_names", lambda: installed)

    def paint_nothing(figure):
        assert inches(figure) == [6.5, 3.4]
        assert mpl.rcParams["font.family"] == ["DejaVu Sans", "Noto Sans CJK JP"]
        assert mpl.rcParams["font.size"] == 8
        assert mpl.rcParams["pdf.fonttype"] == 42
        for setting in ("text.parse_math", "axes.spines.top", "axes.spines.right"):
            assert not mpl.rcParams[setting]

    assert canvas.make_drawing(paint_nothing) is None


def test_a_drawing_is_saved_in_both_formats_without_a_date():
    drawing = canvas.make_drawing(lambda figure: "Blank")
    assert drawing.title == "Blank"
    assert b"<svg" in drawing.svg
    assert drawing.pdf.startswith(b"%PDF")
    assert b"dc:date" not in drawing.svg
    assert b"CreationDate" not in drawing.pdf


def test_a_label_of_more_than_36_characters_keeps_its_two_ends():
    assert canvas.short_label("a" * 36) == "a" * 36
    assert canvas.short_label("a" * 21 + "b" * 16) == "a" * 20 + "…" + "b" * 15


def test_more_than_ten_colours_span_a_colour_map():
    assert [to_hex(colour) for colour in canvas.colours(2)] == [BLUE, ORANGE]
    assert to_hex(canvas.colours(10)[0]) == BLUE
    many = [to_hex(colour) for colour in canvas.colours(11)]
    assert len(set(many)) == 11
    turbo = mpl.colormaps["turbo"]
    assert (many[0], many[-1]) == (to_hex(turbo(0.0)), to_hex(turbo(1.0)))


def test_panels_go_three_across_but_four_make_a_square():
    def grid_of(titles):
        figure = Figure()
        panels = canvas.add_panels(figure, titles)
        assert panel_titles(figure)[: len(titles)] == list(titles)
        assert [axes for axes in figure.axes if axes.axison] == panels
        assert len(panels) == 1 or not share_y(*panels[:2])
        return panels[0].get_gridspec().get_geometry(), inches(figure)

    assert grid_of("a") == ((1, 1), [4.8, 3.2])
    assert grid_of("abcd") == ((2, 2), [6.5, 4.7])
    assert grid_of("abcde") == ((2, 3), [6.5, 4.7])


def test_the_canvas_grows_by_a_line_for_each_row_of_the_legend():
    def figure_with_legend(names):
        figure = Figure(figsize=(6.5, 3))
        canvas.add_legend(figure, [Line2D([], [])] * len(names), names)
        return figure

    # An entry of 10 letters takes 1.25 inches, so five fit in a row.
    names = ["0123456789", "b", "c", "d", "e"]
    figure = figure_with_legend(names)
    assert (legend_of(figure), inches(figure)) == (names, [6.5, 3.17])
    assert not figure.legends[0].get_frame_on()
    assert figure.legends[0].columnspacing == 1
    assert inches(figure_with_legend([*names, "f"])) == [6.5, 3.34]
    assert inches(figure_with_legend(["x" * 36] * 3)) == [6.5, 3.34]

    narrow = Figure(figsize=(1, 3))
    canvas.add_legend(narrow, [Line2D([], [])] * 2, names[:2])
    assert inches(narrow) == [1, 3.34]


def test_the_axes_are_named_once_in_printable_text():
    figure = Figure()
    canvas.name_axes(figure, "a\nb", "c")
    assert axis_names(figure) == ("a b", "c")


@pytest.mark.filterwarnings("error::RuntimeWarning")  # as the logarithm of 0 would raise
def test_values_that_grow_by_even_factors_over_a_span_of_8_get_a_log_axis():
    axes = Figure().add_subplot()
    for values in ([1, 100, 100], [0, 1, 10, 100], [2, 5, 15.9], [1, 5, 9], [10, 40, 100, 160]):
        canvas.choose_x_scale(axes, values)
        assert axes.get_xscale() == "linear", values

    canvas.choose_x_scale(axes, [4, 0.5, 1.5])
    assert axes.get_xscale() == "log"
    assert axes.get_xticks().tolist() == [0.5, 1.5, 4]
    assert axes.xaxis.get_major_formatter()(0.5) == "0.5"
    assert len(axes.get_xticks(minor=True)) == 0


def test_factors_need_only_be_more_even_than_the_steps():
    axes = Figure().add_subplot()
    canvas.choose_x_scale(axes, [1, 10, 10_000])
    assert axes.get_xscale() == "log"


def test_a_log_axis_numbers_at_most_seven_values():
    axes = Figure().add_subplot()
    canvas.choose_x_scale(axes, [2**power for power in range(7)])
    assert len(axes.get_xticks()) == 7
    canvas.choose_x_scale(axes, [2**power for power in range(8)])
    assert axes.get_xticks().tolist() == [1, 4, 16, 64]
