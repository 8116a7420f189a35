"""The store's keys, which are digests of everything that an output depends on."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from mcs_cli.core.hashing import digest
from mcs_cli.data.dataset import Dataset
from mcs_cli.evaluation.treatment import Treatment
from mcs_cli.pools.pool import without_size
from mcs_cli.registry.components import Component, ComponentBase
from mcs_cli.system.method import Method

# This starts the key of what rests on code whose identity cannot be known. The store ignores such
# a key, which serves only to tell which methods of one run share a pool.
UNSTORED = "unstored"
_THIS_PROCESS = secrets.token_hex()


class Keys(NamedTuple):
    """Where the store keeps a method's outputs and its pool's, and what shares their training."""

    method: str
    test: str  # the members' outputs on the test rows
    out_of_fold: str  # methods with the same one share their members
    fit: str  # methods with the same one differ only in how their test rows are spoilt

    @classmethod
    def of(cls, method: Method, dataset: Dataset, treatment: Treatment) -> "Keys":
        """The keys of a method on any split of the dataset."""
        fit = _key_of_parts(method.parts, dataset, treatment.of_training)
        members = [*method.members, without_size(method.pool)]
        pool = _key_of_parts(members, dataset, treatment.of_training)
        return cls(
            method=_narrowed(fit, treatment),
            test=_narrowed(pool, treatment),
            out_of_fold=pool,
            fit=fit,
        )

    def on_split(self, split_key: str) -> "Keys":
        """These keys, narrowed to one split."""
        return Keys(
            method=_narrowed(self.method, split_key),
            test=_narrowed(self.test, split_key) + "-test",
            out_of_fold=_narrowed(self.out_of_fold, split_key) + "-folds",
            fit=self.fit,
        )


def _narrowed(key: str, detail: object) -> str:
    """A key that depends on one more detail. One that is not to be stored stays so."""
    prefix = UNSTORED if key.startswith(UNSTORED) else ""
    return prefix + digest(key, detail)


def _key_of_parts(
    parts: Sequence[Component[ComponentBase]], dataset: Dataset, treatment: Treatment
) -> str:
    """A digest of the components, and of what they can read of a dataset besides its values."""
    identities = [part.identity() for part in parts]
    if None in identities:
        stand_ins = []
        for part, identity in zip(parts, identities, strict=True):
            stand_ins.append(_identity_in_this_process(part) if identity is None else identity)
        return UNSTORED + digest(stand_ins, treatment)

    # Only users' code and deciders can read the names of classes, columns and categories.
    names = None
    if any(not part.built_in or part.kind == "decide" for part in parts):
        categories = [column.categories for column in dataset.schema.columns]
        names = [dataset.class_list.names, dataset.schema.names, categories]
    kinds = [part.kind for part in parts]
    return digest(identities, kinds, treatment, dataset.class_list.positive, names)


def _identity_in_this_process(part: Component[ComponentBase]) -> str:
    """A digest that is equal only for the very same code and options, and in no other process."""
    values = []
    for value in part.options.values():
        is_plain = isinstance(value, str | int | float | None)
        values.append(value if is_plain else id(value))
    return digest(_THIS_PROCESS, id(part.target), values, part.grid)
