"""What users' code is, so that the store notices any change to it."""

import ast
import hashlib
import importlib.util
import inspect
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from mcs_cli.core.arrays import Plain
from mcs_cli.core.hashing import digest
from mcs_cli.core.locations import is_users_file

# For each module that --plugin has run afresh, and each that it imports: a digest of them all.
loaded: dict[str, str | None] = {}
_watchers: list[set[str]] = []


class _UnknownError(Exception):
    pass


def of_value(value: Plain) -> Plain | None:
    """The value as plain data, with digests in place of code. None if some part has none."""
    try:
        return {key: _plain(item) for key, item in value.items()}
    except _UnknownError:
        return None


def _plain(value: Any) -> object:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, dict):
        module = sys.modules.get(str(value.get("name")).rpartition(".")[0])  # a nested estimator's
        pairs = sorted([repr(key), _plain(item)] for key, item in value.items())
        return [pairs, module and _of_module(module)]
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    if hasattr(value, "tolist") and not isinstance(value, type):
        return _plain(value.tolist())
    if isinstance(value, type) or inspect.isfunction(value):
        module = sys.modules.get(value.__module__)
        if module is None or ("<" in value.__qualname__ and module.__name__ not in loaded):
            raise _UnknownError
        return [value.__qualname__, _of_module(module)]
    fitted = any(key.endswith("_") for key in getattr(value, "__dict__", ()))
    if hasattr(value, "get_params") and not fitted:
        return [_plain(type(value)), _plain(value.get_params(deep=False))]
    raise _UnknownError


def _of_module(module: ModuleType) -> str:
    file = getattr(module, "__file__", None)
    if found := loaded.get(module.__name__):
        return found
    # Code that lives in the caller's process may read any global, as it is at that moment.
    if not file or is_users_file(file):
        raise _UnknownError
    return f"{version_of(module)} {file_digest(file)}"


def version_of(module: ModuleType) -> str:
    return str(getattr(sys.modules.get(module.__name__.split(".")[0]), "__version__", ""))


def file_digest(path: str) -> str:
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "absent"


def remember(module: ModuleType, read: set[str]) -> list[ModuleType]:
    """Note a plug-in that has just run and the files that it read. Returns its own modules."""
    reached, environment = [module], False
    for one in reached:
        for name in _mentioned(one) if _is_users(one) else ():
            environment |= name in ("os.environ", "os.getenv")
            if (other := sys.modules.get(name)) is not None and other not in reached:
                reached.append(other)
    files = [str(getattr(one, "__file__", "")) for one in reached]
    content = digest([*map(version_of, reached)], [*map(file_digest, [*files, *sorted(read)])])
    own = [one for one in reached if _is_users(one)]
    loaded.update({one.__name__: None if environment else content for one in own})
    return own


@contextmanager
def watching_reads() -> Iterator[set[str]]:
    """Collects the user's files that are read in the block, as modules or as data."""
    if not _watchers:
        _watchers.append(set())  # the hook cannot be removed, so it is added once
        sys.addaudithook(_on_event)
    opened, found, before = set[str](), set[str](), set(sys.modules)
    _watchers.append(opened)
    try:
        yield found
    finally:
        _watchers.pop()
        modules = (
            getattr(sys.modules[name], "__file__", None) for name in set(sys.modules) - before
        )
        files = {
            str(Path(file).absolute()) for file in (*opened, *modules) if isinstance(file, str)
        }
        system = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/")
        ours = (".pyc", ".nbi", ".nbc")
        found |= {
            f
            for f in files
            if not f.startswith(system) and not f.endswith(ours) and is_users_file(f)
        }


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and len(_watchers) > 1:
        path, _, flags = arguments
        if not isinstance(path, int) and not flags & (os.O_WRONLY | os.O_RDWR):
            _watchers[-1].add(os.fsdecode(path))


def _is_users(module: ModuleType) -> bool:
    return is_users_file(str(getattr(module, "__file__", "")))


def _mentioned(module: ModuleType) -> Iterator[str]:
    """The modules that it imports, and whatever it takes from `os`."""
    path = Path(module.__file__ or "")
    for node in ast.walk(ast.parse(path.read_bytes() if path.suffix == ".py" else "")):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (module.__package__ or not node.level):
            relative = "." * node.level + (node.module or "")
            base = importlib.util.resolve_name(relative, module.__package__)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
        elif isinstance(node, ast.Attribute) and node.attr in ("environ", "getenv"):
            yield f"os.{node.attr}"
