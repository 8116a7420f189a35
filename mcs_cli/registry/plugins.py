"""Users' own code: how it gets in, and how the store notices that it has changed."""

import functools
import hashlib
import importlib
import importlib.util
import inspect
import secrets
import sys
import sysconfig
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from mcs_cli.core.errors import InputError, describe, unknown
from mcs_cli.core.hashing import digest
from mcs_cli.registry import catalog

F = TypeVar("F", bound=Callable[..., Any])


def rule(name: str) -> Callable[[F], F]:
    """Register a function as a fusion rule.

    It maps supports (member, row, class) to scores (row, class). To learn, it also takes
    `known` and `truth`: out-of-fold supports and their class codes. Further arguments with
    defaults are its options.
    """
    if not isinstance(name, str):
        raise InputError('a rule needs a name: write @rule("my-rule")')

    def register(function: F) -> F:
        catalog.register_rule(name, function)
        return function

    return register


def load_file(path: Path) -> None:
    """Run a plug-in file. Its classifiers can then be named as `<stem>.<Class>`."""
    import cloudpickle

    name, file = path.stem.replace(".", "_"), str(path.resolve())
    taken = name in sys.modules and getattr(sys.modules[name], "__file__", "") != file
    if taken or name in sys.stdlib_module_names:
        name = f"mcs_plugin_{name}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = file
    sys.path.append(str(path.resolve().parent))  # so that it can import the files beside it
    try:
        exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise InputError(f"plug-in {path}{''.join(lines[-1:])}: {describe(error)}") from error
    for local in _reached(module):
        if _is_local(local):  # a worker on another machine has none of these files
            cloudpickle.register_pickle_by_value(local)


@functools.cache
def load_entry_points() -> None:
    """Register the rules that installed packages offer in the group `mcs_cli.rules`."""
    from importlib.metadata import entry_points

    for point in entry_points(group="mcs_cli.rules"):
        try:
            loaded = point.load()
        except Exception as error:
            raise InputError(
                f"the installed plug-in {point.value} fails to load ({describe(error)}); "
                "mend or uninstall it"
            ) from error
        if inspect.isfunction(loaded) and loaded not in catalog.CATALOG["rule"].values():
            catalog.register_rule(point.name, loaded)


def classifier_class(name: str) -> type:
    """The installed classifier that a dotted name means. Nothing is called to find out."""
    refusal = InputError(
        f"{name!r} is not a scikit-learn-style classifier class; "
        "name one such as sklearn.ensemble.ExtraTreesClassifier"
    )
    parts = name.split(".")
    # Importing `antigravity` or a `__main__` would already run something.
    scripted = any(not part.isidentifier() or part.startswith("__") for part in parts)
    if scripted or parts[0] in sys.stdlib_module_names:
        raise refusal
    try:
        module = importlib.import_module(".".join(parts[:-1]))
    except Exception as error:
        raise InputError(
            f"cannot import {name!r} ({describe(error)}); install its package or use --plugin"
        ) from error
    found = getattr(module, parts[-1], None)
    if found is None:
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        raise unknown(f"class in {module.__name__}", parts[-1], classes)
    from sklearn.base import ClassifierMixin

    fits = isinstance(found, type) and hasattr(found, "fit") and hasattr(found, "predict")
    if not fits or not (issubclass(found, ClassifierMixin) or hasattr(found, "predict_proba")):
        raise refusal
    return found


@functools.cache
def fingerprint(code: Any) -> str:
    """Changes when a user's function or class, or a module that it draws on, changes."""
    import cloudpickle

    module = sys.modules.get(code.__module__)
    if module is None or not getattr(module, "__file__", None):
        return secrets.token_hex()  # defined in a notebook: nothing to compare, so never reused
    sources = {other.__name__: _source_or_version(other) for other in _reached(module)}
    # A function's pickle also covers the values that it closes over.
    values = cloudpickle.dumps(code) if inspect.isfunction(code) else b""
    return digest(sources, hashlib.sha256(values).hexdigest())


def _reached(start: ModuleType) -> list[ModuleType]:
    """A module and those that it imports, followed through the user's own files."""
    found = [start]
    for module in found:
        if module is start or _is_local(module):
            for name in _imported_names(module):
                other = sys.modules.get(name)
                if other is not None and other not in found:
                    found.append(other)
    return found


def _imported_names(module: ModuleType) -> list[str]:
    import ast

    path = Path(module.__file__ or "")
    names = []
    for node in ast.walk(ast.parse(path.read_bytes() if path.suffix == ".py" else "")):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            relative = "." * node.level + (node.module or "")
            base = importlib.util.resolve_name(relative, module.__package__)
            names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    return names


def _is_local(module: ModuleType) -> bool:
    """Whether it is the user's own file, and not part of Python, mcs or an installed package."""
    file = getattr(module, "__file__", None)
    if not file or module.__name__.split(".")[0] == "mcs_cli":
        return False
    installed = {"site-packages", "dist-packages"} & set(Path(file).parts)
    return not installed and not file.startswith(sysconfig.get_path("stdlib"))


def _source_or_version(module: ModuleType) -> str:
    package = sys.modules.get(module.__name__.split(".")[0])
    file = getattr(module, "__file__", None)
    source = Path(file).read_bytes() if file else b""
    return f"{getattr(package, '__version__', '')} {hashlib.sha256(source).hexdigest()}"
