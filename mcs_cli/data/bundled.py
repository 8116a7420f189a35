"""The datasets that have a name: shipped, generated or fetched."""

import csv
import functools
from dataclasses import dataclass

from mcs_cli.core.errors import unknown
from mcs_cli.core.locations import shipped


@dataclass(frozen=True)
class Remote:
    credit: str
    url: str
    digest: str  # of the parsed values, since copies differ in their headers
    member: str | None = None  # the file's name inside a zip


GENERATED = {
    "discs": "generated after He, Han and Yang 2018",
    **{
        f"discs-{step}": f"discs with centres at steps of 0.{step}, not 0.75"
        for step in (50, 30, 15)
    },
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
    with (shipped("datasets") / "manifest.csv").open(encoding="utf-8", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def names() -> list[str]:
    return [*manifest(), *GENERATED, *REMOTE]


def require_known(name: str) -> None:
    if name not in names():
        raise unknown("dataset", name, names(), "name")


def credit(name: str) -> str:
    if name in manifest():
        return f"{manifest()[name]['credit']} ({manifest()[name]['origin']})"
    return GENERATED.get(name) or f"{REMOTE[name].credit} (needs `mcs data fetch`)"
