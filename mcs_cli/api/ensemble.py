"""The whole pipeline as one scikit-learn classifier."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from mcs_cli.api.estimator_base import Classifier, Seed, StageChoice, ViewChoices
from mcs_cli.combine.combiner import Combiner
from mcs_cli.core.arrays import Array, JsonDict, normalise
from mcs_cli.core.errors import InputError
from mcs_cli.registry.components import DERIVED, TUNE, VIEW, WHEN, component_of_kind
from mcs_cli.registry.estimator_names import is_estimator
from mcs_cli.system.method import STAGES, Method
from mcs_cli.system.model_file import SavedModel


class SupportsFit(Protocol):
    """A scikit-learn-style classifier of any library."""

    @property
    def fit(self) -> Callable[..., object]: ...


MemberChoice = StageChoice | SupportsFit


@dataclass(eq=False, repr=False)
class Ensemble(Classifier):
    """A classifier that trains a pool of members (base estimators) and fuses their outputs.

    Each stage is given as in a spec: a name, or a dict of `name` and options. It may also be your
    own function, class or instance. `set_params` reaches the options, as in `pool__size` or
    `member__0__hidden`.

    Parameters
    ----------
    member : str, dict, classifier, or a list of those, default="bp"
        The base estimator, or several. Another library's classifier is cloned, unless it is a
        `FrozenEstimator`. A list may hold (name, member) pairs.
    pool : str, dict or function, optional
        How the members are made to differ, such as "bagging". By default each member of a list is
        fitted once, and a lone member is bagged.
    select : str, dict or function, optional
        Prunes the pool, keeping only some of its members.
    correct : str, dict or function, optional
        Corrects each member's class scores before they are fused.
    fusion : str, dict or function, default="mean"
        The rule that fuses the members' outputs.
    distil : str, dict or class, optional
        Trains one neural net to imitate the ensemble, and keeps only that net.
    random_state : int, RandomState or None, default=0
        Seeds all random draws.
    n_jobs : int, optional
        The number of threads that fit members in parallel; -1 is one for each core.
    calibrate : str, dict or function, optional
        Makes the fused scores into probabilities: "temperature", "platt" or "isotonic".
    decide : dict or function, optional
        How scores become predictions: at the least expected cost, `{"costs": ...}`; by tuned
        thresholds, `{"maximise": "macro-f1"}`; or as conformal sets, `{"coverage": 0.9}`.
    keep : list of str, optional
        Columns of a DataFrame to use though they look like ids.
    views : dict, optional
        Each view's columns, as a pattern, a slice, or a list of names or positions. The pool
        "views" trains a member on each view. On a row where all of a view's columns are NaN, its
        member is left out of the fusion.
    text : list of str, optional
        Columns of a DataFrame to read as free text, though they do not look like prose or names.

    Attributes
    ----------
    classes_ : array
        The classes, in sorted order.
    estimators_ : list of fitted classifiers
        The members that the fusion uses. Each takes the same X as the ensemble.
    estimator_weights_ : array
        Their weights, which sum to 1. They are equal unless the rule or the pool weighs members.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : array of str
        Their names, if X had any.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = Ensemble("c45", pool={"name": "bagging", "size": 9}, fusion="vote").fit(X, y)
    >>> model.predict(X[:2]), len(model.estimators_)
    (array([0, 0]), 9)
    """

    # These may be given by position, so a new one goes last.
    member: MemberChoice | Sequence[MemberChoice | tuple[str, MemberChoice]] = "bp"
    pool: StageChoice | None = None
    select: StageChoice | None = None
    correct: StageChoice | None = None
    fusion: StageChoice | None = "mean"
    distil: StageChoice | None = None
    random_state: Seed = 0
    n_jobs: int | None = None
    calibrate: StageChoice | None = None
    decide: StageChoice | None = None
    keep: Sequence[str] | None = None
    views: ViewChoices | None = None
    text: Sequence[str] | None = None

    @classmethod
    def from_spec(cls, spec: str | Path, method: str | None = None, **changes: object) -> Self:
        """An unfitted ensemble from a spec file, or from a bundled spec such as `recommended`.

        `method` names one of the spec's methods, and `changes` are parameters to set instead.
        """
        from mcs_cli.api.fit import choose_method, views_by_columns
        from mcs_cli.experiment.spec import Experiment
        from mcs_cli.experiment.spec_file import SpecFile

        experiment = Experiment.of(SpecFile.read(spec))
        _name, chosen = choose_method(experiment, method)
        parameters = chosen.describe()
        parameters["random_state"] = experiment.spec.seed
        if chosen.uses_views:
            parameters["views"] = views_by_columns(experiment)
        parameters.update(changes)
        return cls(**parameters)

    @property
    def estimators_(self) -> list["Ensemble"]:
        """Each member that counts, as a fitted ensemble of that member alone."""
        check_is_fitted(self, "system_")
        system = self.system_
        plain_mean = Combiner.of({}).fit(None, system.fitted.prior, system.fitted.seed)
        estimators = []
        for member in system.members:
            estimator = copy.copy(self)
            for stage in STAGES:
                setattr(estimator, stage, None)
            estimator.member = system.kinds[member["kind"]].describe()
            estimator.pool = "single"
            if self._training is not None:  # the estimate is of the whole
                estimator._training = replace(self._training, estimate=None)
            alone = replace(system, members=[member], fitted=plain_mean)
            estimator._set_system(alone, self._schema)
            estimators.append(estimator)
        return estimators

    @property
    def estimator_weights_(self) -> Array:
        """The members' shares: as the rule learned or was given them, or else the pool's."""
        check_is_fitted(self, "system_")
        fitted_steps = self.system_.fitted
        weights = fitted_steps.weights()
        if not weights:
            weights = getattr(fitted_steps.combiner.rule, "weights", None)
        if not weights:
            weights = [member["weight"] for member in self.system_.members]
        return normalise(np.array(weights, float))

    def get_params(self, deep: bool = True) -> JsonDict:
        """The parameters and, with `deep`, each stage's options, such as `pool__size`."""
        params = super().get_params(deep)
        if not deep:
            return params
        for stage, choice in self._choices().items():
            if isinstance(choice, list | tuple):
                parts = {f"{stage}__{name}": member for name, member in _named_members(choice)}
            else:
                parts = {stage: choice}
            for prefix, part in parts.items():
                params[prefix] = part
                if self._is_from_file(stage):
                    options = _recorded_options(part)
                else:
                    options = _options_of_choice(stage, part)
                for key, value in options.items():
                    params[f"{prefix}__{key}"] = value
        return params

    def _is_from_file(self, stage: str) -> bool:
        """Whether a stage's choice is still the one that `load` read."""
        recorded = getattr(self, "_method", None)
        return isinstance(recorded, dict) and getattr(self, stage) is recorded.get(stage)

    def set_params(self, **params: object) -> Self:
        """Set parameters, and then any options within stages, such as `pool__size`."""
        top_level = {key: value for key, value in params.items() if "__" not in key}
        super().set_params(**top_level)
        for key, value in params.items():
            stage, _, option = key.partition("__")
            if not option:
                continue
            if stage not in STAGES:
                raise InputError(f"Invalid parameter {key!r} for Ensemble")
            choice = getattr(self, stage)
            if choice is None and stage == "pool":  # the option is for the pool that is implied
                choice = Method.of(self._choices()).pool.name
            setattr(self, stage, _with_option(stage, choice, option, value))
        return self

    def _choices(self) -> Mapping[str, object]:
        return {stage: getattr(self, stage) for stage in STAGES}


def load(path: str | Path) -> Ensemble:
    """Open a model file as a fitted scikit-learn classifier.

    A DataFrame's columns are matched by name, and any others are ignored.
    """
    saved = SavedModel.load(Path(path))
    model = Ensemble(**saved.method, views=saved.schema.views or None)
    model._method = saved.method
    model._training = saved.training
    model._by_name = True
    model.n_features_in_ = len(saved.schema.names)
    if saved.schema.header:
        model.feature_names_in_ = np.array(saved.schema.names, object)
    model._set_system(saved.system, saved.schema)
    return model


def _named_members(items: Sequence[object]) -> list[tuple[str, object]]:
    """A list of members as (name, member) pairs. One without a name is called by its position."""
    pairs = []
    for index, item in enumerate(items):
        if isinstance(item, tuple) and len(item) == 2:
            pairs.append(item)
        else:
            pairs.append((str(index), item))
    return pairs


def _recorded_options(choice: object) -> JsonDict:
    """A choice's options as a model file gives them. Looking up its name could import a package."""
    if not isinstance(choice, Mapping):
        return {}
    other_keys = ("name", TUNE, WHEN, VIEW, DERIVED)
    return {key: value for key, value in choice.items() if key not in other_keys}


def _options_of_choice(stage: str, choice: Any) -> JsonDict:
    if choice is None:
        return {}
    if is_estimator(choice):
        return choice.get_params()
    try:
        return component_of_kind(STAGES[stage], choice).options
    except InputError:  # by scikit-learn's convention, a bad parameter is refused only in `fit`
        return {}


def _with_option(stage: str, choice: Any, key: str, value: object) -> object:
    """A stage's choice with one option set. An estimator is changed in place."""
    if isinstance(choice, list | tuple):
        return _with_option_of_item(stage, choice, key, value)
    if hasattr(choice, "set_params") and not isinstance(choice, type):
        return choice.set_params(**{key: value})
    if choice is None:
        raise InputError(f"there is no {stage} to set {key!r} of; give one")

    changed = dict(choice) if isinstance(choice, Mapping) else {"name": choice}
    changed[key] = value
    component_of_kind(STAGES[stage], changed)  # which refuses an unknown option, or a bad value
    return changed


def _with_option_of_item(
    stage: str, items: Sequence[object], key: str, value: object
) -> list[object]:
    """A list of members with one changed.

    The key starts with a position, or with the name of a (name, member) pair. `0__hidden` sets an
    option of the first member, and `0` alone replaces that member.
    """
    name, _, option = key.partition("__")
    pairs = _named_members(items)
    names = [member_name for member_name, _ in pairs]
    if name not in names:
        example = f"member__{names[0] if names else 0}__{key}"
        raise InputError(f"Invalid parameter {key!r}; name one member, as in {example}")

    index = names.index(name)
    _, member = pairs[index]
    if option:
        member = _with_option(stage, member, option, value)
    else:
        member = value
    changed = list(items)
    changed[index] = (name, member) if isinstance(items[index], tuple) else member
    return changed
