"""Plain state in a zip."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from mcs_cli.core import archive

PATH = Path("state.zip")


def test_state_comes_back_with_its_arrays_aligned_and_writable():
    matrix = np.arange(6.0).reshape(2, 3).T
    archive.write(PATH, {"a": [np.array([1, 2, 3], np.int8), {"b": matrix}], "c": np.int32(7)})
    state = archive.read(PATH)
    small, nested = state["a"]
    assert (small.tolist(), small.dtype, state["c"]) == ([1, 2, 3], np.int8, 7)
    assert nested["b"].tolist() == [[0, 3], [1, 4], [2, 5]]
    assert nested["b"].flags.carray
    with zipfile.ZipFile(PATH) as packed:
        assert json.loads(packed.read("state.json"))["a"][1] == {
            "b": {"$array": ["<f8", [3, 2], 8]}
        }


def test_an_archive_is_compressed_only_on_request():
    state = {"zeros": np.zeros(1000)}
    archive.write(PATH, state)
    assert PATH.stat().st_size > 8000
    archive.write(PATH, state, compress=True)
    assert PATH.stat().st_size < 800


def test_what_is_not_plain_data_is_refused():
    for value in ({1, 2}, np.array([None])):
        with pytest.raises(TypeError, match="is not plain data"):
            archive.write(PATH, {"a": value})


def test_a_changed_byte_is_noticed():
    archive.write(PATH, {"a": "word"})
    PATH.write_bytes(PATH.read_bytes().replace(b"word", b"ward"))
    with pytest.raises(archive.DamagedError):
        archive.read(PATH)
