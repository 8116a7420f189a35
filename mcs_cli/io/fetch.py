"""Downloading the datasets that cannot be bundled."""

import csv
import tempfile
import zipfile
from pathlib import Path

import numpy as np

from mcs_cli.core.errors import InputError, describe_error
from mcs_cli.core.files import replacing, require_writable
from mcs_cli.core.locations import data_folder
from mcs_cli.data import bundled
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.source import DataSource
from mcs_cli.io.reading import open_sheet
from mcs_cli.io.training_table import read_training_table

TIMEOUT_SECONDS = 30


def fetch(name: str) -> Path:
    """Download a dataset, check its values and save it as CSV. One that is there is left alone."""
    remote = bundled.REMOTE[name]
    path = data_folder() / f"{name}.csv"
    if path.is_file():
        return path
    require_writable(path.parent)

    remedy = f"download it yourself and save it as {path}, with the label last"
    with tempfile.TemporaryDirectory() as scratch:
        try:
            downloaded = _download(remote, name, scratch)
        except (OSError, KeyError, zipfile.BadZipFile) as error:
            raise InputError(
                f"cannot fetch {remote.url} ({describe_error(error)}); {remedy}"
            ) from None
        source = DataSource(name=name)
        dataset, _ = read_training_table(open_sheet(downloaded, source), source)
    if dataset.digest != remote.digest:
        raise InputError(f"{remote.url} does not hold the expected values; {remedy}")
    _save_as_csv(dataset, path)
    return path


def _download(remote: bundled.Remote, name: str, folder: str) -> Path:
    """Download a dataset's file into a folder, and unpack it if it is inside a zip."""
    import pooch

    pooch.get_logger().setLevel("ERROR")
    unzip = pooch.Unzip([remote.member]) if remote.member else None
    retrieved = pooch.retrieve(
        remote.url,
        known_hash=None,  # the values are checked instead
        fname=name,
        path=folder,
        processor=unzip,
        downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS),
    )
    return Path(retrieved[0] if unzip else retrieved)


def _save_as_csv(dataset: Dataset, path: Path) -> None:
    """Write a dataset of numbers, with its labels last."""
    labels = np.array(dataset.class_list.names)[dataset.labels]
    columns = [values.tolist() for values in dataset.values]
    columns.append(labels.tolist())
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*dataset.schema.names, "class"])
        writer.writerows(zip(*columns, strict=True))
