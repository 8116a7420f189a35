"""Downloading the datasets that cannot be bundled."""

import csv
import tempfile
import zipfile
from pathlib import Path

import numpy as np

from mcs_cli.core.errors import InputError, describe
from mcs_cli.core.files import replacing, require_writable
from mcs_cli.core.locations import data_folder
from mcs_cli.data import bundled
from mcs_cli.data.source import DataSource
from mcs_cli.io import loading
from mcs_cli.io.reading import open_sheet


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
        source = DataSource(name=name)
        dataset = loading.read(open_sheet(Path(found[0] if unzip else found), source), source)
    if dataset.digest != remote.digest:
        raise InputError(f"{remote.url} does not hold the expected values; {remedy}")
    columns = [*dataset.values, np.array(dataset.class_list.names)[dataset.labels]]
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        rows = zip(*(column.tolist() for column in columns), strict=True)
        csv.writer(file, lineterminator="\n").writerows([[*dataset.schema.names, "class"], *rows])
    return path
