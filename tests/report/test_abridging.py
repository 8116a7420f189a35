"""Long descriptions are shortened, and short ones are left alone."""

from mcs_cli.report.abridging import abridged, cut_short


def test_a_list_of_more_than_40_characters_loses_its_items():
    fits = f"pool (blocks=[{'x' * 38}], size=2)"
    assert abridged(fits) == fits
    assert abridged(f"pool (blocks=[{'x' * 39}], size=2)") == "pool (blocks=[...], size=2)"


def test_only_a_text_that_was_cut_says_so():
    assert cut_short("one two", 7) == "one two"
    assert cut_short("one two", 6) == "one tw [...]"
    assert cut_short("one two", 4) == "one [...]"
