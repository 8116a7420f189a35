"""A column's cells are read as training settled, and a cell that would be a guess is refused."""

import datetime

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from small_frames import frame_of, refusal

from mcs_cli.data.kinds import Column, SpellingOverrides

NUMBER = Column("x")
POINT = Column("x", decimal=".")
COMMA = Column("x", decimal=",")
DATE = Column("x", "date")
DAY_FIRST = Column("x", "date", order="day-first")
REMEDY = (
    "in a spec's dataset, use `missing: [{}]` if that is a gap, or `nominal: [x]` to read the "
    "column as categories, or `drop: [x]`, or mend it"
)


def read(column, cells, decimal=None, dates=None, separator=",", file_mark=None):
    frame = frame_of({"x": cells}, separator=separator, decimal=file_mark)
    return column.read(frame, SpellingOverrides(decimal, dates))


def test_a_category_is_its_code_and_an_unknown_one_is_missing():
    column = Column("x", "category", ["cat", "7", "NA"])
    assert_array_equal(read(column, ["7.0", "CAT", "dog", None, "NA"]), [1, 0, np.nan, np.nan, 2])
    assert_array_equal(read(column, [7, 8]), [1, np.nan])


def test_words_for_nothing_are_gaps_among_numbers():
    assert_array_equal(read(NUMBER, ["1.5", "NA", "-", "?"]), [1.5, np.nan, np.nan, np.nan])


def test_times_and_numbers_do_not_stand_in_for_each_other_unless_all_are_missing():
    day = datetime.date(1970, 1, 3)
    assert_array_equal(read(DATE, [day, None]), [2, np.nan])
    assert_array_equal(read(DATE, [None]), [np.nan])
    assert refusal(read, DATE, [1, None]).endswith("and has numbers; write them as dates")
    assert "held numbers in training" in refusal(read, NUMBER, [day])


def test_a_date_gives_an_input_for_each_of_its_parts():
    assert NUMBER.inputs == ["x"]
    assert Column("x", "date", parts=2).inputs == ["x", "x (weekday)", "x (month)"]


def test_a_word_or_another_unit_is_refused_but_a_new_currency_sign_is_not():
    kilos = Column("x", unit="kg")
    assert read(kilos, ["1 kg", "2"]).tolist() == [1, 2]
    assert read(NUMBER, ["$1", "2"]).tolist() == [1, 2]
    assert refusal(read, NUMBER, ["1", "one"]) == (
        f"t.csv: the number column 'x' has 'one' on row 2; {REMEDY.format('one')}"
    )
    assert "'$2' on row 1, where its numbers are in 'kg';" in refusal(read, kilos, ["$2"])
    assert "where its numbers are without a unit;" in refusal(read, NUMBER, ["2 g"])


@pytest.mark.parametrize(
    ("column", "cells", "options", "expected"),
    [
        (NUMBER, ["8.500", "950"], {}, [8.5, 950]),
        (NUMBER, ["8.500", "1,5"], {}, [8500, 1.5]),
        (NUMBER, ["8.500"], {"file_mark": ","}, [8500]),
        (COMMA, ["8.500"], {}, [8500]),
        (COMMA, ["1.5"], {"separator": "\t"}, [1.5]),
        (POINT, ["8.500"], {"decimal": ",", "file_mark": "."}, [8500]),
        # The file was saved in another locale, as its separator shows.
        (POINT, ["8.500", "1,5"], {"separator": ";"}, [8500, 1.5]),
        (COMMA, ["8.500"], {"file_mark": "."}, [8.5]),
        # Nothing but the digits can tell.
        (NUMBER, ["8.512", "950"], {"separator": "\t"}, [8.512, 950]),
        (NUMBER, ["8.500", "1.234"], {"separator": "\t"}, [8.5, 1.234]),
    ],
)
def test_the_decimal_mark_comes_from_the_user_the_file_or_training(
    column, cells, options, expected
):
    assert read(column, cells, **options).tolist() == expected


@pytest.mark.parametrize(
    ("column", "cells", "options"),
    [
        (NUMBER, ["950", "8.512"], {"separator": ";"}),
        (NUMBER, ["950", "8,512"], {}),
        (NUMBER, ["950", "8.500"], {"separator": "\t"}),
        (POINT, ["1,5", "8.500"], {"separator": "\t"}),
    ],
)
def test_a_number_that_may_be_a_fraction_or_a_thousand_is_refused(column, cells, options):
    message = refusal(read, column, cells, **options)
    assert "on row 2, a fraction or a thousand; " in message
    assert "`decimal: .`, or `decimal: ','`" in message


def test_numbers_may_contradict_neither_each_other_nor_the_users_mark():
    message = refusal(read, NUMBER, ["7", "1.5", "2.5", "3,5"])
    assert message.endswith("row 4, where the decimal mark is '.'; write all its numbers alike")
    assert "'1.5' on row 1, where the decimal mark is ','" in refusal(read, POINT, ["1.5"], ",")


def test_the_order_of_dates_comes_from_the_user_then_training_then_the_cells():
    assert read(DAY_FIRST, ["2/1/1970"], dates="month-first").tolist() == [31]
    assert read(DAY_FIRST, ["2/1/1970"]).tolist() == [1]
    assert read(DATE, ["2/1/1970", "13/1/1970"]).tolist() == [1, 12]
    assert read(DATE, ["2/2/1970"]).tolist() == [32]


def test_a_word_an_open_order_and_a_date_in_the_other_order_are_refused():
    assert refusal(read, DATE, ["soon"]) == (
        f"t.csv: the date column 'x' has 'soon' on row 1; {REMEDY.format('soon')}"
    )
    assert "with the day or the month first; " in refusal(read, DATE, ["2/1/1970"])
    assert "where dates are day-first; " in refusal(read, DAY_FIRST, ["1/13/1970"])
