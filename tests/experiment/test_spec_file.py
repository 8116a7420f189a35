"""Finding a spec's file, and reading its YAML."""

import textwrap
from pathlib import Path

import pytest
from helpers import write

from mcs_cli import InputError
from mcs_cli.core import limits
from mcs_cli.core.locations import bundled_specs
from mcs_cli.experiment.spec_file import SpecFile, parse
from mcs_cli.registry import plugins

ADVICE = "check the indentation (spaces, not tabs), the brackets and the quotes"


def value_of(text):
    return parse(text, "s")[0]


def refusal(function, *arguments):
    with pytest.raises(InputError) as raised:
        function(*arguments)
    return str(raised.value)


def test_scalars_follow_yaml_1_2():
    words = "[null, NULL, True, FALSE, false, -7, +.5, 2., 'null', \"1\", yes, 0x10, 1_000]"
    expected = [None, None, True, False, False, -7, 0.5, 2.0, "null", "1", "yes", "0x10", "1_000"]
    assert repr(value_of(words)) == repr(expected)
    assert repr(value_of(f"[{'1' + '0' * 17}, {'1' + '0' * 18}]")) == repr([10**17, 1e18])
    assert value_of('1: "a\\ud800"') == {"1": "a?"}
    assert parse("# nothing", "s") == (None, None)


def test_of_several_merged_mappings_the_earlier_wins_and_own_keys_beat_both():
    assert value_of("{<<: [{a: 1, b: 1}, {a: 2, c: 2}], b: 3}") == {"a": 1, "b": 3, "c": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\nb: 3", "s, line 3: 'b' is already given on line 2; remove one"),
        ("a: 1\n[b]: 2", "s, line 2: a key must be a word; put it in quotes"),
        ("<<: 3", "s, line 1: << must be followed by a mapping; use an alias of one"),
        ("a: !x 1", "s, line 1: the tag !x is not allowed; a spec is plain data"),
        ("a: 'b\n\nc", f"s, line 3: found unexpected end of stream; {ADVICE}"),
        ("a: b: c", f"s, line 1: mapping values are not allowed here; {ADVICE}"),
    ],
)
def test_bad_yaml_is_refused_with_its_line(text, message):
    assert refusal(value_of, text) == message


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ("{a: ", "}")])
def test_twenty_levels_are_allowed_whether_written_out_or_made_by_an_alias(opening, closing):
    def nested(levels, inner):
        return opening * levels + inner + closing * levels

    def by_alias(levels):
        return f"[&deep {nested(10, '1')}, {nested(levels - 11, '*deep')}]"

    assert value_of(nested(19, "1"))
    assert value_of(by_alias(19))
    for text in (nested(20, "1"), by_alias(20)):
        assert refusal(value_of, text).startswith("s: 21 levels of nesting is over the limit of 20")


@pytest.mark.parametrize("level", ["- ", "- a\n- b\n- "])
def test_nesting_that_would_overflow_pythons_stack_is_refused(level):
    lines = [textwrap.indent(level, "  " * depth) for depth in range(400)]
    assert "21 levels of nesting" in refusal(value_of, "\n".join(lines))


def test_values_are_counted_with_aliases_expanded(monkeypatch):
    monkeypatch.setattr(limits, "SPEC_VALUES", 7)
    assert value_of("[&a [1, 2], *a]") == [[1, 2], [1, 2]]
    assert "8 values is over the limit of 7" in refusal(value_of, "[&a [1, 2], *a, 3]")


def test_a_bundled_spec_is_found_by_its_name_or_by_its_path_in_a_clone():
    paper = next(name for name, path in bundled_specs().items() if path.parent.name == "papers")
    Path("seeds").mkdir()  # a folder of results, say
    for name in ("seeds", "configs/seeds.yaml", "configs/seeds"):
        assert SpecFile.read(name).path == bundled_specs()["seeds"]
    for name in (f"papers/{paper}.yaml", f"configs/papers/{paper}.yaml"):
        assert SpecFile.read(name).path == bundled_specs()[paper]


def test_a_file_of_the_users_comes_before_a_bundled_spec():
    assert SpecFile.read(write("seeds", "seed: 3")).data == {"seed": 3}


def test_a_spec_that_is_not_there_is_refused():
    assert refusal(SpecFile.read, "seedz") == "unknown spec 'seedz'; did you mean 'seeds'?"
    for name in ("seeds.yaml", "mine/seeds.yaml", "mine/seeds", "configs/absent.yaml"):
        assert refusal(SpecFile.read, name).startswith(f"there is no file {Path(name)}; check")


def located(file, *where):
    def fail():
        with file.errors_with_lines():
            raise InputError("bad", *where)

    return refusal(fail)


def test_an_error_gets_the_line_that_its_keys_lead_to():
    text = """
        # a comment
        a: 1
        b:
          - x
          - c: 1
            d:
              b: 2
        e: 1
    """
    file = SpecFile.read(write("s.yaml", text))
    lines = {
        (): 2,
        ("b",): 3,
        ("b", 0): 4,
        ("b", 1, "d"): 6,
        ("b", 1, "d", "b"): 7,
        ("b", 2): 3,
        ("b", "c"): 3,
        ("absent", "e"): 8,
        ("e", 0): 8,
    }
    for where, line in lines.items():
        assert located(file, *where) == f"s.yaml, line {line}: bad"


def test_an_error_in_repeating_a_run_names_the_plug_ins_that_are_not_loaded():
    file = SpecFile(Path("s.yaml"), {}, earlier={"plugins": {"a.py": "1", "b.py": "2"}})
    plugins.files["a.py"] = "1"
    assert located(file) == "bad. That run used --plugin b.py"
    plugins.files["b.py"] = "2"
    assert located(file) == "bad"


def test_a_repeat_skips_unfit_methods_if_its_run_skipped_any():
    def skips(*skipped):
        earlier = {"datasets": [{"skipped": methods} for methods in skipped]}
        return SpecFile(Path("s.yaml"), {}, earlier=earlier).skips_unfit

    assert skips({}, {"A": "too many classes"})
    assert not skips({}, {})
    assert not SpecFile(Path("s.yaml"), {}).skips_unfit
