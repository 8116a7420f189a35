"""Every component by name. Entries are "module:attribute", imported when first used."""

from typing import Any

from mcs_cli.errors import InputError

CATALOG: dict[str, dict[str, Any]] = {
    "member": {
        "bp": "members.bp:BP",
        "evidential-net": "members.evidential_net:EvidentialNet",
        "prototype-net": "members.prototype_net:PrototypeNet",
        "logistic": "members.logistic:Logistic",
        "naive-bayes": "members.naive_bayes:NaiveBayes",
        "pso-naive-bayes": "members.naive_bayes:SwarmNaiveBayes",
        "knn": "members.knn:KNN",
        "svm": "members.svm:SVM",
        "lssvm": "members.lssvm:LSSVM",
        "adaboost-lssvm": "members.lssvm:BoostedLSSVM",
        "c45": "members.c45:C45",
        "forest": "members.forest:Forest",
        "tree": "members.foreign:CART",
    },
    "pool": {
        "single": "ensemble.pools:Single",
        "bagging": "ensemble.pools:Bagging",
        "subspaces": "ensemble.pools:Subspaces",
        "random-subspace": "ensemble.pools:RandomSubspace",
        "restarts": "ensemble.pools:Restarts",
    },
    "select": {"margin": "ensemble.selection:Margin"},
    "correct": {"som": "ensemble.correction:SomCorrection"},
    "rule": {
        "vote": "fusion.fixed:Vote",
        "majority": "fusion.fixed:Majority",
        "mean": "fusion.fixed:mean",
        "product": "fusion.fixed:product",
        "min": "fusion.fixed:minimum",
        "max": "fusion.fixed:maximum",
        "median": "fusion.fixed:median",
        "borda": "fusion.fixed:borda",
        "weighted-vote": "fusion.trained:WeightedVote",
        "weighted-mean": "fusion.trained:WeightedMean",
        "bayes": "fusion.trained:Bayes",
        "bks": "fusion.trained:BKS",
        "decision-templates": "fusion.trained:DecisionTemplates",
        "stacking": "fusion.trained:Stacking",
        "greedy": "fusion.trained:Greedy",
        "dempster": "fusion.evidential:Dempster",
        "yager": "fusion.evidential:Yager",
        "murphy": "fusion.evidential:Murphy",
        "dubois-prade": "fusion.evidential:DuboisPrade",
        "pcr6": "fusion.evidential:PCR6",
        "disjunctive": "fusion.evidential:Disjunctive",
        "cautious": "fusion.evidential:Cautious",
        "deng": "fusion.evidential:Deng",
        "ola": "fusion.dynamic:OLA",
        "knora-e": "fusion.dynamic:KnoraE",
        "knora-u": "fusion.dynamic:KnoraU",
        "single-best": "fusion.reference:SingleBest",
        "oracle": "fusion.reference:Oracle",
        "member": "fusion.reference:OneMember",
    },
    "distil": {"bp": "ensemble.distillation:DistilledNet"},
    "search": {
        "ima": "search.mayfly:ImprovedMayfly",
        "ma": "search.mayfly:Mayfly",
        "pso": "search.swarm:ParticleSwarm",
        "ga": "search.genetic:Genetic",
    },
    "protocol": {
        "5-fold-3-2": "experiment.protocols:ThreeOfFive",
        "5x2cv": "experiment.protocols:FiveByTwo",
        "kfold": "experiment.protocols:KFold",
        "holdout": "experiment.protocols:Holdout",
    },
    "metric": {
        "accuracy": "report.metrics:accuracy",
        "balanced-accuracy": "report.metrics:balanced_accuracy",
        "macro-f1": "report.metrics:macro_f1",
        "mcc": "report.metrics:mcc",
        "g-mean": "report.metrics:g_mean",
        "log-loss": "report.metrics:log_loss",
    },
}

# What gives a rule written as a plain function, or another library's classifier, our interface.
FUNCTION_RULE = "fusion.rule:FunctionRule"
FOREIGN_MEMBER = "members.foreign:Foreign"


def load(entry: Any) -> Any:
    """The class or function that an entry names. Users' rules are entered as themselves."""
    if not isinstance(entry, str):
        return entry
    module, attribute = entry.split(":")
    return getattr(__import__(f"mcs_cli.{module}", fromlist=[attribute]), attribute)


def register_rule(name: str, function: Any) -> None:
    if isinstance(CATALOG["rule"].get(name), str):
        raise InputError(f"{name!r} is a built-in rule; give yours another name")
    CATALOG["rule"][name] = function
