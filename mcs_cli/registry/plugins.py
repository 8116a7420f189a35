"""The doors by which users' components get in: decorators, --plugin and entry points."""

import functools
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, Protocol, TypeVar

from mcs_cli.core.errors import InputError, describe
from mcs_cli.core.files import note_input
from mcs_cli.registry import catalog, identity

Code = TypeVar("Code", bound=Callable[..., Any])


class Decorator(Protocol):
    def __call__(self, code: Code, /) -> Code: ...


ENTRY_POINTS = {
    "mcs_cli.members": "member",
    "mcs_cli.pools": "pool",
    "mcs_cli.selectors": "select",
    "mcs_cli.corrections": "correct",
    "mcs_cli.rules": "rule",
    "mcs_cli.metrics": "metric",
    "mcs_cli.protocols": "protocol",
}
files: dict[str, str] = {}  # each plug-in file that has run, with its digest


def _registering(kind: str, name: str, **declared: object) -> Decorator:
    noun = catalog.NOUNS.get(kind, kind)
    if not isinstance(name, str):
        raise InputError(f'a {noun} needs a name: write @{noun}("my-{noun}")')

    def register(code: Code) -> Code:
        if isinstance(code, type) and getattr(code, "kind", "member") != kind:
            raise InputError(f"{code.__name__} is no {noun}; subclass the base of that kind")
        for key, value in declared.items():
            setattr(code, key, value)
        if not code.__module__.startswith("mcs_cli."):  # the catalog lists those already
            catalog.register(kind, name, code)
        return code

    return register


def member(name: str) -> Decorator:
    """Register a member: a scikit-learn-style class, a subclass of `Member`, or a function.

    A function may ask for `features`, the rows to classify, and for `known_features`, `truth`,
    `weights` and `rng`. It returns scores (row, class).
    """
    return _registering("member", name)


def pool(name: str) -> Decorator:
    """Register a pool: a subclass of `Pool`, or a function that gives one member's row weights.

    A function may ask for `labels`, `features`, `index` and `rng`. It takes `size` like any pool.
    """
    return _registering("pool", name)


def selector(name: str) -> Decorator:
    """Register a subclass of `Selector`, or a function that gives the members to keep.

    A function may ask for `known` (member, row, class), `truth`, `known_features` and `rng`.
    """
    return _registering("select", name)


def correction(name: str) -> Decorator:
    """Register a subclass of `Correction`, or a function that gives new supports.

    A function may ask for all that a rule may, and returns (member, row, class).
    """
    return _registering("correct", name)


def rule(name: str) -> Decorator:
    """Register a fusion rule: a subclass of `Rule`, or a function that gives scores or masses.

    A function may ask for `supports` (member, row, class), `masses` (member, row, set), `sets`,
    `sources`, `features`, `known`, `known_features`, `truth`, `region` and `rng`. Its other
    parameters are its options.
    """
    return _registering("rule", name)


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
    declared = {"better": better, "percent": percent, "classwise": classwise}
    defaults = {"better": "higher", "percent": False, "classwise": False}
    return _registering("metric", name, **{k: v for k, v in declared.items() if v != defaults[k]})


def protocol(name: str) -> Decorator:
    """Register a subclass of `Protocol`, or a function that gives one repeat's splits.

    A function may ask for `labels`, `groups`, `times`, `features` and `rng`. It yields the test
    rows of each split, or pairs of training and test rows, as positions or masks.
    """
    return _registering("protocol", name)


def load_file(path: Path) -> None:
    """Run a plug-in file. Its classifiers can then be named as `<stem>.<Class>`."""
    import cloudpickle

    name, file = path.stem.replace(".", "_"), str(note_input(path).resolve())
    taken = name in sys.modules and getattr(sys.modules[name], "__file__", "") != file
    if taken or name in sys.stdlib_module_names:
        name = f"mcs_plugin_{name}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = file
    sys.path.append(str(path.resolve().parent))  # so that it can import the files beside it
    try:
        with identity.watching_reads() as read:
            exec(compile(path.read_bytes(), file, "exec"), vars(module))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == file]
        raise InputError(f"plug-in {path}{''.join(lines[-1:])}: {describe(error)}") from error
    for own in identity.remember(module, read):
        note_input(Path(str(own.__file__)))
        cloudpickle.register_pickle_by_value(own)  # a worker elsewhere has none of these files
    files[path.name] = identity.file_digest(file)


@functools.cache
def load_entry_points() -> None:
    """Register what installed packages offer."""
    from importlib.metadata import entry_points

    offered = entry_points()
    for group, kind in ENTRY_POINTS.items():
        for point in offered.select(group=group):
            try:
                loaded = point.load()
            except Exception as error:
                raise InputError(
                    f"the installed plug-in {point.value} fails to load ({describe(error)}); "
                    "mend or uninstall it"
                ) from error
            if callable(loaded) and loaded not in catalog.CATALOG[kind].values():
                _registering(kind, point.name)(loaded)
