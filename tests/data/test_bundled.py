"""The bundled and the generated datasets are as they are described."""

import itertools

import pytest
from helpers import ROOT, dataset
from numpy.testing import assert_allclose

from mcs_cli.data import bundled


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
