"""Every fusion rule as a function, from supports (member, row, class) to scores (row, class).

A `-` in a rule's name is a `_` here. `known`, `truth`, `features` and `known_features` are as in
`mcs_cli.fuse`; trained and dynamic rules learn from them. Other keywords are the rule's options.

>>> from mcs_cli import rules
>>> rules.weighted_mean([[[0.9, 0.1]], [[0.4, 0.6]]], weights=[1, 4]).round(2)
array([[0.5, 0.5]])
"""

from collections.abc import Callable

from numpy.typing import ArrayLike

from mcs_cli.api.fuse import fuse
from mcs_cli.core.arrays import Array
from mcs_cli.registry.catalog import CATALOG


def _rule_of_attribute() -> dict[str, str]:
    """Each rule's name under its spelling in Python. Plug-ins may add to them at any time."""
    return {name.replace("-", "_"): name for name in CATALOG["rule"]}


def __dir__() -> list[str]:
    return list(_rule_of_attribute())


def __getattr__(attribute: str) -> Callable[..., Array]:
    name = _rule_of_attribute().get(attribute)
    if name is None:
        raise AttributeError(f"there is no rule {attribute!r}; see `mcs list rules`")

    def scores(
        supports: ArrayLike,
        known: ArrayLike | None = None,
        truth: ArrayLike | None = None,
        *,
        features: ArrayLike | None = None,
        known_features: ArrayLike | None = None,
        **options: object,
    ) -> Array:
        """The fused scores (row, class)."""
        decision = fuse(
            supports,
            {"name": name, **options},
            known=known,
            truth=truth,
            features=features,
            known_features=known_features,
        )
        return decision.scores

    return scores
