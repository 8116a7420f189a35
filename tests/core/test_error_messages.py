"""The wording of errors for users."""

import runpy

import pytest
from helpers import write

from mcs_cli.core import limits
from mcs_cli.core.errors import InputError, blaming, describe_error, under_keys, unknown_name
from mcs_cli.core.openmp import refuse_missing_openmp


def raised_by(function, *arguments):
    with pytest.raises(Exception) as caught:
        function(*arguments)
    return caught.value


def test_an_error_is_located_under_the_keys_around_it():
    with pytest.raises(InputError) as caught, under_keys("methods", 0), under_keys("pool"):
        raise InputError("bad", "size")
    assert caught.value.where == ("methods", 0, "pool", "size")


def test_an_unknown_name_is_answered_with_the_nearest_or_with_the_choices():
    error = unknown_name("rule", "MEEN", ["mean2", "Mean", "vote"], "fusion")
    assert (str(error), error.where) == ("unknown rule 'MEEN'; did you mean 'Mean'?", ("fusion",))
    assert str(unknown_name("rule", 7, "ab")) == "unknown rule '7'; choose from a, b"
    assert str(unknown_name("key", "x" * 101, [])) == (
        f"unknown key '{'x' * 100}'; there are none, so remove it"
    )


def test_at_most_forty_choices_are_listed():
    choices = [str(number) for number in range(41)]
    assert str(unknown_name("rule", "x", choices[:40])).endswith("38, 39")
    assert str(unknown_name("rule", "x", choices)).endswith("38, 39, ...")


def test_an_error_is_described_in_one_short_line():
    assert describe_error(InputError("two\n  lines")) == "two lines"
    assert describe_error(ValueError("x" * 301)) == "ValueError: " + "x" * 300


def test_the_innermost_function_that_the_user_wrote_is_named():
    source = """
        import json
        def outer():
            inner()
        def inner():
            json.loads("")
    """
    outer = runpy.run_path(write("mine.py", source))["outer"]
    assert describe_error(raised_by(outer)).endswith("(char 0) (mine.py, line 5)")
    at_top_level = raised_by(runpy.run_path, write("top.py", "1 / 0"))
    assert "top.py" not in describe_error(at_top_level)


def test_code_that_was_sent_to_a_worker_is_named_by_its_modules_file():
    namespace = {"__file__": "folder/mine.py"}
    exec(compile("def fail():\n    1 / 0", "<dynamic-code>", "exec"), namespace)
    assert describe_error(raised_by(namespace["fail"])).endswith("(mine.py, line 2)")


def test_any_error_but_our_own_and_a_lack_of_memory_is_blamed_on_its_subject():
    def fail(error):
        with blaming("the rule", "mend it"):
            raise error

    blamed = raised_by(fail, KeyError("x"))
    assert isinstance(blamed, InputError)
    assert str(blamed).startswith("the rule failed: KeyError: 'x'")
    assert str(blamed).endswith("; mend it")
    for error in (InputError("bad"), MemoryError()):
        assert raised_by(fail, error) is error


def test_a_count_may_reach_its_limit_but_not_pass_it():
    limits.require(1000, 1000, "rows", "use fewer")
    error = raised_by(limits.require, 1001, 1000, "rows", "use fewer")
    assert str(error) == "1,001 rows is over the limit of 1,000; use fewer"


def test_only_a_missing_openmp_library_gets_advice_on_installing_it():
    refuse_missing_openmp("lightgbm", OSError("libfoo.so: not found"))
    error = raised_by(refuse_missing_openmp, "lightgbm", OSError("libgomp.so.1: not found"))
    assert "lightgbm needs the OpenMP library libgomp" in str(error)
    assert "apt install libgomp1" in str(error)
