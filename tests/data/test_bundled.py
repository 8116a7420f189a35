"""The bundled and the generated datasets are as they are described."""

import itertools

import pytest
from helpers import ROOT, dataset
from numpy.testing import assert_allclose
from small_frames import refusal

from mcs_cli.data import bundled
from mcs_cli.data.generated import generate


@pytest.mark.parametrize(("name", "about"), bundled.manifest().items())
def test_bundled_datasets_are_as_their_manifest_says(name, about):
    found = dataset(name)
    assert len(found) == int(about["rows"])
    assert found.rows.features.width == int(about["features"])
    assert len(found.class_list.names) == int(about["classes"])
    assert ";".join(found.schema.nominal) == about["nominal_columns"]
    assert about["credit"] in (ROOT / "datasets/README.md").read_text("utf-8")


def test_generated_datasets_have_their_stated_shapes():
    waves = dataset("waveform")
    first = waves.rows.features.values[waves.rows.labels == waves.class_list.names.index("0")]
    assert waves.rows.features.values.shape == (5000, 40)
    assert_allclose(first.mean(axis=0)[[6, 10, 14, 30]], [3, 2, 3, 0], atol=0.15)
    assert_allclose(first.var(axis=0)[[6, 10, 30]], [4, 1, 1], rtol=0.12)

    discs = dataset("discs").rows
    for plane, separated in enumerate([(0, 2), (0, 1), (1, 2)]):
        along = discs.features.values[:, 2 * plane : 2 * plane + 2].sum(axis=1)
        for lower, upper in itertools.permutations(range(3), 2):
            is_apart = along[discs.labels == lower].max() < along[discs.labels == upper].min()
            assert is_apart == ((lower, upper) == separated)


def test_each_kind_of_dataset_has_a_credit_and_an_unknown_name_is_refused():
    assert bundled.credit("australian") == "J. R. Quinlan 1987; Statlog (UCI data set 143)"
    assert bundled.credit("discs") == "generated after He, Han and Yang 2018"
    assert bundled.credit("vertebral") == "Barreto and Neto 2005 (needs `mcs data fetch`)"
    assert refusal(bundled.require_known, "irs") == "unknown dataset 'irs'; did you mean 'iris'?"


def test_discs_lie_apart_by_the_step_in_their_name():
    wide = generate("discs")
    narrow = generate("discs-50")
    assert list(wide) == ["x1", "y1", "x2", "y2", "x3", "y3", "class"]
    assert wide["class"].tolist() == [1] * 100 + [2] * 100 + [3] * 100
    for plane, positions in {"1": [0, 1, 2], "2": [0, 2, 1], "3": [1, 0, 2]}.items():
        for name in (f"x{plane}", f"y{plane}"):
            shifts = (wide[name] - narrow[name])[::100]
            assert_allclose(shifts, [0.25 * position for position in positions], atol=2e-6)


def test_generated_datasets_are_always_the_same_sample():
    """The values are pinned: they come from RandomState, whose stream never changes."""
    discs = generate("discs")
    assert [discs["x1"][0], discs["y3"][-1]] == [0.456906, 1.724213]
    waves = generate("waveform")
    assert list(waves)[::20] == ["x1", "x21", "class"]
    sums = [waves[name].sum() for name in ("x1", "x5", "x9", "x13", "x17", "x40", "class")]
    assert_allclose(
        sums, [29.44, 6711.71, 13159.84, 13196.13, 6768.17, 18.39, 4974.0], rtol=0, atol=1e-6
    )
