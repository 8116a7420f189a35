"""Parsing and completing options, before any command runs."""

import sys
from pathlib import Path

import click
import pytest
from click.shell_completion import ShellComplete
from helpers import write

from mcs_cli import InputError
from mcs_cli.cli import flags
from mcs_cli.cli.main import mcs as group

RUN = "run spec"
FIT = "fit data --out model"
FUSE = "fuse first.csv"
COMBINE = "combine zadeh"


def parse(line, *further_arguments):
    """The values that a command line gives to its command's parameters."""
    words = line.split()
    command = group
    while isinstance(command, click.Group):
        command = command.commands[words.pop(0)]
    return command.make_context("mcs", [*words, *further_arguments]).params


def completions(line, incomplete):
    completer = ShellComplete(group, {}, "mcs", "_MCS_COMPLETE")
    return completer.get_completions(line.split(), incomplete)


def completed(line, incomplete):
    return [item.value for item in completions(line, incomplete)]


def test_switches_take_no_value_and_are_off_by_default():
    switches = {
        RUN: ["details", "figures", "no-cache", "dry-run"],
        FIT: ["per-class", "no-estimate"],
        FUSE: ["logits", "evidence"],
        COMBINE: ["steps", "details"],
        "compare scores table.csv": ["lower-is-better"],
        "cache": ["clear"],
    }
    for line, names in switches.items():
        for name in names:
            parameter = name.replace("-", "_")
            assert parse(line)[parameter] is False
            assert parse(f"{line} --{name}")[parameter] is True


def test_options_that_may_be_repeated_keep_every_value():
    repeatable = {
        "compare rules": ["dataset", "member", "pool", "select", "rule", "metric"],
        FIT: ["drop", "keep", "nominal", "missing"],
        FUSE: ["rule", "keep"],
        COMBINE: ["rule", "row"],
    }
    for line, names in repeatable.items():
        for name in names:
            assert ("a", "b") in parse(f"{line} --{name} a --{name} b").values(), name
    for line in ("compare rules", FUSE):
        assert ("fixed", "belief") in parse(f"{line} --family fixed --family belief").values()
    assert parse(f"{COMBINE} --discount 0 --discount 1")["discount"] == (0, 1)
    assert parse("data fetch a b c")["names"] == ("a", "b", "c")
    assert parse("data fetch")["names"] == ()
    assert parse("claims a b c")["folders"] == (Path("a"), Path("b"), Path("c"))
    assert parse("fuse a b c")["files"] == ("a", "b", "c")


def test_numbers_are_taken_up_to_their_limits_and_no_further():
    cases = [
        (f"{RUN} --jobs", [1, 4096], [0, 4097]),
        (f"{RUN} --repeats", [1], [0]),
        (f"{RUN} --alpha", [1e-6, 0.5], [9e-7, 0.51]),
        (f"{RUN} --rope", [0], [-0.1]),
        (f"{RUN} --patience", [0], [-0.1]),
        (f"{FIT} --coverage", [0.01, 0.99], [0, 1]),
        (f"{FIT} --skip", [0], [-1]),
        (f"{FIT} --time-limit", [0], [-0.1]),
        (f"{COMBINE} --discount", [0, 1], [-0.1, 1.1]),
    ]
    for line, taken, refused in cases:
        for value in taken:
            parse(f"{line} {value}")
        for value in refused:
            with pytest.raises(click.BadParameter, match="not in the range"):
                parse(f"{line} {value}")


def test_missing_arguments_and_paths_of_the_wrong_sort_are_refused():
    write("file", "")
    cases = {
        "fuse": "[Mm]issing",
        "claims": "[Mm]issing",
        "fit data": "[Mm]issing",
        "export model": "[Mm]issing",
        "fuse .": "is a directory",
        "init .": "is a directory",
        "report file": "is a file",
        "list --plugin .": "is a directory",
        "list --plugin absent.py": "does not exist",
    }
    for line, message in cases.items():
        with pytest.raises(click.BadParameter, match=message):
            parse(line)


def test_help_lists_options_in_their_order_with_defaults(mcs):
    text = mcs("run", "--help").out
    assert text.index("--out ") < text.index("--jobs ") < text.index("--patience ")
    assert "[default: 30; x>=0]" in " ".join(text.split())


def test_a_component_is_a_name_or_a_mapping():
    values = parse(FUSE, "--rule", "[mean]", "--rule", "{name: mean, abstain: 0.5}")
    assert values["rules"] == ("[mean]", {"name": "mean", "abstain": 0.5})


def test_plug_in_files_are_run_but_not_for_a_completion():
    options = f"--plugin {write('first.py', '')} --plugin {write('second.py', '')}"
    assert completed(f"list {options}", "pro") == ["protocol"]
    assert "first" not in sys.modules
    assert "plugin" not in parse(f"list {options}")
    assert {"first", "second"} <= sys.modules.keys()


def test_only_options_that_are_set_become_keys_of_a_spec():
    layout = flags.LayoutFlags(None, ";", None, False, 0, None, (), None)
    columns = flags.ColumnFlags("y", ("a", "b"), (), (), (), None, None, None, None, layout)
    keys = {"target": "y", "drop": ["a", "b"], "separator": ";", "header": False, "skip": 0}
    assert columns.as_spec() == keys


def test_costs_and_coverage_become_the_options_of_decide():
    def stage(costs=None, coverage=None, per_class=False):
        return flags.DecidingFlags(None, costs, coverage, per_class).decide_stage()

    assert stage() is None
    assert stage(" {ill: 5}") == {"costs": {"ill": 5}}
    assert stage(coverage=0.9, per_class=True) == {"coverage": 0.9, "per_class": True}
    costs = {"a": {"a": 0, "b": 2}, "b": {"a": 5, "b": 0}}
    assert stage(write("costs.csv", "true,a,b\na,0,2\nb,5,0\n")) == {"costs": costs}
    with pytest.raises(InputError, match="--per-class needs --coverage"):
        stage(per_class=True)


def test_a_dataset_is_a_path_if_it_is_not_bundled_and_looks_like_one_or_exists():
    write("iris", "")
    write("mine", "")
    for name in ("iris", "irsi"):
        assert flags.dataset_entry(name) == {"name": name}
    for path in ("mine", "absent.csv", "folder/absent"):
        assert flags.dataset_entry(path) == {"path": path}


def test_wildcards_are_expanded_unless_they_match_nothing():
    for name in ("b1.csv", "a1.csv", "[a]2.csv"):
        write(name, "")
    files = parse("fuse ?1.* [a]*.csv none*.csv [ab]1.csv")["files"]
    assert files == ("a1.csv", "b1.csv", "[a]2.csv", "none*.csv", "[ab]1.csv")


@pytest.mark.skipif(sys.platform == "win32", reason="a name cannot hold a wildcard there")
def test_a_file_with_a_wildcard_in_its_name_stands_for_itself():
    write("a1.csv", "")
    assert parse("fuse", write("a*.csv", ""))["files"] == ("a*.csv",)


def test_names_are_completed_together_with_files():
    write("seed.csv", "")
    Path("seen").mkdir()
    assert completed("run", "see") == ["seeds", "seed.csv", "seen/"]
    assert completed("run", "recomm") == ["recommended"]
    assert completed("data show", "iri") == ["iris"]
    assert completed("fuse --rule", "knora") == ["knora-e", "knora-u"]
    assert [item.type for item in completions("run", "seed.")] == ["file"]


def test_hidden_files_are_completed_only_once_a_dot_is_typed():
    write(".hidden", "")
    write("shown", "")
    assert flags._paths_starting_with("") == ["shown"]
    assert flags._paths_starting_with(".") == [".hidden"]


def test_a_mistake_in_a_mapping_names_the_option_as_it_is_typed():
    with pytest.raises(InputError, match=r"^--rule, line 1"):
        parse(FUSE, "--rule", "{name: mean")
