"""Work that several members would repeat on the same rows, done once and kept with those rows."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from mcs_cli.data.features import Features
from mcs_cli.members.member import Sample

Result = TypeVar("Result")

MOST_ENTRIES = 24  # or a pool that draws new weights for each member would fill the memory


def once_for_sample(sample: Sample, name: Hashable, compute: Callable[[], Result]) -> Result:
    """What `compute` gives, shared by members with the very same weights, as in one fold."""
    key = (name, id(sample.weights), *sample.class_list.names)
    return _once(sample.features, key, sample.weights, compute)


def once_for_arrays(
    features: Features, name: Hashable, arrays: Iterable[object], compute: Callable[[], Result]
) -> Result:
    """What `compute` gives, shared by models that have learned these very same arrays.

    The `name` must also settle what each array stands for, since a file could order them otherwise.
    """
    held = list(arrays)
    return _once(features, (name, *map(id, held)), held, compute)


def _once(features: Features, key: Hashable, held: object, compute: Callable[[], Result]) -> Result:
    """`held` has the objects whose ids are in the key. While it is kept, no other gets those."""
    if key in features.memo:
        result, _ = features.memo[key]
        return result
    result = compute()
    if len(features.memo) < MOST_ENTRIES:
        features.memo[key] = (result, held)
    return result
