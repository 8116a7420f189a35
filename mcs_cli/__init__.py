"""Multiple classifier systems. The names below are imported when first used."""

import importlib
from typing import TYPE_CHECKING, Any

from mcs_cli.core.version import __version__

if TYPE_CHECKING:
    from mcs_cli.api.estimators import (
        BoostedLSSVMClassifier,
        BPClassifier,
        C45Classifier,
        Ensemble,
        EvidentialNetClassifier,
        ForestClassifier,
        KNNClassifier,
        LogisticClassifier,
        LSSVMClassifier,
        NaiveBayesClassifier,
        PrototypeNetClassifier,
        SVMClassifier,
        SwarmNaiveBayesClassifier,
        TreeClassifier,
    )
    from mcs_cli.api.fuse import fuse
    from mcs_cli.api.run import run
    from mcs_cli.core.errors import InputError
    from mcs_cli.registry.plugins import rule

__all__ = [
    "BPClassifier",
    "BoostedLSSVMClassifier",
    "C45Classifier",
    "Ensemble",
    "EvidentialNetClassifier",
    "ForestClassifier",
    "InputError",
    "KNNClassifier",
    "LSSVMClassifier",
    "LogisticClassifier",
    "NaiveBayesClassifier",
    "PrototypeNetClassifier",
    "SVMClassifier",
    "SwarmNaiveBayesClassifier",
    "TreeClassifier",
    "__version__",
    "fuse",
    "rule",
    "run",
]
_HOMES = {
    "fuse": "api.fuse",
    "InputError": "core.errors",
    "run": "api.run",
    "rule": "registry.plugins",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'mcs_cli' has no attribute {name!r}")
    return getattr(importlib.import_module(f"mcs_cli.{_HOMES.get(name, 'api.estimators')}"), name)
