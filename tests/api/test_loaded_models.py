"""A model that `load` has opened, asked about records."""

import logging

import numpy as np
import pytest
from noise_tables import NOISE_ROWS, fit, noise

from mcs_cli import InputError, load


def test_records_are_matched_by_name_and_warned_of_once(mcs, caplog):
    frame = noise(ward=np.resize(["east", "west"], NOISE_ROWS))
    fit(mcs, frame.assign(label=frame["a"] > 0), member="logistic")
    model = load("m.mcs")
    assert model.classes_.dtype == bool
    record = {"ward": "east", "c": 0, "b": 0, "a": 2, "unused": "x"}
    assert model.predict([record]).tolist() == model.predict(record).tolist() == [True]

    with caplog.at_level(logging.WARNING):
        caplog.clear()
        for ward in ("north", "south"):
            model.predict([record | {"ward": ward, "b": 900}])
    (warning,) = caplog.messages
    assert "'north'" in warning
    assert "far outside" in warning

    for wrong, message in [({"a": "high"}, "'a' has 'high'"), ({"a": [1]}, "'a' of X holds")]:
        with pytest.raises(InputError, match=message):
            model.predict([record | wrong])
    with pytest.raises(InputError, match="'a'"):
        model.predict([{"ward": "east", "b": 0, "c": 0}])
