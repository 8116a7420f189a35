"""A library imported without its optional packages stays whole for all other code."""

import subprocess
import sys

import pytest

from mcs_cli.core.lean_import import hidden, import_without

LIBRARY = """
import threading

def has_extra():
    try:
        import {name}_extra
    except ImportError:
        return False
    return True

found = [has_extra()]
thread = threading.Thread(target=lambda: found.append(has_extra()))
thread.start()
thread.join()
"""
LOAD_AND_THEN_USE_THE_WRAPPER = """
import sys
from mcs_cli.members.boosting import Boosting

Boosting().check(4, 2)
assert "sklearn" not in sys.modules and "pandas" not in sys.modules

import lightgbm, pandas
table = pandas.DataFrame({"x": range(80)})
model = lightgbm.LGBMClassifier(verbose=-1, n_jobs=1).fit(table, table["x"] >= 40)
assert model.score(table, table["x"] >= 40) > 0.9
"""
START_NUMBA_AND_THEN_USE_BLAS = """
import sys, numba, numpy
from mcs_cli.core.jit import start_numba

start_numba()
assert "scipy.linalg" not in sys.modules
assert numba.njit(lambda x: x @ x)(numpy.ones(3)) == 3
"""


@pytest.fixture
def library(tmp_path, monkeypatch, request):
    name = request.node.name
    (tmp_path / f"{name}.py").write_text(LIBRARY.format(name=name))
    (tmp_path / f"{name}_extra.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    return name


def test_only_the_private_copy_lacks_the_package(library):
    private = import_without(library, (f"{library}_extra",))
    assert private.found == [False, True]  # in the importing thread, and in another
    assert import_without(library, (f"{library}_extra",)) is private
    assert __import__(library).found == [True, True]


def test_an_import_under_way_meets_every_finder_though_the_hiding_ends():
    usual_finders = list(sys.meta_path)
    with hidden(("anything",)):
        remaining = iter(sys.meta_path)
        next(remaining)
    assert list(remaining) == usual_finders
    assert sys.meta_path == usual_finders


def test_a_library_that_is_loaded_already_is_used(library):
    whole = __import__(library)
    assert import_without(library, (f"{library}_extra",)) is whole


def test_numba_starts_without_blas_and_a_users_kernel_can_still_use_it():
    done = subprocess.run(
        [sys.executable, "-c", START_NUMBA_AND_THEN_USE_BLAS], capture_output=True
    )
    assert done.returncode == 0, done.stderr


def test_boosting_leaves_lightgbms_own_estimators_working():
    command = [sys.executable, "-c", LOAD_AND_THEN_USE_THE_WRAPPER]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
