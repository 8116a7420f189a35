"""What `mcs fit` prints about its model."""

from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from helpers import flat

from mcs_cli.api.fit import Fit
from mcs_cli.cli.fit_tables import describe_fit
from mcs_cli.system.training_record import Estimate, MetricEstimate, Performance

ACCURACY = MetricEstimate("accuracy", True, [0.5, 0.7, 0.9], is_pooled=False)
PERFORMANCE = Performance([ACCURACY], None, 1.0, 0.7, lacks_a_class=False)


@pytest.fixture
def estimate():
    return Estimate("mine", "y", 3, False, PERFORMANCE, None, [], 0.6, None, False, 1200)


def described(estimate=None, weights=None, members_trained=2, sentences=()):
    kinds = [Mock(label=lambda: "knn"), Mock(label=lambda: "bp (hidden=3)")]
    system = Mock(kinds=kinds, members=[{"kind": 1}, {"kind": 0}])
    system.fitted = Mock(weights=lambda: weights, decision_in_words=lambda classes: sentences)
    return "".join(describe_fit("Mine", Fit(Mock(system=system), estimate, members_trained), 200))


def test_an_estimate_has_the_mean_and_the_sample_deviation_and_an_assurance(estimate):
    assert described(estimate).splitlines() == [
        "Estimate for Mine by 3-fold cross-validation, predicting 'y': mean ± std",
        "",
        "Dataset   accuracy (%)",
        "-------  -------------",
        "mine     70.00 ± 20.00",
        "",
        "Neither the members nor their selection and fusion learned from the rows that they are "
        "scored on. The majority class alone gets 60.00%.",
    ]


def test_a_spread_needs_two_values_that_are_not_pooled(estimate):
    cases = [
        ([0.5, 0.7], False, "60.00 ± 14.14"),
        ([0.5, 0.5], True, "50.00"),
        ([0.5], False, "50.00"),
        ([0.5, np.nan], False, "undefined"),
    ]
    for values, is_pooled, cell in cases:
        metric = MetricEstimate("accuracy", True, values, is_pooled)
        text = described(replace(estimate, performance=replace(PERFORMANCE, metrics=[metric])))
        assert flat(text.splitlines()[4]) == f"mine {cell}"


def test_twins_times_groups_copies_costs_and_abstentions_are_all_told(estimate):
    estimate = replace(
        estimate,
        is_timed=True,
        group="patient",
        has_copies=True,
        performance=Performance([ACCURACY], 0.123456, 0.8, 0.875, lacks_a_class=True),
        with_twins_together=PERFORMANCE,
        cautions=["a leak"],
    )
    title, table, notes = described(estimate).split("\n\n")
    assert (
        title
        == "Estimate for Mine by 3-fold validation forward in time, predicting 'y': mean ± std"
    )
    header, _, first_line, second_line = map(flat, table.splitlines())
    assert header == (
        "Dataset accuracy (%) expected cost coverage of answers (%) accuracy if answered (%)"
    )
    assert first_line == "mine, new rows 70.00 ± 20.00"
    assert second_line == "mine, repeats 70.00 ± 20.00 0.1235 80.00 87.50"
    assert flat(notes) == (
        "Caution: a leak. The majority class alone gets 60.00%. Rows with the same 'patient' were "
        "never separated. No row was scored by a model that saw a copy of it. 1,200 rows have the "
        "features of another. If they are copies, believe the first line, in which no row was "
        "scored by a model that saw its twin. If they are real cases that will recur, believe the "
        "second. Some folds lack a class, so scores without a spread are of the pooled rows."
    )


def test_members_are_listed_with_their_weights_and_the_dropped_ones_are_counted():
    table = "Members Member Weight ------------- ------ bp (hidden=3) 0.75 knn 0.25"
    assert flat(described(weights=[0.75, 0.25])) == table
    with_dropped = flat(described(weights=[0.75, 0.25], members_trained=3))
    assert with_dropped == f"{table} 1 other member(s) got no weight, and are not saved."


def test_without_an_estimate_or_weights_only_the_thresholds_are_told():
    assert described() == ""
    assert described(sentences=["Answer ill from 0.2."]) == "\nAnswer ill from 0.2.\n"
