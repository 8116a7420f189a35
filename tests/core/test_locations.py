"""Where shipped files and caches are, and which source files are the user's."""

import json
import os
import sys
from pathlib import Path

import platformdirs
from helpers import ROOT, write

from mcs_cli.core import locations


def test_shipped_files_are_inside_an_installed_package_or_else_beside_it(monkeypatch):
    shipped = locations.bundled_specs()["seeds"]  # a copy, if the package came from a wheel
    assert shipped.read_bytes() == (ROOT / "configs/seeds.yaml").read_bytes()
    Path("package/configs").mkdir(parents=True)
    monkeypatch.setattr(locations, "PACKAGE", Path("package"))
    assert locations.shipped_folder("configs") == Path("package/configs")
    assert locations.shipped_folder("datasets") == Path("datasets")


def test_a_variable_overrides_the_platforms_folder_unless_it_is_empty(monkeypatch):
    monkeypatch.setenv("MCS_CACHE_DIR", "store")
    monkeypatch.setenv("MCS_DATA_DIR", "")
    assert locations.cache_folder() == Path("store")
    assert locations.data_folder() == Path(platformdirs.user_data_dir("mcs-cli"))


def test_a_path_on_another_drive_stays_absolute(monkeypatch):
    assert locations.relative_path(Path("a/b"), Path("a/c")) == Path("../c")

    def on_another_drive(path, start):
        raise ValueError

    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", on_another_drive)
        assert locations.relative_path(Path("a/b"), Path("a/c")) == Path.cwd() / "a/c"


def test_a_users_file_exists_and_is_no_part_of_python_mcs_or_a_package(monkeypatch):
    others = ["<string>", "absent.py", json.__file__, locations.__file__]
    for folder in ("site-packages", "dist-packages", "bin"):
        Path(folder).mkdir()
        others.append(write(f"{folder}/code.py", ""))
    monkeypatch.setattr(sys, "executable", "bin/python")
    assert list(filter(locations.is_users_file, others)) == []
    assert locations.is_users_file(write("mine.py", ""))
    assert locations.is_users_file(__file__)
