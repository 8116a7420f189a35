"""From probabilities to an answer, by costs or for a metric, and to a set with a guarantee."""

import math
from dataclasses import field, replace
from typing import Annotated, TypedDict

import numpy as np

from mcs_cli.combine.labelling import Decision, as_decision
from mcs_cli.combine.step import Context, Step
from mcs_cli.combine.thresholds import best_offsets, log_scores
from mcs_cli.core.arrays import Array, Rng, normalise
from mcs_cli.core.bounds import Fraction, NonNegative
from mcs_cli.core.errors import InputError
from mcs_cli.data.features import ClassList
from mcs_cli.data.spelling import natural_order, spelt
from mcs_cli.evaluation.metric import Answers, Metric, MetricName
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.registry.components import component

Label = str | int | bool
MOST_ROWS = 50_000  # to search for thresholds on
SET_SLACK = 1 - 1e-9  # a score that rounding has put just below the least one is still in the set


class Policy(TypedDict, total=False):
    """What a decider has learned, with a number for each class."""

    offsets: Array  # added to its log score before the answer is chosen
    least: Array  # the least score that puts it in the set


class Decider(Step[Policy | None]):
    """Chooses each row's answer and then, with `coverage`, its set."""

    kind = "decide"
    cross_fitted = True

    coverage: Annotated[Fraction | None, "also give sets, as `coverage` does"] = None
    per_class: Annotated[bool, "for the rows of each class, not just overall"] = False

    @property
    def learns(self) -> bool:
        return self.coverage is not None

    def check(self, members: int | None, class_list: ClassList) -> None:
        if self.per_class and self.coverage is None:
            raise InputError("`per_class` needs `coverage`; add it")

    def fit(self, known: OutOfFold, rng: Rng) -> Policy:
        policy = self.fit_answers(known, rng)
        if self.coverage is not None:
            policy["least"] = self._least_scores(policy, known)
        return policy

    def transform(self, state: Policy | None, outputs: Outputs, context: Context) -> Outputs:
        policy = state or Policy()
        decision = as_decision(outputs)
        merits = self.merits(policy, decision)
        if merits is not None:
            decision = decision.choosing(merits)
        if self.coverage is None:
            return decision

        sets = normalise(decision.scores) >= policy["least"] * SET_SLACK
        if merits is None:
            with_answer = np.flatnonzero(~sets.any(axis=1))  # no set is empty
        else:
            with_answer = np.arange(len(sets))  # no set contradicts a chosen answer
        sets[with_answer, decision.best[with_answer]] = True
        return replace(decision, sets=sets)

    def fit_answers(self, known: OutOfFold, rng: Rng) -> Policy:
        """What `merits` needs to know."""
        return Policy()

    def merits(self, policy: Policy, decision: Decision) -> Array | None:
        """(row, class): the highest is answered. With None, the rule's own answer stays."""
        return None

    def in_words(self, policy: Policy | None, class_list: ClassList) -> list[str]:
        """Where the answer changes, as sentences."""
        return []

    def _least_scores(self, policy: Policy, known: OutOfFold) -> Array:
        decision = as_decision(known.outputs)
        true_scores = normalise(decision.scores)[np.arange(len(known)), known.truth]
        merits = self.merits(policy, decision)
        if merits is not None:  # a right answer is covered whatever its score
            true_scores[decision.choosing(merits).best == known.truth] = 1.0
        if not self.per_class:
            return np.full(decision.classes, self._least_score(true_scores))
        by_class = (true_scores[known.truth == label] for label in range(decision.classes))
        return np.array([self._least_score(scores) for scores in by_class])

    def _least_score(self, true_scores: Array) -> float:
        assert self.coverage is not None
        may_miss = math.floor((1 - self.coverage) * (len(true_scores) + 1) + 1e-9)
        if may_miss == 0:  # too few rows for the guarantee, so the class is always in
            return 0.0
        return float(np.partition(true_scores, may_miss - 1)[may_miss - 1])


class Coverage(Decider):
    """Conformal sets that hold the true class this often (Sadinle, Lei and Wasserman 2019)."""

    coverage: Annotated[Fraction, "such as 0.9"] = field()  # which takes away the default


class Costs(Decider):
    """The answer with the least expected cost."""

    costs: Annotated[
        dict[Label, NonNegative | dict[Label, float]] | list[list[float]],
        "for each true class, the cost of missing it, or of each answer; other errors cost 1",
    ]

    def matrix(self, class_list: ClassList) -> Array:
        """(true class, answer)."""
        count = len(class_list)
        if isinstance(self.costs, list):
            if [len(row) for row in self.costs] != [count] * count:
                raise InputError(f"`costs` needs {count} rows of {count}, or the classes by name")
            places = np.argsort(natural_order(class_list.names))
            return np.array(self.costs)[np.ix_(places, places)]
        matrix = 1 - np.eye(count)
        for truth, own in self.costs.items():
            row = matrix[class_list.code(spelt(truth), "class in `costs`:")]
            if isinstance(own, dict):
                for answer, cost in own.items():
                    row[class_list.code(spelt(answer), "class in `costs`:")] = cost
            else:
                row *= own
        return matrix

    def check(self, members: int | None, class_list: ClassList) -> None:
        super().check(members, class_list)
        self.matrix(class_list)

    def merits(self, policy: Policy, decision: Decision) -> Array:
        return -normalise(decision.scores) @ self.matrix(decision.class_list)

    def mean_cost(self, answers: Answers, class_list: ClassList) -> float:
        """A row without an answer costs as much as its worst one."""
        costs = self.matrix(class_list)[answers.truth]
        paid = costs[np.arange(len(costs)), answers.predictions]
        return float(np.where(answers.predictions < 0, costs.max(axis=1), paid).mean())

    def in_words(self, policy: Policy | None, class_list: ClassList) -> list[str]:
        if len(class_list) != 2:
            return []
        positive = _positive(class_list)
        negative = 1 - positive
        matrix = self.matrix(class_list)
        false_alarm = matrix[negative, positive] - matrix[negative, negative]
        miss = matrix[positive, negative] - matrix[positive, positive]
        if false_alarm <= 0 or miss <= 0:  # one answer is never the dearer, so there is none
            return []
        return [_threshold_in_words(class_list, false_alarm / (false_alarm + miss))]


class Maximise(Decider):
    """The thresholds that give the best value of a metric."""

    maximise: Annotated[MetricName, "a metric on labels, such as macro-f1"]

    @property
    def learns(self) -> bool:
        return True

    def check(self, members: int | None, class_list: ClassList) -> None:
        super().check(members, class_list)
        if component(Metric, self.maximise).built.needs_scores:
            raise InputError(f"no threshold changes {self.maximise}; name a metric on labels")

    def fit_answers(self, known: OutOfFold, rng: Rng) -> Policy:
        metric = component(Metric, self.maximise).built
        return Policy(offsets=best_offsets(known.sample(MOST_ROWS, rng), metric))

    def merits(self, policy: Policy, decision: Decision) -> Array:
        return log_scores(decision.scores) + policy["offsets"]

    def in_words(self, policy: Policy | None, class_list: ClassList) -> list[str]:
        assert policy is not None
        factors = np.exp(policy["offsets"])
        if len(class_list) == 2:
            threshold = factors[1 - _positive(class_list)] / factors.sum()
            return [_threshold_in_words(class_list, threshold)]
        pairs = zip(class_list.names, factors, strict=True)
        listed = ", ".join(f"{name!r} {factor:.3g}" for name, factor in pairs)
        return [f"Thresholds: the answer has the highest score times its factor: {listed}."]


def _positive(class_list: ClassList) -> int:
    return 1 if class_list.positive is None else class_list.positive


def _threshold_in_words(class_list: ClassList, threshold: float) -> str:
    name = class_list.names[_positive(class_list)]
    return f"Threshold: the answer is {name!r} where its score is over {threshold:.4g}."
