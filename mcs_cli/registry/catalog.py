"""Every component by name. Entries are "module:attribute", imported when first used."""

import logging
from collections.abc import Callable
from typing import Any

from mcs_cli.core.errors import InputError

CATALOG: dict[str, dict[str, str | Callable[..., Any]]] = {
    "member": {
        "bp": "members.bp:BP",
        "evidential-net": "members.evidential_net:EvidentialNet",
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
    },
    "pool": {
        "single": "pools.independent:Single",
        "bagging": "pools.independent:Bagging",
        "subspaces": "pools.subspaces:Subspaces",
        "random-subspace": "pools.independent:RandomSubspace",
        "random-patches": "pools.independent:RandomPatches",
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
        "top": "combine.pruning:top",
        "margin": "combine.pruning:margin",
        "reduce-error": "combine.pruning:reduce_error",
        "kappa": "combine.pruning:kappa",
        "complementarity": "combine.pruning:complementarity",
        "orientation": "combine.pruning:orientation",
        "drep": "combine.pruning:drep",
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
        "coverage": "evaluation.built_in_metrics:coverage",
        "set-size": "evaluation.built_in_metrics:set_size",
        "u65": "evaluation.built_in_metrics:u65",
        "fit-time": "evaluation.metric:FitTime",
        "prediction-time": "evaluation.metric:PredictionTime",
        "model-size": "evaluation.metric:ModelSize",
    },
}
BUILT_IN = {kind: dict(entries) for kind, entries in CATALOG.items()}
NOUNS = {
    "select": "selector",
    "correct": "correction",
    "calibrate": "calibration",
    "decide": "decision",
}
# Defaults and the papers' specs rest on these. A plug-in may take any other built-in name.
_RESERVED = {
    "member": ["bp", "c45", "evidential-net", "logistic", "naive-bayes"],
    "pool": ["single", "bagging", "subspaces"],
    "rule": [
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
    ],
    "metric": ["accuracy", "log-loss"],
    "protocol": ["5x2cv", "kfold"],
}

# What gives a plain function of each kind, or another library's classifier, our interface.
_ADAPTERS = {
    "member": "members.function_member:FunctionMember",
    "pool": "pools.independent:FunctionPool",
    "select": "combine.select:FunctionSelector",
    "correct": "combine.function_steps:FunctionCorrection",
    "rule": "combine.function_steps:FunctionRule",
    "metric": "evaluation.metric:FunctionMetric",
    "protocol": "evaluation.protocols:FunctionProtocol",
}
OUTSIDE = "members.outside:Outside"
TUNED = "members.tuning:Tuned"


def load(entry: str | Callable[..., Any]) -> Any:
    """The class or function that an entry names. Users' components are entered as themselves."""
    if not isinstance(entry, str):
        return entry
    module, attribute = entry.split(":")
    return getattr(__import__(f"mcs_cli.{module}", fromlist=[attribute]), attribute)


def adapter(kind: str) -> Any:
    if kind not in _ADAPTERS:
        raise InputError(f"a {NOUNS.get(kind, kind)} cannot be a function; name one")
    return load(_ADAPTERS[kind])


def register(kind: str, name: str, code: Callable[..., Any]) -> None:
    if name in _RESERVED.get(kind, ()):
        raise InputError(f"{name!r} is a built-in {NOUNS.get(kind, kind)}; give yours another name")
    if isinstance(CATALOG[kind].get(name), str):
        logging.getLogger(__name__).info(f"Your {name!r} takes the place of the built-in one.")
    CATALOG[kind][name] = code
