"""A key changes with all that an output depends on, and with nothing else."""

import sys
import threading
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import write
from small_plans import numbers

from mcs_cli.evaluation.treatment import Treatment
from mcs_cli.evidence.masses import Masses
from mcs_cli.experiment import environment
from mcs_cli.experiment.store_entries import member_entry, member_output
from mcs_cli.experiment.store_keys import Keys
from mcs_cli.registry.components import component_of_kind
from mcs_cli.system.method import Method

DATASET = numbers(rows=6, columns=2)


def all_keys(dataset=DATASET, noise=0.0, **stages):
    return Keys.of(Method.of({"member": "knn", **stages}), dataset, Treatment(label_noise=noise))


def keys(dataset=DATASET, **settings):
    """The key of a method, and that of its pool."""
    found = all_keys(dataset, **settings)
    return found.method, found.out_of_fold


def changes(first, second):
    return [one != other for one, other in zip(first, second, strict=True)]


def even(labels):
    return np.ones(len(labels))


def by_size(labels, size=3):
    return np.full(len(labels), size)


def test_a_rule_changes_the_methods_key_and_a_member_or_noise_changes_both():
    plain = keys(pool="single")
    assert changes(plain, keys(pool="single", fusion="vote")) == [True, False]
    assert changes(plain, keys(member="c45")) == [True, True]
    assert changes(plain, keys(noise=0.1)) == [True, True]


@pytest.mark.parametrize(
    ("pool", "is_shared"),
    [("bagging", True), (even, True), (by_size, False), ("self-paced", False)],
)
def test_pools_of_two_sizes_share_a_key_if_the_small_one_starts_the_large_one(pool, is_shared):
    small = keys(pool={"name": pool, "size": 2})
    large = keys(pool={"name": pool, "size": 5})
    assert changes(small, large) == [True, not is_shared]


def test_a_pools_other_options_are_in_its_key():
    halves = keys(pool={"name": "bagging", "rows": 0.5})
    assert changes(keys(pool="bagging"), halves) == [True, True]


@pytest.mark.parametrize(
    ("stages", "changed"),
    [
        ({}, [False, False]),
        ({"member": "sklearn.svm.SVC"}, [True, True]),
        ({"decide": {"coverage": 0.9}}, [True, False]),
    ],
)
def test_names_count_only_for_outside_code_and_deciders(stages, changed):
    renamed = replace(DATASET, class_list=replace(DATASET.class_list, names=["x", "y"]))
    assert changes(keys(**stages), keys(renamed, **stages)) == changed


def test_a_key_on_a_split_depends_on_both():
    knn, tree = all_keys(), all_keys(member="c45")
    on_splits = [knn.on_split("x"), knn.on_split("y"), tree.on_split("x")]
    assert len({found.method for found in on_splits}) == 3


def test_code_of_unknown_identity_has_a_key_that_only_tells_methods_apart():
    lock = threading.Lock()  # which cannot be hashed

    def guess(features, power=1, table=None):
        with lock:
            return features

    table = [1]
    options = [{}, {"power": 2}, {"table": table}, {"table": [1]}]
    members = [component_of_kind("member", {"name": guess, **chosen}) for chosen in options]
    by_member = [keys(member=member)[1] for member in members]
    assert len(set(by_member)) == 4
    assert keys(member=guess)[1] == by_member[0]
    assert keys(member=guess, pool="bagging")[1] != by_member[0]
    assert all(key.startswith("unstored") for key in all_keys(member=guess).on_split("x"))


def test_supports_and_masses_come_back_from_their_entries():
    values = np.array([[0.25, 0.75]])
    assert member_output(member_entry(values, 1.0, 0.0), classes=2) is values
    masses = member_output(member_entry(Masses((1, 7), values, 3), 1.0, 0.0), classes=3)
    assert (masses.sets, masses.values.tolist(), masses.classes) == ((1, 7), [[0.25, 0.75]], 3)


@pytest.mark.parametrize("package", ["cli", "report"])
def test_an_edit_to_code_that_only_presents_results_keeps_the_store(monkeypatch, tmp_path, package):
    (tmp_path / package).mkdir()
    monkeypatch.setattr(environment, "PACKAGE", tmp_path)
    write(f"{package}/a.py", "1")
    # The start of the SHA-256 of nothing.
    assert environment.versions.__wrapped__()["source"] == "e3b0c44298fc1c14"


def test_the_versions_of_the_packages_of_members_and_of_estimators_in_them_are_found(monkeypatch):
    def guess(features, inner=None):
        return features

    guess.__module__ = "outer.members"
    monkeypatch.setitem(sys.modules, "outer", SimpleNamespace(__version__=1.5))
    monkeypatch.setitem(sys.modules, "inner", SimpleNamespace(__version__="2"))
    nested = [{"name": name} for name in ("inner.A", "sklearn.svm.SVC", "unversioned.B")]
    members = [component_of_kind("member", {"name": guess, "inner": nested})]
    members.append(component_of_kind("member", "knn"))
    assert environment.outside_versions(members) == {"inner": "2", "outer": "1.5"}
