"""The figures of the data, the searches and the members' diversity."""

from painted import (
    BLUE,
    ORANGE,
    axis_names,
    dots,
    legend_of,
    paint,
    panel_titles,
    points,
    rounded,
    stroke,
)
from reported import by_dataset, results_of, scored


def test_the_scatter_has_a_panel_for_each_two_columns_of_the_first_dataset():
    columns = {"p": [1, 2, 3], "q": [4, 5, 6], "r": [7, 8, 9], "s": [0, -1, -2], "odd": [0, 0, 0]}
    about = {"classes": {"no": 1, "yes": 2}, "points": {"columns": columns, "labels": [1, 0, 1]}}
    results = results_of(by_dataset(A=[1, 1]), about={"d1": about})
    canvas, title = paint("scatter", results)
    assert title == "The rows of d1"
    assert [axes.get_xlabel() + axes.get_ylabel() for axes in canvas.axes] == ["pq", "rs"]
    no, yes = canvas.axes[1].collections
    assert rounded(no.get_offsets()) == [[8, -1]]
    assert rounded(yes.get_offsets()) == [[7, 0], [9, -2]]
    assert yes.get_sizes().tolist() == [6]
    assert legend_of(canvas) == ["class no", "class yes"]
    assert paint("scatter", results, datasets=["d2"])[1] is None


def test_searches_converge_on_a_log_scale_that_has_room_for_zero():
    results = results_of({})
    results.header["convergence"] = {"PSO": {"median": [100, 0.1, 0]}, "GA": {"median": [10, 1]}}
    canvas, title = paint("convergence", results)
    assert title == "How the searches converge"
    swarm, genetic = canvas.axes[0].lines
    assert (points(swarm), points(genetic)) == ([[0, 1, 2], [2, -1, -30]], [[0, 1], [1, 0]])
    assert dots(swarm) == ("o", 3)
    assert legend_of(canvas) == ["PSO", "GA"]


def test_a_pool_keeps_its_colour_in_every_panel_of_kappa_against_error():
    first = scored(0.5, kappa_error=[[0.1, 0.2], [0.3, 0.4]])
    second = scored(0.5, kappa_error=[[0.5], [0.6]])
    trials = {
        "d": {"A": [first, 0.5], "B": [second, 0.5]},
        "e": {"A": [], "B": [first, 0.5]},
        "none": {"A": [0.5]},
    }
    results = results_of(trials, about={"A": {"pool": "trees"}, "B": {"pool": "nets"}})
    canvas, title = paint("kappa-error", results)
    assert title.startswith("Label kappa against error")
    assert (panel_titles(canvas), legend_of(canvas)) == (["d", "e"], ["trees", "nets"])
    assert axis_names(canvas)[1] == "their mean error"
    assert points(canvas.axes[0].lines[1]) == [[0.5], [0.6]]
    trees, nets = canvas.axes[1].lines
    assert (points(trees), points(nets)) == ([[], []], [[0.1, 0.2], [0.3, 0.4]])
    assert (stroke(trees)[0], stroke(nets)[0]) == (BLUE, ORANGE)
    assert (dots(nets), nets.get_alpha()) == ((".", 3), 0.6)
    assert paint("kappa-error", results, datasets=["none"])[1] is None
