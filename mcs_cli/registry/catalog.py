"""Every component by name. Entries are "module:attribute", imported when first used."""

from typing import Any

from mcs_cli.core.errors import InputError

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
        "tree": "members.outside:CART",
    },
    "pool": {
        "single": "pools.independent:Single",
        "bagging": "pools.independent:Bagging",
        "subspaces": "pools.independent:Subspaces",
        "random-subspace": "pools.independent:RandomSubspace",
        "restarts": "pools.independent:Restarts",
    },
    "select": {"margin": "combine.select:Margin"},
    "correct": {"som": "combine.correct:SomCorrection"},
    "rule": {
        "vote": "combine.rules.fixed:Vote",
        "majority": "combine.rules.fixed:Majority",
        "mean": "combine.rules.fixed:mean",
        "product": "combine.rules.fixed:product",
        "min": "combine.rules.fixed:minimum",
        "max": "combine.rules.fixed:maximum",
        "median": "combine.rules.fixed:median",
        "borda": "combine.rules.fixed:borda",
        "weighted-vote": "combine.rules.trained:WeightedVote",
        "weighted-mean": "combine.rules.trained:WeightedMean",
        "bayes": "combine.rules.trained:Bayes",
        "bks": "combine.rules.trained:BKS",
        "decision-templates": "combine.rules.trained:DecisionTemplates",
        "stacking": "combine.rules.trained:Stacking",
        "greedy": "combine.rules.trained:Greedy",
        "dempster": "combine.rules.evidential:Dempster",
        "yager": "combine.rules.evidential:Yager",
        "murphy": "combine.rules.evidential:Murphy",
        "dubois-prade": "combine.rules.evidential:DuboisPrade",
        "pcr6": "combine.rules.evidential:PCR6",
        "disjunctive": "combine.rules.evidential:Disjunctive",
        "cautious": "combine.rules.evidential:Cautious",
        "deng": "combine.rules.evidential:Deng",
        "ola": "combine.rules.dynamic:OLA",
        "knora-e": "combine.rules.dynamic:KnoraE",
        "knora-u": "combine.rules.dynamic:KnoraU",
        "single-best": "combine.rules.reference:SingleBest",
        "oracle": "combine.rules.reference:Oracle",
        "member": "combine.rules.reference:OneMember",
    },
    "distil": {"bp": "system.distillation:DistilledNet"},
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
    },
    "metric": {
        "accuracy": "evaluation.metrics:accuracy",
        "balanced-accuracy": "evaluation.metrics:balanced_accuracy",
        "macro-f1": "evaluation.metrics:macro_f1",
        "mcc": "evaluation.metrics:mcc",
        "g-mean": "evaluation.metrics:g_mean",
        "log-loss": "evaluation.metrics:log_loss",
    },
}

# What gives a rule written as a plain function, or another library's classifier, our interface.
FUNCTION_RULE = "combine.rules.rule:FunctionRule"
FOREIGN_MEMBER = "members.outside:Foreign"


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
