"""The datasets that have a name: shipped, generated or fetched."""

import csv
import functools
from dataclasses import dataclass

from mcs_cli.core.errors import unknown_name
from mcs_cli.core.locations import shipped_folder


@dataclass(frozen=True)
class Remote:
    """A dataset that cannot be bundled, and where to download it."""

    credit: str
    url: str
    digest: str  # of the parsed values, since copies differ in their headers
    member: str | None = None  # the file's name inside a zip


# The credit for each dataset of `generated`.
GENERATED = {
    "discs": "generated after He, Han and Yang 2018",
    "discs-50": "discs with centres at steps of 0.50, not 0.75",
    "discs-30": "discs with centres at steps of 0.30, not 0.75",
    "discs-15": "discs with centres at steps of 0.15, not 0.75",
    "sensors": "generated: four views, each of which confuses two of four classes",
    "waveform": "generated after Breiman, Friedman, Olshen and Stone 1984",
}

REMOTE = {
    "vertebral": Remote(
        "Barreto and Neto 2005",
        "https://archive.ics.uci.edu/static/public/212/vertebral+column.zip",
        "2c0726d273faff4260cb138b4a92d96ac2a93e52119d19f519363398bc98a6dd",
        member="column_3C_weka.arff",
    ),
    "diabetic-retinopathy": Remote(
        "Antal and Hajdu 2014",
        "https://archive.ics.uci.edu/ml/machine-learning-databases/00329/messidor_features.arff",
        "1010297061e5a36bae10577d4376f759cdaad2d7e30848b0d76402d7be3e355f",
    ),
}


@functools.cache
def manifest() -> dict[str, dict[str, str]]:
    """The row of manifest.csv for each shipped dataset, by its name."""
    with (shipped_folder("datasets") / "manifest.csv").open(encoding="utf-8", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def names() -> list[str]:
    """The names of all datasets: shipped, generated and remote."""
    return [*manifest(), *GENERATED, *REMOTE]


def require_known(name: str) -> None:
    """Refuse a name that no dataset has."""
    if name not in names():
        raise unknown_name("dataset", name, names(), "name")


def credit(name: str) -> str:
    """Who made a dataset, and where it comes from."""
    if name in manifest():
        row = manifest()[name]
        return f"{row['credit']} ({row['origin']})"
    if name in GENERATED:
        return GENERATED[name]
    return f"{REMOTE[name].credit} (needs `mcs data fetch`)"
