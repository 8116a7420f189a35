"""Where shipped files and the user's caches are."""

import os
import sys
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def shipped_folder(folder: str) -> Path:
    """Where `configs` or `datasets` is: inside the package in a wheel, beside it in a checkout."""
    installed = PACKAGE / folder
    if installed.is_dir():
        return installed
    return PACKAGE.parent / folder


def bundled_specs() -> dict[str, Path]:
    """The file of each spec that comes with mcs, by the spec's name."""
    return {path.stem: path for path in sorted(shipped_folder("configs").rglob("*.yaml"))}


def cache_folder() -> Path:
    """The folder for the store of finished trials."""
    import platformdirs

    return Path(os.environ.get("MCS_CACHE_DIR") or platformdirs.user_cache_dir("mcs-cli"))


def data_folder() -> Path:
    """The folder for downloaded datasets."""
    import platformdirs

    return Path(os.environ.get("MCS_DATA_DIR") or platformdirs.user_data_dir("mcs-cli"))


def relative_path(folder: Path, path: Path) -> Path:
    """The path relative to a folder, or absolute if the two are on different drives."""
    try:
        return Path(os.path.relpath(path, folder))
    except ValueError:
        return path.absolute()


def is_users_file(file: str) -> bool:
    """Whether a source file is no part of Python, mcs or an installed package."""
    if file.startswith("<"):  # such as <string> or <stdin>
        return False
    path = Path(file)
    if "site-packages" in path.parts or "dist-packages" in path.parts:
        return False
    standard_library = Path(os.__file__).parent
    installed_scripts = Path(sys.executable).parent
    for folder in (PACKAGE, standard_library, installed_scripts):
        if path.is_relative_to(folder):
            return False
    return path.is_file()
