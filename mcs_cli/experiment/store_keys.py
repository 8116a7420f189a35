"""The store's keys, which are digests of everything that an output depends on."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from mcs_cli.core.hashing import digest
from mcs_cli.data.dataset import Dataset
from mcs_cli.pools.pool import without_size
from mcs_cli.registry.components import Component, ComponentBase
from mcs_cli.system.method import Method

# This starts the key of what rests on code whose identity cannot be known. The store ignores such
# a key, which serves only to tell which methods of one run share a pool.
UNSTORED = "unstored"
_THIS_PROCESS = secrets.token_hex()


class Keys(NamedTuple):
    """Where the store keeps a method's outputs on one split, and those of its pool."""

    method: str
    test: str
    out_of_fold: str


def method_key(method: Method, dataset: Dataset, label_noise: float) -> str:
    """A key for a whole method, on any split of the dataset."""
    return _key_of_parts(method.parts, dataset, label_noise)


def pool_key(method: Method, dataset: Dataset, label_noise: float) -> str:
    """A key for a method's members, on any split. Methods with the same key share them."""
    return _key_of_parts([*method.members, without_size(method.pool)], dataset, label_noise)


def on_split(key: str, split_key: str) -> str:
    """A method's key or a pool's, narrowed to one split."""
    if key.startswith(UNSTORED):
        return key
    return digest(split_key, key)


def _key_of_parts(
    parts: Sequence[Component[ComponentBase]], dataset: Dataset, label_noise: float
) -> str:
    """A digest of the components, and of what they can read of a dataset besides its values."""
    identities = [part.identity() for part in parts]
    if None in identities:
        stand_ins = []
        for part, identity in zip(parts, identities, strict=True):
            stand_ins.append(_identity_in_this_process(part) if identity is None else identity)
        return UNSTORED + digest(stand_ins, label_noise)

    # Only users' code and deciders can read the names of classes, columns and categories.
    names = None
    if any(not part.built_in or part.kind == "decide" for part in parts):
        categories = [column.categories for column in dataset.schema.columns]
        names = [dataset.class_list.names, dataset.schema.names, categories]
    kinds = [part.kind for part in parts]
    return digest(identities, kinds, label_noise, dataset.class_list.positive, names)


def _identity_in_this_process(part: Component[ComponentBase]) -> str:
    """A digest that is equal only for the very same code and options, and in no other process."""
    values = []
    for value in part.options.values():
        is_plain = isinstance(value, str | int | float | None)
        values.append(value if is_plain else id(value))
    return digest(_THIS_PROCESS, id(part.target), values, part.grid)
