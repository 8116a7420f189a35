"""The names of a sweep's points, and the part of a point that is a condition and not a method.

A condition is what a sweep sets in the protocol, such as {"label_noise": 0.1}.
"""

from collections.abc import Mapping

from mcs_cli.core.arrays import JsonDict
from mcs_cli.registry.components import short_text

PROTOCOL_PREFIX = "protocol."


def is_condition(key: str) -> bool:
    """Whether a key of a sweep is an option of the protocol. `label_noise` needs no prefix."""
    return key.startswith(PROTOCOL_PREFIX) or key == "label_noise"


def condition_of(values: Mapping[str, object]) -> JsonDict:
    """The protocol's options among the values at a point of a sweep."""
    condition = {}
    for key, value in values.items():
        if is_condition(key):
            condition[key.removeprefix(PROTOCOL_PREFIX)] = value
    return condition


def without_condition(values: Mapping[str, object]) -> JsonDict:
    """The method's own options among the values at a point of a sweep."""
    return {key: value for key, value in values.items() if not is_condition(key)}


def settings_in_words(values: Mapping[str, object]) -> str:
    """Swept values, such as `size=3, label_noise=0.1`."""
    settings = []
    for key, value in values.items():
        option = key.rpartition(".")[2]
        settings.append(f"{option}={short_text(value)}")
    return ", ".join(settings)


def point_title(sweep: str, values: Mapping[str, object]) -> str:
    """A sweep's name with any values, such as `Mean (size=3)`."""
    if not values:
        return sweep
    return f"{sweep} ({settings_in_words(values)})"
