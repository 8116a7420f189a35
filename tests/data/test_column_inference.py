"""Whether a training column holds numbers, dates or categories."""

import datetime

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from small_frames import frame_of, refusal, words

from mcs_cli.data.column_inference import infer_column
from mcs_cli.data.kinds import Column, SpellingOverrides


def infer(cells, decimal=None, dates=None, file_mark=None):
    frame = frame_of({"x": cells}, decimal=file_mark)
    return infer_column("x", frame, SpellingOverrides(decimal, dates))


def column_of(cells, **options):
    column, _ = infer(cells, **options)
    return column


def numbers(count, form="{}"):
    return [form.format(number) for number in range(count)]


def test_words_are_categories_in_order_of_appearance():
    column, codes = infer(["b", "TRUE", None, "true", "a"])
    assert column == Column("x", "category", ["b", "TRUE", "a"])
    assert_array_equal(codes, [0, 1, np.nan, 1, 2])


def test_a_column_of_words_for_nothing_holds_numbers():
    assert column_of(["NA", "-"]) == Column("x")


# On the left the odd cells are slips among numbers or dates. On the right all are categories.
SLIPS_AND_CATEGORIES = {
    "one word is a minority": (["1", "1", "x"], ["1", "x"]),
    "a single word": (["1"] * 5 + ["x"], ["1"] * 5 + ["x"] * 2),
    "two words in a hundred": (["1"] * 100 + ["x"] * 2, ["1"] * 100 + ["x"] * 3),
    "over ten numbers": (numbers(11) + words(2), numbers(10) + words(2)),
    "fewer words than numbers": (numbers(11) + words(10), numbers(11) + words(11)),
    "one code": ([*numbers(11), "A17", "x"], [*numbers(11), "A17", "C85"]),
    "a fraction": ([*numbers(11), "0.5", "A17", "C85"], [*numbers(12), "A17", "C85"]),
    "over ten measures": ([*numbers(10, "{} kg"), "9 km"], [*numbers(9, "{} kg"), "9 km"]),
    "units after a space": ([*numbers(20, "{} A"), "9 B"], [*numbers(20, "1{}A"), "19B"]),
    "units that are signs": ([*numbers(20, "{}%"), "9€"], [*numbers(20, "{}%"), "9B"]),
    "a number early on": (words(199) + numbers(300), words(200) + numbers(300)),
    "four dates in five": ([*numbers(4, "202{}-01"), "x"], [*numbers(3, "202{}-01"), "x"]),
}


@pytest.mark.parametrize("reason", SLIPS_AND_CATEGORIES)
def test_slips_are_refused_and_anything_more_makes_categories(reason):
    slips, categories = SLIPS_AND_CATEGORIES[reason]
    assert "`nominal: [x]`" in refusal(infer, slips)
    assert column_of(categories).kind == "category"


def test_a_unit_needs_half_of_the_rows_unless_it_is_a_currency():
    assert column_of(["1", "2 kg"]).unit == "kg"
    assert column_of(["1", "2", "$3"]).unit == "$"
    assert "'3 kg' on row 3" in refusal(infer, ["1", "2", "3 kg"])
    assert "'x' on row 6" in refusal(infer, ["1", "2", "3", "4 kg", "5 kg", "x"])


def test_the_decimal_mark_is_the_users_or_the_columns_or_the_files():
    assert column_of(["1", "2"], decimal=",", file_mark=".").decimal == ","
    assert column_of(["1,5"], file_mark=".").decimal == ","
    for cells in (["1"], [1], [datetime.date(2024, 1, 1)]):
        assert column_of(cells, file_mark=",").decimal == ","
        assert column_of(cells, decimal=".", file_mark=",").decimal == "."


def test_the_usual_range_leaves_out_one_value_in_fifty_at_each_end():
    assert column_of([*range(49), np.inf, None]).usual == [0, 48]
    assert column_of(range(50)).usual == [1, 48]
    assert column_of(range(1999)).usual == [39, 1959]
    assert column_of(range(2000)).usual == [40, 1958]  # of every second row


def test_a_date_has_its_hour_as_an_input_only_if_some_row_has_one():
    assert column_of(["2024-01-02", "2024-01-03"]) == Column("x", "date", parts=2)
    assert column_of(["2024-01-02", "2024-01-03 00:01"]).parts == 3


def test_the_order_of_dates_is_the_users_or_the_one_that_a_cell_proves():
    assert column_of(["2024-01-02", "1/2/2024", "13/2/2024"]).order == "day-first"
    assert column_of(["1/2/2024"], dates="month-first").order == "month-first"
