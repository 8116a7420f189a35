"""The code that produces results: mcs itself and the libraries that it computes with."""

import functools
import hashlib
import platform
from importlib.metadata import version

from mcs_cli.core.locations import PACKAGE
from mcs_cli.core.version import __version__

LIBRARIES = ("numpy", "scipy", "numba", "llvmlite", "scikit-learn", "pandas")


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
