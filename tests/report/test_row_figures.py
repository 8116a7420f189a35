"""The confusion matrix and the curves, from answers made by hand."""

from pathlib import Path

import numpy as np
import pytest
from painted import (
    BLUE,
    axis_names,
    dots,
    inches,
    legend_of,
    paint,
    panel_titles,
    placed_words,
    points,
    rounded,
    stroke,
    words,
)
from reported import ORACLE, by_dataset, results_of

from mcs_cli.evaluation.built_in_metrics import aurc
from mcs_cli.evaluation.metric import Answers
from mcs_cli.report import row_figures
from mcs_cli.results.header import TrialKey


@pytest.fixture
def answered(monkeypatch):
    """Makes results in which A gave these answers on the folds of d, and B failed."""

    def results_with(*folds, classes="ab"):
        saved = {TrialKey("d", "A", 0, fold): answers for fold, answers in enumerate(folds)}
        monkeypatch.setattr(row_figures, "_read_answers_once", lambda results, needed_by: saved)
        trials = {"d": {"A": [0.5] * len(folds), "B": ["broke"], "O": []}}
        about = {"d": {"classes": dict.fromkeys(classes, 1)}, "O": ORACLE}
        results = results_of(trials, about=about)
        results.folder = Path("run")
        return results

    return results_with


def predicted(truth, predictions):
    return Answers(np.array(truth), np.array(predictions), np.zeros((len(truth), 1)))


def scored_for_class_1(truth, scores, positive=1):
    scores = np.column_stack([1 - np.array(scores), scores])
    return Answers(np.array(truth), scores.argmax(axis=1), scores, positive)


def test_the_confusion_matrix_sums_the_folds_without_unanswered_rows(answered):
    first = predicted([0, 0, 0, 0, 0, 1, 2], [0, 0, 0, 1, 1, 0, -1])
    second = predicted([0, 1, 1, 1], [0, 2, 2, 2])
    results = answered(first, second, classes=["a", "b", "fifth"])
    canvas, title = paint("confusion", results)
    assert title == "Confusion matrix of A on d, summed over the trials"
    assert inches(canvas) == [3.6, 3.2]
    (axes,) = canvas.axes
    assert axes.images[0].get_array().tolist() == [[4, 2, 0], [1, 0, 3], [0, 0, 0]]
    assert placed_words(axes)[:4] == [("4", 0, 0), ("2", 1, 0), ("0", 2, 0), ("1", 0, 1)]
    assert [text.get_text() for text in axes.texts if text.get_color() == "white"] == ["4", "3"]
    assert words(axes.get_xticklabels()) == words(axes.get_yticklabels()) == ["a", "b", "fifth"]
    assert axes.get_xticklabels()[0].get_rotation() == 0
    assert paint("confusion", results, methods=["B"])[1] is None


def test_a_matrix_has_counts_up_to_14_classes_and_names_up_to_42(answered):
    def matrix_of(count):
        classes = [f"kind{number}" for number in range(count)]  # six letters from the eleventh on
        canvas, _ = paint("confusion", answered(predicted([0], [0]), classes=classes))
        assert inches(canvas) == [6.5, 6.5]
        return canvas.axes[0]

    assert len(matrix_of(14).texts) == 14 * 14
    assert len(matrix_of(15).texts) == 0
    last_name = matrix_of(42).get_xticklabels()[-1]
    assert (last_name.get_text(), last_name.get_rotation()) == ("kind41", 90)
    assert len(matrix_of(43).get_xticks()) < 43


# From the top score down: a positive, a negative, a tie of both, and a negative.
RANKED = scored_for_class_1([0, 1, 0, 1, 0], [0.8, 0.9, 0.2, 0.6, 0.6])


def test_the_roc_curve_has_a_point_for_each_threshold(answered):
    canvas, title = paint("roc", answered(RANKED))
    assert title == (
        "ROC curves, on the rows of all trials; without a positive class, every class of every "
        "row counts"
    )
    (axes,) = canvas.axes
    curve, failed, diagonal = axes.lines
    assert points(curve) == [[0, 0, 0.3333, 0.6667, 1], [0, 0.5, 0.5, 1, 1]]
    assert points(failed) == [[], []]
    assert points(diagonal) == [[0, 1], [0, 1]]
    assert (stroke(curve), stroke(diagonal)) == ((BLUE, "-", 1), ("#000000", ":", 0.6))
    assert curve.get_marker() == "None"
    assert rounded([axes.get_xlim(), axes.get_ylim()]) == [[-0.02, 1.02]] * 2
    assert (panel_titles(canvas), legend_of(canvas)) == (["d"], ["A", "B"])
    assert axis_names(canvas) == ("false positive rate", "true positive rate")


def curve_of(kind, results):
    return points(paint(kind, results)[0].axes[0].lines[0])


def test_without_a_positive_class_every_class_of_every_row_counts(answered):
    answers = scored_for_class_1([1, 0], [0.9, 0.7], positive=None)
    assert curve_of("roc", answered(answers)) == [[0, 0, 0.5, 0.5, 1], [0, 0.5, 0.5, 1, 1]]


def test_a_rate_among_no_rows_is_zero(answered):
    assert curve_of("roc", answered(scored_for_class_1([1, 1], [0.9, 0.6]))) == [
        [0, 0, 0],
        [0, 0.5, 1],
    ]
    assert curve_of("roc", answered(scored_for_class_1([0], [0.9]))) == [[0, 1], [0, 0]]


def test_precision_against_recall_starts_at_the_top_score_and_has_no_diagonal(answered):
    canvas, _ = paint("precision-recall", answered(RANKED))
    curve, _failed = canvas.axes[0].lines
    assert points(curve) == [[0.5, 0.5, 1, 1], [1, 0.5, 0.5, 0.4]]


def test_reliability_shows_the_bins_of_at_least_five_rows(answered):
    answers = scored_for_class_1([1, 1, 1, 0, 0] + [1] * 4, [0.9] * 4 + [0.92] + [0.7] * 4)
    canvas, title = paint("reliability", answered(answers))
    assert title == "Reliability, on the rows of all trials"
    curve, _failed, _diagonal = canvas.axes[0].lines
    assert (points(curve), dots(curve)) == ([[0.904], [0.6]], ("o", 2))


def test_a_long_curve_is_thinned_to_400_points_evenly_along_it(answered):
    answers = scored_for_class_1([0] * 1000 + [1] * 3000, np.linspace(0, 1, 4000))
    x, y = np.array(curve_of("roc", answered(answers)))
    assert x + y == pytest.approx(np.linspace(0, 2, 400), abs=0.0011)


def test_there_is_no_figure_without_saved_answers_or_of_oracles_alone(answered, caplog):
    results = results_of(by_dataset(A=[0.5]))
    assert paint("roc", results)[1] is None
    assert caplog.messages == []
    results.folder = Path("run")
    assert paint("roc", results)[1] is None
    assert "a figure is left out: the roc figure needs each row's class scores" in caplog.text
    assert paint("roc", answered(RANKED), methods=["A"])[1] is not None
    oracles_alone = answered(RANKED)
    oracles_alone.methods["A"].update(ORACLE)
    assert paint("roc", oracles_alone, methods=["A"])[1] is None


def test_the_area_above_the_reject_curve_is_the_mean_aurc(answered):
    folds = [
        scored_for_class_1([1, 0, 1, 0], [0.9, 0.8, 0.7, 0.4]),
        scored_for_class_1([0, 0, 1, 1], [0.9, 0.2, 0.7, 0.6]),
    ]
    canvas, title = paint("reject", answered(*folds))
    coverage, accuracy = points(canvas.axes[0].lines[0])
    assert coverage == [25, 50, 75, 100]
    assert accuracy == rounded([50, 50, 200 / 3, 75])
    areas = [aurc(fold.truth, fold.predictions, fold.scores) for fold in folds]
    assert 1 - np.mean(accuracy) / 100 == pytest.approx(np.mean(areas), abs=1e-5)
    assert legend_of(canvas) == ["A", "B"]
    assert "aurc" in title
