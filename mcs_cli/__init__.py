"""Multiple classifier systems. The names below are imported when first used."""

import importlib
from typing import TYPE_CHECKING, Any

from mcs_cli.core.version import __version__

if TYPE_CHECKING:
    from mcs_cli.api.ensemble import Ensemble, load
    from mcs_cli.api.estimators import (
        BoostedLSSVMClassifier,
        BoostingClassifier,
        BPClassifier,
        C45Classifier,
        EvidentialKNNClassifier,
        EvidentialNetClassifier,
        ForestClassifier,
        GaussianBPAClassifier,
        KNNClassifier,
        LogisticClassifier,
        LSSVMClassifier,
        NaiveBayesClassifier,
        PerceptronClassifier,
        PrototypeNetClassifier,
        SVMClassifier,
        SwarmNaiveBayesClassifier,
        TreeClassifier,
    )
    from mcs_cli.api.fuse import fuse
    from mcs_cli.api.run import run
    from mcs_cli.combine.correct import Correction
    from mcs_cli.combine.region import Region
    from mcs_cli.combine.rules.rule import Rule
    from mcs_cli.combine.select import Selector
    from mcs_cli.core.errors import InputError
    from mcs_cli.evaluation.metric import Metric
    from mcs_cli.evaluation.protocols import Protocol
    from mcs_cli.evidence.mass_function import MassFunction
    from mcs_cli.members.member import Member
    from mcs_cli.pools.pool import Pool
    from mcs_cli.registry.plugins import correction, member, metric, pool, protocol, rule, selector

__all__ = [
    "BPClassifier",
    "BoostedLSSVMClassifier",
    "BoostingClassifier",
    "C45Classifier",
    "Correction",
    "Ensemble",
    "EvidentialKNNClassifier",
    "EvidentialNetClassifier",
    "ForestClassifier",
    "GaussianBPAClassifier",
    "InputError",
    "KNNClassifier",
    "LSSVMClassifier",
    "LogisticClassifier",
    "MassFunction",
    "Member",
    "Metric",
    "NaiveBayesClassifier",
    "PerceptronClassifier",
    "Pool",
    "Protocol",
    "PrototypeNetClassifier",
    "Region",
    "Rule",
    "SVMClassifier",
    "Selector",
    "SwarmNaiveBayesClassifier",
    "TreeClassifier",
    "__version__",
    "correction",
    "fuse",
    "load",
    "member",
    "metric",
    "pool",
    "protocol",
    "rule",
    "run",
    "selector",
]

_HOMES = {
    "Ensemble": "api.ensemble",
    "load": "api.ensemble",
    "fuse": "api.fuse",
    "run": "api.run",
    "InputError": "core.errors",
    "member": "registry.plugins",
    "pool": "registry.plugins",
    "selector": "registry.plugins",
    "correction": "registry.plugins",
    "rule": "registry.plugins",
    "metric": "registry.plugins",
    "protocol": "registry.plugins",
    "Member": "members.member",
    "Pool": "pools.pool",
    "Selector": "combine.select",
    "Correction": "combine.correct",
    "Rule": "combine.rules.rule",
    "Region": "combine.region",
    "Metric": "evaluation.metric",
    "Protocol": "evaluation.protocols",
    "MassFunction": "evidence.mass_function",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'mcs_cli' has no attribute {name!r}")
    return getattr(importlib.import_module(f"mcs_cli.{_HOMES.get(name, 'api.estimators')}"), name)


def __dir__() -> list[str]:
    return __all__
