"""Multiple classifier systems.

Each name below is imported when it is first used, so that `import mcs_cli` takes no time. The
imports under TYPE_CHECKING show the same names to editors and type checkers.
"""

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
        DirichletNetClassifier,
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
    from mcs_cli.combine.calibrate import Calibration
    from mcs_cli.combine.correct import Correction
    from mcs_cli.combine.decide import Decider
    from mcs_cli.combine.region import Region
    from mcs_cli.combine.rules.rule import Rule
    from mcs_cli.combine.select import Selector
    from mcs_cli.core.errors import InputError
    from mcs_cli.evaluation.metric import Metric
    from mcs_cli.evaluation.protocols import Protocol
    from mcs_cli.evidence.mass_function import MassFunction
    from mcs_cli.members.member import Member
    from mcs_cli.members.search.minimiser import Minimiser
    from mcs_cli.pools.pool import Pool
    from mcs_cli.registry.plugins import (
        calibration,
        correction,
        decision,
        distillation,
        member,
        metric,
        pool,
        protocol,
        rule,
        search,
        selector,
    )
    from mcs_cli.system.distillation import Distillation

__all__ = [
    "BPClassifier",
    "BoostedLSSVMClassifier",
    "BoostingClassifier",
    "C45Classifier",
    "Calibration",
    "Correction",
    "Decider",
    "DirichletNetClassifier",
    "Distillation",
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
    "Minimiser",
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
    "calibration",
    "correction",
    "decision",
    "distillation",
    "fuse",
    "load",
    "member",
    "metric",
    "pool",
    "protocol",
    "rule",
    "run",
    "search",
    "selector",
]

# Where each name is, other than the estimators and the decorators.
_MODULE_OF = {
    "Calibration": "combine.calibrate",
    "Correction": "combine.correct",
    "Decider": "combine.decide",
    "Distillation": "system.distillation",
    "Ensemble": "api.ensemble",
    "InputError": "core.errors",
    "MassFunction": "evidence.mass_function",
    "Member": "members.member",
    "Metric": "evaluation.metric",
    "Minimiser": "members.search.minimiser",
    "Pool": "pools.pool",
    "Protocol": "evaluation.protocols",
    "Region": "combine.region",
    "Rule": "combine.rules.rule",
    "Selector": "combine.select",
    "fuse": "api.fuse",
    "load": "api.ensemble",
    "run": "api.run",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'mcs_cli' has no attribute {name!r}")
    if name in _MODULE_OF:
        module = _MODULE_OF[name]
    elif name.endswith("Classifier"):
        module = "api.estimators"
    else:
        module = "registry.plugins"
    return getattr(importlib.import_module(f"mcs_cli.{module}"), name)


def __dir__() -> list[str]:
    return __all__
