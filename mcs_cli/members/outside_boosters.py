"""LightGBM, CatBoost and XGBoost as members: on one thread, quiet, and given categories as such."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array, JsonDict
from mcs_cli.core.errors import unknown_name
from mcs_cli.data.features import Features

if TYPE_CHECKING:
    import pandas as pd


class _BoosterDefault(NamedTuple):
    """Our value for an option that the user has not set, under its name or any alias."""

    option: str
    value: object
    aliases: tuple[str, ...] = ()


DEFAULTS = {
    "lightgbm": [
        _BoosterDefault("n_jobs", 1, ("num_threads", "num_thread", "nthread", "nthreads")),
        _BoosterDefault("verbose", -1, ("verbosity",)),
    ],
    "catboost": [
        _BoosterDefault("thread_count", 1),
        _BoosterDefault("verbose", False, ("silent", "logging_level", "verbose_eval")),
    ],
    "xgboost": [_BoosterDefault("n_jobs", 1, ("nthread",))],
}
CATEGORY_OPTIONS = ("cat_features", "categorical_feature")
Categories = list[Array | None]  # for each column, its known values, or None if it holds numbers


def library_of(estimator: object) -> str | None:
    """Which of the three libraries an estimator, or a base class of it, comes from."""
    for base in type(estimator).__mro__:
        package = base.__module__.partition(".")[0]
        if package in DEFAULTS:
            return package
    return None


def set_defaults(estimator: Any, seed: int) -> None:
    """Put a booster on one thread and silence it, unless the user has said otherwise.

    Trials run side by side, and share the cores and one terminal.
    """
    library = library_of(estimator)
    if library is None:
        return
    options = estimator.get_params()
    changes: JsonDict = {}
    for option, value, aliases in DEFAULTS[library]:
        if all(options.get(name) is None for name in (option, *aliases)):
            changes[option] = value
    if library == "catboost":
        changes["allow_writing_files"] = False
        if options.keys().isdisjoint(["random_seed", "random_state"]):
            changes["random_seed"] = seed
    estimator.set_params(**changes)


def listed_categories(options: JsonDict) -> list[str | int] | None:
    """The columns that these options declare as categories, by name or position."""
    for option in CATEGORY_OPTIONS:
        listed = options.get(option)
        is_auto = isinstance(listed, str) and listed == "auto"
        if listed is None or is_auto:
            continue
        if isinstance(listed, str | int):
            return [listed]
        return list(listed)
    return None


def takes_categories(estimator: object, options: JsonDict) -> bool:
    """Whether an estimator is a booster whose options do not ask for numbers alone."""
    switched_off = options.get("enable_categorical") is False or listed_categories(options) == []
    return library_of(estimator) is not None and not switched_off


def find_categories(features: Features, listed: list[str | int]) -> Categories:
    """The known values of each column that is nominal, or that the user has listed as such."""
    declared = _places_of(features, listed)
    categories: Categories = []
    for place, values in enumerate(features.by_column):
        if features.levels[place] or place in declared:
            categories.append(np.unique(values[~np.isnan(values)]))
        else:
            categories.append(None)
    return categories


def category_options(estimator: object, categories: Categories) -> JsonDict:
    """The options that tell a booster of the categories. LightGBM sees them by their type."""
    library = library_of(estimator)
    if library == "catboost":
        places = [place for place, known in enumerate(categories) if known is not None]
        return {"cat_features": places}
    if library == "xgboost":
        return {"enable_categorical": True}
    return {}


def as_frame(estimator: object, features: Features, categories: Categories) -> "pd.DataFrame":
    """A frame of unscaled numbers with their gaps, and of categories. An unknown one is a gap."""
    import pandas as pd

    columns: dict[str, Array | pd.Categorical] = {}
    for place, known in enumerate(categories):
        values = features.by_column[place]
        name = f"x{place}"
        if known is None:
            columns[name] = values
            continue
        codes = pd.Index(known).get_indexer(values)  # -1 for a gap
        if library_of(estimator) == "catboost":  # which takes no gap, and so gets the -1
            columns[name] = codes
        else:
            columns[name] = pd.Categorical.from_codes(codes, range(max(1, len(known))))
    return pd.DataFrame(columns)


def predict_options(estimator: Any) -> JsonDict:
    """The options for `predict_proba`. Without one, CatBoost would predict on all cores."""
    if library_of(estimator) == "catboost":
        return {"thread_count": estimator.get_params().get("thread_count", 1)}
    return {}


def _places_of(features: Features, listed: list[str | int]) -> set[int]:
    """The places of the listed columns among the features.

    Features carry no names, so a column is known by its numbers. One of text is nominal already.
    """
    import pandas as pd

    if not listed:
        return set()
    if features.raw is None:
        raise ValueError(
            "a list of categories needs whole rows; remove it, and read those columns as `nominal`"
        )
    raw = pd.DataFrame(features.raw)
    places = set()
    for name in listed:
        if isinstance(name, int | np.integer) and 0 <= name < raw.shape[1]:
            column = raw.iloc[:, name]
        elif name in raw.columns:
            column = raw[name]
        else:
            names = [str(known) for known in raw.columns]
            raise unknown_name("column of categories", str(name), names)
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
        for place, values in enumerate(features.by_column):
            if np.array_equal(values, numbers, equal_nan=True):
                places.add(place)
    return places
