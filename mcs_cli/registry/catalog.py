"""The three tables that the rest is derived from: kinds, steps, and every component by name.

Code is entered as "module:attribute", and is imported when it is first used.
"""

import logging
from collections.abc import Callable
from typing import Any, NamedTuple

from mcs_cli.core.errors import InputError

Target = Callable[..., Any]  # the class or the function of a component
Entry = str | Target  # mcs's own are entered as "module:attribute", and plug-ins as themselves


class AboutKind(NamedTuple):
    """What is known of a kind of component without importing any of them."""

    noun: str  # in messages; also the name of its decorator
    plural: str  # for `mcs list`; its entry-point group is mcs_cli.PLURAL
    heading: str  # in `mcs list`
    adapter: str | None = None  # the class that makes a plain function into one, if any does
    # Defaults, flags and the papers' specs rest on these names. A plug-in may take any other.
    reserved: tuple[str, ...] = ()


KINDS = {
    "member": AboutKind(
        noun="member",
        plural="members",
        heading="Members (member:)",
        adapter="members.function_member:FunctionMember",
        reserved=("bp", "c45", "evidential-net", "logistic", "naive-bayes"),
    ),
    "pool": AboutKind(
        noun="pool",
        plural="pools",
        heading="Pools (pool:)",
        adapter="pools.independent:FunctionPool",
        reserved=("single", "bagging", "subspaces"),
    ),
    "select": AboutKind(
        noun="selector",
        plural="selectors",
        heading="Selection (select:)",
        adapter="combine.function_steps:FunctionSelector",
    ),
    "correct": AboutKind(
        noun="correction",
        plural="corrections",
        heading="Correction (correct:)",
        adapter="combine.function_steps:FunctionCorrection",
    ),
    "rule": AboutKind(
        noun="rule",
        plural="rules",
        heading="Rules (fusion:)",
        adapter="combine.function_steps:FunctionRule",
        reserved=(
            "mean",
            "vote",
            "majority",
            "product",
            "dempster",
            "yager",
            "murphy",
            "single-best",
            "oracle",
            "member",
        ),
    ),
    "calibrate": AboutKind(
        noun="calibration",
        plural="calibrations",
        heading="Calibration (calibrate:)",
        adapter="combine.function_steps:FunctionCalibration",
        reserved=("temperature", "platt", "isotonic"),
    ),
    "decide": AboutKind(
        noun="decision",
        plural="decisions",
        heading="Decisions (decide:)",
        adapter="combine.function_steps:FunctionDecider",
        reserved=("costs", "maximise", "coverage"),
    ),
    "distil": AboutKind(
        noun="distillation",
        plural="distillations",
        heading="Distillation (distil:)",
    ),
    "search": AboutKind(
        noun="search",
        plural="searches",
        heading="Searches (init: of a net)",
        adapter="members.search.function_search:FunctionSearch",
        reserved=("pso",),
    ),
    "protocol": AboutKind(
        noun="protocol",
        plural="protocols",
        heading="Protocols (protocol:)",
        adapter="evaluation.protocols:FunctionProtocol",
        reserved=("5x2cv", "kfold"),
    ),
    "metric": AboutKind(
        noun="metric",
        plural="metrics",
        heading="Metrics (metrics:)",
        adapter="evaluation.metric:FunctionMetric",
        reserved=("accuracy", "log-loss"),
    ),
}

# The stages that work on members' outputs, in the order in which they run: each one's key in a
# spec, with its kind.
STEPS = {
    "select": "select",
    "correct": "correct",
    "fusion": "rule",
    "calibrate": "calibrate",
    "decide": "decide",
}

USERS_FAMILY = "own"  # the family of a rule that declares none; results' headers keep it

# For each kind, its components by name. Plug-ins are added as they are loaded.
CATALOG: dict[str, dict[str, Entry]] = {
    "member": {
        "bp": "members.bp:BP",
        "evidential-net": "members.evidential_net:EvidentialNet",
        "dirichlet-net": "members.dirichlet_net:DirichletNet",
        "prototype-net": "members.prototype_net:PrototypeNet",
        "logistic": "members.logistic:Logistic",
        "perceptron": "members.perceptron:Perceptron",
        "naive-bayes": "members.naive_bayes:NaiveBayes",
        "pso-naive-bayes": "members.naive_bayes:SwarmNaiveBayes",
        "knn": "members.knn:KNN",
        "evidential-knn": "members.evidential_knn:EvidentialKNN",
        "gaussian-bpa": "members.gaussian_bpa:GaussianBPA",
        "svm": "members.svm:SVM",
        "lssvm": "members.lssvm:LSSVM",
        "adaboost-lssvm": "members.lssvm:BoostedLSSVM",
        "c45": "members.c45:C45",
        "tree": "members.forest:Tree",
        "forest": "members.forest:Forest",
        "boosting": "members.boosting:Boosting",
        "text": "members.text:Text",
    },
    "pool": {
        "single": "pools.independent:Single",
        "bagging": "pools.independent:Bagging",
        "subspaces": "pools.subspaces:Subspaces",
        "random-subspace": "pools.independent:RandomSubspace",
        "random-patches": "pools.independent:RandomPatches",
        "views": "pools.independent:EachView",
        "restarts": "pools.independent:Restarts",
        "folds": "pools.independent:Folds",
        "rotation": "pools.rotation:Rotation",
        "adaboost": "pools.boosting:AdaBoost",
        "under-bagging": "pools.imbalance:UnderBagging",
        "smote-bagging": "pools.imbalance:SmoteBagging",
        "rusboost": "pools.imbalance:RusBoost",
        "smoteboost": "pools.imbalance:SmoteBoost",
        "easy-ensemble": "pools.imbalance:EasyEnsemble",
        "self-paced": "pools.imbalance:SelfPaced",
    },
    "select": {
        "top": "combine.built_in_selectors:top",
        "margin": "combine.built_in_selectors:margin",
        "reduce-error": "combine.built_in_selectors:reduce_error",
        "kappa": "combine.built_in_selectors:kappa",
        "complementarity": "combine.built_in_selectors:complementarity",
        "orientation": "combine.built_in_selectors:orientation",
        "drep": "combine.built_in_selectors:drep",
    },
    "correct": {
        "som": "combine.som_correction:SomCorrection",
    },
    "rule": {
        "vote": "combine.rules.fixed:Vote",
        "majority": "combine.rules.fixed:Majority",
        "mean": "combine.rules.fixed:Mean",
        "product": "combine.rules.fixed:Product",
        "min": "combine.rules.fixed:minimum",
        "max": "combine.rules.fixed:maximum",
        "median": "combine.rules.fixed:median",
        "borda": "combine.rules.fixed:borda",
        "rank-mean": "combine.rules.ranks:RankMean",
        "weighted-vote": "combine.rules.weighing:WeightedVote",
        "weighted-mean": "combine.rules.weighing:WeightedMean",
        "greedy": "combine.rules.weighing:Greedy",
        "optimal": "combine.rules.weighing:Optimal",
        "bayes": "combine.rules.trained:Bayes",
        "dawid-skene": "combine.rules.dawid_skene:DawidSkene",
        "bks": "combine.rules.trained:BKS",
        "decision-templates": "combine.rules.trained:DecisionTemplates",
        "stacking": "combine.rules.trained:Stacking",
        "dempster": "combine.rules.evidential:Dempster",
        "conjunctive": "combine.rules.evidential:Conjunctive",
        "yager": "combine.rules.evidential:Yager",
        "dubois-prade": "combine.rules.evidential:DuboisPrade",
        "pcr6": "combine.rules.evidential:PCR6",
        "florea": "combine.rules.evidential:Florea",
        "disjunctive": "combine.rules.evidential:Disjunctive",
        "cautious": "combine.rules.evidential:Cautious",
        "bold": "combine.rules.evidential:Bold",
        "lns": "combine.rules.evidential:LNS",
        "mean-mass": "combine.rules.evidential:MeanMass",
        "murphy": "combine.rules.evidential:Murphy",
        "deng": "combine.rules.evidential:Deng",
        "zhang": "combine.rules.evidential:Zhang",
        "yuan": "combine.rules.evidential:Yuan",
        "xiao": "combine.rules.evidential:Xiao",
        "ola": "combine.rules.dynamic_classifier:OLA",
        "lca": "combine.rules.dynamic_classifier:LCA",
        "mla": "combine.rules.dynamic_classifier:MLA",
        "rank": "combine.rules.dynamic_classifier:Rank",
        "a-priori": "combine.rules.dynamic_classifier:APriori",
        "a-posteriori": "combine.rules.dynamic_classifier:APosteriori",
        "mcb": "combine.rules.dynamic_classifier:MCB",
        "knora-e": "combine.rules.dynamic_ensemble:KnoraE",
        "knora-u": "combine.rules.dynamic_ensemble:KnoraU",
        "knop": "combine.rules.dynamic_ensemble:Knop",
        "des-p": "combine.rules.dynamic_ensemble:DesP",
        "des-knn": "combine.rules.dynamic_ensemble:DesKnn",
        "des-clustering": "combine.rules.dynamic_ensemble:DesClustering",
        "des-rrc": "combine.rules.dynamic_ensemble:DesRrc",
        "des-kl": "combine.rules.dynamic_ensemble:DesKl",
        "des-mi": "combine.rules.dynamic_ensemble:DesMi",
        "meta-des": "combine.rules.meta_des:MetaDes",
        "single-best": "combine.rules.reference:SingleBest",
        "oracle": "combine.rules.reference:Oracle",
        "member": "combine.rules.reference:OneMember",
    },
    "calibrate": {
        "temperature": "combine.calibrate:Temperature",
        "platt": "combine.calibrate:Platt",
        "isotonic": "combine.calibrate:Isotonic",
    },
    "decide": {
        "costs": "combine.decide:Costs",
        "maximise": "combine.decide:Maximise",
        "coverage": "combine.decide:Coverage",
    },
    "distil": {
        "bp": "system.distillation:DistilledNet",
    },
    "search": {
        "ima": "members.search.mayfly:ImprovedMayfly",
        "ma": "members.search.mayfly:Mayfly",
        "pso": "members.search.swarm:ParticleSwarm",
        "ga": "members.search.genetic:Genetic",
    },
    "protocol": {
        "5-fold-3-2": "evaluation.protocols:ThreeOfFive",
        "5x2cv": "evaluation.protocols:FiveByTwo",
        "kfold": "evaluation.protocols:KFold",
        "holdout": "evaluation.protocols:Holdout",
        "forward": "evaluation.protocols:Forward",
    },
    "metric": {
        "accuracy": "evaluation.built_in_metrics:accuracy",
        "balanced-accuracy": "evaluation.built_in_metrics:balanced_accuracy",
        "macro-f1": "evaluation.built_in_metrics:macro_f1",
        "f1": "evaluation.built_in_metrics:f1",
        "precision": "evaluation.built_in_metrics:precision",
        "recall": "evaluation.built_in_metrics:recall",
        "mcc": "evaluation.built_in_metrics:mcc",
        "kappa": "evaluation.built_in_metrics:kappa",
        "g-mean": "evaluation.built_in_metrics:g_mean",
        "roc-auc": "evaluation.built_in_metrics:roc_auc",
        "pr-auc": "evaluation.built_in_metrics:pr_auc",
        "log-loss": "evaluation.built_in_metrics:log_loss",
        "brier": "evaluation.built_in_metrics:brier",
        "ece": "evaluation.built_in_metrics:ece",
        "aurc": "evaluation.built_in_metrics:aurc",
        "coverage": "evaluation.built_in_metrics:coverage",
        "set-size": "evaluation.built_in_metrics:set_size",
        "u65": "evaluation.built_in_metrics:u65",
        "fit-time": "evaluation.metric:FitTime",
        "prediction-time": "evaluation.metric:PredictionTime",
        "model-size": "evaluation.metric:ModelSize",
    },
}
BUILT_IN = {kind: dict(entries) for kind, entries in CATALOG.items()}  # before any plug-in

# Members that wrap others: another library's classifier, and a member with a `tune` grid.
OUTSIDE = "members.outside:Outside"
TUNED = "members.tuning:Tuned"


def load(entry: Entry) -> Any:
    """Import the class or the function that an entry stands for."""
    if not isinstance(entry, str):
        return entry
    module_name, attribute = entry.split(":")
    module = __import__(f"mcs_cli.{module_name}", fromlist=[attribute])
    return getattr(module, attribute)


def is_built_in(kind: str, name: str) -> bool:
    """Whether a name stands for one of mcs's own components, and not for a plug-in."""
    return isinstance(CATALOG[kind].get(name), str)


def is_part_of_mcs(target: Target) -> bool:
    """Whether a class or a function is defined in this package."""
    return target.__module__.startswith("mcs_cli.")


def adapter(kind: str) -> Any:
    """The class that makes a plain function into a component of this kind."""
    return load(_adapter_entry(kind))


def _adapter_entry(kind: str) -> str:
    about = KINDS[kind]
    if about.adapter is None:
        raise InputError(f"a {about.noun} cannot be a function; make it a class")
    return about.adapter


def register(kind: str, name: str, target: Target) -> None:
    """Enter a plug-in in the catalog."""
    about = KINDS[kind]
    if name in about.reserved:
        raise InputError(f"{name!r} is a built-in {about.noun}; give yours another name")
    if not isinstance(target, type):
        _adapter_entry(kind)  # which refuses a function where only a class will do
    if is_built_in(kind, name):
        logging.getLogger(__name__).info(f"Your {name!r} takes the place of the built-in one.")
    CATALOG[kind][name] = target
