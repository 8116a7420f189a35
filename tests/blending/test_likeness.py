"""Sources that are one source recalibrated, and sources that are about opposite classes."""

import numpy as np
from scipy.special import expit, logit, softmax
from small_files import as_supports, known_rows, refusal

from mcs_cli.blending.classes import Source
from mcs_cli.blending.forms import SourceForm
from mcs_cli.blending.likeness import recalibrations_of, require_no_opposites

ROWS = np.arange(100)
CHANCES = np.random.default_rng(0).uniform(0.2, 0.8, 100)
TRUTH = ROWS % 2


def test_of_two_classes_any_rising_function_is_a_recalibration():
    steps = np.floor(4 * CHANCES - 0.8).clip(0, 1)
    swapped = steps.copy()
    swapped[[CHANCES.argmin(), CHANCES.argmax()]] = [1, 0]
    stored = 0.25 + steps / 2 - 1e-8 * ROWS / 100  # as float32 might move equal scores
    supports = as_supports(1 - CHANCES, CHANCES, steps, stored, swapped, np.roll(CHANCES, 1))
    assert recalibrations_of(1, known_rows(supports, TRUTH)) == [1, 2, 3]


def test_the_order_must_hold_up_to_the_highest_and_from_the_lowest_row():
    supports = as_supports([0.1, 0.2, 0.3, 0.4], [0.1, 0.2, 0.9, 0.3], [0.8, 0.1, 0.85, 0.9])
    assert recalibrations_of(0, known_rows(supports, [0, 1, 0, 1])) == [0]


def test_of_more_classes_a_recalibration_keeps_each_rows_order_or_is_linear():
    first, other = np.random.default_rng(0).dirichlet(np.ones(3), (2, 100))
    hardened = np.eye(3)[first.argmax(axis=1)]
    shifted = softmax(0.5 * np.log(first) + [1, 0, -1], axis=1)
    known = known_rows([first, other, hardened, shifted], ROWS % 3)
    assert recalibrations_of(0, known) == [0, 2, 3]


def test_sources_are_one_if_they_differ_by_under_a_thousandth_of_their_error_and_variance():
    noise = np.where(ROWS % 4 < 2, 1, -1)
    accurate = expit(logit(CHANCES) / 2 + np.where(TRUTH, 2, -2))
    steady = 0.5 + CHANCES / 2
    for chances, scale in [(steady, steady.var()), (accurate, np.mean((accurate - TRUTH) ** 2))]:
        near = chances + noise * np.sqrt(0.0009 * scale)
        far = chances + noise * np.sqrt(0.0012 * scale)
        assert recalibrations_of(0, known_rows(as_supports(chances, near, far), TRUTH)) == [0, 1]


def test_sources_are_compared_on_the_rows_that_they_share_which_must_be_most():
    supports = as_supports(CHANCES, np.where(ROWS < 60, CHANCES, 1 - CHANCES), CHANCES)
    present = np.array([ROWS >= 9, ROWS < 60, ROWS < 59])
    assert recalibrations_of(0, known_rows(supports, TRUTH, present)) == [0, 1]
    present[0] = ROWS < 5
    assert recalibrations_of(0, known_rows(supports, TRUTH, present)) == [0]


def check_opposites(correlation, rows, assumed=(False, True), model=""):
    """Check two lone probabilities with exactly this correlation."""
    first = np.resize(np.repeat([1, -1], 2), rows)
    unrelated = np.resize(np.repeat([1, -1], 4), rows)
    second = correlation * first + np.sqrt(1 - correlation**2) * unrelated
    outputs = known_rows(as_supports(0.5 + first / 4, 0.3 + second / 8), []).outputs
    form = SourceForm("probability", ("p",), (), model)
    sources = [Source(name, form, (1, 2), flag) for name, flag in zip("fg", assumed, strict=True)]
    require_no_opposites(outputs, sources)


def test_an_assumed_class_is_refused_below_a_correlation_of_minus_03_and_four_standard_errors():
    for limit, rows in [(-0.3, 4000), (-0.3, 400), (-0.5, 64)]:
        check_opposites(limit + 0.01, rows)
        assert refusal(check_opposites, limit - 0.01, rows) == (
            "g falls where f rises, as if they were of different classes; head each column with "
            "its class, as prob_0 or prob_1, or if all are of one class, name it with --positive"
        )


def test_columns_that_name_their_class_may_disagree_and_models_may_be_classes():
    check_opposites(-1, 100, assumed=(False, False))
    message = refusal(check_opposites, -1, 100, model="net")
    assert "if the columns are the classes, make them sum to 1" in message
