"""Entering a component in the catalog: by a decorator, a plug-in file or an entry point."""

import importlib.metadata
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace

import cloudpickle
import pytest
from helpers import write

import mcs_cli
from mcs_cli import InputError, Pool
from mcs_cli.core.spared_inputs import is_input
from mcs_cli.evaluation.built_in_metrics import accuracy
from mcs_cli.registry import catalog, plugins
from mcs_cli.registry.catalog import CATALOG
from mcs_cli.registry.identity import file_digest


def new_function():
    return lambda first: None


def test_a_plug_in_is_said_to_replace_only_a_built_in_name(caplog):
    function = new_function()
    with caplog.at_level("INFO", "mcs_cli"):
        assert mcs_cli.rule("mine")(function) is function
        mcs_cli.rule("borda")(function)
    assert caplog.messages == ["Your 'borda' takes the place of the built-in one."]
    assert CATALOG["rule"]["mine"] is CATALOG["rule"]["borda"] is function
    assert not catalog.is_built_in("rule", "borda")


def test_a_class_without_a_kind_can_only_be_a_member():
    class Plain: ...

    assert mcs_cli.member("plain")(Plain) is CATALOG["member"]["plain"]
    with pytest.raises(InputError, match="Plain is no pool; subclass the base of that kind"):
        mcs_cli.pool("plain")(Plain)


def test_a_kind_without_an_adapter_takes_only_classes():
    class Student(mcs_cli.Distillation): ...

    assert mcs_cli.distillation("student")(Student) is CATALOG["distil"]["student"]
    with pytest.raises(InputError, match="a distillation cannot be a function; make it a class"):
        mcs_cli.distillation("mine")(new_function())


def test_a_decorator_needs_a_name_that_is_not_reserved():
    with pytest.raises(InputError, match=r'a selector needs a name: write @selector\("my-sel'):
        mcs_cli.selector(new_function())
    with pytest.raises(InputError, match="'bagging' is a built-in pool; give yours another name"):
        mcs_cli.pool("bagging")(type("Mine", (Pool,), {"__module__": __name__}))


def test_a_built_in_function_is_not_entered_again():
    mcs_cli.metric("again")(accuracy)
    assert "again" not in CATALOG["metric"]


def test_a_metric_gets_only_the_attributes_that_differ_from_the_defaults():
    assert vars(mcs_cli.metric("mine")(new_function())) == {}
    declared = mcs_cli.metric("mine", "lower", percent=True, classwise=True)(new_function())
    assert vars(declared) == {"better": "lower", "percent": True, "classwise": True}
    with pytest.raises(InputError, match="`better` is 'higher' or 'lower', not 'less'"):
        mcs_cli.metric("mine", "less")


def test_a_file_and_the_modules_beside_it_are_inputs_and_travel_by_value():
    Path("code").mkdir()
    write("code/neighbour.py", "VALUE = 3")
    path = Path(write("code/my.rules.py", "from neighbour import VALUE"))
    plugins.load_file(path)
    assert sys.modules["my_rules"].VALUE == 3
    assert is_input(Path("code/neighbour.py"))
    assert {"my_rules", "neighbour"} <= cloudpickle.list_registry_pickle_by_value()
    assert plugins.files == {"my.rules.py": file_digest(path)}


def test_a_file_takes_no_other_modules_name(monkeypatch):
    monkeypatch.setitem(sys.modules, "taken", ModuleType("taken"))
    for name in ("taken", "turtledemo", "again", "again"):
        plugins.load_file(Path(write(f"{name}.py", "")))
    assert {"mcs_plugin_taken", "mcs_plugin_turtledemo", "again"} <= sys.modules.keys()
    assert "mcs_plugin_again" not in sys.modules


def test_a_file_that_fails_is_refused_with_its_innermost_line():
    cases = {
        "import json\ndef read():\n    json.loads('')\nread()": "mine.py, line 3: JSONDecodeError",
        "def": "mine.py: SyntaxError",
    }
    for text, message in cases.items():
        with pytest.raises(InputError, match=f"plug-in {message}"):
            plugins.load_file(Path(write("mine.py", text)))


@pytest.fixture
def install(monkeypatch):
    """Loads one entry point among the rules, which is called `offered`."""

    def load_entry_point(load):
        point = SimpleNamespace(name="offered", value="package:code", load=load)
        groups = {"mcs_cli.rules": [point]}
        installed = SimpleNamespace(select=lambda group: groups.get(group, []))
        monkeypatch.setattr(importlib.metadata, "entry_points", lambda: installed)
        plugins.load_entry_points.__wrapped__()

    return load_entry_point


def test_an_entry_point_is_registered_unless_it_has_done_that_itself(install):
    install(lambda: ModuleType("package"))
    install(lambda: mcs_cli.rule("decorated")(new_function()))
    assert "offered" not in CATALOG["rule"]
    install(new_function)
    assert list(CATALOG["rule"])[-2:] == ["decorated", "offered"]


def test_an_entry_point_that_fails_is_named(install):
    with pytest.raises(InputError, match=r"plug-in package:code fails to load \(ZeroDivisionError"):
        install(lambda: 1 / 0)
