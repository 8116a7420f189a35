"""A plug-in's estimator in a model file, as its attributes, if those are arrays and plain values.

The file holds no code. The class comes from the user's plug-in when the file is loaded.
"""

from typing import Any

import numpy as np

from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError


def attributes_of(estimator: object) -> JsonDict:
    """The estimator's attributes, in a form that JSON gives back unchanged."""
    attributes = {}
    for name, value in vars(estimator).items():
        try:
            attributes[name] = _packed(value)
        except TypeError as error:
            raise InputError(
                f"a model file cannot hold {type(estimator).__name__}, whose `{name}` has a "
                f"{error}; keep only arrays, numbers and text, or add `distil: bp`"
            ) from None
    return attributes


def with_attributes(target: type, attributes: JsonDict) -> object:
    """An instance of the class with the attributes that `attributes_of` gave."""
    estimator: object = object.__new__(target)
    for name, value in attributes.items():
        vars(estimator)[name] = _unpacked(value)
    return estimator


def _packed(value: Any) -> object:
    """A value with each container named, as JSON has no tuples, and only text for keys."""
    if isinstance(value, np.ndarray) and value.dtype.hasobject:  # such as labels from pandas
        return {"objects": _packed(value.tolist())}
    if isinstance(value, str | int | float | None | np.generic) or type(value) is np.ndarray:
        return value
    if type(value) is list:
        return [_packed(item) for item in value]
    if type(value) is tuple:
        return {"tuple": _packed(list(value))}
    if type(value) is dict:
        return {"dict": [_packed(list(pair)) for pair in value.items()]}
    raise TypeError(type(value).__name__)


def _unpacked(value: Any) -> Any:
    if isinstance(value, list):
        return [_unpacked(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "objects" in value:
        return np.array(_unpacked(value["objects"]), object)
    if "tuple" in value:
        return tuple(_unpacked(value["tuple"]))
    return dict(_unpacked(value["dict"]))
