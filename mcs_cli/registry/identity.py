"""Digests of users' code and of the files that it reads, so that the store notices any change."""

import ast
import functools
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

from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.hashing import digest
from mcs_cli.core.locations import is_users_file

ENVIRONMENT_READERS = ("os.environ", "os.getenv")
# Files that Python and libraries read for themselves, and that say nothing about a result.
SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/")
COMPILED_SUFFIXES = (".pyc", ".nbi", ".nbc")

# For each module that --plugin has run, and each of the user's that it imports: one digest of
# them all. It is None if any of them reads environment variables.
_plugin_digests: dict[str, str | None] = {}
# For each `watching_reads` block that is open, the files opened in it. The innermost is last.
_watchers: list[set[str]] = []


class _NoDigestError(Exception):
    """A value may behave differently next time, in a way that no digest would show."""


def with_digests(description: JsonDict) -> JsonDict | None:
    """A description as plain data, with digests in place of code. None if some part has none."""
    try:
        return {key: _fingerprint(value) for key, value in description.items()}
    except _NoDigestError:
        return None


def _fingerprint(value: object) -> object:
    """Plain data that changes whenever the value, or any code in it, does."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, dict):
        return _fingerprint_of_dict(value)
    if isinstance(value, list | tuple):
        return [_fingerprint(item) for item in value]
    if isinstance(value, type) or inspect.isfunction(value):
        return _fingerprint_of_code(value.__module__, value.__qualname__)
    if hasattr(value, "tolist"):
        return _fingerprint(value.tolist())
    if hasattr(value, "get_params") and not _is_fitted(value):
        return [_fingerprint(type(value)), _fingerprint(value.get_params(deep=False))]
    raise _NoDigestError


def _fingerprint_of_dict(mapping: dict[object, object]) -> object:
    items = sorted([repr(key), _fingerprint(value)] for key, value in mapping.items())
    # The dict may stand for an estimator, as {name: module.Class} does.
    module_name = str(mapping.get("name")).rpartition(".")[0]
    module = sys.modules.get(module_name)
    if module is None:
        return [items, None]
    return [items, _module_digest(module)]


def _fingerprint_of_code(module_name: str, qualified_name: str) -> object:
    module = sys.modules.get(module_name)
    if module is None:
        raise _NoDigestError
    # A <lambda> or a function's <locals> may hold values that are not in the module's file.
    if "<" in qualified_name and module.__name__ not in _plugin_digests:
        raise _NoDigestError
    return [qualified_name, _module_digest(module)]


def _is_fitted(estimator: object) -> bool:
    """Whether an estimator has learned attributes, which by convention end in an underscore."""
    return any(name.endswith("_") for name in getattr(estimator, "__dict__", ()))


def _module_digest(module: ModuleType) -> str:
    """The digest of a plug-in, or of an installed package's module."""
    plugin_digest = _plugin_digests.get(module.__name__)
    if plugin_digest:
        return plugin_digest
    # Other code of the user's lives in the caller's process, where any global may have changed.
    file = getattr(module, "__file__", None)
    if not file or is_users_file(file):
        raise _NoDigestError
    return f"{_package_version(module)} {file_digest(file)}"


def _package_version(module: ModuleType) -> str:
    package = sys.modules.get(module.__name__.partition(".")[0])
    return str(getattr(package, "__version__", ""))


def file_digest(path: str) -> str:
    """The SHA-256 of a file, or "absent" if the file cannot be read."""
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "absent"


def record_plugin(plugin: ModuleType, files_read: set[str]) -> list[ModuleType]:
    """Take the digest of a plug-in that has just run, with all that it imported and read.

    Returns the user's modules among those: the plug-in, and what it imports directly or not.
    """
    modules = [plugin]
    reads_environment = False
    for module in modules:  # the list grows as imports are found
        if not _is_users_module(module):
            continue
        for name in _imported_names(module):
            if name in ENVIRONMENT_READERS:
                reads_environment = True
            imported = sys.modules.get(name)
            if imported is not None and imported not in modules:
                modules.append(imported)

    versions = [_package_version(module) for module in modules]
    files = [_file_of(module) for module in modules] + sorted(files_read)
    plugin_digest = digest(versions, [file_digest(file) for file in files])

    users_modules = [module for module in modules if _is_users_module(module)]
    for module in users_modules:
        _plugin_digests[module.__name__] = None if reads_environment else plugin_digest
    return users_modules


def _file_of(module: ModuleType) -> str:
    return str(getattr(module, "__file__", ""))


def _is_users_module(module: ModuleType) -> bool:
    return is_users_file(_file_of(module))


def _imported_names(module: ModuleType) -> Iterator[str]:
    """The dotted names that a module's source imports anywhere, and its `ENVIRONMENT_READERS`."""
    path = Path(module.__file__ or "")
    if path.suffix != ".py":
        return
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.name
        elif isinstance(node, ast.ImportFrom):
            yield from _names_in_from_import(node, module.__package__)
        elif isinstance(node, ast.Attribute) and f"os.{node.attr}" in ENVIRONMENT_READERS:
            yield f"os.{node.attr}"


def _names_in_from_import(node: ast.ImportFrom, package: str | None) -> Iterator[str]:
    """For `from a import b`, both `a` and `a.b`, since `b` may be a module too."""
    if node.level and not package:  # a relative import outside a package leads nowhere
        return
    relative_name = "." * node.level + (node.module or "")
    parent = importlib.util.resolve_name(relative_name, package)
    yield parent
    for alias in node.names:
        yield f"{parent}.{alias.name}"


@contextmanager
def watching_reads() -> Iterator[set[str]]:
    """Collect the user's files that the block reads or imports. The set is filled at its end."""
    _add_audit_hook()
    modules_before = set(sys.modules)
    opened: set[str] = set()
    users_files: set[str] = set()
    _watchers.append(opened)
    try:
        yield users_files
    finally:
        _watchers.pop()
        for file in opened | _files_imported_since(modules_before):
            path = str(Path(file).absolute())
            is_incidental = path.startswith(SYSTEM_FOLDERS) or path.endswith(COMPILED_SUFFIXES)
            if not is_incidental and is_users_file(path):
                users_files.add(path)


def _files_imported_since(modules_before: set[str]) -> set[str]:
    """The source files of new modules. Importing from a .pyc does not open them."""
    files = set()
    for name in set(sys.modules) - modules_before:
        file = getattr(sys.modules[name], "__file__", None)
        if isinstance(file, str):
            files.add(file)
    return files


@functools.cache  # an audit hook cannot be removed, so it is added only once
def _add_audit_hook() -> None:
    sys.addaudithook(_note_opened_file)


def _note_opened_file(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not _watchers:
        return
    path, _mode, flags = arguments
    is_descriptor = isinstance(path, int)
    if not is_descriptor and not flags & (os.O_WRONLY | os.O_RDWR):
        _watchers[-1].add(os.fsdecode(path))
