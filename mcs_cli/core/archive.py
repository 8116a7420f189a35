"""Plain state as a zip of JSON and raw arrays: no pickle, and a checksum on every byte.

The zip holds `state.json` and `arrays.bin`. In the JSON, each array is replaced by
`{"$array": [dtype, shape, offset]}`, which says where its bytes are in `arrays.bin`. An array that
occurs several times is written once, and is one object again when it is read.
"""

import functools
import json
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from mcs_cli.core.arrays import Array, JsonDict

ARRAY_KEY = "$array"
ALIGNMENT = 8  # arrays start at multiples of this many bytes, so that they can be used in place
FASTEST_COMPRESSION = 1


class DamagedError(Exception):
    """The file is not a whole archive."""


def write(path: Path, state: Mapping[str, object], *, compress: bool = False) -> None:
    """Save a nest of dicts, lists, JSON's scalars and NumPy arrays. Anything else is refused."""
    array_bytes = bytearray()
    text = json.dumps(state, default=functools.partial(_encode, array_bytes, {}))
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(path, "w") as archive:
        # A bare ZipInfo carries no date, so equal state gives equal bytes.
        archive.writestr(zipfile.ZipInfo("state.json"), text, method, FASTEST_COMPRESSION)
        archive.writestr(zipfile.ZipInfo("arrays.bin"), array_bytes, method, FASTEST_COMPRESSION)


def is_archive(path: Path) -> bool:
    """Whether a file looks as if `write` had saved it."""
    if not path.is_file() or not zipfile.is_zipfile(path):  # a pipe can be read only once
        return False
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return "state.json" in archive.namelist()
    return False


def read(path: Path) -> JsonDict:
    """The state that `write` saved. A file that cannot be decoded raises DamagedError."""
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                array_bytes = bytearray(archive.read("arrays.bin"))
                text = archive.read("state.json")
            state = json.loads(text, object_hook=functools.partial(_decode, array_bytes, {}))
            return dict(state)
        except Exception as error:  # zipfile and zlib raise a dozen kinds on damaged bytes
            raise DamagedError(str(error)) from error


def _encode(array_bytes: bytearray, offset_of_id: dict[int, int], value: object) -> object:
    """The JSON form of a NumPy value. A new array's contents are appended to `array_bytes`."""
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray) or value.dtype.hasobject:
        raise TypeError(f"{type(value).__name__} is not plain data")
    if id(value) not in offset_of_id:
        padding = -len(array_bytes) % ALIGNMENT
        array_bytes.extend(bytes(padding))
        offset_of_id[id(value)] = len(array_bytes)
        array_bytes.extend(value.tobytes())
    return {ARRAY_KEY: [value.dtype.str, value.shape, offset_of_id[id(value)]]}


def _decode(
    array_bytes: bytearray, arrays: dict[tuple[object, ...], Array], json_object: JsonDict
) -> Array | JsonDict:
    """The array that a JSON object stands for, or the object itself if it stands for none."""
    if ARRAY_KEY not in json_object:
        return json_object
    dtype, shape, offset = json_object[ARRAY_KEY]
    key = (dtype, offset, *shape)
    if key not in arrays:
        size = int(np.prod(shape))
        arrays[key] = np.frombuffer(array_bytes, dtype, count=size, offset=offset).reshape(shape)
    return arrays[key]
