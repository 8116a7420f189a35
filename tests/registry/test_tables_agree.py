"""Whatever is written out for editors agrees with the catalog. A failure names the file to edit."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import pytest
from helpers import TABLE_MEMBERS

import mcs_cli
from mcs_cli.api import estimators
from mcs_cli.experiment.spec import Choices
from mcs_cli.registry import catalog, plugins
from mcs_cli.registry.options import options_of
from mcs_cli.system.method import STAGES

ESTIMATORS = {
    estimator.catalog_name: estimator for estimator in estimators.MemberClassifier.__subclasses__()
}


def types_in(annotation):
    """The members of a union, without bounds and help."""
    if get_origin(annotation) is Annotated:
        return types_in(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return {one for part in get_args(annotation) for one in types_in(part)}
    return {annotation}


def documented_defaults(estimator):
    """The parameters in a docstring, each with its default. `optional` stands for None."""
    section = inspect.getdoc(estimator).partition("Parameters\n")[2].partition("\n\n")[0]
    lines = re.findall(r"^(\w+) : .*(?:default=(.+)|optional)$", section, re.MULTILINE)
    return {name: ast.literal_eval(default or "None") for name, default in lines}


def defaults(parameters):
    return {name: parameter.default for name, parameter in parameters.items()}


def test_every_kind_has_components_and_every_stage_a_kind():
    assert list(catalog.KINDS) == list(catalog.BUILT_IN), "edit mcs_cli/registry/catalog.py"
    assert set(STAGES.values()) <= set(catalog.KINDS), "edit mcs_cli/registry/catalog.py"


@pytest.mark.parametrize("kind", catalog.KINDS)
def test_entries_are_of_their_kind_and_reserved_names_exist(kind):
    assert set(catalog.KINDS[kind].reserved) <= set(catalog.BUILT_IN[kind])
    for name, entry in catalog.BUILT_IN[kind].items():
        target = catalog.load(entry)
        base = target if isinstance(target, type) else catalog.adapter(kind)
        assert base.kind == kind, f"move {name} in mcs_cli/registry/catalog.py"


@pytest.mark.parametrize("kind", catalog.KINDS)
def test_every_kind_exports_a_decorator_and_a_base_class(kind):
    noun = catalog.KINDS[kind].noun
    assert hasattr(plugins, noun), f"add the decorator {noun} to mcs_cli/registry/plugins.py"
    assert noun in mcs_cli.__all__, f"add {noun} to mcs_cli/__init__.py"
    exported = [getattr(mcs_cli, name) for name in mcs_cli.__all__]
    kinds = [getattr(one, "kind", None) for one in exported]
    assert kind in kinds, f"add the base class of a {noun} to mcs_cli/__init__.py"


def test_a_spec_and_the_ensemble_take_every_stage():
    assert list(Choices.model_fields) == [*STAGES, "sweep"]
    parameters = inspect.signature(mcs_cli.Ensemble).parameters
    stages = parameters.keys() - {"random_state", "n_jobs", "keep", "views", "text"}
    assert stages == STAGES.keys(), "edit the fields of Ensemble in mcs_cli/api/ensemble.py"


@pytest.mark.parametrize("member", TABLE_MEMBERS)
def test_a_members_estimator_has_its_options(member):
    remedy = f"edit the estimator of {member} in mcs_cli/api/estimators.py"
    assert member in ESTIMATORS, remedy
    options = options_of("member", catalog.load(catalog.BUILT_IN["member"][member]))
    parameters = inspect.signature(ESTIMATORS[member]).parameters

    # As text, so that the order counts, and 1 is not 1.0.
    assert repr(defaults(parameters)) == repr(defaults(options) | {"random_state": 0}), remedy
    assert all(one.kind == one.KEYWORD_ONLY for one in parameters.values()), remedy
    for name, option in options.items():
        expected = types_in(option.annotation)
        if not expected & {Any, object} and name not in ("init", "search"):  # which take a search
            assert types_in(parameters[name].annotation) == expected, f"{name}: {remedy}"


@pytest.mark.parametrize("estimator", [*ESTIMATORS.values(), mcs_cli.Ensemble])
def test_a_docstring_lists_each_parameter_with_its_default(estimator):
    remedy = f"edit the docstring of {estimator.__name__} in {inspect.getfile(estimator)}"
    expected = defaults(inspect.signature(estimator).parameters)
    assert documented_defaults(estimator) == expected, remedy


def test_every_estimator_is_exported():
    for estimator in ESTIMATORS.values():
        name = estimator.__name__
        assert getattr(mcs_cli, name, None) is estimator, f"add {name} to mcs_cli/__init__.py"


def test_type_checkers_are_shown_what_is_exported():
    shown = {}
    for node in ast.walk(ast.parse(Path(mcs_cli.__file__).read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("mcs_cli."):
            shown.update({alias.name: node.module for alias in node.names})
    assert sorted(shown) == sorted(mcs_cli.__all__), "edit the imports of mcs_cli/__init__.py"
    for name, module in shown.items():
        exported = getattr(mcs_cli, name)
        assert exported is getattr(sys.modules[module], name), "edit mcs_cli/__init__.py"


def test_importing_the_package_imports_no_library():
    code = "import sys, mcs_cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
