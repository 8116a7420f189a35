"""Where shipped files and the user's caches are."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def shipped(folder: str) -> Path:
    """`configs` or `datasets`: inside the package in a wheel, beside it in a checkout."""
    installed = PACKAGE / folder
    return installed if installed.is_dir() else PACKAGE.parent / folder


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("MCS_CACHE_DIR") or platformdirs.user_cache_dir("mcs-cli"))


def data_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("MCS_DATA_DIR") or platformdirs.user_data_dir("mcs-cli"))
