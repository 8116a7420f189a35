"""`tune`: a member whose options are chosen by cross-validation within its training rows."""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, normalise
from mcs_cli.data.features import Features
from mcs_cli.data.folds import FOLDS, Fold, cut, tested_rows
from mcs_cli.evaluation.metric import Answers, Metric
from mcs_cli.evidence.masses import Masses, as_supports
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.model import MemberComponent, Model, check_model, fit_model, predict_model


class TunedState(TypedDict):
    """The best candidate, fitted to all training rows."""

    chosen: int  # its place among the candidates
    model: Model


class Tuned(Member[TunedState]):
    """A member that tries each point of its grid of options, and keeps the best."""

    most_levels = None  # each candidate prepares its own rows, without the fold that scores it
    reads_text = True

    def __init__(self, choice: MemberComponent) -> None:
        self.candidates = choice.candidates
        self.metric: Metric = choice.tuned_by.built
        # The winner is not known yet, so this member needs whatever any candidate needs: the
        # max of flags is their `or`. Candidates are of one class, so they suit the same pool.
        for name in ("suited_pool", "keeps_rows", "wants_raw", "needs_text"):
            values = [getattr(candidate.built, name) for candidate in self.candidates]
            setattr(self, name, max(values))

    def fit(self, sample: Sample) -> TunedState:
        sample = sample.nonzero_rows()
        folds = cut(sample, FOLDS, sample.seed)
        chosen = self._best_candidate(sample, folds) if folds else 0
        return TunedState(chosen=chosen, model=fit_model(self.candidates[chosen], sample))

    def predict_proba(self, state: TunedState, features: Features) -> Array | Masses:
        model = state["model"]
        return predict_model(self.candidates[state["chosen"]], model, features, len(model["seen"]))

    def is_quadratic(self, rows: int, width: int) -> bool:
        return self.candidates[0].built.is_quadratic(rows, width)

    def check(self, width: int, classes: int) -> None:
        for candidate in self.candidates:
            candidate.built.check(width, classes)

    def check_state(self, state: TunedState, levels: Array, classes: int) -> None:
        check_model(self.candidates[state["chosen"]], state["model"], levels)

    def _best_candidate(self, sample: Sample, folds: list[Fold]) -> int:
        """The place of the candidate with the best out-of-fold score; of equals, the first."""
        sample = replace(sample, labels_only=not self.metric.needs_scores)
        # The candidates share these parts, and so whatever is worked out from their features.
        training_parts = [sample.rows(fold.train) for fold in folds]
        test_parts = [sample.features.rows(fold.test) for fold in folds]
        rows, order = tested_rows(folds)
        positive = sample.class_list.positive

        def answers_of(candidate: MemberComponent) -> Answers:
            by_fold = []
            for training, test in zip(training_parts, test_parts, strict=True):
                model = fit_model(candidate, training)
                output = predict_model(candidate, model, test, sample.classes)
                supports = as_supports(output)
                if supports.shape[1] > sample.classes:  # masses reach classes that the sample lacks
                    supports = normalise(supports[:, : sample.classes])
                by_fold.append(supports)
            scores = np.concatenate(by_fold)[order]
            return Answers(sample.labels[rows], scores.argmax(axis=1), scores, positive)

        return self.metric.position_of_best(map(answers_of, self.candidates))
