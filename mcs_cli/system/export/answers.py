"""From the members' supports to the graph's outputs: the rule, calibration and the decision."""

import numpy as np

from mcs_cli.combine.calibrate import Platt, Temperature
from mcs_cli.combine.decide import SET_SLACK, Costs, Maximise
from mcs_cli.combine.labelling import TIE_RATIO
from mcs_cli.combine.rules.fixed import MAJORITY, Majority, Mean, Vote
from mcs_cli.combine.rules.reference import SingleBest
from mcs_cli.combine.rules.weighing import Greedy, Optimal, WeightedMean, WeightedVote
from mcs_cli.core.arrays import Array, normalise
from mcs_cli.data.features import ClassList
from mcs_cli.members.margins import LOG_FLOOR
from mcs_cli.system.export.graph import Graph
from mcs_cli.system.export.members import votes
from mcs_cli.system.system import System

AVERAGING_RULES = (Mean, WeightedMean, Greedy, Optimal, SingleBest)
VOTING_RULES = (Vote, WeightedVote, Majority)
CALIBRATIONS = (Temperature, Platt)
NO_ANSWER = ""  # the label of a row on which the rule abstains


def add_answers(graph: Graph, supports: str, system: System) -> None:
    """Add the outputs `label`, `probabilities` and perhaps `set`, from (row, member, class)."""
    class_list = system.class_list
    classes = len(class_list)
    fused = _fused_scores(graph, supports, system)
    answer = _rules_answer(graph, fused, supports, system)

    scores = fused
    if "calibrate" in system.fitted.combiner.steps:
        scores = _calibrated(graph, fused, system)
        answer = _answer_by(graph, scores, answer, class_list)
    merits = _merits(graph, scores, system)
    if merits is not None:
        answer = _answer_by(graph, merits, answer, class_list)

    names = np.array([*class_list.names, NO_ANSWER], object)
    graph.Gather(names, _with_abstentions(graph, answer, fused, system), output="label")
    graph.outputs["label"] = (object, ["rows"])
    graph.Identity(graph.cast(scores, np.float32), output="probabilities")
    graph.outputs["probabilities"] = (np.float32, ["rows", classes])

    policy = system.fitted.states.get("decide") or {}
    if "least" in policy:
        in_set = graph.GreaterOrEqual(scores, policy["least"] * SET_SLACK)
        added = graph.Gather(np.eye(classes, dtype=bool), answer)
        if merits is None:  # the top class is added only to an empty set
            sizes = graph.ReduceSum(graph.cast(in_set, np.float64), [1])
            added = graph.And(added, graph.Equal(sizes, 0.0))
        graph.Or(in_set, added, output="set")
        graph.outputs["set"] = (np.bool_, ["rows", classes])


def _fused_scores(graph: Graph, supports: str, system: System) -> str:
    """The weighted mean (row, class) of the members' supports, or of their votes."""
    if type(system.fitted.combiner.rule) in VOTING_RULES:
        supports = votes(graph, supports, system.class_list)
    return graph.ReduceSum(graph.Mul(supports, _weights(system)[:, None]), [1], keepdims=0)


def _weights(system: System) -> Array:
    """The members' weights, which sum to 1: the rule's own, or learned, or else the pool's."""
    given = getattr(system.fitted.combiner.rule, "weights", None)
    of_pool = [member["weight"] for member in system.members]
    return normalise(np.array(given or system.fitted.weights() or of_pool, float))


def _rules_answer(graph: Graph, fused: str, supports: str, system: System) -> str:
    """Each row's top class, with ties broken as `label_rows` breaks them."""
    class_list = system.class_list
    is_leader = _is_near_top(graph, fused)
    rule = system.fitted.combiner.rule
    if isinstance(rule, SingleBest) or getattr(rule, "ties", None) == "first":
        order = class_list.by_appearance
    else:
        total_supports = graph.ReduceSum(supports, [1], keepdims=0)
        is_leader = _is_near_top(graph, graph.Where(is_leader, total_supports, -1.0))
        order = np.lexsort([class_list.appearance_ranks, -system.fitted.prior])
    return graph.ArgMax(graph.Where(is_leader, _preferences(order), 0.0), axis=1, keepdims=0)


def _is_near_top(graph: Graph, scores: str) -> str:
    return graph.GreaterOrEqual(scores, graph.Mul(graph.ReduceMax(scores, [1]), TIE_RATIO))


def _preferences(order: Array) -> Array:
    """For each class a positive number, which is the higher the earlier it is in the order."""
    return (len(order) - order.argsort()).astype(float)


def _answer_by(graph: Graph, merits: str, answer: str, class_list: ClassList) -> str:
    """Each row's class of the highest merit. In a tie it keeps its answer, or takes the first."""
    classes = len(class_list)
    given_answer = _preferences(class_list.by_appearance) + classes * np.eye(classes)
    is_top = graph.GreaterOrEqual(merits, graph.ReduceMax(merits, [1]))
    preferences = graph.Where(is_top, graph.Gather(given_answer, answer), 0.0)
    return graph.ArgMax(preferences, axis=1, keepdims=0)


def _calibrated(graph: Graph, scores: str, system: System) -> str:
    state = system.fitted.states["calibrate"]
    logs = _logs(graph, scores)
    if isinstance(system.fitted.combiner.steps["calibrate"].built, Temperature):
        logits = graph.Mul(logs, float(state))
    else:
        logits = graph.Add(graph.Mul(logs, float(state["slope"])), state["shifts"])
    return graph.Softmax(logits, axis=1)


def _merits(graph: Graph, scores: str, system: System) -> str | None:
    """What the decider answers by (row, class), or None if the answers stay as they are."""
    decider = system.fitted.combiner.decider
    if isinstance(decider, Costs):
        return graph.MatMul(scores, -decider.matrix(system.class_list).astype(float))
    if isinstance(decider, Maximise):
        return graph.Add(_logs(graph, scores), system.fitted.states["decide"]["offsets"])
    return None


def _logs(graph: Graph, scores: str) -> str:
    return graph.Log(graph.Add(scores, LOG_FLOOR))


def _with_abstentions(graph: Graph, answer: str, fused: str, system: System) -> str:
    """The answers, with the code after the last class where the rule abstains."""
    rule = system.fitted.combiner.rule
    least_top_score = (rule.abstain or 0) * TIE_RATIO
    if isinstance(rule, Majority):
        least_top_score = max(least_top_score, MAJORITY / TIE_RATIO)
    if not least_top_score:
        return answer
    top_scores = graph.ReduceMax(fused, [1], keepdims=0)
    return graph.Where(graph.Less(top_scores, least_top_score), len(system.class_list), answer)
