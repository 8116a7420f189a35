"""The wheels of LightGBM and XGBoost leave it to the system to have an OpenMP library."""

from mcs_cli.core.errors import InputError

# The library as the loader's error names it, on macOS and on Linux, and how to get it.
REMEDIES = {
    "libomp": "install it with `brew install libomp`",
    "libgomp": "install it with `apt install libgomp1` or `dnf install libgomp`",
}


def refuse_missing_openmp(package: str, error: Exception) -> None:
    """If a package failed to import for want of OpenMP, say how to install the library."""
    for library, remedy in REMEDIES.items():
        if library in str(error):
            raise InputError(
                f"{package} needs the OpenMP library {library}, which cannot be loaded; {remedy}"
            ) from error
