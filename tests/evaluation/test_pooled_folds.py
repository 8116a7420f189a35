"""Scoring the folds of one repeat, apart or pooled."""

import numpy as np
import pytest

from mcs_cli.evaluation.metric import Answers
from mcs_cli.evaluation.pooled_folds import lacks_a_class, score_folds
from mcs_cli.registry.components import component_of_kind

ACCURACY = component_of_kind("metric", "accuracy").built
RECALL = component_of_kind("metric", "recall").built


def fold(truth, predictions):
    return Answers(np.array(truth), np.array(predictions), np.ones((len(truth), 2)), positive=1)


FOLDS = [fold([1, 1], [1, 1]), fold([1, 0, 1], [1, 0, 0]), fold([0], [1])]


def test_a_class_is_lacking_only_if_another_fold_has_it():
    assert lacks_a_class([np.array([0, 2]), np.array([2, 2])])
    assert not lacks_a_class([np.array([0, 2]), np.array([2, 0])])


def test_folds_are_scored_apart_unless_they_are_pooled_and_the_metric_needs_every_class():
    assert score_folds(RECALL, FOLDS, pooled=False) == ([1, 0.5, 0], None)
    assert score_folds(ACCURACY, FOLDS, pooled=True) == ([1, 2 / 3, 0], None)


def test_pooled_folds_share_one_value_and_vary_by_the_jackknife():
    # Without each fold in turn, the recall is 0.5, 1 and 0.75.
    assert score_folds(RECALL, FOLDS, pooled=True) == ([0.75] * 3, [1.25, 0.25, 0.75])


def test_no_more_than_twenty_folds_are_jackknifed():
    assert score_folds(RECALL, FOLDS[:1] * 20, pooled=True).pseudo_values == [1] * 20
    values, pseudo_values = score_folds(RECALL, FOLDS * 7, pooled=True)
    assert values == [0.75] * 21
    assert pseudo_values == pytest.approx([np.nan] * 21, nan_ok=True)
