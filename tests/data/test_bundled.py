"""The bundled and the generated datasets are as they are described."""

import pytest
from helpers import ROOT, dataset
from numpy.testing import assert_allclose

from mcs_cli.data import bundled


@pytest.mark.parametrize(("name", "about"), bundled.manifest().items())
def test_bundled_datasets_are_as_their_manifest_says(name, about):
    found = dataset(name)
    assert [len(found), found.rows.features.width, len(found.class_list.names)] == [
        int(about[k]) for k in ("rows", "features", "classes")
    ]
    assert found.schema.nominal == [*filter(None, about["nominal_columns"].split(";"))]
    assert about["credit"] in (ROOT / "datasets/README.md").read_text("utf-8")


def test_generated_datasets_have_their_stated_shapes():
    waves = dataset("waveform")
    first = waves.rows.features.values[waves.rows.labels == waves.class_list.names.index("0")]
    assert waves.rows.features.values.shape == (5000, 40)
    assert_allclose(first.mean(axis=0)[[6, 10, 14, 30]], [3, 2, 3, 0], atol=0.15)
    assert_allclose(first.var(axis=0)[[6, 10, 30]], [4, 1, 1], rtol=0.12)
    discs = dataset("discs").rows
    for plane, (a, b) in enumerate([(0, 2), (0, 1), (1, 2)]):
        along = discs.features.values[:, 2 * plane : 2 * plane + 2].sum(axis=1)
        apart = [
            (i, j)
            for i in range(3)
            for j in range(3)
            if along[discs.labels == i].max() < along[discs.labels == j].min()
        ]
        assert apart == [(a, b)]
