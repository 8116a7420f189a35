"""Other libraries' estimators in a spec.

A spec may come from a stranger. So it can name only the estimator classes of installed packages,
and no option may be a path: naming an estimator runs no other code, and writes no file.
"""

import importlib
import importlib.util
import inspect
import re
import sys
from pathlib import Path
from typing import Any

from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError, describe_error, under_keys, unknown_name
from mcs_cli.core.openmp import refuse_missing_openmp
from mcs_cli.registry.catalog import Target

# The name of an option that takes a file or a folder, such as `memory` or `train_dir`.
PATH_OPTION = re.compile(
    r"(?i)(.*_)?(memory|cache|dir|directory|folder|path|file|filename|output)(_.*)?"
)
# The start of a path, on any system. A lone backslash is more likely that of a regular expression.
PATH_START = re.compile(r"[~.]*/|[A-Za-z]:[\\/]|(~|\.\.?)\\|\\\\\w")

# What a dotted name was expected to be, for errors.
CLASSIFIER = "scikit-learn-style classifier"
ESTIMATOR = "scikit-learn-style estimator"


def classifier_class(name: str) -> type:
    """The installed classifier class that a dotted name stands for. The class is not called."""
    target = _import_class(name, CLASSIFIER)
    if getattr(target, "kind", None) == "member":  # a subclass of Member
        return target
    from sklearn.base import ClassifierMixin

    is_predictor = hasattr(target, "fit") and hasattr(target, "predict")
    classifies = issubclass(target, ClassifierMixin) or hasattr(target, "predict_proba")
    if not (is_predictor and classifies):
        raise _not_a_class(name, CLASSIFIER)
    return target


def checked_estimator_options(target: Target, options: JsonDict) -> JsonDict:
    """Check an estimator's options as far as can be done without fitting, and return them."""
    _check_option_names(target, options)
    for key, value in options.items():
        with under_keys(key):
            refuse_path(key, value)
            _build_value(value)  # which checks any estimators in it
    if target.__module__.startswith("sklearn."):
        try:
            estimator = build_estimator(target, options)
            if hasattr(estimator, "_parameter_constraints"):
                estimator._validate_params()
        except (ValueError, TypeError) as error:
            raise InputError(" ".join(str(error).split())) from None
    return options


def _check_option_names(target: Target, options: JsonDict) -> None:
    """Refuse an option that the estimator lacks, and the lack of one that it requires."""
    parameters = inspect.signature(target).parameters
    kinds = [parameter.kind for parameter in parameters.values()]
    if inspect.Parameter.VAR_KEYWORD not in kinds:  # with **keywords, any name may be an option
        for key in options:
            if "__" not in key and key not in parameters:
                raise unknown_name(f"option of {target.__name__}:", key, parameters, key)

    for key, parameter in parameters.items():
        is_keyword = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        if is_keyword and parameter.default is parameter.empty and key not in options:
            raise InputError(f"{target.__name__} needs the option {key!r}")


def refuse_path(key: str, value: object) -> None:
    """Refuse an option that looks like a path, by its name or by its value."""
    if isinstance(value, str) and (PATH_OPTION.fullmatch(key) or PATH_START.match(value)):
        raise InputError(
            f"{key!r} names a file or a folder, which a member may not; remove it", key
        )


def build_estimator(target: Target, options: JsonDict) -> Any:
    """Make an unfitted estimator. An option may be {name: ...} too, or be named like `svc__C`."""
    if target.__name__ == "FrozenEstimator":  # a clone of what it holds would be unfitted
        return target(**options)
    arguments = {}
    nested_options = {}
    for key, value in options.items():
        if "__" in key:
            nested_options[key] = _build_value(value)
        else:
            arguments[key] = _build_value(value)
    estimator = target(**arguments)
    if nested_options:
        return estimator.set_params(**nested_options)
    return estimator


def _build_value(value: Any) -> object:
    """An option's value, with a new estimator for each one that it names or holds."""
    if _names_estimator(value):
        target = _nested_class(value["name"])
        options = {key: item for key, item in value.items() if key != "name"}
        return build_estimator(target, checked_estimator_options(target, options))
    if isinstance(value, list | tuple):
        items = [_build_value(item) for item in value]
        # YAML has no tuples, and scikit-learn wants them for a step's (name, estimator).
        is_step = len(items) > 1 and isinstance(items[0], str) and hasattr(items[1], "fit")
        if is_step or isinstance(value, tuple):
            return tuple(items)
        return items
    if is_estimator(value):
        from sklearn.base import clone

        return clone(value)
    return value


def as_plain(value: Any) -> Any:
    """A value as YAML can hold it. An estimator becomes the mapping that a spec would give."""
    if is_estimator(value):
        name = f"{type(value).__module__}.{type(value).__name__}"
        return {"name": name, **as_plain(value.get_params(deep=False))}
    if isinstance(value, dict):
        return {key: as_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_plain(item) for item in value]
    if isinstance(value, str | int | float | None):
        return value
    if hasattr(value, "dtype") and not isinstance(value, type):
        return value.tolist()
    return repr(value)


def with_classes(value: Any) -> Any:
    """Options in which each nested estimator's class stands in place of its name."""
    if isinstance(value, dict):
        resolved = {key: with_classes(item) for key, item in value.items()}
        if _names_estimator(value):
            resolved["name"] = _nested_class(value["name"])
        return resolved
    if type(value) in (list, tuple):
        return type(value)(with_classes(item) for item in value)
    return value


def is_estimator(value: object) -> bool:
    """Whether a value is an instance of a scikit-learn-style estimator, and not its class."""
    return hasattr(value, "get_params") and not isinstance(value, type)


def _names_estimator(value: object) -> bool:
    """Whether a value is a mapping whose `name` is a class, or the dotted name of one."""
    if not isinstance(value, dict):
        return False
    name = value.get("name")
    return isinstance(name, type) or "." in str(name)


def _nested_class(name: str | type) -> type:
    """The class of an estimator within another's options. It need not be a classifier."""
    target = name if isinstance(name, type) else _import_class(name, ESTIMATOR)
    if not (hasattr(target, "fit") and hasattr(target, "get_params")):
        raise _not_a_class(str(name), ESTIMATOR)
    return target


def _not_a_class(name: str, expected: str) -> InputError:
    return InputError(
        f"{name!r} is not a {expected} class; "
        "name one such as sklearn.ensemble.ExtraTreesClassifier"
    )


def _import_class(name: str, expected: str) -> type:
    """Import a class of an installed package or of a loaded plug-in, by its dotted name."""
    parts = name.split(".")
    package = parts[0]
    module_name, _, class_name = name.rpartition(".")
    # Importing `antigravity` or a `__main__` would already run something.
    is_ordinary = all(part.isidentifier() and not part.startswith("__") for part in parts)
    if not is_ordinary or package in sys.stdlib_module_names:
        raise _not_a_class(name, expected)

    try:
        if package not in sys.modules and _is_local_module(package):
            raise ModuleNotFoundError(f"{package} is a file of this folder, not a package")
        module = importlib.import_module(module_name)
    except Exception as error:
        refuse_missing_openmp(package, error)
        raise InputError(
            f"cannot import {name!r} ({describe_error(error)}); install its package or use --plugin"
        ) from error

    target = getattr(module, class_name, None)
    if target is None:
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        raise unknown_name(f"class in {module.__name__}", class_name, classes)
    if not isinstance(target, type):
        raise _not_a_class(name, expected)
    return target


def _is_local_module(name: str) -> bool:
    """Whether a module would be imported from the current folder, or from the script's.

    Python puts those on its path, and a stranger's spec may come with files.
    """
    spec = importlib.util.find_spec(name)
    if spec is None:
        return False
    local_folders = {Path.cwd()}
    if not sys.flags.safe_path:
        local_folders.add(Path(sys.argv[0]).resolve().parent)
    locations = spec.submodule_search_locations or [str(spec.origin)]
    return any(Path(location).resolve().parent in local_folders for location in locations)
