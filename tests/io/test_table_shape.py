"""Where a table starts: the user's settings, then training's header, then the rows' look."""

from small_sheets import raw_rows, refusal

from mcs_cli.data.source import Format
from mcs_cli.io.shape import Shape, find_shape
from mcs_cli.io.sheet import Expected

TRAINING = Expected(["x", "colour"], ["x", "colour", "y"], frozenset(["red", "blue"]))
ONE_TITLE = "skipped 1 title row(s) (`skip` overrides)"
NO_HEADER = "found no header, so columns are named 1, 2, ... (`header` overrides)"


def shape_of(text, expected=None, **options):
    return find_shape(raw_rows(text), Format(**options), expected)


def test_data_starts_below_the_header_even_with_a_row_of_gaps():
    shape = shape_of(",\nReport\nx,y\n\n,\n1,a\n2,b")
    assert shape == Shape(["x", "y"], 3, 5, [("1", "2"), ("a", "b")], [ONE_TITLE])


def test_without_a_header_columns_are_numbered_and_rows_of_gaps_are_data():
    columns = [("1", "2"), ("a", "")]
    assert shape_of(",\n1,a\n2,") == Shape(["1", "2"], 0, 1, columns, [NO_HEADER])
    assert shape_of("Report\n1,a\n2,") == Shape(["1", "2"], 0, 2, columns, [ONE_TITLE, NO_HEADER])


def test_the_users_settings_come_first_and_need_no_note():
    assert shape_of("1,a\n2,b", header=True) == Shape(["1", "a"], 1, 2, [("2",), ("b",)])
    assert shape_of("x,y\n2,b", header=False) == Shape(["1", "2"], 0, 1, [("x", "2"), ("y", "b")])
    assert shape_of("x,\n1,a\n2,b", skip=0).names == ["x", "unnamed 2"]
    assert shape_of("x,colour\n1,red", TRAINING, header=False).header_line == 0


def test_trainings_header_is_found_below_anything_and_may_be_wider_than_the_rows():
    shape = shape_of("5,6,7\nx,colour,y\n1,red\n2,blue\n3,red", TRAINING)
    assert shape == Shape(["x", "colour", "y"], 2, 3, [], [ONE_TITLE])


def test_a_top_row_of_trainings_categories_is_data():
    assert shape_of("red,blue\nblue,red").header_line == 1
    shape = shape_of("red,blue\nblue,red", TRAINING)
    assert (shape.header_line, shape.notes) == (0, [])
    assert shape_of("a,b\n1,2", TRAINING).header_line == 1


def test_in_a_file_to_predict_on_no_row_of_data_is_taken_for_a_title():
    assert shape_of(",red\n1,blue\n2,red", TRAINING).first_line == 1
    assert shape_of("red,\nblue,1\nred,2", TRAINING).first_line == 1
    assert shape_of("red,\nblue,1\nred,2").first_line == 2


def test_a_header_alone_has_no_line_of_data_and_gaps_alone_are_refused():
    assert shape_of("x,y").first_line > 10**12
    assert refusal(shape_of, ",\n,") == "it holds no rows; check the file"
