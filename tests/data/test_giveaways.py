"""A column that gives the label away is named."""

import numpy as np
import pytest
from helpers import dataset, flat
from noise_tables import NOISE_ROWS, accuracies, fit, noise, saved
from sided_tables import SIDE, fit_logistic, sided_table

from mcs_cli import Ensemble, InputError

GIVEAWAYS = {
    "an amount for one class": lambda yes, rng: np.where(yes, rng.random(NOISE_ROWS) * 900, np.nan),
    "an amount that is 0 for one class": lambda yes, rng: yes * rng.integers(1, 900, NOISE_ROWS),
    "a date for one class": lambda yes, rng: np.where(yes, "2024-01-01", ""),
    "a score": lambda yes, rng: yes + rng.random(NOISE_ROWS),
    "a reason": lambda yes, rng: np.where(yes, rng.choice(list("pqrstuv"), NOISE_ROWS), "none"),
}


@pytest.mark.parametrize("kind", GIVEAWAYS)
def test_a_column_that_decides_the_label_is_named_in_place_of_the_assurance(mcs, kind):
    frame = noise()
    frame["late"] = GIVEAWAYS[kind](frame["label"] == "yes", np.random.default_rng(1))
    printed = flat(fit(mcs, frame).out)
    assert "'late' alone decides the label" in printed
    assert "Neither the members" not in printed
    assert "Neither the members" in flat(fit(mcs, frame, "--drop", "late").out)


def test_no_column_of_noise_is_said_to_decide_the_label_of_a_sorted_file():
    rng = np.random.default_rng(0)
    columns = {"town": [f"t{n}" for n in rng.integers(400, size=NOISE_ROWS)], "same": 1}
    assert not dataset(saved(noise(**columns).sort_values("label"))).cautions


def test_a_counter_that_decides_the_label_must_be_kept_or_dropped(mcs):
    frame = noise().sort_values("label")
    frame["ticket"] = 5000 + np.random.default_rng(0).integers(1, 90, NOISE_ROWS).cumsum()
    assert "`drop`" in fit(mcs, frame, status=2).err
    assert accuracies(fit(mcs, frame, "--drop", "ticket").out)[0] < 60
    assert "'ticket' alone decides" in flat(fit(mcs, frame, "--keep", "ticket").out)
    with pytest.raises(InputError, match="'ticket' runs through the rows"):
        Ensemble("logistic").fit(frame.drop(columns="label"), frame["label"])


def test_a_copy_of_the_label_is_named_beside_the_estimate(mcs):
    assert (
        "Caution: 'copy' alone decides the label" in fit_logistic(mcs, sided_table(copy=SIDE)).out
    )
