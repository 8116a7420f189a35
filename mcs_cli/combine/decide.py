"""From probabilities to an answer: by costs, for a metric, or as a set with a guarantee."""

import math
from dataclasses import replace
from typing import Annotated

import numpy as np

from mcs_cli.combine.decision import as_decision
from mcs_cli.combine.step import Context, State, Step
from mcs_cli.core.arrays import Array, Rng, normalise
from mcs_cli.core.bounds import Fraction, NonNegative
from mcs_cli.core.errors import InputError
from mcs_cli.data.features import ClassList
from mcs_cli.data.spelling import natural_order, spelt
from mcs_cli.evaluation.metric import Answers, Metric, MetricName
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.registry.components import component

Label = str | int | bool
THRESHOLDS = 200  # tried for two classes; fewer for each of many
MOST_ROWS = 50_000


class Decider(Step[State]):
    kind = "decide"
    cross_fitted = True


class Costs(Decider[None]):
    """The answer with the least expected cost."""

    costs: Annotated[
        dict[Label, NonNegative | dict[Label, float]] | list[list[float]],
        "for each true class, the cost of missing it, or of each answer; other errors cost 1",
    ]

    def matrix(self, class_list: ClassList) -> Array:
        """(true class, answer)."""
        count = len(class_list)
        if isinstance(self.costs, list):
            if [*map(len, self.costs)] != [count] * count:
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
        self.matrix(class_list)

    def transform(self, state: None, outputs: Outputs, context: Context) -> Outputs:
        decision = as_decision(outputs)
        return decision.choosing(-normalise(decision.scores) @ self.matrix(outputs.class_list))


class Maximise(Decider[Array]):
    """The thresholds that give the best value of a metric."""

    maximise: Annotated[MetricName, "a metric on labels, such as macro-f1"]

    def check(self, members: int | None, class_list: ClassList) -> None:
        if component(Metric, self.maximise).built.needs_scores:
            raise InputError(f"no threshold changes {self.maximise}; name a metric on labels")

    def fit(self, known: OutOfFold, rng: Rng) -> Array:
        """What is added to each class's log score."""
        known, metric = known.sample(MOST_ROWS, rng), component(Metric, self.maximise).built
        scores, class_list = normalise(known.outputs.supports[0]), known.outputs.class_list
        logs, classes = np.log(scores + 1e-12), len(class_list)

        def merit(labels: Array) -> float:
            answers = Answers(known.truth, labels, scores, class_list.positive)
            return metric.direction * metric.score(answers)

        offsets, best = np.zeros(classes), merit(class_list.top(logs))
        shares = np.linspace(0, 1, max(8, 2 * THRESHOLDS // classes))
        for label in (
            class_list.first[1:] if classes == 2 else np.tile(class_list.first, 1 + (classes < 50))
        ):
            others = logs + offsets
            others[:, label] = -np.inf
            rival, needed = others.argmax(axis=1), others.max(axis=1) - logs[:, label]
            # A threshold lies between rows, and the best ones are near rows of this class.
            distinct, own = np.unique(needed), needed[known.truth == label]
            places = np.searchsorted(
                distinct, np.quantile(own, shares) if len(own) else [], "right"
            )
            between = (distinct[places - 1] + distinct[places.clip(max=len(distinct) - 1)]) / 2
            for offset in sorted(set(between.tolist()), key=abs):
                if (found := merit(np.where(needed < offset, label, rival))) > best + 1e-12:
                    best, offsets[label] = found, offset
        return offsets

    def transform(self, state: Array, outputs: Outputs, context: Context) -> Outputs:
        decision = as_decision(outputs)
        return decision.choosing(np.log(normalise(decision.scores) + 1e-12) + state)


class Coverage(Decider[Array]):
    """Conformal sets that hold the true class this often (Sadinle, Lei and Wasserman 2019)."""

    coverage: Annotated[Fraction, "such as 0.9"]
    per_class: Annotated[bool, "for the rows of each class, not just overall"] = False

    def fit(self, known: OutOfFold, rng: Rng) -> Array:
        """For each class, the least score that puts it in the set."""
        own = normalise(known.outputs.supports[0])[np.arange(len(known)), known.truth]
        labels = range(known.outputs.classes)
        if self.per_class:
            return np.array([self._least(own[known.truth == label]) for label in labels])
        return np.full(len(labels), self._least(own))

    def transform(self, state: Array, outputs: Outputs, context: Context) -> Outputs:
        decision = as_decision(outputs)
        sets = normalise(decision.scores) >= state * (1 - 1e-9)
        empty = np.flatnonzero(~sets.any(axis=1))
        sets[empty, decision.best[empty]] = True
        return replace(decision, sets=sets)

    def _least(self, scores: Array) -> float:
        """With too few rows for the guarantee, the class is always in."""
        missed = math.floor((1 - self.coverage) * (len(scores) + 1) + 1e-9)
        return float(np.partition(scores, missed - 1)[missed - 1]) if missed else 0.0
