"""The versions of the code that produces results: mcs and the libraries that it computes with."""

import functools
import hashlib
import platform
import re
import sys
from collections.abc import Iterable
from importlib.metadata import version

from mcs_cli.core.locations import PACKAGE
from mcs_cli.core.version import __version__
from mcs_cli.registry.components import Component, ComponentBase
from mcs_cli.registry.estimator_names import as_plain

LIBRARIES = ("numpy", "scipy", "numba", "llvmlite", "scikit-learn", "lightgbm")
PRESENTING_PACKAGES = ("cli", "report")  # these train nothing, so an edit changes no result
ALWAYS_LISTED = ("sklearn", "mcs_cli")  # `versions` has these, by their distributions' names
# In the text of a member's options, the package of a nested estimator such as {'name': 'a.B'}.
_NESTED_PACKAGE = re.compile(r"'name': '(\w+)\.")


@functools.cache
def versions() -> dict[str, str]:
    """The versions of mcs, Python and the libraries, by name.

    `source` is a digest of mcs's own files, so that an edited checkout counts as new.
    """
    major, minor, _ = platform.python_version_tuple()
    by_name = {"mcs-cli": __version__, "source": _source_digest(), "python": f"{major}.{minor}"}
    for library in LIBRARIES:
        by_name[library] = version(library)
    return by_name


def _source_digest() -> str:
    source = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("*.py")):
        package = path.relative_to(PACKAGE).parts[0]
        if package not in PRESENTING_PACKAGES:
            source.update(path.read_text("utf-8").encode())  # as text, to ignore line endings
    return source.hexdigest()[:16]


def outside_versions(parts: Iterable[Component[ComponentBase]]) -> dict[str, str]:
    """The versions of other packages that these components, or estimators in them, come from."""
    packages = set()
    for part in parts:
        if not part.built_in:
            packages.add(part.target.__module__.partition(".")[0])
            packages.update(_NESTED_PACKAGE.findall(str(as_plain(part.options))))

    by_name = {}
    for package in sorted(packages.difference(ALWAYS_LISTED)):
        package_version = getattr(sys.modules.get(package), "__version__", None)
        if package_version:
            by_name[package] = str(package_version)
    return by_name
