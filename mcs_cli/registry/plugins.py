"""The ways to add a component: a decorator, a file given to --plugin, and an entry point."""

import functools
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Literal, Protocol, TypeVar

from mcs_cli.core.errors import InputError, describe_error
from mcs_cli.core.spared_inputs import note_input
from mcs_cli.registry import catalog, identity

Code = TypeVar("Code", bound=catalog.Target)

files: dict[str, str] = {}  # the name of each plug-in file that has run, with its digest
# The source of those files and of the modules that they import from beside them, by relative path.
sources: dict[str, bytes] = {}
modules: set[str] = set()  # the names under which all of those have run


class Decorator(Protocol):
    """Registers a class or a function, and returns it."""

    def __call__(self, code: Code, /) -> Code: ...


def _decorator(kind: str, name: str, attributes: Mapping[str, object] | None = None) -> Decorator:
    """A decorator that sets these attributes on the code, and registers it under this name."""
    noun = catalog.KINDS[kind].noun
    if not isinstance(name, str):  # as when the decorator is written without brackets
        raise InputError(f'a {noun} needs a name: write @{noun}("my-{noun}")')

    def register(code: Code) -> Code:
        # A class without a `kind` can only be a scikit-learn-style classifier.
        if isinstance(code, type) and getattr(code, "kind", "member") != kind:
            raise InputError(f"{code.__name__} is no {noun}; subclass the base of that kind")
        for key, value in (attributes or {}).items():
            setattr(code, key, value)
        if not catalog.is_part_of_mcs(code):  # the catalog lists those already
            catalog.register(kind, name, code)
        return code

    return register


def member(name: str) -> Decorator:
    """Register a member: a scikit-learn-style class, a subclass of `Member`, or a function.

    A function may ask for `features`, the rows to classify, and for `known_features`, `truth`,
    `weights` and `rng`. It returns scores (row, class) or a `MassFunction`.
    """
    return _decorator("member", name)


def pool(name: str) -> Decorator:
    """Register a pool: a subclass of `Pool`, or a function that gives one member's row weights.

    A function may ask for `labels`, `features`, `index` and `rng`. Like every pool, it also gets
    the option `size`.
    """
    return _decorator("pool", name)


def selector(name: str) -> Decorator:
    """Register a subclass of `Selector`, or a function that gives the members to keep.

    A function may ask for `known` (member, row, class), `votes`, `truth`, `known_features` and
    `rng`.
    """
    return _decorator("select", name)


def correction(name: str) -> Decorator:
    """Register a subclass of `Correction`, or a function that gives new supports.

    A function may ask for all that a rule may, and returns (member, row, class).
    """
    return _decorator("correct", name)


def rule(name: str) -> Decorator:
    """Register a fusion rule: a subclass of `Rule`, or a function that gives scores or masses.

    A function may ask for `supports` (member, row, class), `masses` (member, row, set), `sets`,
    `sources`, `features`, `known`, `known_features`, `truth`, `region` and `rng`. Its other
    parameters are its options.
    """
    return _decorator("rule", name)


def calibration(name: str) -> Decorator:
    """Register a subclass of `Calibration`, or a function that gives probabilities (row, class).

    A function may ask for the fused `scores`, and for `known_scores`, `truth` and `weights`, which
    are those of the out-of-fold rows.
    """
    return _decorator("calibrate", name)


def decision(name: str) -> Decorator:
    """Register a subclass of `Decider`, or a function that chooses each row's answer.

    A function may ask for all that a calibration may, and for `positive`. It returns a class for
    each row, or an array (row, class) whose highest value in a row wins. Like every decision, it
    also gets the option `coverage`.
    """
    return _decorator("decide", name)


def distillation(name: str) -> Decorator:
    """Register a subclass of `Distillation`."""
    return _decorator("distil", name)


def search(name: str) -> Decorator:
    """Register a subclass of `Minimiser`, or a function that gives one step's new points.

    A function may ask for `points`, their `values`, `low`, `high`, `progress` and `rng`. It returns
    twice as many points. Like every search, it also gets the options `population` and `steps`.
    """
    return _decorator("search", name)


def metric(
    name: str,
    better: Literal["higher", "lower"] = "higher",
    *,
    percent: bool = False,
    classwise: bool = False,
) -> Decorator:
    """Register a subclass of `Metric`, or a function that gives one trial's score.

    A function may ask for `truth`, `predictions` (-1 is no answer), `scores`, `positive`, `counts`
    and `sets`. With `percent`, tables multiply it by 100. A `classwise` metric needs every class,
    so it is computed on a repeat's pooled rows when a fold lacks one.
    """
    if better not in ("higher", "lower"):
        raise InputError(f"`better` is 'higher' or 'lower', not {better!r}")
    # Defaults are left out, so that they do not overwrite what a class declares in its body.
    attributes: dict[str, object] = {}
    if better != "higher":
        attributes["better"] = better
    if percent:
        attributes["percent"] = percent
    if classwise:
        attributes["classwise"] = classwise
    return _decorator("metric", name, attributes)


def protocol(name: str) -> Decorator:
    """Register a subclass of `Protocol`, or a function that gives one repeat's splits.

    A function may ask for `labels`, `groups`, `times`, `features` and `rng`. It yields the test
    rows of each split, or pairs of training and test rows, as positions or masks.
    """
    return _decorator("protocol", name)


def load_file(path: Path) -> None:
    """Run a plug-in file. Its classifiers can then be named as `<stem>.<Class>`."""
    import cloudpickle

    file = str(note_input(path).resolve())
    module = ModuleType(_module_name(path, file))
    module.__file__ = file
    sys.modules[module.__name__] = module
    sys.path.append(str(path.resolve().parent))  # so that it can import the files beside it

    try:
        with identity.watching_reads() as files_read:
            source = path.read_bytes()
            exec(compile(source, file, "exec"), vars(module))
    except Exception as error:
        line = _failing_line(error, file)
        place = str(path) if line is None else f"{path}, line {line}"
        raise InputError(f"plug-in {place}: {describe_error(error)}") from error

    for users_module in identity.record_plugin(module, files_read):
        modules.add(users_module.__name__)
        _keep_source(note_input(Path(str(users_module.__file__))), Path(file).parent)
        cloudpickle.register_pickle_by_value(users_module)  # a worker may not have these files
    files[path.name] = identity.file_digest(file)
    sources[path.name] = source


def _keep_source(module_file: Path, plugin_folder: Path) -> None:
    """Keep a module's source as it ran, for result folders, if it lies with the plug-in."""
    if module_file.is_relative_to(plugin_folder):
        sources[module_file.relative_to(plugin_folder).as_posix()] = module_file.read_bytes()


def _module_name(path: Path, file: str) -> str:
    """The name to run a plug-in file under: its stem, unless another module has that name."""
    name = path.stem.replace(".", "_")
    is_taken = name in sys.modules and getattr(sys.modules[name], "__file__", "") != file
    if is_taken or name in sys.stdlib_module_names:
        return f"mcs_plugin_{name}"
    return name


def _failing_line(error: Exception, file: str) -> int | None:
    """The innermost line of this file in an error's traceback."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename == file:
            return frame.lineno
    return None


@functools.cache
def load_entry_points() -> None:
    """Register the components that installed packages offer."""
    from importlib.metadata import entry_points

    installed = entry_points()
    for kind, about in catalog.KINDS.items():
        for point in installed.select(group=f"mcs_cli.{about.plural}"):
            try:
                code = point.load()
            except Exception as error:
                raise InputError(
                    f"the installed plug-in {point.value} fails to load ({describe_error(error)}); "
                    "mend or uninstall it"
                ) from error
            # A module, or decorated code, has registered itself on being imported.
            if callable(code) and code not in catalog.CATALOG[kind].values():
                _decorator(kind, point.name)(code)
