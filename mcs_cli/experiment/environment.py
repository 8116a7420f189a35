"""The code that produces results: mcs itself and the libraries that it computes with."""

import functools
import hashlib
import platform
import re
import sys
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from mcs_cli.core.locations import PACKAGE
from mcs_cli.core.version import __version__
from mcs_cli.registry.components import Component
from mcs_cli.registry.outside import as_plain

LIBRARIES = ("numpy", "scipy", "numba", "llvmlite", "scikit-learn", "lightgbm")


@functools.cache
def versions() -> dict[str, str]:
    """`source` is a digest of mcs's own files, so that an edited checkout counts as new."""
    source = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("*.py")):
        if path.relative_to(PACKAGE).parts[0] not in ("cli", "report"):  # these train nothing
            source.update(path.read_text("utf-8").encode())
    python = ".".join(platform.python_version_tuple()[:2])
    ours = {"mcs-cli": __version__, "source": source.hexdigest()[:16], "python": python}
    return ours | {name: version(name) for name in LIBRARIES}


def outside_versions(parts: Iterable[Component[Any]]) -> dict[str, str]:
    """Of the other packages that these components, or estimators within them, come from."""
    foreign = [part for part in parts if not part.built_in]
    packages = {part.target.__module__.split(".")[0] for part in foreign}
    packages |= set(
        re.findall(r"'name': '(\w+)\.", str([as_plain(part.options) for part in foreign]))
    )
    found = {name: getattr(sys.modules.get(name), "__version__", None) for name in sorted(packages)}
    return {
        name: str(own) for name, own in found.items() if own and name not in ("sklearn", "mcs_cli")
    }
