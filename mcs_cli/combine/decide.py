"""Deciders: from probabilities to an answer, by costs or for a metric, and to a conformal set."""

import math
from dataclasses import field, replace
from typing import Annotated, TypedDict

import numpy as np

from mcs_cli.combine.labelling import Decision, as_decision
from mcs_cli.combine.step import Context, Step
from mcs_cli.combine.thresholds import best_offsets, log_scores
from mcs_cli.core.arrays import Array, Rng, normalise, one_hot
from mcs_cli.core.bounds import Fraction, NonNegative
from mcs_cli.core.errors import InputError
from mcs_cli.data.features import ClassList
from mcs_cli.data.spelling import as_text, natural_order
from mcs_cli.evaluation.metric import Answers, Metric, MetricName
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.registry.catalog import is_part_of_mcs
from mcs_cli.registry.components import component
from mcs_cli.registry.from_function import checked_result

Label = str | int | bool
MOST_ROWS = 50_000  # to search for thresholds on
SET_SLACK = 1 - 1e-9  # a score that rounding has put just below the least one is still in the set
COUNT_SLACK = 1e-9  # so that (1 - 0.9) * 10 rounds down to 1, and not to 0


class Policy(TypedDict, total=False):
    """What a decider has learned. A user's subclass may add keys of its own."""

    offsets: Array  # (class,): added to each class's log score before the answer is chosen
    least: Array  # (class,): the least score that puts each class in the set
    known: dict[str, Array]  # what a decision that is a function asks for of the known rows


class Decider(Step[Policy | None]):
    """Turns the fused scores into each row's answer and, with `coverage`, its prediction set.

    A subclass defines `merits`, and also `fit_answers` if it learns.

    >>> class AgainstPrior(Decider):
    ...     def fit_answers(self, known, rng):
    ...         return {"counts": known.class_counts + 1}
    ...     def merits(self, policy, decision):
    ...         return decision.scores / policy["counts"]
    """

    kind = "decide"
    cross_fitted = True

    coverage: Annotated[Fraction | None, "also give sets, as `coverage` does"] = None
    per_class: Annotated[bool, "for the rows of each class, not just overall"] = False

    def fit_answers(self, known: OutOfFold, rng: Rng) -> Policy:
        """Learn what `merits` needs, as a dict. `known.outputs.supports[0]` has the scores."""
        return Policy()

    def merits(self, policy: Policy, decision: Decision) -> Array | None:
        """A number for each (row, class). Each row's answer is the class with the highest.

        `policy` is what `fit_answers` returned, and `decision.scores` has the fused scores. Return
        None to keep the rule's own answers.
        """
        return None

    def in_words(self, policy: Policy | None, class_list: ClassList) -> list[str]:
        """Sentences that tell the user at which scores the answer changes."""
        return []

    @property
    def learns(self) -> bool:
        learns_answers = type(self).fit_answers is not Decider.fit_answers
        return learns_answers or self.coverage is not None

    def check(self, members: int | None, class_list: ClassList) -> None:
        if self.per_class and self.coverage is None:
            raise InputError("`per_class` needs `coverage`; add it")

    def fit(self, known: OutOfFold, rng: Rng) -> Policy:
        policy = self.fit_answers(known, rng)
        if not isinstance(policy, dict):
            raise InputError(f"`fit_answers` of {type(self).__name__} must return a dict")
        if self.coverage is not None:
            policy["least"] = self._least_scores(policy, known, self.coverage)
        return policy

    def transform(self, state: Policy | None, outputs: Outputs, context: Context) -> Outputs:
        policy = state or Policy()
        decision = as_decision(outputs)
        merits = self._checked_merits(policy, decision)
        if merits is not None:
            decision = decision.with_answers_by(merits)
        if self.coverage is None:
            return decision

        sets = normalise(decision.scores) >= policy["least"] * SET_SLACK
        if merits is None:
            rows_to_extend = np.flatnonzero(~sets.any(axis=1))  # so that no set is empty
        else:
            rows_to_extend = np.arange(len(sets))  # so that no set contradicts a chosen answer
        sets[rows_to_extend, decision.best[rows_to_extend]] = True
        return replace(decision, sets=sets)

    def _checked_merits(self, policy: Policy, decision: Decision) -> Array | None:
        merits = self.merits(policy, decision)
        if merits is None or is_part_of_mcs(type(self)):
            return merits
        return as_merits(type(self).__name__, merits, decision)

    def _least_scores(self, policy: Policy, known: OutOfFold, coverage: float) -> Array:
        """For each class, the least score at which it joins a row's set."""
        decision = as_decision(known.outputs)
        true_scores = normalise(decision.scores)[np.arange(len(known)), known.truth]
        merits = self._checked_merits(policy, decision)
        if merits is not None:  # a right answer is covered whatever its score
            is_right = decision.with_answers_by(merits).best == known.truth
            true_scores[is_right] = 1.0
        if not self.per_class:
            return np.full(decision.classes, _conformal_threshold(true_scores, coverage))

        least = np.empty(decision.classes)
        for label in range(decision.classes):
            least[label] = _conformal_threshold(true_scores[known.truth == label], coverage)
        return least


class Coverage(Decider):
    """Conformal sets that hold the true class this often (Sadinle, Lei and Wasserman 2019)."""

    coverage: Annotated[Fraction, "such as 0.9"] = field()  # with no default, unlike in the base


class Costs(Decider):
    """The answer with the least expected cost."""

    costs: Annotated[
        dict[Label, NonNegative | dict[Label, float]] | list[list[float]],
        "for each true class, the cost of missing it, or of each answer; other errors cost 1",
    ]

    def matrix(self, class_list: ClassList) -> Array:
        """The costs as an array (true class, answer)."""
        classes = len(class_list)
        if isinstance(self.costs, list):
            if len(self.costs) != classes or any(len(row) != classes for row in self.costs):
                raise InputError(
                    f"`costs` needs {classes} rows of {classes}, or the classes by name"
                )
            # The lists are in the classes' sorted order, which a class list need not be.
            sorted_position = np.argsort(natural_order(class_list.names))
            return np.array(self.costs)[np.ix_(sorted_position, sorted_position)]

        def code_of(label: Label) -> int:
            return class_list.code(as_text(label), "class in `costs`:")

        matrix = 1 - np.eye(classes)
        for true_label, class_costs in self.costs.items():
            truth = code_of(true_label)
            if isinstance(class_costs, dict):
                for answer, cost in class_costs.items():
                    matrix[truth, code_of(answer)] = cost
            else:
                matrix[truth] *= class_costs
        return matrix

    def check(self, members: int | None, class_list: ClassList) -> None:
        super().check(members, class_list)
        self.matrix(class_list)  # which refuses unknown classes

    def merits(self, policy: Policy, decision: Decision) -> Array:
        return -normalise(decision.scores) @ self.matrix(decision.class_list)

    def mean_cost(self, answers: Answers, class_list: ClassList) -> float:
        """The mean cost of a row. A row without an answer costs as much as its worst answer."""
        costs = self.matrix(class_list)[answers.truth]  # (row, answer)
        paid = costs[np.arange(len(costs)), answers.predictions]
        is_unanswered = answers.predictions < 0
        return float(np.where(is_unanswered, costs.max(axis=1), paid).mean())

    def in_words(self, policy: Policy | None, class_list: ClassList) -> list[str]:
        if len(class_list) != 2:
            return []
        positive = _positive_class(class_list)
        negative = 1 - positive
        matrix = self.matrix(class_list)
        false_alarm = matrix[negative, positive] - matrix[negative, negative]
        miss = matrix[positive, negative] - matrix[positive, positive]
        if false_alarm <= 0 or miss <= 0:  # one answer never costs more, so there is no threshold
            return []
        return [_threshold_in_words(class_list, false_alarm / (false_alarm + miss))]


class Maximise(Decider):
    """The thresholds that give the best value of a metric."""

    maximise: Annotated[MetricName, "a metric on labels, such as macro-f1"]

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
            negative = 1 - _positive_class(class_list)
            return [_threshold_in_words(class_list, factors[negative] / factors.sum())]
        pairs = zip(class_list.names, factors, strict=True)
        listed = ", ".join(f"{name!r} {factor:.3g}" for name, factor in pairs)
        return [f"Thresholds: the answer has the highest score times its factor: {listed}."]


def as_merits(name: str, result: object, decision: Decision) -> Array:
    """What a user's decision returned, as merits (row, class). It may be a class for each row."""
    meaning = "a class for each row, or (rows, classes)"
    values = checked_result(name, result, meaning, (len(decision),), decision.scores.shape)
    if values.ndim == 2:
        return values
    if not np.isin(values, np.arange(decision.classes)).all():
        raise InputError(
            f"{name} must return classes as positions from 0 to {decision.classes - 1}"
        )
    return one_hot(values.astype(int), decision.classes)


def _conformal_threshold(true_scores: Array, coverage: float) -> float:
    """The score that a new row's true class reaches with a chance of at least `coverage`."""
    allowed_misses = math.floor((1 - coverage) * (len(true_scores) + 1) + COUNT_SLACK)
    if allowed_misses == 0:  # too few rows for the guarantee, so the class is always in the set
        return 0.0
    rank = allowed_misses - 1
    return float(np.partition(true_scores, rank)[rank])


def _positive_class(class_list: ClassList) -> int:
    return 1 if class_list.positive is None else class_list.positive


def _threshold_in_words(class_list: ClassList, threshold: float) -> str:
    name = class_list.names[_positive_class(class_list)]
    return f"Threshold: the answer is {name!r} where its score is over {threshold:.4g}."
