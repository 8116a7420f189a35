"""The whole pipeline as one scikit-learn classifier."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from mcs_cli.api.estimator_base import Classifier
from mcs_cli.combine.combiner import Combiner
from mcs_cli.core.arrays import Array, Plain, normalise
from mcs_cli.core.errors import InputError
from mcs_cli.registry.components import named
from mcs_cli.system.method import STAGES, Method
from mcs_cli.system.model_file import SavedModel


@dataclass(eq=False, repr=False)
class Ensemble(Classifier):
    """A pool of members, and the steps that fuse them.

    Each stage is given as in a spec: a name, or a dict of `name` and options. `set_params` reaches
    those options, as in `pool__size` or `member__0__hidden`.

    Parameters
    ----------
    member : str, dict, classifier, or a list of those, default="bp"
        Another library's classifier is cloned, unless it is a `FrozenEstimator`.
    pool : str, dict or function, optional
        How members differ. By default a list is fitted once each, and a lone member is bagged.
    select, correct : str, dict or function, optional
        Prune the pool; correct each member's output.
    fusion : str, dict or function, default="mean"
    distil : str or dict, optional
        Keep only one net that imitates the system.
    random_state : int, RandomState or None, default=0
    n_jobs : int, optional
        Threads that fit members side by side; -1 is one for each core.
    calibrate : "temperature" or "isotonic", optional
    decide : dict, optional
        `{"costs": ...}`, `{"maximise": "macro-f1"}` or `{"coverage": 0.9}`.
    keep : list of str, optional
        Columns of a DataFrame to use though they look like ids.

    Attributes
    ----------
    classes_ : array
    estimators_ : list of fitted classifiers
        The members that count. Each takes the same X as the ensemble.
    estimator_weights_ : array
        Their shares in the fusion, where the rule or the pool gives any, and otherwise equal.
    n_features_in_ : int
    feature_names_in_ : array of str

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = Ensemble("c45", pool={"name": "bagging", "size": 9}, fusion="vote").fit(X, y)
    >>> model.predict(X[:2]), len(model.estimators_)
    (array([0, 0]), 9)
    """

    member: Any = "bp"
    pool: Any = None
    select: Any = None
    correct: Any = None
    fusion: Any = "mean"
    distil: Any = None
    random_state: Any = 0
    n_jobs: int | None = None
    calibrate: Any = None
    decide: Any = None
    keep: Any = None

    @classmethod
    def from_spec(cls, spec: str | Path, method: str | None = None, **changes: Any) -> Self:
        """An unfitted ensemble from a spec file, or from a bundled spec such as `recommended`."""
        from mcs_cli.api.fit import choose_method
        from mcs_cli.experiment.spec import Experiment
        from mcs_cli.experiment.spec_file import SpecFile

        experiment = Experiment.of(SpecFile.read(spec))
        choices = choose_method(experiment, method)[1].describe()
        return cls(**choices | {"random_state": experiment.spec.seed} | changes)

    @property
    def estimators_(self) -> list["Ensemble"]:
        check_is_fitted(self, "system_")
        system, found = self.system_, []
        alone = Combiner.of({}).fit(None, system.combiner.prior, system.combiner.seed)
        for member in system.members:
            one = copy.copy(self)
            one.__dict__.update(
                dict.fromkeys(STAGES), member=system.kinds[member["kind"]].describe(), pool="single"
            )
            found.append(
                one._holding(replace(system, members=[member], combiner=alone), self._schema)
            )
        return found

    @property
    def estimator_weights_(self) -> Array:
        check_is_fitted(self, "system_")
        system = self.system_
        given = system.combiner.weights() or getattr(system.combiner.combiner.rule, "weights", None)
        return normalise(np.array(given or [member["weight"] for member in system.members], float))

    def get_params(self, deep: bool = True) -> Plain:
        params = super().get_params(deep)
        for stage in STAGES if deep else ():
            choice = getattr(self, stage)
            several = isinstance(choice, list | tuple)
            for key, one in (
                ((f"{stage}__{i}", c) for i, c in enumerate(choice))
                if several
                else [(stage, choice)]
            ):
                params |= {key: one} | {f"{key}__{k}": v for k, v in _options(stage, one).items()}
        return params

    def set_params(self, **params: Any) -> Self:
        super().set_params(**{key: value for key, value in params.items() if "__" not in key})
        for key, value in params.items():
            stage, _, rest = key.partition("__")
            if rest and stage not in STAGES:
                raise InputError(f"Invalid parameter {key!r} for Ensemble")
            if rest:
                choice = getattr(self, stage)
                if choice is None and stage == "pool":
                    choice = Method.of(self._choices()).pool.name
                setattr(self, stage, _with_option(stage, choice, rest, value))
        return self

    def _choices(self) -> Mapping[str, object]:
        return {stage: getattr(self, stage) for stage in STAGES}


def load(path: str | Path) -> Ensemble:
    """Open a model file as a fitted scikit-learn classifier.

    A DataFrame's columns are matched by name, and any others are ignored.
    """
    saved = SavedModel.load(Path(path))
    model, schema = Ensemble(**saved.method), saved.schema
    model._method, model._by_name, model.n_features_in_ = saved.method, True, len(schema.names)
    if schema.header:
        model.feature_names_in_ = np.array(schema.names, object)
    return model._holding(saved.system, schema)


def _options(stage: str, choice: Any) -> Plain:
    if hasattr(choice, "get_params") and not isinstance(choice, type):
        return choice.get_params()
    try:
        return {} if choice is None else named(STAGES[stage], choice).options
    except InputError:  # that is for `fit` to say
        return {}


def _with_option(stage: str, choice: Any, key: str, value: Any) -> Any:
    if isinstance(choice, list | tuple):
        place, _, rest = key.partition("__")
        names = [one[0] if isinstance(one, tuple) else str(i) for i, one in enumerate(choice)]
        if place not in names:
            raise InputError(f"Invalid parameter {key!r}; name one member, as in member__0__{key}")
        changed, index = [*choice], names.index(place)
        own = choice[index][1] if isinstance(choice[index], tuple) else choice[index]
        own = _with_option(stage, own, rest, value) if rest else value
        changed[index] = (place, own) if isinstance(choice[index], tuple) else own
        return changed
    if hasattr(choice, "set_params") and not isinstance(choice, type):
        return choice.set_params(**{key: value})
    if choice is None:
        raise InputError(f"there is no {stage} to set {key!r} of; give one")
    changed_choice = {**(choice if isinstance(choice, Mapping) else {"name": choice}), key: value}
    named(STAGES[stage], changed_choice)
    return changed_choice
