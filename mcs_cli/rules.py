"""Every rule as a function of supports (member, row, class). A `-` in its name is a `_` here.

Keywords are the rule's options, and `known`, `truth` and the features as in `mcs_cli.fuse`.

>>> from mcs_cli import rules
>>> rules.weighted_mean([[[0.9, 0.1]], [[0.4, 0.6]]], weights=[1, 4]).round(2)
array([[0.5, 0.5]])
"""

from collections.abc import Callable
from typing import Any

from mcs_cli.api.fuse import fuse
from mcs_cli.core.arrays import Array
from mcs_cli.registry.catalog import CATALOG


def __dir__() -> list[str]:
    return [name.replace("-", "_") for name in CATALOG["rule"]]


def __getattr__(attribute: str) -> Callable[..., Array]:
    names = dict(zip(__dir__(), CATALOG["rule"], strict=True))
    if attribute not in names:
        raise AttributeError(f"there is no rule {attribute!r}; see `mcs list rules`")

    def scores(supports: Any, known: Any = None, truth: Any = None, **options: Any) -> Array:
        rows = {key: options.pop(key, None) for key in ("features", "known_features")}
        choice = {"name": names[attribute], **options}
        return fuse(supports, choice, known=known, truth=truth, **rows).scores

    return scores
