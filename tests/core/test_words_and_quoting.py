"""Phrases, fields of a CSV file, and commands to paste."""

import sys

from mcs_cli.core import shell
from mcs_cli.core.words import counted, csv_field, listing, printable, without_formula_guard


def test_only_one_thing_is_singular():
    assert [counted(count, "row") for count in (0, 1, 2)] == ["0 rows", "1 row", "2 rows"]


def test_a_listing_joins_up_to_twelve_names_and_counts_the_rest():
    assert [listing(names) for names in ("", "a", "ab")] == ["", "a", "a and b"]
    assert listing("abcdefghijkl").endswith("j, k and l")
    assert listing("abcdefghijklm").endswith("k, l and 1 more")
    assert listing("abcde", most=2) == "a, b and 3 more"


def test_what_would_disturb_a_terminal_becomes_a_space():
    assert printable("猫\x1b[2J\n\u202eb") == "猫 [2J  b"


def test_a_field_is_quoted_and_guarded_only_where_it_must_be():
    for text in ("cat", "two words", "-1.5", "-", "'tis", "a=b", "x=1"):
        assert csv_field(text) == without_formula_guard(text) == text
    assert csv_field('a,"b"') == '"a,""b"""'
    for formula in ("=1", "-a", " @x", "'=1"):
        assert csv_field(formula) == "'" + formula
        assert without_formula_guard("'" + formula) == formula


def test_a_command_is_quoted_for_this_systems_shell():
    expected = 'mcs "a b" 1' if sys.platform == "win32" else "mcs 'a b' 1"
    assert shell.quoted("mcs", "a b", 1) == expected


def test_on_windows_powershell_gets_its_own_spelling_only_if_it_needs_one(monkeypatch):
    monkeypatch.setattr(shell, "ON_WINDOWS", True)
    assert shell.quoted("--out", "C:\\runs\\", "a b") == '--out C:\\runs\\ "a b"'
    assert shell.quoted("mcs", "it's $x") == """mcs "it's $x" (in PowerShell: mcs 'it''s $x')"""
    assert shell.quoted("%x%") == """"%x"%"" (in PowerShell: '%x%')"""
    assert shell.quoted("a b\\") == """"a b\\\\" (in PowerShell: 'a b\\')"""
