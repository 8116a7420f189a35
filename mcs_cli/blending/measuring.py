"""Cross-validating ways to fuse on the same folds, and their gains over a baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mcs_cli.blending.learning import independent_units, require_suited
from mcs_cli.combine.combiner import Combiner
from mcs_cli.combine.labelling import answers_of
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.core.hashing import derive_seed
from mcs_cli.core.threads import Mapper
from mcs_cli.data.folds import FOLDS, Fold, cut
from mcs_cli.evaluation.gains import (
    Gain,
    jackknife_blocks,
    pseudo_values,
    simultaneous_gains,
    unseen_share,
)
from mcs_cli.evaluation.metric import Answers, Metric
from mcs_cli.pools.outputs import OutOfFold
from mcs_cli.registry.components import component


@dataclass(frozen=True, eq=False)
class Measurement:
    """One method's answers on held-out rows in each repeat, and their mean score."""

    name: str
    answers: list[Answers]
    score: float


class CrossValidation:
    """The labelled rows, the folds and the metric by which every method is measured."""

    def __init__(self, known: OutOfFold, metric: str, seed: int, repeats: int) -> None:
        self.known = known
        self.metric = component(Metric, metric).built
        self.seed = seed
        self._unit_of_row = independent_units(known)
        self._jackknife_blocks = jackknife_blocks(self._unit_of_row, known.outputs.classes, seed)
        self._folds_by_repeat: list[list[Fold]] = []
        for repeat in range(repeats):
            folds = cut(known, FOLDS, derive_seed(seed, repeat))
            held_out_rows = sum(len(fold.test) for fold in folds)
            if held_out_rows < len(known):
                raise InputError(
                    "the labelled rows form one group, so none can be held out; check --group"
                )
            self._folds_by_repeat.append(folds)

    def measure(
        self, name: str, combiner: Combiner, members: Sequence[int] | None = None
    ) -> Measurement:
        """Cross-validate a combiner on these members, or else on all."""
        known = self.known
        if members is not None:
            known = known.with_outputs(known.outputs.select_members(members))
        require_suited(combiner, known.outputs, known)

        answers = []
        for folds in self._folds_by_repeat:
            answers.append(answers_of(combiner.cross_validate(known, self.seed, folds)))
            if not combiner.learns:  # every repeat would give the same answers
                break
        scores = [self.metric.score(repeat) for repeat in answers]
        return Measurement(name, answers, float(np.mean(scores)))

    def merit(self, method: Measurement) -> float:
        """A method's score, signed so that higher is better. An undefined score is the worst."""
        return float(np.nan_to_num(self.metric.direction * method.score, nan=-np.inf))

    def best(self, methods: Sequence[Measurement]) -> Measurement:
        """The method with the best score, and of equals the first."""
        return max(methods, key=self.merit)

    def independent_cases(self) -> tuple[int, int]:
        """How many distinct rows or groups there are: in all, and outside the commonest class."""
        is_minority = self.known.truth != self.known.class_counts.argmax()
        cases = len(np.unique(self._unit_of_row))
        minority = len(np.unique(self._unit_of_row[is_minority]))
        return cases, minority

    def gains(
        self,
        rules: Mapping[str, Measurement],
        baseline: Measurement,
        runners_up: Sequence[Measurement],
        mapper: Mapper,
    ) -> dict[str, Gain]:
        """Each rule's gain over the baseline, with intervals that hold for all rules at once.

        Any of the `runners_up` may be the truly best baseline, so a gain must hold over them too.
        """
        rule_values = dict(zip(rules, mapper(self._pseudo_values, rules.values()), strict=True))
        baseline_values, *runner_up_values = mapper(self._pseudo_values, [baseline, *runners_up])
        # With a rare class, the rows tell no more than a balanced set with as many of that class.
        cases, minority = self.independent_cases()
        unseen = unseen_share(self.metric, min(cases, 2 * minority))
        return simultaneous_gains(
            rule_values, baseline_values, self.metric.direction, runner_up_values, unseen
        )

    def _pseudo_values(self, method: Measurement) -> Array:
        """The jackknife's pseudo-values of a method's score, averaged over the repeats."""
        by_repeat = []
        for answers in method.answers:
            by_repeat.append(pseudo_values(self.metric, answers, self._jackknife_blocks))
        return np.mean(by_repeat, axis=0)
