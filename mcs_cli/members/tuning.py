"""`tune`: a member whose options are chosen by cross-validation within its training rows."""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, Plain
from mcs_cli.data.features import Features
from mcs_cli.data.folds import deal
from mcs_cli.evaluation.metric import Answers, Metric
from mcs_cli.evidence.masses import Masses, as_supports
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.model import Choice, Model, check_model, fit_model, predict_model
from mcs_cli.registry.components import TUNED_BY, component

FOLDS = 5


class TunedState(TypedDict):
    chosen: int
    model: Model


class Tuned(Member[TunedState]):
    most_levels = None  # each candidate prepares its own rows, without the fold that scores it

    def __init__(self, choice: Choice) -> None:
        self.points: list[Plain] = choice.grid_points()
        self.candidates = [choice.at(point) for point in self.points]
        self.metric = component(Metric, choice.grid.get(TUNED_BY, "accuracy")).built
        for name in ("suited_pool", "keeps_rows", "wants_raw"):
            setattr(self, name, max(getattr(one.built, name) for one in self.candidates))

    def fit(self, sample: Sample) -> TunedState:
        sample = sample.drawn()
        folds = deal(sample.labels, FOLDS, sample.seed, sample.groups)
        rough = replace(sample, labels_only=not self.metric.needs_scores)
        parts = [
            (
                rough.weighted(sample.weights * ~held).drawn(),
                held,
                sample.features.rows(held.nonzero()[0]),
            )
            for held in (folds == fold for fold in np.unique(folds))
        ]
        merits = []
        for candidate in self.candidates if len(parts) > 1 else self.candidates[:1]:
            scores = np.full((len(folds), sample.classes), 1.0)
            for training, held, features in parts if len(parts) > 1 else ():
                output = predict_model(
                    candidate, fit_model(candidate, training), features, sample.classes
                )
                scores[held] = as_supports(output)
            answers = Answers(
                sample.labels, scores.argmax(axis=1), scores, sample.class_list.positive
            )
            merits.append(self.metric.direction * self.metric.score(answers))
        chosen = int(np.nan_to_num(merits, nan=-np.inf).argmax())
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
