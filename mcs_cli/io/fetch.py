"""Downloading the datasets that cannot be bundled."""

import tempfile
import zipfile
from pathlib import Path

import pandas as pd

from mcs_cli.core.errors import InputError, describe
from mcs_cli.core.files import replacing, require_writable
from mcs_cli.core.locations import data_folder
from mcs_cli.data import bundled
from mcs_cli.data.source import Source
from mcs_cli.io import loading
from mcs_cli.io.sheet import Sheet


def fetch(name: str) -> Path:
    """Download a dataset, check its values and save it as CSV. One that is there is left alone."""
    import pooch

    remote, path = bundled.REMOTE[name], data_folder() / f"{name}.csv"
    if path.is_file():
        return path
    require_writable(path.parent)
    remedy = f"download it yourself and save it as {path}, with the label last"
    pooch.get_logger().setLevel("ERROR")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            unzip = pooch.Unzip([remote.member]) if remote.member else None
            download = pooch.HTTPDownloader(timeout=30)
            found = pooch.retrieve(remote.url, None, name, scratch, unzip, download)
        except (OSError, KeyError, zipfile.BadZipFile) as error:
            raise InputError(f"cannot fetch {remote.url} ({describe(error)}); {remedy}") from None
        source = Source(name=name)
        dataset = loading.read(Sheet.open(Path(found[0] if unzip else found), source), source)
    if dataset.digest != remote.digest:
        raise InputError(f"{remote.url} does not hold the expected values; {remedy}")
    frame = pd.DataFrame(dataset.rows.table.values, columns=dataset.schema.names)
    frame["class"] = pd.Series(dataset.classes)[dataset.rows.labels].to_numpy()
    with replacing(path) as draft:
        frame.to_csv(draft, index=False)
    return path
